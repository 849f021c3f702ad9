"""Pass a node's share along a network's flows."""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from pathlens.errors import InputError
from pathlens.values.arrays import Floats
from pathlens.values.network import Network
from pathlens.values.subgraph import Pruned

MAX_ROUTES = 200_000


class Step(NamedTuple):
    """An edge in the direction of the walk: from a unit of one node to a unit of another, or of the same."""

    unit: int
    node: int
    next_unit: int
    next_node: int
    flow: float


Walk = list[list[Step]]
"""The steps that leave each unit, in walking order. The first group leaves the start."""


@dataclass(frozen=True)
class Shares:
    """``nodes`` has the start, then the others by falling share. ``edges`` has (flow, share), by falling share."""

    nodes: dict[int, float]
    edges: dict[tuple[int, int], list[float]]
    pruned: Pruned


def steps_from(network: Network, flow: Floats, start: int, way: str) -> list[Step]:
    """The steps that a node reaches "downstream" or "upstream", where the network is at hand and the graph is not."""
    here, there = (network.sources, network.targets) if way == "downstream" else (network.targets, network.sources)
    reached = network.shown == start
    while not reached[there[reached[here]]].all():
        reached[there[reached[here]]] = True
    columns = here, network.shown[here], there, network.shown[there], flow
    return list(map(Step, *(column[reached[here]].tolist() for column in columns)))


def in_walking_order(steps: list[Step], start: int, way: str) -> Walk:
    """A pathway has several units. Its share leaves from those at the head of its chains of copies, as from one."""
    own = [step for step in steps if step.node == start]
    if way == "downstream":
        opening = [step for step in own if step.next_node != start]
        rest = [step for step in steps if step.node != start]
    else:
        copies = {step.next_unit for step in own if step.next_node == start}
        opening = [step for step in own if step.unit not in copies]
        rest = [step for step in steps if step.node != start or step.unit in copies]
    return [sorted(opening), *by_unit(sorted(rest, reverse=way == "upstream"))]


def by_unit(steps: Iterable[Step]) -> Walk:
    grouped: dict[int, list[Step]] = defaultdict(list)
    for step in steps:
        grouped[step.unit].append(step)
    return list(grouped.values())


def share_out(
    walks: Mapping[str, Walk], start: int, min_share: float, first: int | None, *, connected: bool = False
) -> Shares:
    """``walks`` go 'upstream', 'downstream' or both. Nodes below ``min_share`` are pruned, then all but ``first``.

    With ``connected`` the start keeps a neighbour, and each kept node the strongest edge by which it is reached.
    """
    arrivals: dict[int, dict[int, float]] = defaultdict(lambda: defaultdict(float))
    shares: dict[int, float] = defaultdict(float, {start: 1.0})
    edges: dict[tuple[int, int], list[float]] = {}
    for way, walk in walks.items():
        for step, share in _pass_on(walk):
            if step.node != step.next_node:
                shares[step.next_node] += share
                arrivals[step.next_node][step.node] += share
                edge = edges.setdefault(
                    (step.node, step.next_node) if way == "downstream" else (step.next_node, step.node), [0, 0]
                )
                edge[0] += step.flow
                edge[1] += share
    ordered = sorted(shares, key=lambda node: (node != start, -round(shares[node], 12), node))
    kept = [node for node in ordered if shares[node] >= min_share - 1e-12][:first]
    if connected:
        joined = {start}
        for node in (*kept, *ordered[:2]):
            on_route = node
            while on_route not in joined:
                joined.add(on_route)
                on_route = max(arrivals[on_route], key=arrivals[on_route].__getitem__)
        kept = [node for node in ordered if node in joined]
    nodes = {node: min(shares[node], 1.0) for node in kept}
    shown = sorted((ends for ends in edges if nodes.keys() >= set(ends)), key=lambda ends: (-edges[ends][1], ends))
    lost = sum(_lost(walk, nodes) for walk in walks.values()) / len(walks) if len(kept) < len(shares) else 0.0
    pruned = Pruned(len(shares) - len(kept), len(edges) - len(shown), min(lost, 1.0))
    return Shares(nodes, {ends: edges[ends] for ends in shown}, pruned)


def strongest_routes(walk: Walk, start: int, end: int, first: int) -> dict[tuple[int, ...], float]:
    """The routes of a downstream walk that carry most to ``end``, each without its start."""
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
    return {route: routes[route] for route in sorted(routes, key=lambda route: (-routes[route], route))[:first]}


def _parts(steps: list[Step]) -> list[float]:
    """In proportion to the flows, and equally where all are zero."""
    outflow = sum(step.flow for step in steps)
    return [step.flow / outflow if outflow else 1 / len(steps) for step in steps]


def _pass_on(walk: Walk, allowed: Container[int] | None = None) -> list[tuple[Step, float]]:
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


def _lost(walk: Walk, kept: Container[int]) -> float:
    return sum(share for step, share in _pass_on(walk, kept) if step.next_node not in kept)
