// Import and export.

import { refresh } from "../actions.js";
import { ask, call } from "../api.js";
import { $, element, reporting } from "../dom.js";

async function download(path, query) {
  const response = await call(`export/${path}`, undefined, query);
  const name = response.headers.get("Content-Disposition").split('"')[1];
  const href = URL.createObjectURL(await response.blob());
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  return `Downloaded ${name}`;
}

async function importLabels(input) {
  const [file] = input.files;
  const { added, notes } = await ask("import", file, { name: file.name }).finally(() => (input.value = ""));
  await refresh();
  return [`Imported ${added} new labelled records`, ...notes].join(". ");
}

const report = (doing, work) => reporting($("#file-news"), doing, work);
$("#export-labels").onclick = () => report("Writing…", () => download("labels", { to: $("#format").value }));
$("#export-tagger").onclick = () => report("Adapting…", () => download("tagger"));
$("#import").onchange = ({ target }) => report("Reading…", () => importLabels(target));
