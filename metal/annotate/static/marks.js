// Text with its spans marked. Offsets count code points, as the server's do.

import { element } from "./dom.js";

export const overlap = (one, other) => one.start < other.end && other.start < one.end;
export const holds = (outer, inner) => outer.start <= inner.start && inner.end <= outer.end;
export const inOrder = (spans) => spans.toSorted((one, other) => one.start - other.start || other.end - one.end);

/** Hues a golden angle apart stay distinct as types are added. */
export function tinted(node, type) {
  node.style.setProperty("--hue", (type?.shade ?? type?.id ?? 0) * 137.5 + 110);
  return node;
}

export function mention(type, ...children) {
  return tinted(element("mark", {}, ...children, element("small", {}, type?.name ?? "")), type);
}

/** A type's roles in the form of types, so that the same keys choose among them. */
export function rolesOf(type) {
  return Object.keys(type?.roles ?? {}).map((name, at) => ({ id: name, name, shade: type.id + at + 1 }));
}

/** Those that can be drawn: each that crosses none before it. */
export function drawable(spans) {
  const crosses = (one, other) => overlap(one, other) && !holds(one, other) && !holds(other, one);
  return spans.reduce((kept, span) => (kept.some((one) => crosses(one, span)) ? kept : [...kept, span]), []);
}

/** Nodes for a stretch of text. `plain` draws what lies between spans, and `wrap` draws one. */
export function nested({ start, end }, spans, plain, wrap) {
  const [span, ...rest] = inOrder(spans);
  if (!span) return plain(start, end);
  const [within, after] = [true, false].map((is) => rest.filter((one) => holds(span, one) === is));
  const own = wrap(span, nested(span, within, plain, wrap));
  return [...plain(start, span.start), own, ...nested({ start: span.end, end }, after, plain, wrap)];
}

export function highlighted(text, spans, wrap) {
  const letters = Array.from(text);
  const plain = (start, end) => [letters.slice(start, end).join("")];
  return nested({ start: 0, end: letters.length }, drawable(spans), plain, wrap);
}

/** A record, and under it the arguments of any events. */
export function marked(record, types) {
  const named = (name) => types.find((one) => one.name === name);
  const text = highlighted(record.text, record.spans ?? [], ({ label }, inside) => mention(named(label), ...inside));
  const links = (record.events ?? []).filter((one) => one.arguments.length).map(({ type, trigger, arguments: own }) => {
    const role = (name) => rolesOf(named(type)).find(({ id }) => id === name);
    return element("span", { className: "links" }, `${trigger.text} →`, ...own.map((one) => mention(role(one.role), one.text)));
  });
  return [...text, ...links];
}
