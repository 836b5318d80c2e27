// Mouse, pen and touch on the sentence. A click chooses, and a drag makes a span.
// Nothing is redrawn until the pointer is up, so that no word moves from under it.

import { edit } from "../actions.js";
import { $ } from "../dom.js";
import { chooseAt, drag } from "../editing.js";
import { overlap } from "../marks.js";
import { state } from "../state.js";

const DRAG_PIXELS = 8;
const placeOf = ({ dataset }) => ({ start: Number(dataset.start), end: Number(dataset.end) });
let press = null;

function pieceUnder({ clientX, clientY }) {
  const word = document.elementFromPoint(clientX, clientY)?.closest("#sentence .word");
  return word && placeOf(word);
}

function highlight(place) {
  for (const word of document.querySelectorAll("#sentence .word")) {
    word.classList.toggle("dragged", Boolean(place && overlap(place, placeOf(word))));
  }
}

$("#sentence").addEventListener("pointerdown", (event) => {
  const from = !event.button && event.isPrimary && pieceUnder(event);
  press = from && { from, to: from, x: event.clientX, y: event.clientY, isDrag: false, draft: state.work.draft };
});

addEventListener("pointermove", (event) => {
  if (!press) return;
  const { from, x, y } = press;
  const to = (press.to = pieceUnder(event) ?? press.to);
  press.isDrag ||= Math.hypot(event.clientX - x, event.clientY - y) > DRAG_PIXELS;
  if (press.isDrag) highlight({ start: Math.min(from.start, to.start), end: Math.max(from.end, to.end) });
});

for (const name of ["pointerup", "pointercancel"]) {
  addEventListener(name, (event) => {
    if (!press) return;
    const { from, isDrag, draft } = press;
    const to = pieceUnder(event) ?? press.to;
    press = null;
    highlight(null);
    if (name === "pointercancel" || draft !== state.work?.draft) return;
    if (isDrag) edit(drag, from, to, event.shiftKey, state.types);
    else edit(chooseAt, from);
  });
}
