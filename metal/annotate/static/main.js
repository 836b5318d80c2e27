// Starts the views, and asks the server for news.

import { keepUp } from "./actions.js";
import { state, update } from "./state.js";
import "./views/dialogs.js";
import "./views/estimate.js";
import "./views/events.js";
import "./views/files.js";
import "./views/header.js";
import "./views/history.js";
import "./views/keys.js";
import "./views/pointer.js";
import "./views/review.js";
import "./views/search.js";
import "./views/setup.js";
import "./views/sheet.js";
import "./views/trial.js";
import "./views/types.js";

async function poll() {
  await keepUp().catch(() => {});
  setTimeout(poll, state.work ? 1000 : 250);
}

addEventListener("beforeunload", (event) => {
  if (state.unsaved) event.preventDefault();
});
update({ shownAt: performance.now() });
poll();
