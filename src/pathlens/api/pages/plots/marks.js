// What all plots are made of: wrapped labels, marks and axes.

import { svg } from "../dom.js";
import { INK, RULE, SOFT } from "../words.js";

export const LINE = 14;
const ruler = document.createElement("canvas").getContext("2d");

export function measure(text, { size = 12, bold = false } = {}) {
  ruler.font = `${bold ? "bold " : ""}${size}px Arial, Helvetica, sans-serif`;
  return ruler.measureText(text).width;
}

export const widest = (texts, font) => d3.max(texts, (text) => measure(text, font)) ?? 0;

// Nothing is ever cut: a line breaks after a space or a joining sign, and inside a word only if that is too long.
export function wrap(text, room, font) {
  const lines = [""];
  for (const word of text.split(/(?<=[ /;_-])/)) {
    for (const piece of measure(word.trimEnd(), font) > room + 1 ? word : [word]) {
      if (lines.at(-1) && measure((lines.at(-1) + piece).trimEnd(), font) > room + 1) lines.push("");
      lines[lines.length - 1] += piece;
    }
  }
  return lines;
}

// Wrapped text whose middle is at y or, with `top`, whose first baseline is.
export function label(text, x, y, room, { top, anchor, fill, ...font } = {}) {
  const lines = wrap(text, room, font), step = (font.size ?? 12) + 2, first = top ? y : y + 4 - ((lines.length - 1) * step) / 2;
  const style = { "text-anchor": anchor, fill, "font-size": font.size, "font-weight": font.bold && "bold" };
  const part = svg("text", style, lines.map((line, at) => svg("tspan", { x, y: first + at * step }, line)));
  return { part, height: lines.length * step };
}

export const written = (text, x, y, style) => label(text, x, y, Infinity, style).part;
export const line = (x1, y1, x2, y2, style) => svg("line", { x1, y1, x2, y2, stroke: RULE, ...style });
export const tip = (text) => svg("title", {}, text);
export const linked = (href, ...parts) => svg("a", { href }, parts);

// The shape says the direction too, for those who cannot tell the colours apart.
export function mark({ shape, colour }, x, y, size = shape === "dot" ? 50 : 70) {
  const kind = { diamond: d3.symbolDiamond, dot: d3.symbolCircle, square: d3.symbolSquare }[shape] ?? d3.symbolTriangle;
  // A triangle is drawn about its centroid, which is not its middle.
  const lift = ({ up: 0.22, down: -0.22 }[shape] ?? 0) * Math.sqrt(size);
  return svg("path", { d: d3.symbol(kind, size)(), fill: colour, transform: `translate(${x},${y + lift})${shape === "down" ? " rotate(180)" : ""}` });
}

export function bottomAxis(scale, y, title, write = scale.tickFormat(), ticks = scale.ticks((scale.range()[1] - scale.range()[0]) / 70)) {
  const [left, right] = scale.range(), named = label(title, (left + right) / 2, y + 33, right - left + 20, { top: true, anchor: "middle" });
  const parts = ticks.map((tick) => [
    line(scale(tick), y, scale(tick), y + 4, { stroke: INK }), written(write(tick), scale(tick), y + 13, { anchor: "middle", fill: SOFT, size: 11 })]);
  return { parts: [line(left, y, right, y, { stroke: INK }), parts, named.part], height: y + 26 + named.height };
}

export function leftAxis(scale, x, title, write = scale.tickFormat(5)) {
  const [bottom, top] = scale.range();
  return [line(x, top, x, bottom, { stroke: INK }),
    scale.ticks(5).map((tick) => [line(x - 4, scale(tick), x, scale(tick), { stroke: INK }),
      written(write(tick), x - 7, scale(tick), { anchor: "end", fill: SOFT, size: 11 })]),
    svg("g", { transform: `translate(8,${(top + bottom) / 2}) rotate(-90)` }, written(title, 0, 0, { anchor: "middle" }))];
}

// Rows one under another, each as tall as its wrapped name needs. Each gets its middle `y` and its name as a `part`.
export function stacked(rows, nameOf, room, top, least = () => 0, padding = 8) {
  let y = top;
  const placed = rows.map((row) => {
    const height = Math.max(wrap(nameOf(row), room - 5).length * LINE + padding, least(row)), middle = y + height / 2;
    y += height;
    return { row, y: middle, height, part: label(nameOf(row), room, middle, room - 5, { anchor: "end" }).part };
  });
  return { placed, bottom: y };
}

// Names over columns: level if none then runs into its neighbour, and else all upright. A column has a name, an x and a width.
export function columnHeads(columns) {
  const font = { bold: true }, heads = columns.map(({ name, x, width }) => {
    const room = Math.max(width - 2, widest(name.split(" "), font)), lines = wrap(name, room, font);
    return { name, x, room, length: widest(lines, font), tall: lines.length * LINE };
  });
  const level = d3.pairs(heads).every(([a, b]) => (a.length + b.length) / 2 + 2 <= b.x - a.x);
  const height = level ? d3.max(heads, ({ tall }) => tall) : Math.min(140, widest(heads.map(({ name }) => name), font));
  const parts = heads.map(({ name, x, room, tall }) => (level
    ? label(name, x, height - tall / 2, room, { anchor: "middle", ...font }).part
    : svg("g", { transform: `translate(${x},${height}) rotate(-90)` }, label(name, 0, 0, height, font).part)));
  return { parts, height: height + 5 };
}
