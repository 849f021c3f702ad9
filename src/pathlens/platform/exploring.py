"""Ask the graph about a run, and get DataFrames."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd

from pathlens.cypher import nodes
from pathlens.cypher.runs import find_run
from pathlens.cypher.traversal import Direction, traverse
from pathlens.platform.workspace import current
from pathlens.values.run import RunInfo
from pathlens.values.subgraph import Edge, Node, Pruned

if TYPE_CHECKING:
    from pathlens.platform.run import Run


@dataclass(frozen=True)
class Traversal:
    """``nodes`` come with the start first, then by falling share. ``pruned`` says what was left out."""

    nodes: pd.DataFrame
    edges: pd.DataFrame
    pruned: Pruned


def top(
    run: "str | Run",
    *,
    layer: int | None = None,
    first: int = 20,
    offset: int = 0,
    class_name: str | None = None,
    by: nodes.Ranking = "importance",
) -> pd.DataFrame:
    """The ``first`` nodes of each layer, or of one. Layer 0 holds the inputs."""
    found = nodes.top(
        current().graph, _info(run), layer=layer, first=first, offset=offset, class_name=class_name, by=by
    )
    return _frame(found, Node).drop(columns="share")


def downstream(run: "str | Run", node: str, **options: Any) -> Traversal:
    """The pathways that a node feeds, with the share of it that each receives. Options: see `subgraph`."""
    return subgraph(run, node, direction="downstream", **options)


def upstream(run: "str | Run", node: str, **options: Any) -> Traversal:
    """The molecules and pathways that feed a node, with the share that each gives. Options: see `subgraph`."""
    return subgraph(run, node, direction="upstream", **options)


def subgraph(
    run: "str | Run",
    node: str,
    *,
    direction: Direction = "complete",
    min_share: float = 0.0,
    first: int | None = None,
    class_name: str | None = None,
) -> Traversal:
    """All that lies upstream and downstream of a node, which a symbol, accession, pathway id or name gives.

    ``min_share`` and ``first`` prune the nodes. ``class_name`` weighs by one class's flows in place of the mean.
    """
    found = traverse(
        current().graph, _info(run), node, direction, min_share=min_share, first=first, class_name=class_name
    )
    return Traversal(_frame(found.nodes, Node), _frame(found.edges, Edge), found.pruned)


def _info(run: "str | Run") -> RunInfo:
    return find_run(current().graph, run if isinstance(run, str) else run.name)


def _frame(rows: Any, kind: type) -> pd.DataFrame:
    return pd.DataFrame([vars(row) for row in rows], columns=list(kind.__annotations__))
