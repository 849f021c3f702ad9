"""Read a run's nodes: by name, by number, and the top of each layer."""

from collections.abc import Sequence
from typing import Any, Literal

from pathlens.cypher.graph import Graph
from pathlens.errors import InputError, NotFoundError, listing
from pathlens.values.run import RunInfo
from pathlens.values.subgraph import Node

Ranking = Literal["importance", "adjusted"]


def top(
    graph: Graph,
    run: RunInfo,
    *,
    layer: int | None = None,
    first: int = 20,
    offset: int = 0,
    class_name: str | None = None,
    by: Ranking = "importance",
) -> list[Node]:
    """The ``first`` nodes of one layer or of each, layer by layer."""
    check_page(first, offset)
    if layer is not None and not 0 <= layer <= len(run.layers):
        raise InputError(f"Run {run.name!r} has the layers 0 to {len(run.layers)}, not {layer}.")
    if by not in ("importance", "adjusted"):
        raise InputError(f"Nodes are ranked by 'importance' or 'adjusted', not by {by!r}.")
    index = run.class_index(class_name)
    units = graph.read("top", run=run.name, layer=layer, first=first, offset=offset, index=index, by=by)
    return [_node(run, unit, index) for unit in units]


def check_page(first: int, offset: int = 0) -> None:
    if not (0 <= first < 2**31 and 0 <= offset < 2**31):
        raise InputError(f"first and offset must lie between 0 and {2**31 - 1:,}.")


def resolve(graph: Graph, run: RunInfo, name: str) -> int:
    """The number of the node with that id or, failing that, that name or other identifier."""
    wanted = " ".join(name.split()).lower()
    matches = graph.read("find_node", run=run.name, name=wanted)
    matches = [match for match in matches if match[1].lower() == wanted] or matches
    if len(matches) > 1:
        ids = listing((repr(id_) for _, id_ in matches), 20)
        raise NotFoundError(f"{name.strip()!r} names several nodes of run {run.name!r}. Choose by id: {ids}.")
    if not matches:
        similar = graph.read("similar_nodes", run=run.name, text=wanted) if wanted else []
        hint = f"Similar: {listing(map(repr, similar))}." if similar else "Use a symbol, accession, pathway id or name."
        raise NotFoundError(f"Run {run.name!r} has no node {name.strip()!r}. {hint}")
    return matches[0][0]


def fetch(graph: Graph, run: RunInfo, numbers: Sequence[int], index: int | None) -> dict[int, Node]:
    units = graph.read("nodes", uid=run.uid, numbers=numbers)
    if len(units) != len(numbers):
        raise NotFoundError(f"Run {run.name!r} was replaced or deleted while it was being read.")
    return {unit["index"]: _node(run, unit, index) for unit in units}


def _node(run: RunInfo, unit: dict[str, Any], index: int | None) -> Node:
    def value(name: str) -> Any:
        by_class = unit.get(f"class{name.title()}")
        return unit.get(name) if index is None or by_class is None else by_class[index]

    # With two classes there is one contrast, so a direction needs no choice of class.
    signed = len(run.classes) - 1 if index is None and len(run.classes) <= 2 else index
    return Node(
        id=unit["id"],
        name=unit["name"],
        layer=unit["layer"],
        importance=value("importance"),
        spread=value("spread"),
        adjusted=value("adjusted"),
        direction=None if signed is None else unit["classDirection"][signed],
        contrast=None if signed is None else run.contrast(signed),
        z=value("z"),
        q=value("q"),
    )
