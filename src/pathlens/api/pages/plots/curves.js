// Kaplan-Meier curves with their 95% bands, and the numbers at risk.

import { svg } from "../dom.js";
import { DOWN, SOFT, UP } from "../words.js";
import { bottomAxis, leftAxis, written } from "./marks.js";

const LEFT = 62, HEIGHT = 240, YEAR = 365.25;
const styleOf = (curve) => ({ high: { stroke: UP.colour }, low: { stroke: DOWN.colour, "stroke-dasharray": "6 3" } })[curve.group] ?? { stroke: SOFT, "stroke-dasharray": "2 2" };

export const curveKey = (curves, what) => curves.map((curve) =>
  ({ label: `${curve.group} ${what}`, width: 30, part: () => svg("path", { d: "M0,0H24", "stroke-width": 2, ...styleOf(curve) }) }));

export const survivalCurves = (curves) => (room) => {
  const last = d3.max(curves, (curve) => curve.times.at(-1)), unit = last > 2 * YEAR ? YEAR : 1;
  const x = d3.scaleLinear([0, last / unit], [LEFT, Math.min(room, 620) - 16]), y = d3.scaleLinear([0, 1], [HEIGHT, 6]);
  const ticks = x.ticks(5), axis = bottomAxis(x, HEIGHT, unit > 1 ? "Years" : "Days", undefined, ticks);
  const parts = curves.map((curve, row) => {
    const steps = d3.area().curve(d3.curveStepAfter).x((time) => x(time / unit)), { stroke } = styleOf(curve), under = axis.height + 22 + 16 * row;
    return [
      svg("path", { d: steps.y0((_, at) => y(curve.low[at])).y1((_, at) => y(curve.high[at]))(curve.times), fill: stroke, "fill-opacity": 0.12 }),
      svg("path", { class: "curve", d: steps.lineY1().y((_, at) => y(curve.survival[at]))(curve.times), fill: "none", "stroke-width": 2, ...styleOf(curve) }),
      written(curve.group, 0, under, { fill: stroke }),
      ticks.map((tick) => written(String(curve.atRisk[d3.bisectLeft(curve.times, tick * unit)] ?? 0), x(tick), under, { anchor: "middle", size: 11 }))];
  });
  return { parts: [parts, leftAxis(y, LEFT, "Without the event", d3.format(".0%")), axis.parts, written("At risk", 0, axis.height + 6, { bold: true })],
    height: axis.height + 18 + 16 * curves.length };
};
