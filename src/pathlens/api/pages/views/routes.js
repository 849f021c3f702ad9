// The figures of a node's routes.

import { NODE, ofRun } from "../client.js";
import { choice, controls } from "../dom.js";
import { figure } from "../figure.js";
import { routes } from "../plots/routes.js";
import { percent, swatches } from "../words.js";

const MOST_NODES = 30;

export async function walk({ run, variables }, side, via = "MEMBERSHIP") {
  const answer = await ofRun(run, `${side}(of: $of, minShare: $share, first: ${MOST_NODES}, connected: true, class: $class, sample: $sample, via: ${via}) {
    nodes { ${NODE} share } edges { source target flow share } pruned { nodes share } }`, variables);
  return { side, ...answer[side] };
}

export function pruning({ variables: { share } }) {
  const offered = d3.sort(new Set([0, 0.01, 0.02, 0.05, 0.1, 0.2, share]));
  return controls(choice("Hide routes below", "share", offered.map((each) => [each, `${d3.format("~r")(100 * each)}%`]), share));
}

export function routesFigure({ run, contrast, variables, about }, walked, id, title, explanation) {
  const { nodes, edges, pruned, side } = walked, names = new Map(nodes.map((node) => [node.id, node.name]));
  const left = pruned.nodes ? ` Routes through ${pruned.nodes} smaller node${pruned.nodes > 1 ? "s" : ""} are left out; they hold ${percent(pruned.share)}.` : "";
  return edges.length > 0 && figure(run, {
    id, title, about: variables.sample ? `${about} · sample ${variables.sample}` : about, plot: routes(walked, side === "upstream"),
    key: swatches(nodes, contrast),
    caption: `${explanation}${left} Click a name to walk on.`,
    rows: () => [["From id", "From", "To id", "To", "Flow", "Share"],
      ...edges.map(({ source, target, flow, share }) => [source, names.get(source), target, names.get(target), flow, share])],
  });
}
