// Events under the sentence: a row for each, with its arguments.

import { ask } from "./api.js";
import { button, mention } from "./dom.js";
import { linksOf } from "./editing.js";

const asked = new WeakSet();
const typeOf = (event, types) => types.find(({ id }) => id === event.type);

/** In the form of types, so that the same keys choose among them. */
export function rolesOf(event, types) {
  return Object.keys(typeOf(event, types).roles).map((name, at) => ({ id: name, name, shade: event.type + at + 1 }));
}

export function eventRows(whole, types, open, toggle) {
  return whole.spans.map((event) => {
    const role = (link) => rolesOf(event, types).find(({ id }) => id === link.type);
    const links = (event.links ?? []).map((link) => mention(role(link), whole.text(link)));
    const row = button(toggle(event), mention(typeOf(event, types), whole.text(event)), "→", ...(links.length ? links : ["no arguments"]));
    return Object.assign(row, { ariaPressed: event === open });
  });
}

/** The model proposes arguments for a new trigger, unless the user has got there first. */
export function draftArguments(whole, types, redraw) {
  for (const event of whole.spans.filter((one) => !one.links && !asked.has(one))) {
    asked.add(event);
    const record = whole.record(false, [{ ...event, type: typeOf(event, types).name }]);
    ask("arguments", { record }).then(({ record }) => {
      event.links ??= linksOf(whole.draft.words, record.events[0]);
      redraw();
    }, () => {}); // the row still says that it has none, and they can be added by hand
  }
}
