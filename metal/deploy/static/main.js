// Shows the server's OpenAPI description, and sends a request to try.

const [main, form, body, output] = ["main", "form", "textarea", "output"].map((name) =>
  document.querySelector(name));
const token = new URLSearchParams(location.hash.slice(1)).get("token");

function add(parent, name, textContent) {
  return parent.appendChild(Object.assign(document.createElement(name), { textContent }));
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  output.value = "Tagging…";
  const headers = { "Content-Type": "application/json", ...token && { Authorization: `Bearer ${token}` } };
  try {
    const reply = await fetch("/tag", { method: "POST", headers, body: body.value });
    output.value = `${reply.status}\n${JSON.stringify(await reply.json(), null, 2)}`;
  } catch {
    output.value = "The server does not answer.";
  }
});

const { paths, components } = await (await fetch("/openapi.json")).json();
for (const [path, methods] of Object.entries(paths)) {
  for (const [method, { description, responses }] of Object.entries(methods)) {
    add(main, "h2", `${method.toUpperCase()} ${path}`);
    add(main, "p", description);
    const list = add(main, "ul", "");
    for (const [code, one] of Object.entries(responses)) add(list, "li", `${code}: ${one.description}`);
  }
}
body.value = JSON.stringify({ texts: components.schemas.Texts.properties.texts.examples[0] });
