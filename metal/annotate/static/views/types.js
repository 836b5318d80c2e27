// The list of types, and the dialog that adds, changes, merges and removes them and their roles.

import { keepUp } from "../actions.js";
import { ask } from "../api.js";
import { $, button, count, element, reporting } from "../dom.js";
import { tinted } from "../marks.js";
import { state, watch } from "../state.js";

const form = $("#type form");
let listed;

watch(["status"], ({ status }) => {
  const types = status?.types ?? [];
  if (listed === (listed = JSON.stringify(types))) return;
  const row = (type) => {
    const swatch = tinted(element("span", { className: "swatch" }), type);
    const own = button(() => editType(type), swatch, type.name, element("b", {}, count(type.mentions)));
    return element("li", {}, Object.assign(own, { title: type.description || "Rename or describe" }));
  };
  $("#types").replaceChildren(...types.map(row));
});

/** Closes the dialog, unless the server refuses. */
function change(...requests) {
  reporting($("#type-news"), "Saving…", async () => {
    for (const [path, body] of requests) await ask(path, body);
    await keepUp();
    $("#type").close();
  });
}

function roleRow(role) {
  const input = element("input", { value: role, defaultValue: role, dir: "auto", ariaLabel: `The role ${role}`, autocomplete: "off" });
  return element("div", { className: "role" }, input, button(() => (input.value = ""), "Remove"));
}

function submit(type) {
  const { name, description, roles } = form.elements;
  const changed = [...$("#roles").querySelectorAll("input")].filter((one) => one.value !== one.defaultValue);
  const into = (input) => input.value.trim() || null;
  const loses = (input) => !into(input) || Object.hasOwn(type.roles, into(input));
  const doing = (input) => (into(input) ? `merges ${input.defaultValue} into ${into(input)}` : `removes ${input.defaultValue}`);
  const lost = changed.filter(loses).map(doing);
  if (lost.length && !confirm(`This ${lost.join(" and ")} in everyone's answers, and cannot be undone.`)) return;
  change(
    ...changed.map((input) => ["roles", { type: type.name, role: input.defaultValue, into: into(input) }]),
    ["types", { old: type?.name, name: name.value, description: description.value, roles: roles.value }],
  );
}

function remove({ name, mentions }, into) {
  const fate = into ? `become ${into}` : "be deleted";
  if (confirm(`All mentions of ${name} (${count(mentions)}) will ${fate}, for everyone. This cannot be undone.`)) {
    change(["types/remove", { name, into }]);
  }
}

function editType(type) {
  const { name, description, roles } = form.elements;
  const others = state.types.filter(({ id }) => id !== type?.id);
  [name.value, description.value, roles.value] = [type?.name ?? "", type?.description ?? "", ""];
  $("#type h2 span").textContent = type ? "Change the type" : "Add a type";
  $("#type-news").textContent = "";
  $("#roles").replaceChildren(...Object.keys(type?.roles ?? {}).map(roleRow));
  $("#removing").hidden = !type || !others.length;
  $("#merge-into").replaceChildren(...others.map((one) => new Option(one.name, one.name)));
  $("#merge").onclick = () => remove(type, $("#merge-into").value);
  $("#remove").onclick = () => remove(type, null);
  form.onsubmit = (event) => {
    event.preventDefault();
    submit(type);
  };
  $("#type").showModal();
}
$("#add-type").onclick = () => editType();
