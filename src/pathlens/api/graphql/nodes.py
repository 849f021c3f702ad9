"""Nodes and subgraphs of a run. The values of `pathlens.values.subgraph` stand in for these types."""

from dataclasses import fields
from enum import Enum
from typing import TYPE_CHECKING, Any

import strawberry
from strawberry import field

from pathlens.values import node


@strawberry.enum(description="What nodes are ranked by.")
class Ranking(Enum):
    IMPORTANCE = strawberry.enum_value("importance", description="Supported nodes first, each part by importance.")
    ADJUSTED = strawberry.enum_value("adjusted", description="Importance adjusted for connectivity.")
    Z = strawberry.enum_value("z", description="The strength of the evidence.")
    GAIN = strawberry.enum_value("gain", description="In runs of the older method only.")


@strawberry.enum(description="The edges that a traversal follows.")
class Via(Enum):
    MEMBERSHIP = strawberry.enum_value("membership", description="Gene to pathway to ancestors: what belongs to what.")
    INTERACTIONS = strawberry.enum_value("interactions", description="PathGNN, gene to gene: what acts on what.")


def mirrored(kind: Any, **own: str) -> Any:
    """The GraphQL type of a dataclass whose fields mean what a node's do, but for those that have their ``own``."""
    meanings = {each.name: each.metadata["description"] for each in fields(node.Node)} | own
    members = {each.name: field(description=meanings[each.name]) for each in fields(kind)}
    declared = type(kind.__name__, (), members | {"__annotations__": kind.__annotations__, "__module__": __name__})
    return strawberry.type(declared, description=kind.__doc__)


if TYPE_CHECKING:
    Node = node.Node
else:
    Node = mirrored(node.Node)


@strawberry.type(description="It points from inputs toward roots, whichever way it was walked.")
class Edge:
    source: str = field(description="The id of the node that it leaves.")
    target: str = field(description="The id of the node that it enters.")
    flow: float = field(description="Mean absolute attribution that passes through it.")
    share: float = field(description="The part of the start's share that passes through it.")


@strawberry.type(description="What minShare and first left out.")
class Pruned:
    nodes: int = field(description="The number of nodes.")
    edges: int = field(description="The number of edges.")
    share: float = field(description="The part of the start's share that takes a route through them.")


@strawberry.type(description="The result of a traversal.")
class Subgraph:
    nodes: list[Node] = field(description="The start, then the others by falling share.")
    edges: list[Edge] = field(description="The edges between those nodes, by falling share.")
    pruned: Pruned = field(description="What was left out.")


@strawberry.type(description="A path along the arrows.")
class Route:
    nodes: list[Node] = field(description="From the source to the target.")
    share: float = field(description="The part of the source's share that takes it.")
