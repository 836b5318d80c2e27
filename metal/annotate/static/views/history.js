// Earlier answers, to correct.

import { ask } from "../api.js";
import { $, caption, count } from "../dom.js";
import { marked } from "../marks.js";
import { state } from "../state.js";
import { opener, pagedList } from "./dialogs.js";

function row({ labeller, record }) {
  const unchecked = record.unchecked_types && `Not yet checked for ${record.unchecked_types.join(", ")}`;
  const notes = [$("#everyone").checked && labeller, record.spans ? unchecked : "Skipped"].filter(Boolean);
  return opener(record, [caption(notes.join(" · ")), ...marked(record, state.types)]);
}

const load = (skip) => ask("history", undefined, { skip, everyone: $("#everyone").checked });
const show = pagedList("history", load, row, ({ total }) => (total ? `${count(total)} in all` : "No answers yet."));
$("#history").addEventListener("opened", show);
$("#everyone").onchange = show;
