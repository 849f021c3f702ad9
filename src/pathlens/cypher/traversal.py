"""Downstream, upstream and complete subgraphs, with the start's share passed along the flows."""

from collections import defaultdict
from collections.abc import Container
from typing import Literal, NamedTuple

from pathlens.cypher import nodes
from pathlens.cypher.graph import Graph
from pathlens.errors import InputError
from pathlens.values.run import RunInfo
from pathlens.values.subgraph import DEFAULT_SHARE, Edge, Pruned, Route, SampleView, Subgraph

Direction = Literal["downstream", "upstream", "complete"]
Via = Literal["membership", "interactions"]

MAX_STEPS = 20
MAX_ROUTES = 200_000


class _Step(NamedTuple):
    """An edge in the direction of the walk: from a unit of one node to a unit of another, or of the same."""

    unit: int
    node: int
    next_unit: int
    next_node: int
    flow: float


_Walk = list[list[_Step]]
"""The steps that leave each unit, in walking order. The first group leaves the start."""


def traverse(
    graph: Graph,
    run: RunInfo,
    of: str,
    direction: Direction,
    *,
    min_share: float = DEFAULT_SHARE,
    first: int | None = None,
    class_name: str | None = None,
    sample: SampleView | None = None,
    via: Via = "membership",
    steps: int = 2,
) -> Subgraph:
    """The nodes that ``of`` reaches, the start first and then by falling share.

    Nodes with less than ``min_share`` are pruned, then all but the ``first``, and with them their edges.
    """
    if not 0 <= min_share <= 1:
        raise InputError(f"The least share must lie between 0 and 1, not {min_share}.")
    if via not in ("membership", "interactions"):
        raise InputError(f"A traversal goes via 'membership' or 'interactions', not {via!r}.")
    nodes.check_page(first or 0)
    index, start = run.class_index(class_name), nodes.resolve(graph, run, of)
    ways = ("upstream", "downstream") if direction == "complete" else (direction,)
    if via == "interactions":
        _check_interactions(run, start, sample, steps)
        walks = {way: _signal_walk(graph, run, start, way, index, steps) for way in ways}
    else:
        walks = {way: _walk(graph, run, start, way, index, sample) for way in ways}

    shares: dict[int, float] = defaultdict(float, {start: 1.0})
    edges: dict[tuple[int, int], list[float]] = {}
    for way, walk in walks.items():
        for step, share in _pass_on(walk):
            if step.node != step.next_node:
                shares[step.next_node] += share
                edge = edges.setdefault(
                    (step.node, step.next_node) if way == "downstream" else (step.next_node, step.node), [0, 0]
                )
                edge[0] += step.flow
                edge[1] += share
    passing = (node for node, share in shares.items() if share >= min_share - 1e-12)
    kept = sorted(passing, key=lambda node: (node != start, -round(shares[node], 12), node))[:first]
    found = nodes.fetch(graph, run, {node: min(shares[node], 1.0) for node in kept}, index, sample)
    shown = sorted(
        (ends for ends in edges if ends[0] in found and ends[1] in found), key=lambda ends: (-edges[ends][1], ends)
    )
    lost = sum(_lost(walk, found) for walk in walks.values()) / len(walks) if len(kept) < len(shares) else 0.0
    return Subgraph(
        nodes=tuple(found[node] for node in kept),
        edges=tuple(Edge(found[source].id, found[target].id, *edges[source, target]) for source, target in shown),
        pruned=Pruned(len(shares) - len(kept), len(edges) - len(shown), min(lost, 1.0)),
    )


