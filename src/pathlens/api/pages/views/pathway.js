// What a pathway's page shows: its members' levels, its routes, its gene network and its place in the hierarchy.

import { NODE, ofRun } from "../client.js";
import { aside, html } from "../dom.js";
import { figure } from "../figure.js";
import { edgeKey, network } from "../plots/network.js";
import { CHANGE, ID, IMPORTANCE, Q, nameOf, size, table } from "../table.js";
import { swatches } from "../words.js";
import { hierarchy } from "./hierarchy.js";
import { heatFigure } from "./levels.js";
import { pruning, routesFigure, walk } from "./routes.js";

const HEAT_ROWS = 25, GENES = 30;

function networkFigure({ run, node, contrast, about }, joined, members) {
  if (!joined) return aside("No topology of this pathway is loaded, so it has no gene network here. `pathlens load graphite` brings Reactome's.");
  const { genes, edges, database } = joined, names = new Map(genes.map((gene) => [gene.id, gene.name]));
  if (!edges.length) return aside(`In ${database}, no interaction joins two of its leading measured members.`);
  return figure(run, {
    id: "genes", title: `Gene network of ${node.name}`, about, plot: network(joined),
    key: [...swatches(genes, contrast), ...edgeKey(edges)],
    caption: `${genes.length < members ? `The ${genes.length} of its ${members} rows of the matrix with the strongest evidence` : "Its measured members"}, and their interactions in ${database}.`,
    rows: () => [["From", "To", "Directed", "Sign"], ...edges.map(({ source, target, directed, sign }) => [names.get(source), names.get(target), directed, sign])],
  });
}

export async function pathwayParts(shown) {
  const { run, node, contrast, variables, about } = shown;
  const [{ members, geneNetwork }, inward, onward, tree] = await Promise.all([
    ofRun(run, `members(of: $of, class: $class, first: 20000) { ${NODE} }
      geneNetwork(of: $of, class: $class, first: ${GENES}) { database genes { ${NODE} } edges { source target directed sign } }`, variables),
    walk(shown, "upstream"), walk(shown, "downstream"), hierarchy(shown),
  ]);
  const levels = await heatFigure(run, d3.sort(members.slice(0, HEAT_ROWS), (member) => -(member.change ? member.effect * (node.effect || 1) : 0)), {
    title: `Members of ${node.name}`, about, words: contrast,
    caption: members.length > HEAT_ROWS ? `The ${HEAT_ROWS} of its ${members.length} rows of the matrix with the strongest evidence.` : "Its measured members.",
  });
  // One chain says no more than the hierarchy does. Downstream of a regulator lie its targets, which are shown already.
  const branches = onward.nodes.every((each) => each.layer) && new Set(onward.edges.map((edge) => edge.source)).size < onward.edges.length;
  return { levels, rest: [
    html("h2", {}, "Routes"), pruning(shown),
    routesFigure(shown, inward, "upstream", `What feeds ${node.name}`, "Each percentage is the share of the pathway's attribution that comes from a molecule or passes through a part."),
    branches && routesFigure(shown, onward, "downstream", `What ${node.name} feeds`, "Each percentage is the share of its attribution that reaches a broader pathway."),
    networkFigure(shown, geneNetwork, members.length), tree,
    table(run, `Measured members of ${node.name}`, members, [ID, nameOf("Molecule"), CHANGE, size(run), Q, IMPORTANCE], { shown: 10 }),
  ] };
}
