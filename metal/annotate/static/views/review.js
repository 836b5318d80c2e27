// Disagreements, a model's labels and probable mistakes, and how far people agree.

import { ask } from "../api.js";
import { $, caption, count, element } from "../dom.js";
import { marked } from "../marks.js";
import { state } from "../state.js";
import { opener, pagedList } from "./dialogs.js";

const REASONS = { disagreement: "Disagreement", "model-labelled": "Model-labelled", "probable mistake": "Probable mistake" };

function row({ reason, detail, answers }, place) {
  const version = ({ labeller, record }) => {
    return element("span", { className: "version" }, element("b", {}, labeller), " ", ...marked(record, state.types));
  };
  return opener(answers[0].record, [caption([REASONS[reason], detail].filter(Boolean).join(": ")), ...answers.map(version)], place);
}

function summary({ total, agreement }) {
  const { sentences, f1, per_type: types, arguments_f1: ofArguments } = agreement;
  const line = (name, ...cells) => element("tr", {}, element("th", { scope: "row" }, name), ...cells.map((one) => element("td", {}, one)));
  $("#agreement").hidden = f1 === null;
  $("#agreement caption").textContent = `Agreement between people. Sentences that two have labelled: ${count(sentences)}`;
  $("#agreement tbody").replaceChildren(
    ...Object.entries(types).map(([name, one]) => line(name, Math.round(one.f1), count(one.mentions))),
    line("All types", Math.round(f1), ""),
    ofArguments === null ? "" : line("Arguments", Math.round(ofArguments), ""),
  );
  return total ? `${count(total)} to review. Open one; each answer leads to the next.` : "Nothing to review.";
}

$("#review").addEventListener("opened", pagedList("review", (skip) => ask("review", undefined, { skip }), row, summary));
