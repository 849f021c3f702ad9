// The search box: a run's nodes, its samples, and the rows of its matrix that were not used.

import { go, nodeView, view } from "./address.js";
import { NODE, ofRun } from "./client.js";
import { html } from "./dom.js";
import { marked } from "./words.js";

const box = document.getElementById("search"), list = document.getElementById("matches");
let latest = 0;

async function matches(text) {
  const { search, features, samples } = await ofRun({ name: document.getElementById("run").value },
    `search(text: $text, first: 15) { ${NODE} } features(text: $text, used: false, first: 5) { id status } samples(text: $text, first: 5) { name }`, { text });
  const kind = (node) => (node.layer ? "pathway" : node.id === node.name ? "molecule" : node.id);
  const found = [
    ...search.map((node) => html("a", { href: nodeView(node.id, { class: "" }) }, node.name, html("small", {}, `${kind(node)} · `, marked(node)))),
    ...samples.map(({ name }) => html("a", { href: view({ sample: name }) }, name, html("small", {}, "sample"))),
    ...features.filter((row) => !search.some((node) => node.id === row.id))
      .map(({ id, status }) => html("p", {}, id, html("small", {}, `measured, but not used: ${status}`))),
  ];
  return found.length ? found : [html("p", {}, "No measured molecule, pathway or sample of this run has that name.")];
}

// Whether the list now answers what is in the box.
async function fill() {
  const text = box.value.trim(), turn = ++latest;
  const found = text ? await matches(text).catch((error) => [html("p", { role: "alert" }, error.message)]) : [];
  if (turn !== latest) return false;
  list.replaceChildren(...found);
  list.hidden = !text;
  return true;
}

function close() {
  latest++;
  list.hidden = true;
}

box.oninput = box.onfocus = fill;
box.form.onsubmit = async (event) => {
  event.preventDefault();
  const first = (await fill()) && list.querySelector("a");
  if (!first) return;
  close();
  go(first.hash);
};
addEventListener("click", (event) => event.target !== box && close());
addEventListener("keydown", (event) => event.key === "Escape" && close());
addEventListener("hashchange", () => (box.value = ""));
