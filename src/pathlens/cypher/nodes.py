"""Read a run's nodes: by name, by number, and the top of each layer."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, get_args

from pydantic.alias_generators import to_camel

from pathlens.cypher.graph import Graph
from pathlens.errors import InputError, NotFoundError, listing
from pathlens.values.network import SUPPORTED
from pathlens.values.node import Node
from pathlens.values.run import RunInfo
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
    check_layer(run, layer)
    if by not in get_args(Ranking):
        raise InputError(f"Nodes are ranked by {listing(get_args(Ranking))}; not by {by!r}.")
    if by == "gain" and not run.tested_attributions:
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
    if run.tested_attributions:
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


def search(graph: Graph, run: RunInfo, text: str, genes: Mapping[str, bool], first: int, offset: int) -> list[Node]:
    """The nodes with a lower-case text in their name or as an identifier, and those of some ``genes``."""
    check_page(first, offset)
    units = graph.read("search_nodes", uid=run.uid, text=text, genes=genes, first=first, offset=offset)
    return [_node(run, unit, None) for unit in units]


def by_id(graph: Graph, run: RunInfo, ids: Sequence[str], index: int | None, sample: SampleView | None) -> list[Node]:
    """In the order given, less those that the run lacks."""
    units = {unit["id"]: unit for unit in graph.read("nodes_by_id", uid=run.uid, ids=dict.fromkeys(ids, True))}
    return [_node(run, units[id_], index, None, sample) for id_ in ids if id_ in units]


def members(graph: Graph, run: RunInfo, pathway: int, index: int | None, first: int, offset: int) -> list[Node]:
    """The inputs that feed a pathway or its parts, the strongest evidence first."""
    check_page(first, offset)
    units = graph.read("members", uid=run.uid, node=pathway, index=index, first=first, offset=offset)
    return [_node(run, unit, index) for unit in units]


def member_edges(
    graph: Graph, run: RunInfo, pathway: str, ids: Sequence[str]
) -> tuple[str, list[tuple[str, str, bool, int]]] | None:
    """If a pathway's topology is loaded, its database, and (source, target, directed, sign) among some inputs."""
    sources = [source.id for source in run.sources]
    return graph.read("member_edges", uid=run.uid, sources=sources, pathway=pathway, ids=ids)


def survival(graph: Graph, run: RunInfo, only: int | None) -> list[tuple[Node, Survival]]:
    """The pathways that have survival curves, by falling importance; or ``only`` the one of that number."""
    units = graph.read("survival", uid=run.uid)
    units = [unit for unit in units if only in (None, unit["index"])]
    return [(_node(run, unit, None), decode(Survival, json.loads(unit["survival"]))) for unit in units]


def mask(graph: Graph, run: RunInfo, layer: int, first: int, offset: int) -> list[tuple[str, str, float]]:
    """(source, target, flow) of the edges that leave a layer."""
    check_page(first, offset)
    return graph.read("mask", uid=run.uid, layer=layer, first=first, offset=offset)


def check_layer(run: RunInfo, layer: int | None) -> None:
    if layer is not None and not 0 <= layer <= len(run.layers):
        raise InputError(f"Run {run.name!r} has the layers 0 to {len(run.layers)}, not {layer}.")


def check_page(first: int, offset: int = 0) -> None:
    if not (0 <= first < 2**31 and 0 <= offset < 2**31):
        raise InputError(f"first and offset must lie between 0 and {2**31 - 1:,}.")


def having(graph: Graph, run: RunInfo, names: Sequence[str]) -> list[tuple[int, str]]:
    """(number, id) of the nodes with one of some lower-case names or identifiers."""
    return graph.read("find_node", uid=run.uid, names=names)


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
        is_of_class = at is not None and by_class in unit
        value: Any = unit[by_class][at] if is_of_class else unit.get(key)
        if is_of_class and name in ("carriers", "carrier_effects", "locus"):
            value = json.loads(value)
        # A list in Neo4j has no nulls, so NaN stands for one, and 0 for no place.
        values[name] = None if value != value or (name in ("group", "rank") and not value) else value
    if signed is not None:
        values["contrast"] = run.contrast(signed)
        measured = not run.tested_attributions and (unit["layer"] or values["effect"])
        values["change"] = run.change(values["effect"], signed) if measured else None
        if sample is not None and unit["index"] < len(sample.attributions[signed]):
            values["attribution"] = sample.attributions[signed][unit["index"]]
    values["share"] = share
    return Node(**values)
