// The loop: show a sentence, save its answer, and only then move on.

import { ask } from "./api.js";
import { uniqueId } from "./dom.js";
import { begin, fits, labelled, undone, unlabelled } from "./editing.js";
import { state, update } from "./state.js";

/** A key that comes sooner after a sentence appears was meant for the one before. */
const SEEN_MILLISECONDS = 500;
const OUTCOMES = {
  kept: "✓ Its saved labels are kept",
  replaced: "✓ Saved over your earlier answer, which Undo brings back",
  disputed: "✓ Saved. Someone else's labels differ, so it is in Review",
};
let current = null;

/** One thing at a time, in turn. A failure is shown, can be tried again, and drops what waits. */
function attempt(failure, work) {
  const retry = () => current ?? attempt(failure, work);
  const end = (problem) => {
    update({ problem });
    return !problem;
  };
  const run = () => work().then(() => end(null), (error) => end({ message: `${failure}: ${error.message}.`, retry }));
  const own = (current = current ? current.then((succeeded) => succeeded && run()) : run());
  update({ isBusy: true });
  return own.then(() => {
    if (current === own) current = null;
    update({ isBusy: Boolean(current) });
  });
}

export async function refresh() {
  const status = await ask("status").catch((error) => {
    update({ isOffline: error.message });
    throw error;
  });
  const shape = (types) => JSON.stringify(types, (name, value) => (name === "mentions" ? undefined : value));
  const types = !status.types || shape(status.types) === shape(state.types) ? state.types : status.types;
  // A server for another project may have taken the same address.
  const afresh = status.id === state.project ? {} : { work: null, aside: null, requests: [], unsaved: null, problem: null };
  update({ ...afresh, project: status.id, status, types, isOffline: false });
}

const show = (work, rest = {}) => update({ work, shownAt: performance.now(), ...rest });

/** `origin` is "queue", "opened" or "review". */
async function present(draft, details) {
  if (!fits(begin(draft, state.types), state.types)) await refresh(); // another tab has changed them
  const { work, aside } = state;
  const isSetAside = details.origin !== "queue" && work?.origin === "queue";
  show({ ...begin(draft, state.types), ...details }, { aside: isSetAside ? work : aside });
}

async function showNext() {
  const { aside } = state;
  if (aside) return show(aside, { aside: null });
  const { draft } = await ask("next");
  if (!draft) return show(null);
  await present(draft, { caption: draft.types.length ? "Chosen and drafted by the model" : "To label with no draft", origin: "queue" });
}

async function reopen(record, details = {}) {
  const { draft } = await ask("draft", { record: unlabelled(record) });
  const saved = draft.others.length ? "Saved labels: your answer settles them" : "Your earlier answer";
  await present(draft, { caption: draft.answer ? saved : "Drafted by the model", origin: "opened", ...details });
}

/** `place` is that of an item in the review's list, which goes on from there. */
export function open(record, place) {
  attempt("Cannot open it", () => reopen(record, place === undefined ? {} : { origin: "review", place }));
}

export function cancel() {
  if (!state.work || state.work.origin === "queue" || current) return;
  update({ news: "Left as it was", unsaved: null });
  attempt("No sentence", showNext);
}

async function goOn({ origin, place }, isPassedOver) {
  if (origin !== "review") return showNext();
  const skip = place + isPassedOver;
  const [item] = (await ask("review", undefined, { skip })).rows;
  return item ? reopen(item.answers[0].record, { origin, place: skip }) : showNext();
}

export function save(isSkipped, pressedAt) {
  // It does not wait its turn, since by then there would be a sentence that nobody has seen.
  if (!state.work || current) return;
  if (pressedAt - state.shownAt < SEEN_MILLISECONDS && !state.work.past.length) return;
  const { draft } = state.work;
  attempt("Not saved", async () => {
    const { work, aside } = state;
    if (work?.draft !== draft) return;
    const record = isSkipped ? unlabelled(draft.record) : labelled(work);
    const answer = { record, types: state.types.map(({ id }) => id), seen: draft.answer };
    // A retry of the same answer keeps its request, since the first try may have arrived.
    const content = JSON.stringify(answer);
    const request = state.unsaved?.content === content ? state.unsaved.request : uniqueId();
    update({ unsaved: { content, request }, news: "Saving…" });
    const { outcome } = await ask("answers", { ...answer, request }).finally(() => update({ news: "" }));
    update({
      requests: outcome === "kept" ? state.requests : [...state.requests, request].slice(-1000),
      unsaved: null,
      aside: aside && record.text.includes(aside.draft.record.text) ? null : aside,
      news: OUTCOMES[outcome] ?? (isSkipped ? "✓ Skipped" : "✓ Saved"),
    });
    if (outcome === "kept" && !isSkipped) {
      return reopen(record, { caption: "These labels were imported meanwhile: accept or correct them", origin: "queue" });
    }
    await goOn(work, isSkipped).catch(() => show(null));
    refresh().catch(() => {});
  });
}

export function extend(forwards) {
  attempt("Not extended", async () => {
    if (!state.work) return;
    const { caption, origin, place } = state.work;
    const { draft } = await ask("extend", { record: labelled(state.work), forwards });
    await present(draft, { caption, origin, place });
  });
}

/** Takes back the last edit, or if there is none, this person's last answer. */
export function undo() {
  if (state.work?.past.length && !current) return update({ work: undone(state.work), news: "✓ Edit undone" });
  let request;
  attempt("Not undone", async () => {
    request ??= state.requests.at(-1) ?? (await ask("history")).rows[0]?.request;
    if (!request) return update({ news: "You have no answer to undo" });
    const { record, is_restored: isRestored } = await ask("undo", { request });
    update({ requests: state.requests.filter((one) => one !== request), news: record ? "✓ Undone" : "That was undone already" });
    if (isRestored) await reopen(record, { caption: "Undone: these are its labels again" });
    else if (record) {
      const { draft } = await ask("draft", { record: { ...record, ner_tags: undefined } });
      await present(draft, { caption: "Undone: answer it again", origin: "opened" });
    }
    refresh().catch(() => {});
  });
}

/** Applies a function of editing.js to the sentence on show. */
export function edit(change, ...details) {
  if (state.work && !current) update({ work: change(state.work, ...details) });
}

/** Keeps the status, the leases and the sentence on show up to date. */
export async function keepUp() {
  await refresh();
  const { work, aside, types, status, labeller, tab } = state;
  if (current || status.needs.length || !labeller) return;
  if (!work) return attempt("No sentence", showNext);
  if (!fits(work, types)) {
    const { caption, origin, place } = work;
    update({ news: "The types have changed, so this is drafted anew" });
    return attempt("Not drafted", () => reopen(work.draft.record, { caption, origin, place }));
  }
  for (const one of [work, aside].filter(Boolean)) {
    await ask("hold", { text: one.draft.record.text }, { tab: one.origin === "queue" ? tab : `${tab} opened` });
  }
}