def strongest_paths(
    graph: Graph, run: RunInfo, source: str, target: str, first: int, class_name: str | None = None
) -> list[Route]:
    """The paths along the arrows that carry most of the source's share to the target."""
    nodes.check_page(first)
    index, start, end = (
        run.class_index(class_name),
        nodes.resolve(graph, run, source),
        nodes.resolve(graph, run, target),
    )
    walk = _walk(graph, run, start, "downstream", index, None)
    # From the far end back, so that only routes which arrive are ever held.
    onward: dict[int, dict[tuple[int, ...], float]] = {}
    routes: dict[tuple[int, ...], float] = {}
    for steps in reversed(walk):
        routes = defaultdict(float)
        for step, part in zip(steps, _parts(steps), strict=True):
            for rest, share in ({(): 1.0} if step.next_node == end else onward.get(step.next_unit, {})).items():
                routes[rest if step.next_node == step.node else (step.next_node, *rest)] += part * share
        if len(routes) > MAX_ROUTES:
            raise InputError(f"More than {MAX_ROUTES:,} paths join those nodes, which is the limit.")
        onward[steps[0].unit if steps else start] = routes
    best = sorted(routes, key=lambda route: (-routes[route], route))[:first]
    found = nodes.fetch(graph, run, dict.fromkeys({start}.union(*best)), index)
    return [Route(tuple(found[node] for node in (start, *route)), routes[route]) for route in best]


def _walk(graph: Graph, run: RunInfo, start: int, way: str, index: int | None, sample: SampleView | None) -> _Walk:
    """A pathway has several units. Its share leaves from those at the head of its chains of copies, as from one."""
    steps = list(map(_Step._make, graph.read(way, run=run.name, node=start, index=index)))
    if sample is not None:
        steps = [
            step._replace(flow=sample.flows[min(step.unit, step.next_unit), max(step.unit, step.next_unit)])
            for step in steps
        ]
    own = [step for step in steps if step.node == start]
    if way == "downstream":
        opening = [step for step in own if step.next_node != start]
        rest = [step for step in steps if step.node != start]
    else:
        copies = {step.next_unit for step in own if step.next_node == start}
        opening = [step for step in own if step.unit not in copies]
        rest = [step for step in steps if step.node != start or step.unit in copies]
    return [sorted(opening), *_by_unit(sorted(rest, reverse=way == "upstream"))]


def _by_unit(steps: list[_Step]) -> _Walk:
    by_unit: dict[int, list[_Step]] = defaultdict(list)
    for step in steps:
        by_unit[step.unit].append(step)
    return list(by_unit.values())


def _check_interactions(run: RunInfo, start: int, sample: SampleView | None, steps: int) -> None:
    if run.model != "pathgnn":
        raise InputError(f"Run {run.name!r} is a BINN, which has no interactions. Train with --model pathgnn.")
    if start >= run.features_used or sample is not None or not 1 <= steps <= MAX_STEPS:
        raise InputError(f"Interactions are followed from a gene, over all samples, for 1 to {MAX_STEPS} steps.")


def _signal_walk(graph: Graph, run: RunInfo, start: int, way: str, index: int | None, steps: int) -> _Walk:
    """Interactions form cycles, so share moves outward only: to genes that no earlier step has reached."""
    walk: _Walk = []
    front, seen = {start}, {start}
    for _ in range(steps):
        rows = graph.read("signals", uid=run.uid, units=list(front), forward=way == "downstream", index=index)
        outward = sorted(step for step in map(_Step._make, rows) if step.next_unit not in seen)
        walk += _by_unit(outward)
        front = {step.next_unit for step in outward}
        seen |= front
    return walk


def _parts(steps: list[_Step]) -> list[float]:
    """In proportion to the flows, and equally where all are zero."""
    outflow = sum(step.flow for step in steps)
    return [step.flow / outflow if outflow else 1 / len(steps) for step in steps]


def _pass_on(walk: _Walk, allowed: Container[int] | None = None) -> list[tuple[_Step, float]]:
    """The share on each step. With ``allowed``, share that enters any other node goes no further."""
    held: dict[int, float] = defaultdict(float)
    passed = []
    for position, steps in enumerate(walk):
        if (share := held[steps[0].unit] if position else 1.0) or allowed is None:
            for step, part in zip(steps, _parts(steps), strict=True):
                passed.append((step, share * part))
                if allowed is None or step.next_node in allowed:
                    held[step.next_unit] += share * part
    return passed


def _lost(walk: _Walk, kept: Container[int]) -> float:
    return sum(share for step, share in _pass_on(walk, kept) if step.next_node not in kept)
