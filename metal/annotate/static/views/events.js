// Events under the sentence: a row for each, with its arguments.

import { ask } from "../api.js";
import { $ } from "../dom.js";
import { isOfEvents, labelled, linksOf, textOf, toggleEvent, withDraftedLinks } from "../editing.js";
import { mention, rolesOf } from "../marks.js";
import { state, update, watch } from "../state.js";
import { tool } from "./sheet.js";

const asked = new Set();

/** The model proposes arguments for a new trigger. If that fails, they can be added by hand. */
async function draftArguments(work, event, type) {
  const task = `${event.id} ${type.id}`;
  if (asked.has(task)) return;
  asked.add(task);
  const record = labelled(work, [{ ...event, type: type.name }]);
  const links = await ask("arguments", { record }).then((reply) => linksOf(reply.record.events[0]), () => []);
  asked.delete(task);
  if (state.work?.draft === work.draft) update({ work: withDraftedLinks(state.work, event, links) });
}

function row(work, event, type) {
  if (!event.links && type) draftArguments(work, event, type);
  const role = (link) => rolesOf(type).find(({ id }) => id === link.type);
  const links = event.links?.map((link) => mention(role(link), textOf(work, link))) ?? ["looking for arguments…"];
  const parts = [mention(type, textOf(work, event)), "→", ...(links.length ? links : ["no arguments"])];
  return Object.assign(tool((own) => toggleEvent(own, event), ...parts), { ariaPressed: event.id === work.event });
}

watch(["work", "types"], ({ work, types }) => {
  const events = work && isOfEvents(work) ? work.spans : [];
  $("#events").replaceChildren(...events.map((one) => row(work, one, types.find(({ id }) => id === one.type))));
});
watch(["status"], ({ status }) => document.body.classList.toggle("of-events", Boolean(status?.is_of_events)));
