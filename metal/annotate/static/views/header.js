// The top of the page: who is labelling, the counts, and anything that has gone wrong.

import { keepUp } from "../actions.js";
import { $, count } from "../dom.js";
import { state, update, watch } from "../state.js";

watch(["status"], ({ status }) => {
  if (!status?.types) return;
  const parts = { labelled: "labelled", model_labelled: "of them by a model", skipped: "skipped", damaged: "damaged and left out" };
  const counts = Object.entries(parts).filter(([name]) => status[name] || name === "labelled");
  $("#counts").textContent = `${counts.map(([name, text]) => `${count(status[name])} ${text}`).join(", ")} · ${count(status.pool)} in the pool`;
  const waiting = status.disputed + status.model_labelled;
  $("#to-review").textContent = waiting ? count(waiting) : "";
});

watch(["problem", "isOffline", "status"], ({ problem, isOffline, status }) => {
  const offline = isOffline && { message: `Offline: ${isOffline}. Your work stays here.`, retry: () => keepUp().catch(() => {}) };
  const stopped = status?.error && { message: `The model has stopped: ${status.error}. Your answers are safe; restart the server.` };
  const { message = "", retry } = problem || offline || stopped || {};
  if ($("#problem span").textContent !== message) $("#problem span").textContent = message;
  Object.assign($("#retry"), { onclick: retry, hidden: !retry });
  $("#problem").hidden = !message;
});

const form = $("#person form");
watch(["labeller"], ({ labeller }) => {
  $("#name").textContent = labeller || "Your name";
  form.elements.labeller.value = labeller;
  if (!labeller) $("#person").showModal();
});
$("#person").addEventListener("close", () => state.labeller || $("#person").showModal());
form.onsubmit = () => {
  const labeller = form.elements.labeller.value.trim();
  // Another person's sentence and answers to undo are not this one's.
  if (labeller !== state.labeller) update({ labeller, work: null, aside: null, requests: [] });
};
