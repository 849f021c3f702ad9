// A pathway's place among its ancestors and parts, each with its direction.

import { nodeView } from "../address.js";
import { NODE, ask, ofRun } from "../client.js";
import { html } from "../dom.js";
import { marked } from "../words.js";

const PLACE = "query ($id: String!, $source: String) { pathway(id: $id, source: $source) { trails { id name } children(first: 200) { id name } } }";

export async function hierarchy({ run, node, variables }) {
  const answers = await Promise.all(run.sources.map((source) => ask(PLACE, { id: node.id, source: source.id })));
  const place = answers.map(({ pathway }) => pathway).find((each) => each?.trails.length || each?.children.length);
  if (!place) return null;
  const ids = [...place.trails.flat(), ...place.children].map((each) => each.id);
  const inRun = d3.group((await ofRun(run, `nodes(ids: $ids, class: $class) { ${NODE} }`, { ...variables, ids })).nodes, (each) => each.id);
  const entry = ({ id, name }, ...inside) => html("li", {}, inRun.has(id)
    ? [html("a", { href: nodeView(id) }, name), " ", html("small", {}, marked(inRun.get(id)[0]))]
    : html("span", { class: "aside" }, `${name} (not in this run)`), inside);
  const own = (parts) => html("li", {}, html("b", {}, node.name), " ", html("small", {}, marked(node)), html("ul", {}, parts.map((part) => entry(part))));
  const trails = place.trails.length ? place.trails : [[]];
  return [html("h2", {}, "Place in the hierarchy"), html("ul", { class: "tree", id: "hierarchy" }, trails.map((trail, at) =>
    trail.reduceRight((inside, ancestor) => entry(ancestor, html("ul", {}, inside)), own(at === trails.length - 1 ? place.children : []))))];
}
