// Scores of models on held-out samples, as a figure and as a table.

import { figure } from "../figure.js";
import { forest } from "../plots/bars.js";
import { table, text } from "../table.js";
import { interval } from "../words.js";

export const EVALUATION = "samples verdict scores { model metric value low high }";
const MODELS = { binn: "BINN", pathgnn: "PathGNN", shuffled: "shuffled pathways", covariates: "covariates alone", batch: "batch or site alone", missingness: "gaps alone" };
const METRICS = {
  roc_auc: ["ROC-AUC", "The chance of ranking a sample of a class above one outside it. Guessing gives 0.5.", 0.5],
  c_index: ["C-index", "The chance of ranking the patient with the earlier event as at higher risk. Guessing gives 0.5.", 0.5],
  r2: ["R²", "The share of the outcome's variance that is predicted. Always giving the mean scores 0.", 0],
  accuracy: ["Accuracy", "The share that is called rightly."],
  sensitivity: ["Sensitivity", "The share of a class that is called so: of the last class of two, or else the mean over classes."],
  specificity: ["Specificity", "The share of the other samples that is not."],
  mae: ["Mean absolute error", "In the outcome's own units."],
};

export const modelName = (model) => MODELS[model] ?? model.replaceAll("_", " ");
const leadingMetric = (run) => ({ classes: "roc_auc", number: "r2", time: "c_index" })[run.kind];

// An entry has a `name` and the `scores` of one model.
export const byModel = ({ scores }, suffix = "") => d3.groups(scores, (score) => score.model).map(([model, own]) => ({ name: modelName(model) + suffix, scores: own }));
const scoreOf = (entry, metric) => entry.scores.find((score) => score.metric === metric);

export function scoreFigure(run, id, title, entries, caption) {
  const [name, meaning, chance] = METRICS[leadingMetric(run)];
  const rows = entries.map((entry) => ({ ...scoreOf(entry, leadingMetric(run)), name: entry.name })).filter((row) => Number.isFinite(row.value));
  return rows.length > 0 && figure(run, {
    id, title, about: run.target, plot: forest(rows.map((row) => ({ ...row, words: interval(row) })), `${name} and 95% interval`, { reference: chance }),
    caption: `${caption} ${name}: ${meaning[0].toLowerCase()}${meaning.slice(1)}`,
    rows: () => [["", name, "Lower limit", "Upper limit"], ...rows.map((row) => [row.name, row.value, row.low, row.high])],
  });
}

export const scoreTable = (run, title, heading, entries) => entries.length > 0 && table(run, title, entries, [
  text(heading, (entry) => entry.name),
  ...Object.entries(METRICS).flatMap(([metric, [name, meaning]]) => [
    { ...text(name, (entry) => scoreOf(entry, metric)?.value, meaning), show: (entry) => scoreOf(entry, metric) && interval(scoreOf(entry, metric)) },
    ...["low", "high"].map((end) => ({ ...text(`${name}, ${end} end`, (entry) => scoreOf(entry, metric)?.[end]), savedOnly: true }))]),
], { note: "In brackets are 95% intervals." });
