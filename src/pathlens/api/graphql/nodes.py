"""Nodes and subgraphs of a run. The values of `pathlens.values.subgraph` stand in for these types."""

from enum import Enum

import strawberry
from strawberry import field


@strawberry.enum(description="What nodes are ranked by.")
class Ranking(Enum):
    IMPORTANCE = strawberry.enum_value("importance", description="Supported nodes first, each part by importance.")
    ADJUSTED = strawberry.enum_value("adjusted", description="Importance adjusted for connectivity.")
    Z = strawberry.enum_value("z", description="Standardised held-out evidence.")
    GAIN = strawberry.enum_value("gain", description="Held-out covariance with the outcome.")


@strawberry.enum(description="The edges that a traversal follows.")
class Via(Enum):
    MEMBERSHIP = strawberry.enum_value("membership", description="Gene to pathway to ancestors: what belongs to what.")
    INTERACTIONS = strawberry.enum_value("interactions", description="PathGNN, gene to gene: what acts on what.")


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
    effect: int | None = field(
        description="1 if a higher level, or of its members, raises the class's output; else -1."
    )
    gain: float | None = field(description="Covariance of its held-out attributions with the outcome.")
    z: float | None = field(description="Held-out evidence, standardised; null where none was computed.")
    q: float | None = field(description="Its false discovery rate; null where none was computed.")
    group: int | None = field(description="For a supported pathway, the rank of its group.")
    carriers: list[str] | None = field(description="For a supported pathway, the members that carry it.")
    ora_q: float | None = field(description="For a pathway, the q of over-representation: what counting finds.")
    ig_z: float | None = field(
        description="PathGNN: importance in SD among the pathways. Over 1.96 is key: a rank, not a test."
    )
    measured_genes: int | None = field(description="PathGNN: the pathway's genes that were measured.")
    total_genes: int | None = field(description="PathGNN: all genes of its graph.")
    measured_edges: int | None = field(description="PathGNN: its edges between measured genes.")
    total_edges: int | None = field(description="PathGNN: all edges of its graph.")
    same_as: list[str] | None = field(description="PathGNN: the pathways with the same graph, scored once with it.")
    hazard_ratio: float | None = field(description="If it has survival curves: of the high half against the low.")
    logrank_p: float | None = field(description="If it has survival curves: the log-rank test's p.")
    attribution: float | None = field(description="In one sample's traversal, its signed attribution for that sample.")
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


@strawberry.type(description="A path along the arrows.")
class Route:
    nodes: list[Node] = field(description="From the source to the target.")
    share: float = field(description="The part of the source's share that takes it.")
