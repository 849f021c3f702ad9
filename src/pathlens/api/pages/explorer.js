// The explorer. All its state is in the address, so that a view can be shared and Back walks back.

import { ask } from "./client.js";
import { geneNetwork, sankey, supported } from "./drawing.js";

const $ = (id) => document.getElementById(id);
const state = () => ({ share: "0.02", via: "MEMBERSHIP", ...Object.fromEntries(new URLSearchParams(location.hash.slice(1))) });
const SIDE = "{ nodes { id name layer importance z q share } edges { source target flow share } pruned { nodes } }";
const WALK = "of: $node, minShare: $share, first: 150, class: $class, via: $via";
const VIEW = `query ($run: String!, $node: String!, $class: String, $share: Float!, $via: Via!) { run(name: $run) {
  start: downstream(of: $node, first: 1, class: $class) { nodes { id name layer importance spread gain z q effect contrast change
    carriers oraQ igZ measuredGenes totalGenes measuredEdges totalEdges hazardRatio } }
  upstream(${WALK}) ${SIDE} downstream(${WALK}) ${SIDE} } }`;

let runs = [], shown = null, latestView = 0, latestList = 0;

function make(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function go(changes, { replace = false } = {}) {
  const entries = Object.entries({ ...state(), ...changes }).filter(([, value]) => value);
  history[replace ? "replaceState" : "pushState"](null, "", `#${new URLSearchParams(entries)}`);
  return guarded(render);
}

async function guarded(work) {
  $("message").hidden = true;
  try {
    await work();
  } catch (error) {
    Object.assign($("message"), { textContent: error.message, hidden: false });
  }
}

const choose = (node) => go({ node });
const chooseFromList = (node) => go({ node: node.id, via: node.layer ? "" : state().via });

async function fillList(run) {
  const text = $("search").value.trim(), turn = ++latestList, fields = "{ id name layer q }";
  const { run: { found } } = await (text
    ? ask(`query ($run: String!, $text: String!) { run(name: $run) { found: search(text: $text, first: 40) ${fields} } }`, { run, text })
    : ask(`query ($run: String!, $class: String) { run(name: $run) { found: top(first: 10, class: $class) ${fields} } }`, { run, class: state().class }));
  // A run of the older method has no findings by class.
  const groups = text ? [] : await ask(
    "query ($run: String!, $class: String) { run(name: $run) { groups(first: 5, class: $class) { id name layer q contrast } } }",
    { run, class: state().class },
  ).then((answer) => answer.run.groups, () => []);
  if (turn !== latestList) return found;
  const parts = [
    ...Map.groupBy(groups.map(([leader]) => leader), (node) => `Findings: ${node.contrast}`),
    ...Map.groupBy(found, (node) => (text ? "Matches" : node.layer ? `Pathways, layer ${node.layer}` : "Molecules")),
  ];
  const button = (node) => make("button", {
    title: `${node.name} (${node.id})`, className: supported(node) ? "supported" : "", onclick: () => chooseFromList(node),
  }, node.name);
  $("list").replaceChildren(...parts.flatMap(([title, nodes]) => [make("h2", {}, title), ...nodes.map(button)]));
  if (!found.length) $("list").append(make("p", {}, "Nothing in this run matches."));
  return found;
}

function fillEvidence(node) {
  const number = (value) => (value === null ? null : Number(value.toPrecision(3)).toString());
  const facts = {
    Id: node.id,
    Importance: number(node.importance) + (node.spread === null ? "" : ` ± ${number(node.spread)}`),
    z: number(node.z),
    q: node.q === null ? "not computed" : `${number(node.q)} (${supported(node) ? "supported" : "not supported"})`,
    Change: node.change ?? (node.effect && `higher levels ${node.effect > 0 ? "raise" : "lower"} the output for ${node.contrast}`),
    "Carried by": node.carriers?.join(", "),
    "Over-representation q": number(node.oraQ),
    igZ: number(node.igZ),
    Measured: node.totalGenes && `${node.measuredGenes} of ${node.totalGenes} genes`
      + (node.totalEdges === null ? "" : `, ${node.measuredEdges} of ${node.totalEdges} edges`),
    "Hazard ratio": number(node.hazardRatio),
  };
  $("title").textContent = node.name;
  $("evidence").replaceChildren(...Object.entries(facts).filter(([, value]) => value)
    .map(([name, value]) => make("div", {}, make("dt", {}, name), make("dd", {}, value))));
}

async function render() {
  const now = state(), turn = ++latestView;
  const run = now.run ? runs.find((each) => each.name === now.run) : runs.find((each) => each.active) ?? runs[0];
  if (!run) throw new Error(now.run ? `There is no run ${now.run}.` : "There is no run yet. Run `pathlens demo` or `pathlens train`.");
  $("run").value = run.name;
  $("class").replaceChildren(new Option("all", ""), ...run.classes.map((name) => new Option(name, name)));
  $("class").value = now.class ?? "";
  $("via").value = now.via;
  $("via-choice").hidden = run.model !== "pathgnn";
  $("share").value = now.share;
  $("share-shown").value = `${Number((100 * now.share).toFixed(1))}%`;
  $("verdict").textContent = `${run.finding} ${run.cv.verdict}`;
  const listed = await fillList(run.name);
  if (turn !== latestView) return;
  if (!now.run || (!now.node && listed.length)) return go({ run: run.name, node: now.node ?? listed[0]?.id }, { replace: true });

  const variables = { run: run.name, node: now.node, class: now.class };
  const { run: view } = await ask(VIEW, { ...variables, share: Number(now.share), via: now.via });
  const node = view.start.nodes[0];
  const inside = node.totalEdges !== null && await ask(`query ($run: String!, $node: String!, $class: String) { run(name: $run) {
    pathwayGraph(of: $node, class: $class) { genes { id name importance effect } edges { source target directed } } } }`, variables);
  if (turn !== latestView) return;
  shown = view;
  fillEvidence(node);
  $("sankey").replaceChildren(sankey(view.upstream, view.downstream, $("sankey").clientWidth, choose));
  $("pruned").textContent = "Heights are shares of this node's flow, and blue nodes have q < 0.05. Click one to walk on. "
    + `Left out: ${view.upstream.pruned.nodes} nodes upstream, ${view.downstream.pruned.nodes} downstream.`;
  $("genes").replaceChildren(...(inside ? [geneNetwork(inside.run.pathwayGraph, choose)] : []));
}

function save(suffix, type, text) {
  const href = URL.createObjectURL(new Blob([text], { type }));
  make("a", { href, download: `${$("title").textContent}.${suffix}` }).click();
  URL.revokeObjectURL(href);
}

// The serializer passes on the control characters that XML forbids.
const asSvg = () => new XMLSerializer().serializeToString($("sankey").firstChild).replace(/[\p{Cc}\p{Cs}\ufffe\uffff]/gu, " ");

function asCsv() {
  // A spreadsheet runs text that starts like a formula; behind an apostrophe it stays text.
  const cell = (value) => (typeof value === "string" ? `"${value.replace(/^[=+\-@\t\r]/, "'$&").replaceAll('"', '""')}"` : value);
  const rows = ["upstream", "downstream"].flatMap((side) => {
    const names = new Map(shown[side].nodes.map((node) => [node.id, node.name]));
    return shown[side].edges.map(({ source, target, flow, share }) => [side, source, names.get(source), target, names.get(target), flow, share]);
  });
  return ["direction,source,source_name,target,target_name,flow,share", ...rows.map((row) => row.map(cell).join(","))].join("\n") + "\n";
}

$("run").onchange = (event) => {
  $("search").value = "";
  go({ run: event.target.value, node: "", class: "", via: "" });
};
$("class").onchange = (event) => go({ class: event.target.value });
$("via").onchange = (event) => go({ via: event.target.value });
$("share").oninput = (event) => go({ share: event.target.value }, { replace: true });
$("search").oninput = () => guarded(() => fillList($("run").value));
$("search").onkeydown = (event) => event.key === "Enter" && guarded(async () => {
  const [first] = await fillList($("run").value);
  if (first) await chooseFromList(first);
});
$("save-svg").onclick = () => shown && save("svg", "image/svg+xml", asSvg());
$("save-csv").onclick = () => shown && save("csv", "text/csv", asCsv());
$("copy").onclick = () => guarded(() => (navigator.clipboard ? navigator.clipboard.writeText(location.href) : prompt("The address:", location.href)));
addEventListener("popstate", () => guarded(render));

await guarded(async () => {
  ({ runs } = await ask("{ runs(first: 1000) { name active model classes finding cv { verdict } } }"));
  $("run").replaceChildren(...runs.map((run) => new Option(run.name, run.name)));
  await render();
});
