// The findings as a signed dot plot: along an axis for one contrast, and as a grid for several.

import { nodeView } from "../address.js";
import { svg } from "../dom.js";
import { BOTH, DOWN, INK, LEVEL, SOFT, UP, carriers, change, number, supported, way } from "../words.js";
import { LINE, bottomAxis, columnHeads, label, line, linked, mark, stacked, tip, widest, wrap, written } from "./marks.js";

const strength = (node) => -Math.log10(Math.max(node.q, 1e-300));
const said = (node) => tip(`${node.name}: ${change(node)}, q ${number(node.q)}`);
const stripe = ({ y, height }, at, width) => at % 2 === 0 && svg("rect", { y: y - height / 2, width, height, fill: "#f4f6f8" });
const CARRIERS = 4, SMALL = { size: 11, fill: SOFT };

// The names take what they need, up to a part of the width, and the carriers a column where there is room for one.
function frame(leaders, width, carriedBy = (node) => carriers(node, CARRIERS)) {
  const names = Math.min(widest(leaders.map((node) => node.name)) + 6, width * (width < 600 ? 0.52 : 0.38));
  const side = width < 600 ? 0 : Math.min(widest(leaders.map(carriedBy), SMALL) + 4, width * 0.3);
  const least = (node) => Math.max(24, side ? wrap(carriedBy(node), side, SMALL).length * 13 + 8 : 0);
  const rows = (from) => stacked(leaders, (node) => node.name, names, from, least);
  const carried = ({ row, y }) => side > 0 && label(carriedBy(row), width - side, y, side, SMALL).part;
  const heading = (y) => side > 0 && written("Carried by", width - side, y, { bold: true });
  return { left: names + 14, right: width - side - 14, rows, carried, heading };
}

export const signedDots = (leaders, contrast) => (width) => {
  const { left, right, rows, carried, heading } = frame(leaders, width);
  const sides = (node) => ({ up: [1], down: [-1], diamond: [-1, 1] })[way(node).shape] ?? [1];
  const reach = d3.max(leaders, strength) * 1.08, x = d3.scaleLinear([leaders.some((node) => node.change) ? -reach : 0, reach], [left, right]);
  const half = (right - left) / 2 - 6, top = leaders.some((node) => node.change) ? wrap(`↓ ${contrast.down}`, half, { bold: true }).length * LINE + 8 : 20;
  const heads = x(0) > left && [[`↓ ${contrast.down}`, -6, "end", DOWN], [`↑ ${contrast.up}`, 6, "start", UP]].map(([words, off, anchor, { colour }]) =>
    label(words, x(0) + off, top / 2 - 3, half, { anchor, fill: colour, bold: true }).part);
  const { placed, bottom } = rows(top), axis = bottomAxis(x, bottom, "Strength of evidence, −log10 q", (tick) => String(Math.abs(tick)));
  const dots = placed.map((place, at) => {
    const { row, y, part } = place, ends = sides(row).map((sign) => x(sign * strength(row)));
    return [stripe(place, at, width), carried(place), linked(nodeView(row.id), said(row), part,
      ends.map((end) => [line(x(0), y, end, y, { stroke: way(row).colour, "stroke-width": 2 }), mark(way(row), end, y, 90)]))];
  });
  const limits = [1, -1].map((sign) => x(-sign * Math.log10(LEVEL))).filter((at) => at > left && at < right)
    .map((at) => line(at, top, at, bottom, { stroke: SOFT, "stroke-dasharray": "2 3" }));
  return { parts: [heads, heading(top - 11), dots, limits, line(x(0), top, x(0), bottom, { stroke: INK }), axis.parts], height: axis.height };
};

const area = d3.scaleLinear([-Math.log10(LEVEL), 10], [35, 190]).clamp(true);
export const SIZES = [0.01, 1e-5, 1e-10].map((q) =>
  ({ ...UP, colour: SOFT, size: area(strength({ q })), width: 22, label: `q ${q > 1e-10 ? "=" : "≤"} ${number(q)}` }));
export const RINGED = { label: "a finding of this class", width: 26, part: () => ring(11, 0, 20, 16) };
const ring = (x, y, width, height) => svg("rect", { x: x - width / 2, y: y - height / 2, width, height, rx: 4, fill: "none", stroke: INK, "stroke-width": 0.8 });

// `columns` have a class's `name`, its `nodes` by id, and the ids of its `findings`.
export const dotGrid = (leaders, columns) => (width) => {
  const { left, right, rows, carried, heading } = frame(leaders, width, (node) => `${node.class}: ${carriers(node, CARRIERS)}`);
  const step = Math.max((right - left) / columns.length, 24);
  const xs = columns.map((column, at) => left + step * (at + 0.5)), heads = columnHeads(columns.map(({ name }, at) => ({ name, x: xs[at], width: step })));
  const { placed, bottom } = rows(heads.height), beyond = left + step * columns.length - right;
  const cells = placed.map((place, at) => [
    stripe(place, at, width + beyond), svg("g", { transform: `translate(${beyond})` }, carried(place)),
    linked(nodeView(place.row.id, { class: place.row.class }), place.part),
    columns.map(({ name, nodes, findings }, column) => {
      const node = nodes.get(place.row.id);
      return linked(nodeView(node.id, { class: name }), said(node), findings.has(node.id) && ring(xs[column], place.y, Math.min(step - 2, 34), 22),
        mark(way(node), xs[column], place.y, supported(node) ? area(strength(node)) * (way(node) === BOTH ? 0.6 : 1) : 14));
    })]);
  return { parts: [heads.parts, svg("g", { transform: `translate(${beyond})` }, heading(heads.height - 12)), cells], height: bottom + 4, width: width + beyond };
};
