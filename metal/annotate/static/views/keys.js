// The keyboard.

import { cancel, edit, extend, save, undo } from "../actions.js";
import { $ } from "../dom.js";
import * as editing from "../editing.js";
import { state } from "../state.js";
import { openDialog } from "./dialogs.js";
import { CANDIDATE_KEYS } from "./sheet.js";

const arrow = (way) => (work, { shiftKey }) => (shiftKey ? editing.moveEdge(work, "end", way) : editing.step(work, way));
const type = (at) => (work) => editing.retype(work, editing.choices(work, state.types)[at]);
const candidate = (at) => (work) => {
  const span = editing.otherCandidates(work)[at];
  return span ? editing.put(work, span) : work;
};

const edits = {
  arrowleft: arrow(-1),
  arrowright: arrow(1),
  arrowup: (work) => editing.stepToSpan(work, -1),
  arrowdown: (work) => editing.stepToSpan(work, 1),
  "[": (work) => editing.moveEdge(work, "start", -1),
  "]": (work) => editing.moveEdge(work, "start", 1),
  delete: editing.remove,
  backspace: editing.remove,
  "+": (work) => editing.overlay(work, state.types),
  c: editing.cut,
  a: (work) => editing.toggleEvent(work, editing.openEvent(work) ?? work.chosen),
  ...Object.fromEntries(Array.from("123456789", (name, at) => [name, type(at)])),
  ...Object.fromEntries(CANDIDATE_KEYS.map((name, at) => [name, candidate(at)])),
};

const commands = {
  enter: (event) => save(false, event.timeStamp),
  s: (event) => save(true, event.timeStamp),
  u: undo,
  escape: () => (state.work?.event ? edit(edits.a) : cancel()),
  ",": () => extend(false),
  ".": () => extend(true),
  t: () => $("#add-type").click(),
  "/": () => openDialog("search"),
  h: () => openDialog("history"),
  v: () => openDialog("review"),
  x: () => openDialog("files"),
};

addEventListener("keydown", (event) => {
  const { target } = event;
  // Safari ends a composition before the key that confirms it, which then has this code.
  if (event.isComposing || event.keyCode === 229 || $("dialog[open]")) return;
  if (target.matches("textarea, input, select")) return void (event.key === "Escape" && $("#sheet").focus());
  const hasCommandKey = event.ctrlKey || event.metaKey;
  const isUndo = hasCommandKey && !event.shiftKey && event.key.toLowerCase() === "z";
  const name = isUndo ? "u" : event.key.toLowerCase();
  // AltGr, which some keyboards need for [ and ], arrives as Ctrl with Alt, or as Alt on a Mac.
  const isChord = !isUndo && (event.metaKey || ((event.ctrlKey || event.altKey) && !"[]".includes(name)));
  if (isChord || !state.types.length || (name === "enter" && target.matches("button"))) return;
  // A key that is held down must not accept sentences unseen.
  if (commands[name] && !event.repeat) commands[name](event);
  if (edits[name]) edit(edits[name], event);
  if (commands[name] || edits[name]) event.preventDefault();
});
