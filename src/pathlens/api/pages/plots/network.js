// A pathway's genes and the interactions between them, laid out by d3-force.

import { nodeView } from "../address.js";
import { svg } from "../dom.js";
import { SOFT, change, named, number, supported, way } from "../words.js";
import { linked, measure, tip, written } from "./marks.js";

// An edge from (x, y) that ends in an arrowhead, a bar for an inhibition, or plainly for a binding.
function edge(x, y, length, angle, { directed, sign }, opacity) {
  const end = !directed ? "" : sign < 0 ? `M${length},-4v8` : `M${length - 6},-3L${length},0L${length - 6},3`;
  return svg("path", { class: "edge", d: `M0,0H${length}${end}`, transform: `translate(${x},${y}) rotate(${angle})`, fill: "none", stroke: SOFT,
    "stroke-opacity": opacity, "stroke-dasharray": !directed && "3 3" });
}

export const edgeKey = (edges) => [
  ["acts on", { directed: true, sign: 1 }, (each) => each.directed && each.sign >= 0],
  ["inhibits", { directed: true, sign: -1 }, (each) => each.directed && each.sign < 0],
  ["binds", { directed: false }, (each) => !each.directed],
].filter(([, , is]) => edges.some(is)).map(([label, kind]) => ({ label, width: 30, part: () => edge(0, 0, 24, 0, kind, 1) }));

export const network = ({ genes, edges }) => (room) => {
  const width = Math.min(room, 860), height = Math.max(220, Math.min(Math.sqrt(genes.length) * 80, 520), (genes.length * 5200) / width);
  const nodes = genes.map((gene) => ({ id: gene.id, gene, half: measure(named(gene), { size: 11, bold: true }) / 2 + 7 }));
  const links = edges.map((each) => ({ ...each })), spread = Math.sqrt((width * height) / nodes.length);
  const simulation = d3.forceSimulation(nodes).stop()
    .force("link", d3.forceLink(links).id((node) => node.id).distance(spread))
    .force("charge", d3.forceManyBody().strength(-spread * 4))
    .force("x", d3.forceX().strength((0.12 * height) / width)).force("y", d3.forceY().strength(0.12))
    .force("apart", d3.forceCollide((node) => node.half + 5).iterations(3));
  for (let tick = 0; tick < 300; tick++) {
    simulation.tick();
    for (const node of nodes) {
      node.x = Math.max(node.half + 1 - width / 2, Math.min(width / 2 - node.half - 1, node.x));
      node.y = Math.max(12 - height / 2, Math.min(height / 2 - 12, node.y));
    }
  }
  const lines = links.map((link) => {
    const { source, target } = link, angle = Math.atan2(target.y - source.y, target.x - source.x);
    const inset = Math.min(target.half / Math.abs(Math.cos(angle)), 10 / Math.abs(Math.sin(angle))) + 2;
    return edge(source.x, source.y, Math.hypot(target.x - source.x, target.y - source.y) - inset, (angle * 180) / Math.PI, link,
      Math.max(0.15, Math.min(0.8, 60 / links.length)));
  });
  const boxes = nodes.map(({ gene, x, y, half }) => svg("g", { class: "node" }, linked(nodeView(gene.id), tip(`${gene.name}: ${change(gene)}, q ${number(gene.q)}`),
    svg("rect", { x: x - half, y: y - 10, width: 2 * half, height: 20, rx: 8, fill: supported(gene) ? way(gene).colour : "white", stroke: way(gene).colour }),
    written(named(gene), x, y, { anchor: "middle", size: 11, bold: supported(gene), fill: supported(gene) ? "white" : SOFT }))));
  const [top, bottom] = d3.extent(nodes, (node) => node.y);
  return { parts: svg("g", { transform: `translate(${width / 2},${12 - top})` }, lines, boxes), height: bottom - top + 28 };
};
