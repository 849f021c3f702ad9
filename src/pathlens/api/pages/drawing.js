// A Sankey diagram and a gene network, as SVG. Names only ever become text nodes.

const BLUE = "#0072b2", RED = "#d55e00", GREY = "#9aa3ad";
const LINE = 19, BAR = 9, LETTER = 6.3;

function element(name, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
  made.append(...children);
  return made;
}

const canvas = (width, height, children) =>
  element("svg", { width, height, viewBox: `0 0 ${width} ${height}`, "font-family": "sans-serif", "font-size": 12 }, ...children);

const sum = (items, value) => items.reduce((total, item) => total + value(item), 0);

// Cut in the middle, since pathways' names often differ at their ends.
const short = (name, most) => (name.length <= most ? name : `${name.slice(0, most - 9)}…${name.slice(-8)}`);

export const supported = (node) => node.q !== null && node.q < 0.05;

function clickable(id, tip, choose, ...children) {
  const group = element("g", { class: "node", tabindex: 0, role: "button" }, element("title", {}, tip), ...children);
  group.addEventListener("click", () => choose(id));
  group.addEventListener("keydown", (event) => event.key === "Enter" && choose(id));
  return group;
}

// The start is column 0. Each edge pushes its far end one column further out, upstream to the left.
function placed(side, sign, start) {
  const nodes = new Map(side.nodes.map((node) => [node.id, node.id === start.id ? start : { ...node, column: sign }]));
  const links = side.edges.map((edge) => ({ ...edge, source: nodes.get(edge.source), target: nodes.get(edge.target) }));
  for (let moved = true; moved; ) {
    moved = false;
    for (const { source, target } of links) {
      if (source.column < target.column) continue;
      if (sign > 0) target.column = source.column + 1;
      else source.column = target.column - 1;
      moved = true;
    }
  }
  const others = [...nodes.values()].filter((node) => node !== start);
  // Molecules line up at the far left, wherever they enter.
  const furthest = Math.min(0, ...others.map((node) => node.column));
  if (start.layer > 0) for (const node of others) if (node.layer === 0) node.column = furthest;
  return { others, links };
}

export function sankey(upstream, downstream, room, choose) {
  const start = { ...downstream.nodes[0], column: 0 };
  const sides = [placed(upstream, -1, start), placed(downstream, 1, start)];
  const nodes = [start, ...sides.flatMap((side) => side.others)], links = sides.flatMap((side) => side.links);
  const columns = [...Map.groupBy(nodes, (node) => node.column)].sort(([a], [b]) => a - b).map(([, members]) => members);
  const step = Math.max(150, Math.floor(room / columns.length));
  const scale = 300, height = Math.max(...columns.map((members) => sum(members, (node) => node.share * scale + LINE)));

  columns.forEach((members, index) => {
    const parents = (node) => links.filter((link) => link.target === node && link.source.y !== undefined);
    const pull = (node) => sum(parents(node), (link) => link.source.y * link.share) / (sum(parents(node), (link) => link.share) || 1);
    members.sort((a, b) => pull(a) - pull(b) || b.share - a.share);
    let y = (height - sum(members, (node) => node.share * scale + LINE) + LINE) / 2;
    for (const node of members) {
      Object.assign(node, { x: index * step, y, out: y, in: y });
      y += node.share * scale + LINE;
    }
  });
  for (const link of links.toSorted((a, b) => a.target.y - b.target.y)) [link.from, link.source.out] = [link.source.out, link.source.out + link.share * scale];
  for (const link of links.toSorted((a, b) => a.source.y - b.source.y)) [link.to, link.target.in] = [link.target.in, link.target.in + link.share * scale];

  const ribbons = links.map(({ source, target, from, to, share }) => {
    const left = source.x + BAR, right = target.x, middle = (left + right) / 2, thick = Math.max(share * scale, 0.6);
    const d = `M${left},${from} C${middle},${from} ${middle},${to} ${right},${to} v${thick}
               C${middle},${to + thick} ${middle},${from + thick} ${left},${from + thick} Z`;
    const tip = element("title", {}, `${source.name} → ${target.name}: ${(100 * share).toFixed(1)}%`);
    return element("path", { d, class: "ribbon", fill: BLUE, "fill-opacity": 0.17 }, tip);
  });
  const bars = nodes.map((node) => {
    const tall = Math.max(node.share * scale, 2), weight = node === start ? "bold" : "normal";
    return clickable(
      node.id, `${node.name}\nshare ${(100 * node.share).toFixed(1)}%`, choose,
      element("rect", { x: node.x, y: node.y, width: BAR, height: tall, fill: supported(node) ? BLUE : GREY }),
      element("text", { x: node.x + BAR + 4, y: node.y + tall / 2 + 4, "font-weight": weight }, short(node.name, Math.floor((step - 20) / LETTER))),
    );
  });
  return canvas(step * columns.length, Math.ceil(height), [...ribbons, ...bars]);
}

// Genes stand on a circle by falling importance, so that no two labels can overlap.
export function geneNetwork({ genes, edges }, choose) {
  const shown = genes.slice(0, 80), radius = Math.max(130, shown.length * 3.2), centre = radius + 110;
  const at = new Map(shown.map((gene, index) => [gene.id, (2 * Math.PI * index) / shown.length - Math.PI / 2]));
  const point = (id, distance) => [centre + distance * Math.cos(at.get(id)), centre + distance * Math.sin(at.get(id))];
  const drawn = edges.filter((edge) => at.has(edge.source) && at.has(edge.target));
  const lines = drawn.map((edge) => element("path", {
    d: `M${point(edge.source, radius - 10)} Q${centre},${centre} ${point(edge.target, radius - 11)}`,
    fill: "none", stroke: "#52606d", "stroke-opacity": Math.max(0.08, Math.min(0.6, 60 / drawn.length)),
    ...(edge.directed && { "marker-end": "url(#arrow)" }),
  }));
  const dots = shown.map((gene) => {
    const [cx, cy] = point(gene.id, radius), [x, y] = point(gene.id, radius + 14), left = Math.cos(at.get(gene.id)) < -1e-9;
    const turn = (at.get(gene.id) * 180) / Math.PI + (left ? 180 : 0), fill = gene.effect < 0 ? BLUE : RED;
    return clickable(
      gene.id, `${gene.name}\nimportance here ${gene.importance.toPrecision(3)}`, choose,
      element("circle", { cx, cy, r: 9, fill, "fill-opacity": gene.importance / (shown[0].importance || 1), stroke: fill }),
      element("text", { x, y, dy: 4, "text-anchor": left ? "end" : "start", transform: `rotate(${turn} ${x} ${y})` }, short(gene.name, 14)),
    );
  });
  const arrow = element("marker", { id: "arrow", viewBox: "0 0 6 6", refX: 6, refY: 3, markerWidth: 6, markerHeight: 6, orient: "auto" },
    element("path", { d: "M0,0 L6,3 L0,6 Z", fill: "#52606d" }));
  const key = `${shown.length} of ${genes.length} genes; darker is more important. Red is up, and blue is down.`;
  return canvas(Math.max(2 * centre, 640), 2 * centre + 20, [element("defs", {}, arrow), ...lines, ...dots, element("text", { y: 2 * centre + 12, fill: "#52606d" }, key)]);
}
