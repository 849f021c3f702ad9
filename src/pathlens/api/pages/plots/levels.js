// One molecule's level in every sample: by group, or against a numeric outcome.

import { view } from "../address.js";
import { svg } from "../dom.js";
import { INK, SOFT, fixed } from "../words.js";
import { bottomAxis, label, leftAxis, line, linked, tip, widest } from "./marks.js";

const LEFT = 52, HEIGHT = 260;
const vertical = (values) => d3.scaleLinear(d3.extent(values), [HEIGHT, 8]).nice();

function dot(sample, value, x, y, colour, chosen, crowded) {
  const style = sample.name === chosen ? { r: 6, fill: "#ffd92f", stroke: INK } : { r: crowded ? 2.2 : 3.5, fill: colour, "fill-opacity": 0.55 };
  return linked(view({ sample: sample.name }), tip(`${sample.name}: ${fixed(value)}`), svg("circle", { cx: x, cy: y, ...style }));
}

// The median, the quartiles, and whiskers to the last values within 1.5 times their distance.
function box(values, x, y, half) {
  const [low, median, high] = [0.25, 0.5, 0.75].map((part) => d3.quantile(values, part));
  const [least, most] = d3.extent(values.filter((value) => value >= low - 1.5 * (high - low) && value <= high + 1.5 * (high - low)));
  return [line(x, y(least), x, y(low), { stroke: INK }), line(x, y(high), x, y(most), { stroke: INK }),
    svg("rect", { x: x - half, y: y(high), width: 2 * half, height: y(low) - y(high), fill: "none", stroke: INK }),
    svg("g", { class: "median" }, tip(`median ${fixed(median)}`), line(x - half, y(median), x + half, y(median), { stroke: INK, "stroke-width": 2.5 }))];
}

// A patient with one sample in each of two groups.
function pairs(samples, groups, values) {
  const [first, second] = groups.map(({ places }) => d3.group(places.filter((place) => values[place] !== null), (place) => samples[place].patient));
  const single = (places) => places?.length === 1;
  return groups.length !== 2 ? [] : [...first].filter(([patient, places]) => single(places) && single(second.get(patient)))
    .map(([patient, [place]]) => [place, second.get(patient)[0]]);
}

export const byGroup = (samples, groups, values, title, colourOf, chosen, paired) => (room) => {
  const needed = widest(groups.flatMap(({ name }) => name.split(" ")), { bold: true }) + 8;
  const step = Math.max(Math.min((room - LEFT) / groups.length, 190), Math.min(needed, 100)), y = vertical(values), half = Math.min(step * 0.3, 42);
  const random = d3.randomLcg(0.5), xs = [], middle = (at) => LEFT + step * (at + 0.5);
  groups.forEach(({ places }, at) => places.forEach((place) => (xs[place] = middle(at) + (2 * random() - 1) * half * 0.85)));
  const joined = (paired ? pairs(samples, groups, values) : []).map(([a, b]) => line(xs[a], y(values[a]), xs[b], y(values[b]), { class: "pair", stroke: "#b5bbc2" }));
  let below = 0;
  const parts = groups.map((group, at) => {
    const seen = group.places.filter((place) => values[place] !== null), all = group.places.length;
    const name = label(group.name, middle(at), HEIGHT + 17, step - 6, { top: true, anchor: "middle", bold: true });
    const size = label(seen.length < all ? `detected in ${seen.length} of ${all}` : `n = ${all}`, middle(at), HEIGHT + 17 + name.height, step - 6,
      { top: true, anchor: "middle", size: 11, fill: SOFT });
    below = Math.max(below, name.height + size.height);
    return [seen.map((place) => dot(samples[place], values[place], xs[place], y(values[place]), colourOf(group), chosen, samples.length > 100)),
      seen.length > 0 && box(seen.map((place) => values[place]), middle(at), y, half), name.part, size.part];
  });
  const right = LEFT + step * groups.length;
  return { parts: [joined, parts, leftAxis(y, LEFT, title), line(LEFT, HEIGHT, right, HEIGHT, { stroke: INK })], height: HEIGHT + 10 + below, width: Math.max(room, right) };
};

export const byNumber = (samples, outcome, values, title, colour, chosen) => (room) => {
  const x = d3.scaleLinear(d3.extent(samples, (sample) => sample.value), [LEFT, Math.min(room, 620) - 14]).nice(), y = vertical(values);
  const dots = samples.map((sample, place) => values[place] !== null && sample.value !== null
    && dot(sample, values[place], x(sample.value), y(values[place]), colour, chosen, samples.length > 100));
  const axis = bottomAxis(x, HEIGHT, outcome);
  return { parts: [dots, leftAxis(y, LEFT, title), axis.parts], height: axis.height };
};
