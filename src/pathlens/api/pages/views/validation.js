// How far a run holds: beside its controls, at each site, in a second cohort, and as a panel.

import { ofRun } from "../client.js";
import { aside, html } from "../dom.js";
import { ID, Q, nameOf, numeric, table, text } from "../table.js";
import { marked, change, number, percent } from "../words.js";
import { EVALUATION, byModel, scoreFigure, scoreTable } from "./scores.js";
import { HALVES, curvesFigure } from "./survival.js";

const MOST_REPLICATES = 20000;
const FIELDS = `cv { ${EVALUATION} } test { ${EVALUATION} } sites { name evaluation { ${EVALUATION} } } riskCurves { ${HALVES} }
  replication { verdict } replicates(first: ${MOST_REPLICATES}) { kind id name contrast finding effect q secondEffect secondQ replicates }
  panel { formula molecules { id name chosen weights } bySize { metric value low high } cv { ${EVALUATION} } test { ${EVALUATION} } }`;

function scored(run, id, title, evaluation, caption) {
  return [html("h2", {}, title), html("p", {}, evaluation.verdict),
    scoreFigure(run, id, `${title}: the model beside its controls`, byModel(evaluation), caption), scoreTable(run, `${title}: scores`, "Model", byModel(evaluation))];
}

function bySite(run, sites) {
  const entries = sites.map(({ name, evaluation }) => ({ name: `${name} (n = ${evaluation.samples})`, scores: evaluation.scores.filter((score) => score.model === run.model) }));
  return [html("h2", {}, "Sites"), scoreFigure(run, "sites", "Each site, left out in turn", entries, "A site is predicted by models that were trained on the others."),
    scoreTable(run, "Scores by site", "Site", entries)];
}

function replicated(run, { verdict }, replicates) {
  const contrastOf = (row) => run.contrasts.find((each) => each.name === row.contrast);
  const side = (title, effect, q) => {
    const node = (row) => ({ effect: row[effect], q: row[q], change: ({ 1: contrastOf(row).up, "-1": contrastOf(row).down })[row[effect]] ?? "both ways" });
    return { title, value: (row) => change(node(row)), show: (row) => marked(node(row)) };
  };
  const columns = (kind) => [ID, nameOf(kind, (row) => ({ class: run.contrasts.length > 1 && contrastOf(row).class })), side("Change", "effect", "q"), Q,
    side("In the test cohort", "secondEffect", "secondQ"), numeric("q there", (row) => row.secondQ, number),
    text("Replicates", (row) => (row.replicates === null ? "not measured" : row.replicates ? "yes" : "no"), "Whether it goes the same way there, with q < 0.05.")];
  const parts = [["Findings", "Pathway", replicates.filter((row) => row.finding)], ["Supported molecules", "Molecule", replicates.filter((row) => row.kind === "molecule")]];
  return [html("h2", {}, "Replication"), html("p", { id: "replication" }, verdict),
    parts.map(([title, kind, rows]) => rows.length > 0 && table(run, `${title} in the test cohort`, rows, columns(kind), { shown: 10 }))];
}

function ofPanel(run, { molecules, formula, bySize, cv, test }) {
  const sizes = bySize.map((score, at) => ({ name: `${at + 1} molecule${at ? "s" : ""}`, scores: [score] }));
  const weights = run.contrasts.map((contrast, at) => numeric(run.contrasts.length > 1 ? `Weight for ${contrast.class}` : "Weight", (term) => term.weights[at], number));
  return [html("h2", {}, `A panel of ${molecules.length}`), html("p", {}, cv.verdict, test && ` Test cohort: ${test.verdict}`),
    table(run, "Molecules to measure", molecules, [ID, nameOf("Molecule"), numeric("Chosen", (term) => term.chosen, percent, "The share of the folds whose own panel has it."), ...weights]),
    html("pre", { id: "formula" }, formula),
    scoreFigure(run, "panel", "Score against the panel's size", sizes, "Each fold chooses its own molecules, so these are honest scores."),
    scoreTable(run, "The panel beside the full model", "Model", [...byModel(cv, ", cross-validation"), ...(test ? byModel(test, ", test cohort") : [])])];
}

export async function validationPage(run) {
  const { cv, test, sites, riskCurves, replication, replicates, panel } = await ofRun(run, FIELDS);
  const lacking = [!sites.length && "--site", !replication && "--test", !panel && "--panel"].filter(Boolean);
  return [
    html("h1", {}, "Does it hold?"),
    scored(run, "cv", "Cross-validation", cv, `Each of the ${cv.samples} samples is predicted by models that had not seen its patient.`),
    riskCurves && curvesFigure(run, riskCurves, "Survival by predicted risk", "risk", "Each patient's risk comes from models that had not seen them."),
    sites.length > 0 && bySite(run, sites),
    test && scored(run, "test", "Test cohort", test, `The final models, on ${test.samples} new samples.`),
    replication && replicated(run, replication, replicates),
    panel && ofPanel(run, panel),
    lacking.length > 0 && aside(`Train with ${new Intl.ListFormat("en", { type: "disjunction" }).format(lacking)} for more checks on this page.`),
  ];
}
