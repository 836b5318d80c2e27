// Elements are built, never parsed, so that a user's text cannot become markup.

export const $ = (selector) => document.querySelector(selector);
export const count = (number) => number.toLocaleString("en");
// crypto.randomUUID exists only on HTTPS and loopback.
export const uniqueId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export const button = (onclick, ...children) => element("button", { onclick, type: "button" }, ...children);
export const key = (name) => element("kbd", {}, name);
export const caption = (text) => element("span", { className: "caption" }, text);

/** Calls `work` once typing pauses, and never while an input method is composing. */
export function onTyping(input, work) {
  let timer;
  const wait = (event) => {
    clearTimeout(timer);
    if (!event.isComposing) timer = setTimeout(work, 200);
  };
  input.addEventListener("input", wait);
  input.addEventListener("compositionend", wait);
}

/** Shows `doing` in a node while `work` runs, and then what that returns, or why it failed. */
export async function reporting(node, doing, work) {
  node.classList.remove("fault");
  node.textContent = doing;
  try {
    node.textContent = (await work()) ?? "";
  } catch (error) {
    node.classList.add("fault");
    node.textContent = `Failed: ${error.message}`;
  }
}
