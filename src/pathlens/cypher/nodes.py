"""Read a run's nodes: by name, by number, and the top of each layer."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, get_args

from pydantic.alias_generators import to_camel

from pathlens.cypher.graph import Graph
from pathlens.errors import InputError, NotFoundError, listing
from pathlens.values.network import SUPPORTED, alias_of, single_node
from pathlens.values.node import Node
from pathlens.values.run import METHOD, RunInfo
from pathlens.values.stored.names import decode
from pathlens.values.subgraph import Ranking, SampleView
from pathlens.values.survival import Survival

_PROPERTIES = [(name, to_camel(name), to_camel(f"class_{name}")) for name in Node.__annotations__]
_SIGNED = ("direction", "effect", "fold_change", "by_detection")
"""These are stored by class alone."""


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
    if by not in get_args(Ranking):
        raise InputError(f"Nodes are ranked by {listing(get_args(Ranking))}; not by {by!r}.")
    if by == "gain" and run.method >= METHOD:
        raise InputError("Only runs of the older method have a gain. Rank by z.")
    index = run.class_index(class_name)
    units = graph.read("top", uid=run.uid, layer=layer, first=first, offset=offset, index=index, by=by, level=SUPPORTED)
    return [_node(run, unit, index) for unit in units]


def groups(
    graph: Graph, run: RunInfo, first: int, offset: int, class_name: str | None = None, *, unsupported: bool = False
) -> list[list[Node]]:
    """The findings of one class, or of each in turn: a leader, then the pathways that it accounts for."""
    check_page(first, offset)
    indexes: Sequence[int | None] = run.contrasted if class_name is None else [run.class_index(class_name)]
    if run.method < METHOD:
        if unsupported or (class_name is not None and len(run.classes) > 2):
            raise NotFoundError(
                f"Run {run.name!r} is of the older method, whose groups are the supported ones of all "
                "classes together. Train it again."
            )
        indexes = indexes if class_name is not None else [None]
    return [
        [_node(run, unit, index) for unit in units]
        for index in indexes
        for units in graph.read("groups", uid=run.uid, first=first, offset=offset, index=index, unsupported=unsupported)
    ]


def search(graph: Graph, run: RunInfo, text: str, first: int, offset: int = 0) -> list[Node]:
    """The nodes with the text in their name or as an identifier: exact matches first, then by importance."""
    check_page(first, offset)
    units = graph.read("search_nodes", uid=run.uid, text=alias_of(text), first=first, offset=offset)
    return [_node(run, unit, None) for unit in units]


def survival(graph: Graph, run: RunInfo) -> list[tuple[Node, Survival]]:
    """The pathways that have survival curves, by falling importance."""
    units = graph.read("survival", uid=run.uid)
    return [(_node(run, unit, None), decode(Survival, json.loads(unit["survival"]))) for unit in units]


def mask(graph: Graph, run: RunInfo, layer: int, first: int, offset: int) -> list[tuple[str, str, float]]:
    """(source, target, flow) of the edges that leave a layer."""
    check_page(first, offset)
    return graph.read("mask", uid=run.uid, layer=layer, first=first, offset=offset)


def check_page(first: int, offset: int = 0) -> None:
    if not (0 <= first < 2**31 and 0 <= offset < 2**31):
        raise InputError(f"first and offset must lie between 0 and {2**31 - 1:,}.")


def resolve(graph: Graph, run: RunInfo, name: str) -> int:
    """The number of the node with that id or, failing that, that name or other identifier."""
    matches = graph.read("find_node", uid=run.uid, name=alias_of(name))
    return single_node(run.name, name, matches, lambda: [node.name for node in search(graph, run, name, 5)])


def fetch(
    graph: Graph, run: RunInfo, shares: Mapping[int, float | None], index: int | None, sample: SampleView | None = None
) -> dict[int, Node]:
    """Nodes by their numbers, each with its share."""
    units = graph.read("nodes", uid=run.uid, numbers=list(shares))
    if len(units) != len(shares):
        raise NotFoundError(f"Run {run.name!r} was replaced or deleted while it was being read.")
    return {unit["index"]: _node(run, unit, index, shares[unit["index"]], sample) for unit in units}


def _node(
    run: RunInfo, unit: dict[str, Any], index: int | None, share: float | None = None, sample: SampleView | None = None
) -> Node:
    signed = unit.get("lead", run.signed_index(None)) if index is None else index
    values: dict[str, Any] = {}
    for name, key, by_class in _PROPERTIES:
        at = signed if name in _SIGNED else index
        value = unit.get(key) if at is None or by_class not in unit else unit[by_class][at]
        if name in ("carriers", "carrier_effects") and isinstance(value, str):
            value = json.loads(value)
        # A list in Neo4j has no nulls, so NaN stands for one, and 0 for no place.
        values[name] = None if value != value or (name in ("group", "rank") and not value) else value
    if signed is not None:
        values["contrast"] = run.contrast(signed)
        if run.method >= METHOD and (unit["layer"] or values["effect"]):
            values["change"] = run.change(values["effect"], signed)
        if sample is not None and unit["index"] < len(sample.attributions[signed]):
            values["attribution"] = sample.attributions[signed][unit["index"]]
    values["share"] = share
    return Node(**values)
