"""Nodes and subgraphs of a run. The values of `pathlens.values.subgraph` stand in for these types."""

from enum import Enum

import strawberry
from strawberry import field


@strawberry.enum(description="What nodes are ranked by.")
class Ranking(Enum):
    IMPORTANCE = strawberry.enum_value("importance", description="Mean absolute attribution.")
    ADJUSTED = strawberry.enum_value("adjusted", description="Importance adjusted for connectivity.")


@strawberry.type(description="An input row or a pathway, with values for the chosen class or the mean over classes.")
class Node:
    id: str = field(description="The row's label as given, or the pathway's id.")
    name: str = field(description="Gene symbols, or the pathway's name.")
    layer: int = field(description="0 for inputs. A pathway takes the layer and values of its highest unit.")
    importance: float = field(description="Mean absolute attribution over the samples.")
    spread: float | None = field(description="Its standard deviation over the ensemble; null with one model.")
    adjusted: float = field(description="Importance adjusted for the node's connectivity.")
    direction: int | None = field(description="Sign of the mean attribution in the class less that outside it.")
    contrast: str | None = field(description="What the direction compares. With over two classes, choose one.")
    z: float | None = field(description="Held-out evidence, standardised; null where none was computed.")
    q: float | None = field(description="Its false discovery rate; null where none was computed.")
    share: float | None = field(description="In a traversal, the part of the start's share that reaches it.")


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
