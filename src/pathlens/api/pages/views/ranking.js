// One layer's nodes, in the order of `pathlens top`.

import { NODE, ofRun } from "../client.js";
import { choice, controls, html } from "../dom.js";
import { CHANGE, ID, IMPORTANCE, Q, nameOf, numeric, size, table } from "../table.js";
import { MEANINGS, number } from "../words.js";
import { chosenContrast, classChoice, classOf } from "./classes.js";

const MOST = 500;

export const pathwayLayers = (run) => run.layers.map((_, at) =>
  [at + 1, `pathways, layer ${at + 1}${run.layers.length === 1 ? "" : ({ 0: " (most specific)", [run.layers.length - 1]: " (broadest)" })[at] ?? ""}`]);

export function chosenLayer(run, now) {
  if (now.layer && !/^\d{1,3}$/.test(now.layer)) throw new Error(`The address has layer=${now.layer}, where a number from 0 to ${run.layers.length} is expected.`);
  return Number(now.layer ?? 0);
}

export async function rankingPage(run, now) {
  const contrast = chosenContrast(run, now), layer = chosenLayer(run, now);
  const { top } = await ofRun(run, `top(layer: $layer, first: ${MOST}, class: $class) { ${NODE} }`, { layer, class: classOf(run, contrast) });
  const title = `Leading ${layer ? `pathways of layer ${layer}` : "molecules"}${contrast && run.kind === "classes" ? `, ${contrast.name}` : ""}`;
  return [
    html("h1", {}, "What the model leans on"),
    html("p", {}, "Those that the evidence supports come first, and each part is in order of importance."),
    controls(choice("Show", "layer", [[0, "molecules"], ...pathwayLayers(run)], layer), classChoice(run, contrast, "all together")),
    table(run, title, top, [ID, nameOf(layer ? "Pathway" : "Molecule"), CHANGE, size(run), numeric("z", (node) => node.z, number, MEANINGS.z), Q, IMPORTANCE],
      { shown: 30, note: top.length === MOST && `\`pathlens top\` lists those past ${MOST}.` }),
  ];
}
