"""Runs. A `RunInfo` stands in for the type `Run`."""

from dataclasses import asdict
from typing import Annotated, Any

import strawberry
from strawberry import argument, field
from strawberry.scalars import JSON

from pathlens.api.graphql import results
from pathlens.api.graphql.context import First, Info, Offset
from pathlens.api.graphql.knowledge import Source
from pathlens.api.graphql.nodes import Node, Ranking, Route, Subgraph, Via
from pathlens.platform.runs.exploring import pathway_graph
from pathlens.platform.runs.reader import check_page, folder_of
from pathlens.values.options import take
from pathlens.values.run import RunInfo
from pathlens.values.subgraph import Direction, WalkOptions

ClassName = Annotated[str | None, argument(name="class", description="One class, in place of all together.")]
NodeName = Annotated[str, argument(description="A symbol, accession, pathway id or pathway name.")]
Root = strawberry.Parent[RunInfo]


def _traversal(direction: Direction, description: str) -> Any:
    def resolve(
        run: Root,
        info: Info,
        of: NodeName,
        min_share: Annotated[float, argument(description="Prune nodes with a smaller share.")] = WalkOptions.min_share,
        first: Annotated[int | None, argument(description="Keep only this many nodes.")] = None,
        class_name: ClassName = None,
        sample: Annotated[
            str | None, argument(description="One training sample's flows, in place of the mean.")
        ] = None,
        via: Annotated[Via, argument(description="Which edges to follow.")] = Via.MEMBERSHIP,
        steps: Annotated[int, argument(description="How far to follow interactions.")] = WalkOptions.steps,
    ) -> Any:
        given = {"min_share": min_share, "first": first, "class_name": class_name, "sample": sample, "steps": steps}
        walked = info.context.reader.traverse(run, of, direction, take(WalkOptions, given | {"via": via.value}))
        info.context.counted(walked.nodes + walked.edges)
        return walked

    return field(resolver=resolve, graphql_type=Subgraph, description=description)


def _page(info: Info, rows: Any, first: int, offset: int) -> Any:
    check_page(first, offset)
    return info.context.counted(rows[offset : offset + first])


