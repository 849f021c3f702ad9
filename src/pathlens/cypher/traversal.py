"""The edges that a traversal meets, as (unit, its node, next unit, its node, flow)."""

from collections.abc import Iterable

from pathlens.cypher.graph import Graph
from pathlens.values.run import RunInfo

Steps = list[tuple[int, int, int, int, float]]


def reachable_steps(graph: Graph, run: RunInfo, start: int, way: str, index: int | None) -> Steps:
    """All that lie "downstream" or "upstream" of a node, with one class's flows or the mean."""
    return graph.read(way, uid=run.uid, node=start, index=index)


def interaction_steps(graph: Graph, run: RunInfo, genes: Iterable[int], way: str, index: int | None) -> Steps:
    """One step from some genes along a PathGNN's interactions, or against them."""
    return graph.read("signals", uid=run.uid, units=list(genes), forward=way == "downstream", index=index)
