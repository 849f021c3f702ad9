// Hazard ratios and survival curves, in a study that has times.

import { nodeView } from "../address.js";
import { ofRun } from "../client.js";
import { figure } from "../figure.js";
import { forest } from "../plots/bars.js";
import { curveKey, survivalCurves } from "../plots/curves.js";
import { DOWN, UP, fixed, interval, number } from "../words.js";

export const HAZARD = "hazardLow hazardHigh";
export const HALVES = "hazardRatio low high p curves { group times survival low high atRisk }";
const ratio = (node) => ({ value: node.hazardRatio, low: node.hazardLow, high: node.hazardHigh });
const splitBy = (run, node) => (!run.byLevel ? "attribution" : node.layer ? "activity" : "level");

export const survivalFacts = (run, node) => [["Hazard ratio", node.hazardLow === null ? fixed(node.hazardRatio) : interval(ratio(node)),
  `Of the half with the higher ${splitBy(run, node)}, with its 95% interval. Above 1 means shorter survival.`]];

export function curvesFigure(run, halves, title, what, caption) {
  const { hazardRatio: value, low, high, p, curves } = halves;
  return figure(run, {
    id: "survival", title, about: `hazard ratio ${interval({ value, low, high })}, log-rank p = ${number(p)}`,
    plot: survivalCurves(curves), key: curveKey(curves, what), caption: `Kaplan-Meier curves with 95% bands, split at the median. ${caption}`,
    rows: () => [["Group", "Days", "Without the event", "Lower limit", "Upper limit", "At risk"],
      ...curves.flatMap((curve) => curve.times.map((time, at) => [curve.group, time, curve.survival[at], curve.low[at], curve.high[at], curve.atRisk[at]]))],
  });
}

export async function survivalFigure({ run, node, variables }) {
  if (!node.layer || node.hazardRatio === null) return null;
  const { survival: [halves] } = await ofRun(run, `survival(of: $of) { ${HALVES} }`, variables);
  const meaning = run.byLevel ? "A patient's activity is the weighted mean level of the pathway's members. " : "";
  return halves && curvesFigure(run, halves, `Survival by ${node.name}`, splitBy(run, node), `${meaning}The p ignores that this pathway was chosen from many; its q does not.`);
}

export function hazardFigure(run, leaders) {
  const nodes = leaders.filter((node) => node.hazardLow > 0);
  const rows = nodes.map((node) => ({ ...ratio(node), name: node.name, href: nodeView(node.id), words: interval(ratio(node)), colour: (node.hazardRatio > 1 ? UP : DOWN).colour }));
  return rows.length > 0 && figure(run, {
    id: "hazards", title: "Hazard ratios of the findings", about: "the half with the higher activity against the rest",
    plot: forest(rows, "Hazard ratio and 95% interval", { reference: 1, log: true }),
    key: [{ ...UP, shape: "square", label: "above 1: shorter survival" }, { ...DOWN, shape: "square", label: "below 1: longer survival" }],
    caption: "A patient's activity is the weighted mean level of the pathway's members, with weights from folds that had not seen the patient.",
    rows: () => [["Id", "Pathway", "Hazard ratio", "Lower limit", "Upper limit"], ...nodes.map((node) => [node.id, node.name, ...Object.values(ratio(node))])],
  });
}
