// The frame of every picture. Its title, run, class and key are inside the SVG, so that they are saved with it.
// A plot is a function from a width to { parts, height }, and its own `width` if it needs more.

import { html, svg } from "./dom.js";
import { LINE, label, mark, measure } from "./plots/marks.js";
import { csvButton, svgButton } from "./save.js";
import { INK, SOFT } from "./words.js";

const LEAST_WIDTH = 320, SAVED_WIDTH = 820, PRINTED_WIDTH = 720;

// An entry of the key is a mark with a `label`, or draws its own `part` of some `width`.
function legend(key, width) {
  let x = 0, y = LINE;
  const parts = key.map((entry) => {
    const room = entry.width ?? 18, words = label(entry.label, room, 4, width - room, { top: true }), length = room + measure(entry.label);
    if (x && x + length > width) [x, y] = [0, y + 20];
    const placed = svg("g", { transform: `translate(${x},${y})` }, entry.part?.() ?? mark(entry, 7, 0, entry.size), words.part);
    [x, y] = [x + length + 18, y + words.height - LINE];
    return placed;
  });
  return { parts, height: key.length ? y + LINE : 0 };
}

function picture({ title, subtitle, key = [], plot }, room) {
  const body = plot(room), width = Math.ceil(body.width ?? room);
  const heading = label(title, 0, 15, room, { top: true, size: 15, bold: true });
  const under = label(subtitle, 0, heading.height + 15, room, { top: true, fill: SOFT });
  const top = heading.height + under.height + 16, keyed = legend(key, room), height = Math.ceil(top + body.height + keyed.height + 4);
  const font = { "font-family": "Arial, Helvetica, sans-serif", "font-size": 12, fill: INK };
  return svg("svg", { width, height, viewBox: `0 0 ${width} ${height}`, role: "group", "aria-label": title, ...font },
    svg("rect", { width, height, fill: "white" }), heading.part, under.part,
    svg("g", { class: "plot", transform: `translate(0,${top})` }, body.parts),
    svg("g", { class: "key", transform: `translate(0,${top + body.height})` }, keyed.parts));
}

const room = () => Math.max(document.querySelector("main").clientWidth - 32, LEAST_WIDTH);

// `about` names the class or sample, and `rows` gives the numbers for CSV.
export function figure(run, { id, title, about, key, plot, caption, rows }) {
  const subtitle = [`Run ${run.name}`, about].filter(Boolean).join(" · "), name = [run.name, title, about].filter(Boolean).join(" - ");
  const draw = (width) => picture({ title, subtitle, key, plot }, width), frame = html("div", { class: "picture" });
  frame.redraw = (width) => {
    frame.drawnAt = width;
    frame.replaceChildren(draw(width));
    frame.style.setProperty("--drawn", `${frame.firstChild.getAttribute("width")}px`);
  };
  frame.redraw(room());
  return html("figure", { id }, frame,
    html("figcaption", {}, html("span", {}, caption), svgButton(name, () => draw(SAVED_WIDTH)), rows && csvButton(name, rows)));
}

const redraw = (width) => document.querySelectorAll(".picture").forEach((frame) => frame.drawnAt === width || frame.redraw(width));

addEventListener("resize", () => redraw(room()));
addEventListener("beforeprint", () => redraw(PRINTED_WIDTH));
addEventListener("afterprint", () => redraw(room()));