@strawberry.type(description="A trained and explained model.")
class Run:
    name: str = field(description="Unique in its workspace.")
    created: str = field(description="ISO 8601, in UTC.")
    version: str = field(description="Of the pathlens that trained it.")
    model: str = field(description="binn or pathgnn.")
    target: str = field(description="The outcome's name.")
    kind: str = field(description="What the outcome is: classes, number or time.")
    classes: list[str] = field(description="The model's outputs. Of two classes, the positive one is last.")
    censored: int = field(description="Patients left out of training, as they were censored before the horizon.")
    features_given: int = field(description="Rows of the matrix.")
    features_used: int = field(description="Inputs of the network.")
    sources: list[Source] = field(description="The knowledge that it used.")
    layers: list[results.Layer] = field(description="The sizes of its masks, from the inputs up.")
    cv: results.Evaluation = field(description="The cross-validation, with the controls.")
    test: results.Evaluation | None = field(description="The test cohort, if there was one.")
    design: list[str] = field(description="What was compared, adjusted for and normalised, in a few sentences.")
    finding: str = field(description="A sentence on what the evidence supports.")
    supported: list[int] = field(description="Each layer's number of nodes with q < 0.05; empty without evidence.")
    head_flow: list[list[float]] = field(description="By class, then hidden layer: what leaves through that head.")
    downstream = _traversal("downstream", "What a node feeds. Each unit passes its share on as its flows go.")
    upstream = _traversal("upstream", "What feeds a node: the same against the arrows.")
    subgraph = _traversal("complete", "A node's complete subgraph: upstream and downstream together.")

    @field(description="Whether its importances stand on the graph's molecules and pathways.")
    @staticmethod
    def active(run: Root, info: Info) -> bool:
        return run.uid == info.context.reader.active

    @field(description="Every option, by its name in Python.", graphql_type=JSON)
    @staticmethod
    def settings(run: Root) -> Any:
        return asdict(run.question) | asdict(run.reading) | asdict(run.settings)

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
        choices: Any = {"layer": layer, "first": first, "offset": offset, "class_name": class_name, "by": by.value}
        return info.context.counted(info.context.reader.top(run, **choices))

    @field(
        description="The findings of a class, or of each: a leader, then what it accounts for.",
        graphql_type=list[list[Node]],
    )
    @staticmethod
    def groups(
        run: Root,
        info: Info,
        first: First = 20,
        offset: Offset = 0,
        class_name: ClassName = None,
        unsupported: Annotated[bool, argument(description="Go on with the leaders that are no findings.")] = False,
    ) -> Any:
        listed = info.context.reader.groups(run, first, offset, class_name, unsupported=unsupported)
        return list(map(info.context.counted, listed))

    @field(description="Each sample's activity for each finding.")
    @staticmethod
    def activities(
        run: Root, info: Info, first: First = 20, offset: Offset = 0, class_name: ClassName = None
    ) -> list[results.Activity]:
        folder, index = folder_of(run), run.class_index(class_name)
        table, findings = folder.activities, folder.table("activity_weights")
        chosen = findings if index is None or len(run.classes) <= 2 else findings[findings["output"] == index]
        return [
            results.Activity(
                id=folder.network.ids[finding.unit],
                name=folder.network.names[finding.unit],
                contrast=run.contrast(finding.output),
                samples=table.index.tolist(),
                values=info.context.counted(table.iloc[:, finding.Index].tolist()),
            )
            for finding in _page(info, chosen, first, offset).itertuples()
        ]

    @field(description="Nodes by an identifier or a part of their name.", graphql_type=list[Node])
    @staticmethod
    def search(
        run: Root,
        info: Info,
        text: Annotated[str, argument(description="In any case.")],
        first: First = 20,
        offset: Offset = 0,
    ) -> Any:
        return info.context.counted(info.context.reader.search_nodes(run, text, first, offset))

    @field(description="The paths that carry most of one node's share to another.", graphql_type=list[Route])
    @staticmethod
    def paths(
        run: Root, info: Info, source: NodeName, target: NodeName, first: First = 5, class_name: ClassName = None
    ) -> Any:
        return info.context.counted(info.context.reader.paths(run, source, target, first, class_name))

    @field(description="The edges that leave a layer.")
    @staticmethod
    def mask(
        run: Root,
        info: Info,
        layer: Annotated[int, argument(description="0 for the inputs.")],
        first: First = 100,
        offset: Offset = 0,
    ) -> list[results.MaskEdge]:
        rows = info.context.counted(info.context.reader.mask(run, layer, first, offset))
        return [results.MaskEdge(source=source, target=target, flow=flow) for source, target, flow in rows]

    @field(description="What became of each row of the matrix.", graphql_type=list[results.Feature])
    @staticmethod
    def features(
        run: Root,
        info: Info,
        used: Annotated[bool | None, argument(description="Only the rows that were, or were not, used.")] = None,
        first: First = 100,
        offset: Offset = 0,
    ) -> Any:
        table = folder_of(run).features
        return _page(
            info, table if used is None else table[(table["status"] == "used") == used], first, offset
        ).itertuples()

    @field(description="The names of the training samples.")
    @staticmethod
    def sample_names(run: Root, info: Info, first: First = 100, offset: Offset = 0) -> list[str]:
        return _page(info, folder_of(run).samples.query("split != 'test'")["sample"].tolist(), first, offset)

    @field(description="A pathway that a PathGNN scored, as a network of genes.", graphql_type=results.PathwayGraph)
    @staticmethod
    def pathway_graph(run: Root, info: Info, of: NodeName, class_name: ClassName = None) -> Any:
        genes, edges = map(info.context.counted, pathway_graph(run.name, of, class_name=class_name))
        return results.PathwayGraph(genes=genes.itertuples(), edges=edges.itertuples())

    @field(description="For a survival outcome, the curves of the leading pathways, and of a PathGNN's key ones.")
    @staticmethod
    def survival(run: Root, info: Info, first: First = 20, offset: Offset = 0) -> list[results.Survival]:
        curves: Any = _page(info, info.context.reader.survival(run), first, offset)
        return [results.Survival(node=node, **vars(split)) for node, split in curves]
