// The figure of several molecules' measured levels.

import { SAMPLES, ofRun } from "../client.js";
import { figure } from "../figure.js";
import { groupsOf, trained } from "../groups.js";
import { heatKey, heatmap } from "../plots/heatmap.js";
import { swatches, way } from "../words.js";

// The training samples, and those of some nodes that have levels, each with its `values`.
export async function withLevels(run, nodes) {
  const { samples, levels } = await ofRun(run, `${SAMPLES} levels(ids: $ids) { id values }`, { ids: nodes.map((node) => node.id) });
  const values = new Map(levels.map((each) => [each.id, each.values]));
  return { samples: trained(samples), rows: nodes.filter((node) => values.has(node.id)).map((node) => ({ ...node, values: values.get(node.id) })) };
}

export function levelRows(samples, groups, rows) {
  return [["Sample", "Group", ...rows.map((row) => row.name)],
    ...groups.flatMap(({ name, places }) => places.map((place) => [samples[place].name, name, ...rows.map((row) => row.values[place])]))];
}

export async function heatFigure(run, nodes, { title, about, words, caption }) {
  const { samples, rows } = await withLevels(run, nodes), groups = groupsOf(run, samples);
  return rows.length > 0 && figure(run, {
    id: "levels", title, about, plot: heatmap(rows, groups, !words && run.byLevel), rows: () => levelRows(samples, groups, rows),
    key: [...heatKey(rows), ...(words ? swatches(rows.filter((row) => way(row).arrow), words) : [])],
    caption: `${caption} Columns are the training samples, after normalisation and before any adjustment for covariates or batches.`,
  });
}
