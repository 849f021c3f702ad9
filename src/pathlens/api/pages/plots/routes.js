// A traversal as a Sankey diagram, with each node's whole name and its share.

import { nodeView } from "../address.js";
import { svg } from "../dom.js";
import { change, named, percent, way } from "../words.js";
import { LINE, label, linked, tip, widest, wrap } from "./marks.js";

const BAR = 9, GAP = 7, LEAST_STEP = 125;

export const routes = (walk, upstream) => (room) => {
  const start = walk.nodes[0].id, words = (node) => (node.id === start ? named(node) : `${named(node)} ${percent(node.share)}`);
  // d3-sankey chooses the columns and their order. Molecules that feed a pathway line up at the left.
  const align = upstream ? (node, columns) => (node.layer === 0 && walk.nodes[0].layer ? 0 : d3.sankeyRight(node, columns)) : d3.sankeyLeft;
  const layout = d3.sankey().nodeId((node) => node.id).nodeAlign(align).nodePadding(4).size([1000, 1000]);
  const graph = layout({
    nodes: walk.nodes.map((node) => ({ id: node.id, layer: node.layer, node })),
    links: walk.edges.map((edge) => ({ source: edge.source, target: edge.target, value: Math.max(edge.share, 1e-9) })),
  });
  const columns = d3.sort(d3.groups(graph.nodes, (each) => each.x0), ([x]) => x).map(([, members]) => d3.sort(members, (each) => each.y0));
  const scale = Math.min(170, 40 + 20 * d3.max(columns, (members) => members.length));
  // The first column's names stand to its left, and the others' to their right.
  const margin = Math.min(widest(columns[0].map(({ node }) => words(node)), { bold: true }) + 8, 170);
  const lead = columns.length > 2 ? 70 : 200, step = Math.min(Math.max((room - margin - lead) / (columns.length - 1), LEAST_STEP), 420);
  const space = (at) => (at ? step - BAR - 10 : margin - 6), font = (each) => ({ bold: each.id === start });
  const slot = (each, at) => Math.max(each.node.share * scale, wrap(words(each.node), space(at), font(each)).length * LINE) + GAP;
  const height = d3.max(columns, (members, at) => d3.sum(members, (each) => slot(each, at)));
  const bars = columns.map((members, at) => {
    let y = (height - d3.sum(members, (each) => slot(each, at))) / 2;
    return members.map((each) => {
      const { node } = each, middle = y + slot(each, at) / 2, tall = Math.max(node.share * scale, 2), x = margin + (at && lead + (at - 1) * step);
      Object.assign(each, { x0: x, x1: x + BAR, y0: middle - tall / 2, y1: middle + tall / 2 });
      y += slot(each, at);
      return svg("g", { class: "node" }, linked(nodeView(node.id), tip(`${node.name}: ${change(node)}, share ${percent(node.share)}`),
        svg("rect", { x, y: each.y0, width: BAR, height: tall, fill: way(node).colour }),
        label(words(node), at ? x + BAR + 4 : x - 5, middle, space(at), { anchor: at ? "start" : "end", ...font(each) }).part));
    });
  });
  for (const link of graph.links) link.width = link.value * scale;
  for (const each of graph.nodes) {
    each.sourceLinks.sort((a, b) => a.target.y0 - b.target.y0);
    each.targetLinks.sort((a, b) => a.source.y0 - b.source.y0);
  }
  // A stroke as thick as its bend is tight folds over itself, so a ribbon is an area.
  const band = d3.area().curve(d3.curveBumpX).x(([x]) => x).y0(([, y, half]) => y - half).y1(([, y, half]) => y + half);
  const ribbons = layout.update(graph).links.map(({ source, target, y0, y1, width, value }) => {
    const half = Math.max(width, 0.8) / 2, far = upstream ? source : target;
    return svg("path", { class: "ribbon", d: band([[source.x1, y0, half], [target.x0, y1, half]]), fill: way(far.node).colour, "fill-opacity": 0.16 },
      tip(`${source.node.name} → ${target.node.name}: ${percent(value)}`));
  });
  return { parts: [ribbons, bars], height, width: Math.max(room, margin + lead + (columns.length - 1) * step) };
};
