"""Runs. A `RunInfo` stands in for the type `Run`."""

from dataclasses import asdict
from typing import Annotated, Any

import strawberry
from strawberry import argument, field
from strawberry.scalars import JSON

from pathlens.api.graphql.context import Info
from pathlens.api.graphql.nodes import Node, Ranking, Subgraph
from pathlens.cypher import nodes
from pathlens.cypher.traversal import Direction, traverse
from pathlens.values.run import RunInfo

First = Annotated[int, argument(description="The most items to return.")]
Offset = Annotated[int, argument(description="The number of items to skip.")]
ClassName = Annotated[str | None, argument(name="class", description="One class, in place of the mean over all.")]
Root = strawberry.Parent[RunInfo]


@strawberry.type(description="One release of one knowledge base for one species.")
class Source:
    id: str = field(description="Follows from its content.")
    database: str = field(description="Such as Reactome.")
    species: str = field(description="The Latin name.")
    release: str = field(description="'unknown' if the files did not say and nobody named it.")
    checksum: str = field(description="SHA-256 of its parsed tables.")
    pathways: int = field(description="The number of pathways.")
    annotations: int = field(description="The number of memberships.")


@strawberry.type(description="One metric of one model, on held-out samples.")
class Score:
    model: str = field(description="Such as binn.")
    metric: str = field(description="Such as roc_auc.")
    value: float = field(description="Its value.")


@strawberry.type(description="The mask between two layers.")
class Layer:
    inputs: int = field(description="Units in the lower layer.")
    outputs: int = field(description="Units in the upper layer.")
    edges: int = field(description="Edges between them.")


def _traversal(direction: Direction, description: str) -> Any:
    def resolve(
        run: Root,
        info: Info,
        of: Annotated[str, argument(description="A symbol, accession, pathway id or pathway name.")],
        min_share: Annotated[float, argument(description="Prune nodes with a smaller share.")] = 0.0,
        first: Annotated[int | None, argument(description="Keep only this many nodes.")] = None,
        class_name: ClassName = None,
    ) -> Any:
        found = traverse(
            info.context.graph, run, of, direction, min_share=min_share, first=first, class_name=class_name
        )
        info.context.spend(len(found.nodes) + len(found.edges))
        return found

    return field(resolver=resolve, graphql_type=Subgraph, description=description)


@strawberry.type(description="A trained and explained model.")
class Run:
    name: str = field(description="Unique in the graph.")
    created: str = field(description="ISO 8601, in UTC.")
    version: str = field(description="Of the pathlens that trained it.")
    model: str = field(description="The kind of model.")
    target: str = field(description="The outcome's column.")
    classes: list[str] = field(description="The outcome's classes.")
    samples: int = field(description="The number of training samples.")
    patients: int = field(description="The number of patients that they come from.")
    features_given: int = field(description="Rows of the matrix.")
    features_used: int = field(description="Inputs of the network.")
    sources: list[Source] = field(description="The knowledge that it used.")
    layers: list[Layer] = field(description="The sizes of its masks, from the inputs up.")
    cv: list[Score] = field(description="Cross-validated scores.")
    test: list[Score] = field(description="Scores on the test cohort, if there was one.")
    head_flow: list[list[float]] = field(description="By class, then hidden layer: what leaves through that head.")
    downstream = _traversal("downstream", "What a node feeds. Each unit passes its share on as its flows go.")
    upstream = _traversal("upstream", "What feeds a node: the same against the arrows.")
    subgraph = _traversal("complete", "A node's complete subgraph: upstream and downstream together.")

    @field(description="Whether its importances stand on the graph's molecules and pathways.")
    @staticmethod
    def active(run: Root, info: Info) -> bool:
        return run.name == info.context.active_run

    @field(description="Every setting, by its name in Python.", graphql_type=JSON)
    @staticmethod
    def settings(run: Root) -> Any:
        return asdict(run.settings)

    @field(description="The leading nodes of one layer, or of each.", graphql_type=list[Node])
    @staticmethod
    def top(
        run: Root,
        info: Info,
        layer: Annotated[int | None, argument(description="0 holds the inputs. Left out: every layer.")] = None,
        first: First = 20,
        offset: Offset = 0,
        class_name: ClassName = None,
        by: Annotated[Ranking, argument(description="The order.")] = Ranking.IMPORTANCE,
    ) -> Any:
        ranking: Any = by.value
        found = nodes.top(
            info.context.graph,
            run,
            layer=layer,
            first=first,
            offset=offset,
            class_name=class_name,
            by=ranking,
        )
        info.context.spend(len(found))
        return found
