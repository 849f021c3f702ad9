// What a molecule's page shows: its levels by group, and its routes.

import { html } from "../dom.js";
import { figure } from "../figure.js";
import { groupsOf } from "../groups.js";
import { byGroup, byNumber } from "../plots/levels.js";
import { SOFT, change, levelName, number, supported, way } from "../words.js";
import { levelRows, withLevels } from "./levels.js";
import { pruning, routesFigure, walk } from "./routes.js";

async function levelsFigure({ run, node, contrast, variables: { sample }, about }) {
  const { samples, rows } = await withLevels(run, [node]), groups = groupsOf(run, samples);
  if (!rows[0]?.values.some((value) => value !== null)) return html("p", {}, "This run has no levels of it.");
  const colour = supported(node) ? way(node).colour : SOFT, { values } = rows[0];
  const colourOf = (group) => ((run.kind === "time" ? group === groups[0] : group.class === contrast?.class) ? colour : SOFT);
  return figure(run, {
    id: "levels", title: `${node.name}: ${change(node)}${node.q === null ? "" : ` (q = ${number(node.q)})`}`, about,
    plot: run.kind === "number" ? byNumber(samples, run.target, values, levelName(run), colour, sample) : byGroup(samples, groups, values, levelName(run), colourOf, sample, run.paired),
    key: [{ shape: "dot", colour: SOFT, size: 30, label: run.kind === "number" ? "a sample" : "a sample; boxes span the quartiles, with the median" },
      ...(sample ? [{ shape: "dot", colour: "#ffd92f", size: 110, label: sample }] : [])],
    caption: `Normalised levels of the training samples, before any adjustment for covariates or batches.${run.paired && groups.length === 2 ? " Lines join a patient's two samples." : ""}`,
    rows: () => levelRows(samples, groups, rows),
  });
}

export async function moleculeParts(shown) {
  const { run, node, variables } = shown, acts = run.model === "pathgnn" && !variables.sample;
  const [levels, onward] = await Promise.all([levelsFigure(shown), walk(shown, "downstream")]);
  if (!onward.edges.length) {
    return { levels, rest: html("p", { id: "outside" }, `${node.name} is measured and tested, but lies in no pathway of this run, so it has no routes. The model ${node.importance ? "takes it directly" : "does not use it"}.`) };
  }
  const [targets, sources] = acts ? await Promise.all(["downstream", "upstream"].map((side) => walk(shown, side, "INTERACTIONS"))) : [];
  const steps = "Two steps along the directed edges of the pathways' topologies, weighted by the genes' attributions.";
  return { levels, rest: [
    html("h2", {}, "Routes"), pruning(shown),
    routesFigure(shown, onward, "downstream", `The pathways through which ${node.name} acts on the model`,
      `Each percentage is the share of ${node.name}'s attribution that reaches a pathway, from the most specific to the broadest.`),
    acts && routesFigure(shown, targets, "acts-on", `The genes that ${node.name} acts on`, steps),
    acts && routesFigure(shown, sources, "acted-on", `The genes that act on ${node.name}`, steps),
  ] };
}
