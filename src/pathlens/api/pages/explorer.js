// The explorer: shows the view that the address names. A view is put up whole or not at all.

import { changed, go, state, view } from "./address.js";
import { ask, ofRun } from "./client.js";
import { html } from "./dom.js";
import "./search.js";
import { nodePage } from "./views/node.js";
import { patientPage } from "./views/patient.js";
import { rankingPage } from "./views/ranking.js";
import { samplesPage } from "./views/samples.js";
import { studyPage } from "./views/study.js";
import { validationPage } from "./views/validation.js";

const TABS = { "": ["Findings", studyPage], ranking: ["Ranking", rankingPage], samples: ["Samples", samplesPage], validation: ["Validation", validationPage] };
const RUN = "name model kind target classes paired byLevel inLog2 layers { edges } sources { id } contrasts { class name up down findings }";
const main = document.querySelector("main"), chooser = document.getElementById("run");
let latest = 0, shown = null;

// Asked anew each time, since runs are trained while the page is open.
async function listRuns() {
  const { runs } = await ask("{ runs(first: 1000) { name active } }"), names = runs.map((run) => run.name);
  if (names.join("\n") !== [...chooser.options].map((option) => option.value).join("\n")) {
    chooser.replaceChildren(...names.map((name) => new Option(name, name)));
  }
  chooser.value = state().run;
  return runs;
}

async function page(now) {
  const run = await ofRun({ name: now.run }, RUN);
  const [, draw] = now.node ? [null, nodePage] : now.sample ? [null, patientPage] : (Object.hasOwn(TABS, now.view) ? TABS[now.view] : TABS[""]);
  return draw(run, now);
}

function fillTabs(now) {
  const current = now.node ? null : now.sample ? "samples" : (now.view ?? "");
  document.getElementById("tabs").replaceChildren(
    ...Object.entries(TABS).map(([name, [title]]) => html("a", { href: view({ view: name }), "aria-current": name === current && "page" }, title)),
    html("a", { href: "/graphql" }, "GraphQL"));
}

async function render() {
  const turn = ++latest, focused = main.contains(document.activeElement) && document.activeElement.id;
  let content;
  main.inert = true;
  try {
    const runs = await listRuns();
    if (turn !== latest) return;
    if (!runs.length) throw new Error("There is no run yet. `pathlens demo` or `pathlens train` makes one.");
    if (!state().run) history.replaceState(null, "", changed({ run: (runs.find((run) => run.active) ?? runs[0]).name }));
    chooser.value = state().run;
    content = await page(state());
  } catch (error) {
    content = html("p", { id: "message", role: "alert" }, error.message, " ", html("button", { onclick: render }, "Try again"));
  }
  if (turn !== latest) return;
  const now = state(), subject = JSON.stringify([now.run, now.view, now.node, now.sample]);
  fillTabs(now);
  main.replaceChildren(html("div", {}, content));
  main.inert = false;
  document.title = [main.querySelector("h1")?.textContent, now.run, "pathlens"].filter(Boolean).join(" · ");
  if (subject !== shown) scrollTo(0, 0);
  else if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  shown = subject;
}

chooser.onchange = () => go(view({ run: chooser.value, view: state().view }));
addEventListener("hashchange", render);
document.addEventListener("visibilitychange", () => document.hidden || listRuns().catch(() => {}));
chooser.onpointerenter = () => listRuns().catch(() => {});
render();
