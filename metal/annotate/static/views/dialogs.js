// What the dialogs share: opening, closing, and a list that comes a page at a time.

import { open } from "../actions.js";
import { $, button } from "../dom.js";

export function openDialog(name) {
  $(`#${name}`).showModal();
  $(`#${name}`).dispatchEvent(new Event("opened"));
}

/** A list's row, which opens its sentence. */
export function opener(record, children, place) {
  const choose = ({ target }) => {
    target.closest("dialog").close();
    open(record, place);
  };
  return Object.assign(button(choose, ...children), { dir: "auto" });
}

/** Returns a function that fills a dialog's list anew. `load` gives `rows` and their `total`. */
export function pagedList(name, load, draw, summary) {
  const [list, more, note] = [".list", ".more", ".total"].map((part) => $(`#${name} ${part}`));
  let latest = 0;
  async function fill(skip) {
    const own = ++latest;
    if (!skip) list.replaceChildren();
    more.hidden = true;
    note.textContent = "Working…";
    const page = await load(skip).catch((error) => ({ rows: [], error }));
    if (own !== latest) return;
    const rows = page.rows.map((row, at) => draw(row, skip + at));
    list.append(...rows);
    note.textContent = page.error ? `Failed: ${page.error.message}` : summary(page);
    more.hidden = !(list.childElementCount < page.total);
    if (skip || !document.activeElement.matches("input")) rows[0]?.focus();
  }
  more.onclick = () => fill(list.childElementCount);
  return () => fill(0);
}

for (const one of document.querySelectorAll("[data-opens]")) one.onclick = () => openDialog(one.dataset.opens);
for (const dialog of document.querySelectorAll("dialog")) {
  dialog.querySelector("[data-closes]")?.addEventListener("click", () => dialog.close());
  dialog.addEventListener("close", () => $("#sheet").focus({ preventScroll: true }));
}
