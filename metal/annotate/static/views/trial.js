// The box for trying any text.

import { ask } from "../api.js";
import { $, onTyping } from "../dom.js";
import { marked } from "../marks.js";
import { state } from "../state.js";

onTyping($("#try"), async () => {
  const text = $("#try").value;
  $("#tried").textContent = text.trim() && "Working…";
  if (!text.trim()) return;
  const nodes = await ask("try", { text }).then(({ draft }) => marked(draft.record, state.types), (error) => [`Failed: ${error.message}`]);
  if ($("#try").value === text) $("#tried").replaceChildren(...nodes);
});
