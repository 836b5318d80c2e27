// All that the page knows. Views watch parts of it, and only `update` changes it.

import { uniqueId } from "./dom.js";

/** What a reload keeps. The name is kept for all tabs. */
const OF_THE_TAB = ["tab", "project", "types", "work", "aside", "requests", "unsaved"];
const watchers = [];

export const state = {
  labeller: localStorage.getItem("labeller") ?? "",
  tab: uniqueId(),
  project: null,
  status: null,
  types: [],
  /** The sentence on show, as editing.js has it, and when it appeared. */
  work: null,
  shownAt: Infinity,
  /** The queue's sentence, while another is open. */
  aside: null,
  /** The requests of this tab's answers, and the answer that is on its way. */
  requests: [],
  unsaved: null,
  isBusy: false,
  isOffline: false,
  news: "",
  /** A message, and a function that tries again. */
  problem: null,
  ...JSON.parse(sessionStorage.getItem("state")),
};

export function update(changes) {
  const changed = Object.keys(changes).filter((name) => changes[name] !== state[name]);
  const touches = (names) => names.some((name) => changed.includes(name));
  Object.assign(state, changes);
  if (touches(["labeller"])) localStorage.setItem("labeller", state.labeller);
  if (touches(OF_THE_TAB)) {
    sessionStorage.setItem("state", JSON.stringify(Object.fromEntries(OF_THE_TAB.map((name) => [name, state[name]]))));
  }
  for (const { names, show } of watchers) if (touches(names)) show(state);
}

export function watch(names, show) {
  watchers.push({ names, show });
  show(state);
}
