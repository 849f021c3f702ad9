"""Sankey diagrams: of the whole network, and of a traversal."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from pathlens.api.report.canvas import GREY, MUTED, PAGE, Panel, colour, wrapped
from pathlens.api.report.results import Results
from pathlens.models.explanation.shares import in_walking_order, share_out, steps_from
from pathlens.values.network import SUPPORTED, alias_of, single_node

_SHOWN = 10
_BAR = 7
_SIZE = 10


class _Node(NamedTuple):
    label: str
    column: int
    height: float
    shade: str


class _Link(NamedTuple):
    source: int
    target: int
    value: float
    shade: str


def _draw(title: str, nodes: dict[int, _Node], links: list[_Link]) -> Panel:
    """Each column has its nodes from the top down. A node's links fill its height in proportion to their values."""
    columns = 1 + max(node.column for node in nodes.values())
    step = min(230, max(118, PAGE / columns))
    panel = Panel(step * columns, title)
    feet, tops, labels = [panel.height] * columns, {}, {}
    for key, node in nodes.items():
        labels[key] = wrapped(node.label, step - _BAR - 14, _SIZE)
        slot = max(node.height, (_SIZE + 2) * len(labels[key])) + 7
        tops[key] = feet[node.column] + (slot - node.height) / 2
        feet[node.column] += slot
    tops = {key: top + (max(feet) - feet[nodes[key].column]) / 2 for key, top in tops.items()}
    ends: list[dict[_Link, tuple[float, float]]] = [{}, {}]
    for side, placed in enumerate(ends):
        totals, filled = defaultdict[int, float](float), dict(tops)
        for link in links:
            totals[link.target if side else link.source] += link.value
        for link in sorted(links, key=lambda link: tops[link.source if side else link.target]):
            key = link.target if side else link.source
            thick = nodes[key].height * link.value / (totals[key] or 1)
            placed[link], filled[key] = (filled[key], filled[key] + thick), filled[key] + thick
    for link in links:
        (a, b), (c, d) = ends[0][link], ends[1][link]
        left, right = 4 + step * nodes[link.source].column + _BAR, 4 + step * nodes[link.target].column
        middle = f"{(left + right) / 2:.0f}"
        there, back = f"C{middle} {a:.1f} {middle} {c:.1f} {right:.0f} {c:.1f}", f"C{middle} {d:.1f} {middle} {b:.1f}"
        panel.fill(f"M{left:.0f} {a:.1f}{there}V{d:.1f}{back} {left:.0f} {b:.1f}z", link.shade, 0.17)
    for key, node in nodes.items():
        x = 4 + step * node.column
        panel.box(x, tops[key], _BAR, node.height, node.shade)
        panel.lines(
            x + _BAR + 3, tops[key] + (node.height - (_SIZE + 2) * len(labels[key])) / 2, labels[key], size=_SIZE
        )
    panel.height = max(feet) + 4
    return panel


def network(results: Results) -> list[Panel]:
    """The network

    The ten first nodes of each layer, from the molecules to the broadest pathways, and the attribution that flows
    between them. The rest of a layer is pooled. Heights compare within a column only.
    """
    wires, importances, classes = results.run.network, results.run.importances, results.info.classes
    layers = 2 if results.info.model == "pathgnn" else len(wires.layer_sizes)
    importance, values = importances.importance.mean(0), results.nodes().reindex(wires.shown)
    effect, q = values["effect"].to_numpy(), values["q"].to_numpy()
    order, key, nodes = np.lexsort((-importance, ~(q < SUPPORTED))), -1 - wires.layers, {}
    for layer in range(layers):
        units = order[wires.layers[order] == layer]
        shown, total = units[:_SHOWN], importance[units[:_SHOWN]].sum() or 1
        for unit in shown.tolist():
            key[unit], height = unit, 2 + 200 * importance[unit] / total
            nodes[unit] = _Node(results.names[unit], layer, height, results.shade(effect[unit], q[unit]))
        if len(units) > _SHOWN:
            nodes[-1 - layer] = _Node(f"{len(units) - _SHOWN:,} others", layer, 60, "#d5d9dd")
    sources, targets = key[wires.sources], key[wires.targets]
    kept = (wires.layers[wires.sources] < wires.layers[wires.targets]) & (wires.layers[wires.targets] < layers)
    kept &= (sources >= 0) | (targets >= 0)
    pairs, places = np.unique(np.column_stack([sources, targets])[kept], axis=0, return_inverse=True)
    # Two classes have the same flows with opposite signs, so only more are worth telling apart.
    flows = {colour(at): flow for at, flow in enumerate(importances.flow)}
    links = [
        _Link(source, target, value, shade)
        for shade, flow in (flows if len(classes) > 2 else {MUTED: importances.flow.mean(0)}).items()
        for (source, target), value in zip(pairs.tolist(), np.bincount(places.ravel(), flow[kept]), strict=True)
    ]
    panel = _draw("", nodes, links)
    panel.key(results.direction_key(effect[[unit for unit in nodes if unit >= 0]]))
    if len(classes) > 2:
        panel.key((colour(at), f"flow for {name}") for at, name in enumerate(results.groups.names))
    return [panel]


