// Molecules by samples, each row in standard deviations from its own mean, with the samples in their groups.

import { nodeView } from "../address.js";
import { svg } from "../dom.js";
import { DOWN, SOFT, UP, change, named, number, supported, way } from "../words.js";
import { columnHeads, linked, stacked, widest, written } from "./marks.js";

const REACH = 2, MOST_COLUMNS = 400, GAP = 5, MISSING = "#bdbdbd";
const colour = d3.scaleLinear([-REACH, 0, REACH], [DOWN.colour, "#f7f7f7", UP.colour]).interpolate(d3.interpolateLab).clamp(true);

export function standardised(values) {
  const mean = d3.mean(values), sd = d3.deviation(values) || 1;
  return values.map((value) => (value === null ? null : (value - mean) / sd));
}

export const heatKey = (rows) => [
  { label: "standard deviations from the row's mean", width: 122, part: () => [written(`−${REACH}`, 0, 0), written(`+${REACH}`, 102, 0),
    d3.range(20).map((at) => svg("rect", { x: 18 + 4 * at, y: -6, width: 4.3, height: 12, fill: colour(REACH * (at / 9.5 - 1)) }))] },
  ...(rows.some(({ values }) => values.includes(null)) ? [{ shape: "square", colour: MISSING, size: 130, label: "not detected" }] : []),
];

// `rows` are nodes with their `values`. A group has a `name` and the `places` of its samples among those.
// Where the rows are of different `classes`, each has its change in words.
export const heatmap = (rows, groups, classes) => (room) => {
  const width = Math.max(room, (classes ? 400 : 200) + 30 * groups.length);
  const names = Math.min(widest(rows.map(named)) + 6, width * 0.3), samples = d3.sum(groups, ({ places }) => places.length);
  const side = 54 + (classes ? widest(rows.map(change), { size: 11 }) + 8 : 0);
  const cell = (width - names - side - 8 - GAP * (groups.length - 1)) / samples, together = Math.ceil(samples / MOST_COLUMNS);
  let x = names + 8;
  const blocks = groups.map(({ name, places }) => {
    const block = { name: `${name} (${places.length})`, places, left: x, width: places.length * cell + GAP, x: x + (places.length * cell) / 2 };
    x += block.width;
    return block;
  });
  const heads = columnHeads(blocks), { placed, bottom } = stacked(rows, named, names, heads.height, undefined, 2);
  const parts = placed.map(({ row, y, height, part }) => {
    const scores = standardised(row.values);
    const cells = blocks.map(({ places, left }) => d3.range(0, places.length, together).map((at) => {
      const scored = places.slice(at, at + together).map((place) => scores[place]), mean = d3.mean(scored);
      return svg("rect", { x: left + at * cell, y: y - height / 2, width: scored.length * cell, height: height - 1, fill: mean === undefined ? MISSING : colour(mean) });
    }));
    if (supported(row)) part.setAttribute("fill", way(row).colour);
    return [linked(nodeView(row.id, row.class && { class: row.class }), part), svg("g", { "shape-rendering": "crispEdges" }, cells),
      classes && written(change(row), width - side + 8, y, { size: 11, fill: supported(row) ? way(row).colour : SOFT }),
      written(number(row.q), width, y, { anchor: "end", size: 11, fill: SOFT })];
  });
  return { parts: [heads.parts, written("q", width, heads.height - 12, { anchor: "end", bold: true }), parts], height: bottom + 4, width };
};
