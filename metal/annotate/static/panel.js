// The side panel: progress, the types, the estimate and what more labels will bring.

import { $, button, element, tinted } from "./dom.js";

const count = (number) => number.toLocaleString("en");

export function showStatus(status) {
  const skipped = status.skipped ? `, ${count(status.skipped)} skipped` : "";
  const damaged = status.damaged ? `, ${count(status.damaged)} damaged and left out` : "";
  $("#counts").textContent = `${count(status.labelled)} labelled${skipped}${damaged} · ${count(status.pool)} in the pool`;
  $("#encoding").hidden = status.encoded >= status.pool;
  Object.assign($("#encoded"), { max: status.pool, value: status.encoded });
  $("#encoding .note").textContent = `${count(status.encoded)} of ${count(status.pool)} sentences. You can label meanwhile.`;
  showCurve(status.curve.filter(({ f1 }) => f1 !== null));
  const { gain, needy = [] } = status.curve.at(-1) ?? {};
  const amount = gain >= 1.5 ? `about ${Math.round(gain)} points` : "a point or less";
  const ofGain = gain == null ? [] : ["The next 20 sentences should bring ", element("b", {}, amount), ". "];
  const ofTypes = needy.length ? [`Label more of: ${needy.join(", ")}.`] : [];
  $("#advice").replaceChildren(...ofGain, ...ofTypes);
}

export function showTypes(types, edit) {
  const rows = types.map((type) => {
    const swatch = tinted(element("span", { className: "swatch" }), type);
    const row = button(() => edit(type), swatch, type.name, element("b", {}, count(type.mentions)));
    return element("li", {}, Object.assign(row, { title: type.description || "Rename or describe" }));
  });
  $("#types").replaceChildren(...rows);
}

function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

function showCurve(points) {
  const latest = points.at(-1);
  const x = (sentences) => 26 + (246 * sentences) / (latest?.sentences ?? 1);
  const y = (f1) => 100 - 0.92 * f1;
  const path = (pick) => points.map((point) => `${x(point.sentences)},${y(pick(point))}`);
  const band = [...path(({ interval }) => interval[0]), ...path(({ interval }) => interval[1]).reverse()];
  const caption = latest ? `${count(latest.sentences)} sentences` : "appears after a few answers";
  $("#f1").textContent = latest ? Math.round(latest.f1) : "";
  $("#curve").ariaLabel = points.map((one) => `F1 ${Math.round(one.f1)} at ${one.sentences} sentences`).join(", ") || caption;
  $("#curve").replaceChildren(
    ...[0, 50, 100].flatMap((f1) => [
      shape("line", { x1: 26, x2: 276, y1: y(f1), y2: y(f1) }),
      shape("text", { x: 20, y: y(f1) + 3, "text-anchor": "end" }, f1),
    ]),
    shape("polygon", { points: band.join(" ") }),
    shape("polyline", { points: path(({ f1 }) => f1).join(" ") }),
    ...points.map(({ sentences, f1 }) => shape("circle", { cx: x(sentences), cy: y(f1), r: 3 })),
    shape("text", { x: 276, y: 115, "text-anchor": "end" }, caption),
  );
}
