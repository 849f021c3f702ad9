"""Two runs side by side."""

from dataclasses import dataclass

import pandas as pd

from pathlens.cypher.graph import Graph
from pathlens.cypher.nodes import top
from pathlens.values.node import Node
from pathlens.values.run import RunInfo


@dataclass(frozen=True)
class Pair:
    a: Node
    b: Node


@dataclass(frozen=True)
class Comparison:
    """``pairs`` are the nodes that both runs have, by the worse of their two ranks."""

    pairs: list[Pair]
    only_a: int
    only_b: int
    rank_correlation: float | None


def compare(graph: Graph, a: RunInfo, b: RunInfo, *, pathways: bool) -> Comparison:
    """Pathways are matched by id, and molecules by name, so that the kind of identifier does not matter."""
    sides = []
    for run in (a, b):
        nodes = [
            node for node in top(graph, run, layer=None if pathways else 0, first=2**30) if bool(node.layer) == pathways
        ]
        sides.append(
            {node.id if pathways else node.name: node for node in sorted(nodes, key=lambda node: node.importance)}
        )
    pairs = [Pair(node, sides[1][key]) for key, node in sides[0].items() if key in sides[1]]
    ranks = pd.DataFrame([(pair.a.importance, pair.b.importance) for pair in pairs], columns=["a", "b"]).rank(
        ascending=False
    )
    correlation = float(ranks.corr().iloc[0, 1]) if (ranks.nunique() > 1).all() else None
    ordered = [pairs[index] for index in ranks.max(axis=1).argsort(kind="stable")]
    return Comparison(ordered, len(sides[0]) - len(pairs), len(sides[1]) - len(pairs), correlation)
