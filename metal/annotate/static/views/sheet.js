// The sentence on show, the choices for its spans, and the buttons that answer it.

import { cancel, edit, extend, save, undo } from "../actions.js";
import { $, button, caption, element, key } from "../dom.js";
import * as editing from "../editing.js";
import { drawable, holds, marked, mention, nested, overlap } from "../marks.js";
import { watch } from "../state.js";

export const CANDIDATE_KEYS = ["q", "w", "e", "r"];

/** The focus goes back to the sentence, or Enter would press the button again. */
const thenFocus = (work) => (event) => {
  work(event);
  $("#sheet").focus({ preventScroll: true });
};
export const tool = (change, ...children) => button(thenFocus(() => edit(change)), ...children);

const commands = {
  accept: (event) => save(false, event.timeStamp),
  skip: (event) => save(true, event.timeStamp),
  undo,
  cancel,
  earlier: () => extend(false),
  later: () => extend(true),
};
for (const [id, work] of Object.entries(commands)) $(`#${id}`).onclick = thenFocus(work);

function sentence(work, spans, typeOf) {
  const [letters, all, trigger] = [Array.from(work.draft.record.text), editing.pieces(work), editing.openEvent(work)];
  const word = (piece) => {
    const node = element("span", { className: "word" }, letters.slice(piece.start, piece.end).join(""));
    Object.assign(node.dataset, piece);
    node.classList.toggle("chosen", !work.chosen.type && overlap(piece, work.chosen));
    node.classList.toggle("trigger", Boolean(trigger && overlap(piece, trigger)));
    node.classList.toggle("cut", !work.draft.words.some(([, end]) => end === piece.end));
    return node;
  };
  const plain = (start, end) => {
    const own = all.filter((piece) => holds({ start, end }, piece));
    const gap = (at) => letters.slice(own[at - 1]?.end ?? start, own[at]?.start ?? end).join("");
    return [...own.flatMap((piece, at) => [gap(at), word(piece)]), gap(own.length)];
  };
  const wrap = (span, inside) => {
    const node = mention(typeOf(span), ...inside);
    node.classList.toggle("chosen", span.id === work.chosen.id);
    node.lastChild.onclick = () => edit(editing.choose, span);
    return node;
  };
  return nested({ start: 0, end: letters.length }, spans, plain, wrap);
}

function showSpans(work, types) {
  const [choices, spans, { chosen }] = [editing.choices(work, types), editing.spansOf(work), work];
  const typeOf = (span) => choices.find(({ id }) => id === span.type);
  const drawn = drawable(spans.toSorted((one, other) => (other.id === chosen.id) - (one.id === chosen.id)));
  const shown = (span) => mention(typeOf(span), editing.textOf(work, span));
  const hidden = spans.filter((one) => !drawn.includes(one));
  const candidates = editing.otherCandidates(work).filter(typeOf);
  const choice = (type, at) => {
    const node = tool((own) => editing.retype(own, type), type.name, " ", at < 9 ? key(at + 1) : "");
    return Object.assign(node, { ariaPressed: type.id === chosen.type });
  };
  $("#sentence").replaceChildren(...sentence(work, drawn, typeOf));
  $("#choices-title").textContent = chosen.type ? `Change ${work.event ? "role" : "type"}` : "Mark as";
  $("#choices").replaceChildren(...choices.map(choice), chosen.type ? tool(editing.remove, "Remove ", key("Del")) : "");
  $("#overlapping").parentNode.hidden = !hidden.length;
  $("#overlapping").replaceChildren(...hidden.map((one) => tool((own) => editing.choose(own, one), shown(one))));
  $("#candidates").parentNode.hidden = !candidates.length;
  $("#candidates").replaceChildren(
    ...candidates.map((one, at) => tool((own) => editing.put(own, one), shown(one), " ", key(CANDIDATE_KEYS[at].toUpperCase()))),
  );
  $("#overlay").onclick = thenFocus(() => edit(editing.overlay, types));
  $("#overlay").ariaPressed = Boolean(chosen.overlays && !chosen.type);
  $("#spoken").textContent = `${editing.textOf(work, chosen)}: ${typeOf(chosen)?.name ?? "no type"}`;
}
$("#cut").onclick = thenFocus(() => edit(editing.cut));

watch(["work", "types"], ({ work, types }) => {
  const { before = "", after = "", others = [] } = work?.draft ?? {};
  const version = ({ labeller, record }) => element("p", { dir: "auto" }, caption(labeller || "No name"), ...marked(record, types));
  $("#source").textContent = work?.caption ?? "";
  $("#before").textContent = before;
  $("#after").textContent = after;
  $("#others").replaceChildren(...others.map(version));
  $("#sentence").hidden = $("#tools").hidden = $("#accept").disabled = $("#skip").disabled = !work;
  $("#cancel").hidden = !work || work.origin === "queue";
  if (work) showSpans(work, types);
});

watch(["work", "status"], ({ work, status }) => {
  $("#waiting").hidden = Boolean(work);
  $("#waiting").textContent = status?.is_settled ? "Every sentence has an answer, or someone else has it." : "Getting a sentence ready…";
});
watch(["news"], ({ news }) => ($("#saved").textContent = news));
watch(["isBusy"], ({ isBusy }) => ($("#sheet").ariaBusy = isBusy));
