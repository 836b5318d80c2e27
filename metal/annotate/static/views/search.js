// Search in the pool.

import { ask } from "../api.js";
import { $, count, element, onTyping } from "../dom.js";
import { highlighted } from "../marks.js";
import { opener, pagedList } from "./dialogs.js";

const load = (skip) => ask("search", { text: $("#query").value, by_meaning: $("#by-meaning").checked }, { skip });

function row({ record, marks }) {
  const places = marks.map(([start, end]) => ({ start, end }));
  return opener(record, highlighted(record.text, places, (_, inside) => element("mark", { className: "hit" }, ...inside)));
}

function summary({ total }) {
  if (!$("#query").value.trim()) return "";
  return total ? `${count(total)} found` : "No sentence has that.";
}

const search = pagedList("search", load, row, summary);
onTyping($("#query"), search);
$("#search").addEventListener("opened", () => $("#query").select());
$("#by-meaning").onchange = search;
