"""Downstream, upstream and complete subgraphs, with the start's share passed along the flows."""

from collections import defaultdict
from collections.abc import Container
from dataclasses import replace
from typing import Literal, NamedTuple

from pathlens.cypher import nodes
from pathlens.cypher.graph import Graph
from pathlens.errors import InputError
from pathlens.values.run import RunInfo
from pathlens.values.subgraph import Edge, Pruned, Subgraph

Direction = Literal["downstream", "upstream", "complete"]


class _Step(NamedTuple):
    """An edge in the direction of the walk: from a unit of one node to a unit of another, or of the same."""

    unit: int
    node: int
    next_unit: int
    next_node: int
    flow: float


def traverse(
    graph: Graph,
    run: RunInfo,
    of: str,
    direction: Direction,
    *,
    min_share: float = 0.0,
    first: int | None = None,
    class_name: str | None = None,
) -> Subgraph:
    """The nodes that ``of`` reaches, the start first and then by falling share.

    Nodes with less than ``min_share`` are pruned, then all but the ``first``, and with them their edges.
    """
    if not 0 <= min_share <= 1:
        raise InputError(f"The least share must lie between 0 and 1, not {min_share}.")
    nodes.check_page(first or 0)
    index, start = run.class_index(class_name), nodes.resolve(graph, run, of)
    ways = ("upstream", "downstream") if direction == "complete" else (direction,)
    walks = {way: _walk(graph, run, start, way, index) for way in ways}

    shares: dict[int, float] = defaultdict(float, {start: 1.0})
    edges: dict[tuple[int, int], list[float]] = defaultdict(lambda: [0.0, 0.0])
    for way, groups in walks.items():
        for step, share in _pass_on(groups):
            if step.node != step.next_node:
                shares[step.next_node] += share
                edge = edges[(step.node, step.next_node) if way == "downstream" else (step.next_node, step.node)]
                edge[0] += step.flow
                edge[1] += share
    ranked = sorted(shares, key=lambda node: (node != start, -round(shares[node], 12), node))
    kept = [node for node in ranked if shares[node] >= min_share - 1e-12][:first]
    found = nodes.fetch(graph, run, kept, index)
    shown = sorted(
        (ends for ends in edges if ends[0] in found and ends[1] in found),
        key=lambda ends: (-edges[ends][1], ends),
    )
    lost = sum(_lost(groups, found) for groups in walks.values()) / len(walks)
    return Subgraph(
        nodes=tuple(replace(found[node], share=min(shares[node], 1.0)) for node in kept),
        edges=tuple(Edge(found[source].id, found[target].id, *edges[source, target]) for source, target in shown),
        pruned=Pruned(len(shares) - len(kept), len(edges) - len(shown), min(lost, 1.0)),
    )


def _walk(graph: Graph, run: RunInfo, start: int, way: str, index: int | None) -> list[list[_Step]]:
    """The steps that leave each unit, in walking order. The first group leaves the start.

    A pathway has several units. Its share leaves from those at the head of its chains of copies, as from one.
    """
    steps = [_Step._make(row) for row in graph.read(way, run=run.name, node=start, index=index)]
    own = [step for step in steps if step.node == start]
    if way == "downstream":
        opening = [step for step in own if step.next_node != start]
        rest = [step for step in steps if step.node != start]
    else:
        copies = {step.next_unit for step in own if step.next_node == start}
        opening = [step for step in own if step.unit not in copies]
        rest = [step for step in steps if step.node != start or step.unit in copies]
    by_unit: dict[int, list[_Step]] = defaultdict(list)
    for step in sorted(rest, reverse=way == "upstream"):
        by_unit[step.unit].append(step)
    return [sorted(opening), *by_unit.values()]


def _pass_on(groups: list[list[_Step]], allowed: Container[int] | None = None) -> list[tuple[_Step, float]]:
    """The share on each step. With ``allowed``, share that enters any other node goes no further."""
    held: dict[int, float] = defaultdict(float)
    passed = []
    for position, steps in enumerate(groups):
        share = held[steps[0].unit] if position else 1.0
        outflow = sum(step.flow for step in steps)
        for step in steps:
            part = share * (step.flow / outflow if outflow else 1 / len(steps))
            passed.append((step, part))
            if allowed is None or step.next_node in allowed:
                held[step.next_unit] += part
    return passed


def _lost(groups: list[list[_Step]], kept: Container[int]) -> float:
    return sum(share for step, share in _pass_on(groups, kept) if step.next_node not in kept)
