// Named rows along one axis: bars from zero, or values with their intervals.

import { svg } from "../dom.js";
import { INK, SOFT } from "../words.js";
import { bottomAxis, line, linked, mark, stacked, widest, written } from "./marks.js";

// A row has a `name`, a `value`, and the `words` that stand at its right; perhaps an `href` and a `colour`.
function along(rows, room, scale, title, draw, { reference, write, ticks } = {}) {
  const width = Math.min(room, 780), side = widest(rows.map((row) => row.words), { size: 11 }) + 14;
  const names = Math.min(widest(rows.map((row) => row.name)) + 6, (width - side) * 0.55), x = scale.range([names + 16, width - side]);
  const { placed, bottom } = stacked(rows, (row) => row.name, names, 0, undefined, 6), axis = bottomAxis(x, bottom + 2, title, write, ticks?.(x));
  const parts = placed.map(({ row, y, part }) => svg("g", { class: "row" },
    row.href ? linked(row.href, part) : part, draw(row, x, y), written(row.words, width, y, { anchor: "end", size: 11, fill: SOFT })));
  return { parts: [reference !== undefined && line(x(reference), 0, x(reference), bottom + 2, { stroke: SOFT, "stroke-dasharray": "2 3" }), parts, axis.parts], height: axis.height };
}

export const bars = (rows, title, { domain = d3.extent([0, ...rows.map((row) => row.value)]), write } = {}) => (room) =>
  along(rows, room, d3.scaleLinear(domain, []), title, ({ value, colour = SOFT }, x, y) =>
    svg("rect", { x: Math.min(x(0), x(value)), y: y - 7, width: Math.abs(x(value) - x(0)), height: 14, fill: colour }), { reference: 0, write });

// Rows also have a `low` and a `high`. Ratios lie on a `log` axis.
export const forest = (rows, title, { reference, log } = {}) => (room) => {
  const domain = d3.extent([reference, ...(log ? [0.5, 2] : []), ...rows.flatMap(({ value, low, high }) => [value, low, high])]);
  const doublings = (x) => {
    const [least, most] = x.domain().map(Math.log2), step = Math.ceil(30 / (x(2) - x(1)));
    return d3.range(Math.ceil(least / step) * step, most + 1e-9, step).map((power) => 2 ** power);
  };
  return along(rows, room, log ? d3.scaleLog(domain, []) : d3.scaleLinear(domain, []).nice(), title, ({ value, low, high, colour = INK }, x, y) =>
    [low !== null && line(x(low), y, x(high), y, { stroke: colour, "stroke-width": 1.5 }), mark({ shape: "square", colour }, x(value), y, 55)],
  { reference, ...(log && { write: d3.format(".2~r"), ticks: doublings }) });
};
