// One wording and one colour for each direction, and how numbers are written.

import { html } from "./dom.js";

export const INK = "#1c2733", SOFT = "#52606d", RULE = "#d5dbe1";
export const UP = { colour: "#b2182b", arrow: "↑", shape: "up" };
export const DOWN = { colour: "#2166ac", arrow: "↓", shape: "down" };
export const BOTH = { colour: "#762a83", arrow: "↕", shape: "diamond" };
export const UNSUPPORTED = { colour: "#9a9a9a", arrow: "", shape: "dot" };
// The older method's effects are of learnt weights, not of measured levels, so they are not shown as directions.
export const UNDIRECTED = { colour: INK, arrow: "", shape: "dot" };

export const LEVEL = 0.05;
export const supported = (node) => node.q !== null && node.q < LEVEL;
export const ofEffect = (effect) => [DOWN, BOTH, UP][effect + 1];
export const way = (node) => (!supported(node) ? UNSUPPORTED : node.change ? ofEffect(node.effect) : UNDIRECTED);
export const named = (node) => `${node.name}\u00a0${way(node).arrow}`.trim();

export function change(node) {
  if (!supported(node)) return node.q === null ? "not tested" : "not supported";
  return node.change ?? "supported";
}

export const marked = (node) => html("span", { class: "change", style: `color: ${supported(node) ? way(node).colour : SOFT}` },
  `${way(node).arrow}\u00a0${change(node)}`.trim());

// The key to the directions that some nodes have. `contrast` has the words for up and for down.
export function directions(nodes, contrast) {
  const words = [[UP, contrast?.up], [DOWN, contrast?.down], [BOTH, "members go both ways"], [UNDIRECTED, `supported (q < ${LEVEL})`],
    [UNSUPPORTED, nodes.some((node) => node.q !== null) ? `not supported (q ≥ ${LEVEL})` : "not tested"]];
  return words.filter(([each]) => nodes.some((node) => way(node) === each)).map(([each, label]) => ({ ...each, label }));
}

// The same for pictures in which a name has an arrow, and its colour no shape.
export const swatches = (nodes, contrast) =>
  directions(nodes, contrast).map((each) => ({ ...each, shape: "square", label: `${each.arrow} ${each.label}`.trim() }));

export const carriers = (node, most) => (node.carriers ?? []).slice(0, most)
  .map((name, at) => name + (node.carrierEffects?.[at] ? ofEffect(node.carrierEffects[at]).arrow : "")).join(", ");

const orBlank = (write) => (value) => (value === null || value === undefined ? "" : write(value).replaceAll("-", "−"));
export const number = orBlank((value) => (value && Math.abs(value) < 1e-3 ? value.toExponential(1).replace(".0e", "e") : d3.format(",.3~r")(value)));
export const fixed = orBlank((value) => value.toFixed(2));
export const signed = orBlank((value) => d3.format(Math.abs(value) < 0.1 ? "+.2~r" : "+.2f")(value));
export const count = orBlank(d3.format(","));
export const percent = orBlank((share) => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`));
export const probability = (value) => (value > 0.995 ? ">99%" : percent(value));
export const interval = ({ value, low, high }) => (value === null ? "" : `${fixed(value)} (${fixed(low)} to ${fixed(high)})`);

export const levelName = (run) => (run.inLog2 ? "log2 level" : "Level, on the matrix's scale");

export function foldName(run) {
  if (run.kind === "classes") return run.inLog2 ? "log2 fold change" : "Difference in log level";
  return `${run.inLog2 ? "log2" : "Log"} level per unit of ${run.target}`;
}

export const MEANINGS = {
  q: `The false discovery rate. Below ${LEVEL} counts as supported.`,
  z: "The strength of the evidence, in standard deviations.",
  importance: "How much the trained model leans on it: its mean absolute attribution.",
  locus: "The chromosome band whose genes hold most of the evidence. Neighbouring genes may be one event.",
  carriers: "The members that account for the pathway's change, with their own directions.",
  measured: "Its molecules that are in the matrix. Rows of the same genes count once.",
  share: "The part of the start's attribution that takes this route.",
};