def _traversal(results: Results, start: int, output: int | None, way: str, least: float, first: int) -> list[Panel]:
    wires, flows = results.run.network, results.run.importances.flow
    steps = steps_from(wires, flows.mean(0) if output is None else flows[output], start, way)
    shares = share_out({way: in_walking_order(steps, start, way)}, start, least, first, connected=True)
    # Each node stands as near to the start as its links allow.
    depth = dict.fromkeys(shares.nodes, 0)
    for _ in shares.nodes:
        for near, far in (ends if way == "downstream" else ends[::-1] for ends in shares.edges):
            depth[far] = max(depth[far], depth[near] + 1)
    values, last = results.nodes(output).loc[list(shares.nodes)], max(depth.values())
    nodes = {
        node.Index: _Node(
            node.name if node.Index == start else f"{node.name} ({share:.0%})",
            depth[node.Index] if way == "downstream" else last - depth[node.Index],
            2 + (60 if way == "downstream" else 130) * share,
            results.shade(node.effect, node.q),
        )
        for node, share in zip(values.itertuples(), shares.nodes.values(), strict=True)
    }
    links = [_Link(*ends, share, GREY) for ends, (_, share) in shares.edges.items()]
    of_class = "" if output is None else f", for {results.class_name(output)}"
    panel = _draw(f"{way.capitalize()} of {results.names[start]}{of_class}", nodes, links)
    panel.key(results.direction_key(values["effect"], output))
    if shares.pruned.nodes:
        panel.note(f"{shares.pruned.nodes:,} nodes with smaller shares are left out.")
    return [panel]


def _named(results: Results, name: str) -> int:
    wires = results.run.network
    matches = [(unit, wires.ids[unit]) for unit in np.unique(wires.shown) if alias_of(name) in wires.aliases[unit]]
    return int(single_node(results.info.name, name, matches, list))


def downstream(results: Results, node: str | None = None) -> list[Panel]:
    """Routes of a molecule

    The share of its attribution that flows through each pathway above it.
    """
    if node is not None:
        return _traversal(results, _named(results, node), None, "downstream", 0.03, 25)
    output, wires = results.views[0], results.run.network
    order = results.nodes(output).index.to_numpy()
    feeding = order[(order < len(wires.inputs)) & np.isin(order, wires.sources)]
    # A member of the first finding has routes that lead to the answer.
    for found in results.findings[results.info.contrasted[0]][:1]:
        feeding = feeding[np.isin(feeding, results.members[[found.node]].indices)]
    return _traversal(results, int(feeding[0]), output, "downstream", 0.03, 25)


def upstream(results: Results, node: str | None = None) -> list[Panel]:
    """What feeds a pathway

    The share of its attribution that comes through each pathway and molecule below it.
    """
    if node is not None:
        return _traversal(results, _named(results, node), None, "upstream", 0.01, 20)
    nodes = results.nodes()
    start, output = nodes.index[nodes["layer"] > 0][0], None
    if found := next((some[0] for some in results.findings.values() if some), None):
        start, output = found.node, found.output if len(results.views) > 1 else None
    return _traversal(results, int(start), output, "upstream", 0.01, 20)
