// A new project's text and types.

import { refresh } from "../actions.js";
import { ask } from "../api.js";
import { $, reporting } from "../dom.js";
import { state, watch } from "../state.js";

const { pool, model, types } = $("#setup").elements;

watch(["status"], ({ status }) => {
  const needs = status?.needs ?? [];
  document.body.classList.toggle("is-new", needs.length > 0);
  for (const [need, input] of [["pool", pool], ["pool", model], ["types", types]]) {
    input.parentNode.hidden = input.disabled = !needs.includes(need);
  }
});

$("#setup").onsubmit = (event) => {
  event.preventDefault();
  reporting($("#setup-news"), "Reading the text, and loading the model…", async () => {
    const [{ needs }, [file]] = [state.status, pool.files];
    if (needs.includes("types")) await ask("ontology", { text: types.value });
    if (needs.includes("pool")) await ask("pool", file, { name: file.name, model: model.value });
    await refresh();
  });
};
