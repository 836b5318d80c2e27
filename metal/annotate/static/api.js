// Calls to the server. A failure becomes an Error whose message can be shown.

import { state } from "./state.js";

const token = new URLSearchParams(location.hash.slice(1)).get("token");
/** These never wait for the model, so a long silence means that the server is stuck. */
const QUICK = ["status", "next", "hold", "answers", "undo", "history"];
const [QUICK_SECONDS, SLOW_SECONDS] = [8, 900];

export async function call(path, body, query = {}) {
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  const isFile = body instanceof Blob;
  if (body) headers["Content-Type"] = isFile ? "application/octet-stream" : "application/json";
  const options = body ? { method: "POST", body: isFile ? body : JSON.stringify(body) } : {};
  const signal = AbortSignal.timeout(1000 * (QUICK.includes(path) ? QUICK_SECONDS : SLOW_SECONDS));
  const search = new URLSearchParams({ labeller: state.labeller, tab: state.tab, ...query });
  const response = await fetch(`api/${path}?${search}`, { headers, signal, ...options }).catch(() => {
    throw new Error("the server does not answer");
  });
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({}));
  throw new Error(error ?? `the server replied ${response.status}`);
}

export const ask = async (...request) => (await call(...request)).json();
