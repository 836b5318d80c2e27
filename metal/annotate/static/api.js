// Calls to the server. A failure becomes an Error whose message can be shown.

const token = new URLSearchParams(location.hash.slice(1)).get("token");

export async function call(path, body) {
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  const isFile = body instanceof Blob;
  if (body) headers["Content-Type"] = isFile ? "application/octet-stream" : "application/json";
  const options = body ? { method: "POST", body: isFile ? body : JSON.stringify(body) } : {};
  const response = await fetch(`api/${path}`, { headers, ...options }).catch(() => {
    throw new Error("the server does not answer");
  });
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({}));
  throw new Error(error ?? `the server replied ${response.status}`);
}

export const ask = async (path, body) => (await call(path, body)).json();

// crypto.randomUUID exists only on HTTPS and loopback.
export const newRequest = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** Runs `work` on the input's latest value, once typing pauses, and drops replies that are late. */
export function onTyping(input, work, show) {
  let timer;
  input.addEventListener("input", () => {
    clearTimeout(timer);
    const { value } = input;
    timer = setTimeout(async () => {
      const result = await work(value).catch((error) => error.message);
      if (input.value === value) show(result);
    }, 200);
  });
}
