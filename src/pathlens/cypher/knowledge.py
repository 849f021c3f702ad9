"""Browse the loaded knowledge: pathways, molecules and what joins them. Each call serves many objects at once."""

from collections.abc import Sequence
from typing import Any, Literal

from pathlens.cypher.graph import Graph
from pathlens.cypher.nodes import check_page

Relation = Literal["parents", "children", "members", "pathways"]
Properties = dict[str, Any]


def related(
    graph: Graph, keys: Sequence[str], relation: Relation, first: int, offset: int, most: int
) -> list[list[Properties]]:
    """A page for each key. Once ``most`` are found the other pages are cut short, since the answer will be refused."""
    check_page(first, offset)
    pages = dict(graph.read("related", keys=keys, relation=relation, first=first, offset=offset, most=most))
    return [pages.get(key, []) for key in keys]


def interactions(graph: Graph, keys: Sequence[str], first: int, offset: int, most: int) -> list[list[Properties]]:
    """A page of each pathway's interactions."""
    check_page(first, offset)
    pages = dict(graph.read("pathway_interactions", keys=keys, first=first, offset=offset, most=most))
    return [pages.get(key, []) for key in keys]
