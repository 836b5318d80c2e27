// Progress through the pool, the estimate with its interval, and what more labels will bring.

import { $, count, element } from "../dom.js";
import { watch } from "../state.js";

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
  const point = ({ sentences, f1, interval: [low, high] }) => [
    shape("line", { class: "interval", x1: x(sentences), x2: x(sentences), y1: y(low), y2: y(high) }),
    shape("circle", { cx: x(sentences), cy: y(f1), r: 3 }),
  ];
  $("#f1").textContent = latest ? Math.round(latest.f1) : "";
  $("#interval").textContent = latest ? `95% interval ${latest.interval.map(Math.round).join(" to ")}.` : "";
  $("#curve").ariaLabel = points.map((one) => `F1 ${Math.round(one.f1)} at ${one.sentences} sentences`).join(", ") || caption;
  $("#curve").replaceChildren(
    ...[0, 50, 100].flatMap((f1) => [
      shape("line", { x1: 26, x2: 276, y1: y(f1), y2: y(f1) }),
      shape("text", { x: 20, y: y(f1) + 3, "text-anchor": "end" }, f1),
    ]),
    shape("polygon", { points: band.join(" ") }),
    shape("polyline", { points: path(({ f1 }) => f1).join(" ") }),
    ...points.flatMap(point),
    shape("text", { x: 276, y: 115, "text-anchor": "end" }, caption),
  );
}

watch(["status"], ({ status }) => {
  if (!status?.curve) return;
  const { encoded, pool, curve, is_estimating: isBehind } = status;
  $("#encoding").hidden = encoded >= pool;
  Object.assign($("#encoded"), { max: pool, value: encoded });
  $("#encoding .note").textContent = `${count(encoded)} of ${count(pool)} sentences. You can label meanwhile.`;
  showCurve(curve.filter(({ f1 }) => f1 !== null));
  const { gain, needy = [], sentences } = curve.at(-1) ?? {};
  const amount = gain >= 1.5 ? `about ${Math.round(gain)} points` : "a point or less";
  const ofGain = gain == null ? [] : ["The next 20 sentences should bring ", element("b", {}, amount), ". "];
  $("#advice").replaceChildren(...ofGain, needy.length ? `Label more of: ${needy.join(", ")}.` : "");
  $("#estimate").classList.toggle("behind", isBehind);
  $("#estimating").textContent = isBehind ? `Being worked out${sentences ? `. This is from ${count(sentences)} sentences` : ""}…` : "";
});
