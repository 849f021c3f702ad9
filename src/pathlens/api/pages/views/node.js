// A molecule or a pathway: its evidence, then what is particular to its kind.

import { changed, view } from "../address.js";
import { NODE, ofRun } from "../client.js";
import { aside, controls, facts, html } from "../dom.js";
import { MEANINGS, carriers, foldName, marked, number, signed, supported } from "../words.js";
import { aboutContrast, chosenContrast, classChoice, classOf } from "./classes.js";
import { moleculeParts } from "./molecule.js";
import { pathwayParts } from "./pathway.js";
import { HAZARD, survivalFacts, survivalFigure } from "./survival.js";

const DETAILS = `${NODE} byDetection spread carriers carrierEffects locus group rank oraQ igZ measuredGenes totalGenes measuredEdges totalEdges ${HAZARD}`;

const evidence = (run, node) => facts([
  ["q", number(node.q), MEANINGS.q],
  [foldName(run), run.kind !== "time" && signed(node.foldChange), `${run.kind === "classes" ? node.contrast : "The slope"}, in the study's design.`],
  ["z", number(node.z), MEANINGS.z],
  ["Importance", number(node.importance) + (node.spread ? ` ± ${number(node.spread)}` : ""), MEANINGS.importance],
  ["Members measured", node.totalGenes && `${node.measuredGenes} of ${node.totalGenes}`, MEANINGS.measured],
  ["Edges measured", node.totalEdges && `${node.measuredEdges} of ${node.totalEdges}`, "The interactions between measured genes."],
  ["Importance among pathways", number(node.igZ), "In standard deviations (igZ). A rank, not a test."],
  ["q of over-representation", number(node.oraQ), "Whether changed molecules are common in it."],
  ...survivalFacts(run, node),
]);

async function standing(run, node, variables) {
  if (!node.group || !run.byLevel) return node.byDetection && supported(node) && "It differs more by being detected at all than by its level.";
  if (node.rank) return `It is finding ${node.group}, carried by ${carriers(node, 8)}.${node.locus ? ` It rests on one cluster of genes, at ${node.locus}.` : ""}`;
  const { groups: [[leader]] } = await ofRun(run, `groups(first: 1, offset: ${node.group - 1}, class: $class) { id name }`, variables);
  return ["It adds nothing to the finding ", html("a", { href: changed({ node: leader.id }) }, leader.name), "."];
}

export async function nodePage(run, now) {
  const address = location.hash;
  const details = async (contrast) => (await ofRun(run, `node(of: $of, class: $class) { ${DETAILS} }`, { of: now.node, class: classOf(run, contrast) })).node;
  let contrast = chosenContrast(run, now), node = await details(contrast);
  // A direction is always of one class. If none is chosen, the whole page takes that of the node's strongest evidence.
  if (!contrast && (contrast = run.contrasts.find((each) => each.name === node.contrast))) {
    node = await details(contrast);
    if (location.hash === address) history.replaceState(null, "", changed({ class: contrast.class }));
  }
  const variables = { of: node.id, class: classOf(run, contrast), sample: now.sample, share: Number(now.share ?? 0.02) };
  if (Number.isNaN(variables.share)) throw new Error(`The address has share=${now.share}, where a number from 0 to 1 is expected.`);
  const shown = { run, node, contrast, variables, about: aboutContrast(run, contrast) };
  const [place, curves, parts] = await Promise.all([standing(run, node, variables), survivalFigure(shown), (node.layer ? pathwayParts : moleculeParts)(shown)]);
  return [
    html("h1", {}, node.name),
    html("p", { class: "lead", id: "change" }, marked(node), place && [". ", place]),
    aside(node.layer ? "Pathway " : "Molecule ", node.id, /^R-[A-Z]{3}-\d+$/.test(node.id)
      && [" · ", html("a", { href: `https://reactome.org/PathwayBrowser/#/${node.id}`, target: "_blank", rel: "noreferrer" }, "Open in Reactome")]),
    controls(classChoice(run, contrast, !contrast && "all"), now.sample && html("span", {}, "Routes are those of ",
      html("a", { href: view({ sample: now.sample }) }, now.sample), ". ", html("a", { href: changed({ sample: "" }) }, "Show the mean of all samples."))),
    evidence(run, node), parts.levels, curves, parts.rest,
  ];
}
