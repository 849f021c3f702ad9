"""The fields of a run that give its nodes, and the routes between them."""

from typing import Annotated, Any

import strawberry
from strawberry import argument, field

from pathlens.api.graphql import results
from pathlens.api.graphql.arguments import ClassName, Ids, NodeName, Root, SampleName, Unsupported
from pathlens.api.graphql.context import First, Info, Offset
from pathlens.api.graphql.nodes import Node, Ranking, Route, Subgraph, Via
from pathlens.platform.runs.exploring import pathway_graph
from pathlens.values.options import take
from pathlens.values.subgraph import Direction, WalkOptions


def _traversal(direction: Direction, description: str) -> Any:
    def resolve(
        run: Root,
        info: Info,
        of: NodeName,
        min_share: Annotated[float, argument(description="Prune nodes with a smaller share.")] = WalkOptions.min_share,
        first: Annotated[int | None, argument(description="Keep only this many nodes.")] = None,
        connected: Annotated[bool, argument(description="Also keep what joins the kept nodes to the start.")] = False,
        class_name: ClassName = None,
        sample: Annotated[
            str | None, argument(description="One training sample's flows, in place of the mean.")
        ] = None,
        via: Annotated[Via, argument(description="Which edges to follow.")] = Via.MEMBERSHIP,
        steps: Annotated[int, argument(description="How far to follow interactions.")] = WalkOptions.steps,
    ) -> Any:
        given = {"min_share": min_share, "first": first, "class_name": class_name, "sample": sample, "steps": steps}
        walked = info.context.reader.traverse(
            run, of, direction, take(WalkOptions, given | {"via": via.value, "connected": connected})
        )
        info.context.counted(walked.nodes + walked.edges)
        return walked

    return field(resolver=resolve, graphql_type=Subgraph, description=description)


@strawberry.type
class NodeFields:
    downstream = _traversal("downstream", "What a node feeds. Each unit passes its share on as its flows go.")
    upstream = _traversal("upstream", "What feeds a node: the same against the arrows.")
    subgraph = _traversal("complete", "A node's complete subgraph: upstream and downstream together.")

    @field(description="One node.", graphql_type=Node)
    @staticmethod
    def node(run: Root, info: Info, of: NodeName, class_name: ClassName = None) -> Any:
        return info.context.reader.node(run, of, class_name)

    @field(description="Several nodes, in the order given.", graphql_type=list[Node])
    @staticmethod
    def nodes(run: Root, info: Info, ids: Ids, class_name: ClassName = None, sample: SampleName = None) -> Any:
        return info.context.counted(info.context.reader.nodes(run, ids, class_name, sample))

    @field(
        description="The leading nodes of one layer, or of each. For a sample, those that move its output most.",
        graphql_type=list[Node],
    )
    @staticmethod
    def top(
        run: Root,
        info: Info,
        layer: Annotated[int | None, argument(description="0 holds the inputs. Left out: every layer.")] = None,
        first: First = 20,
        offset: Offset = 0,
        class_name: ClassName = None,
        by: Annotated[Ranking, argument(description="The order, unless a sample is given.")] = Ranking.IMPORTANCE,
        sample: SampleName = None,
    ) -> Any:
        if sample is not None:
            return info.context.counted(
                info.context.reader.top_of_sample(run, sample, layer, first, offset, class_name)
            )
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
        unsupported: Unsupported = False,
    ) -> Any:
        listed = info.context.reader.groups(run, first, offset, class_name, unsupported=unsupported)
        return list(map(info.context.counted, listed))

    @field(description="The inputs in a pathway or its parts, the strongest evidence first.", graphql_type=list[Node])
    @staticmethod
    def members(
        run: Root, info: Info, of: NodeName, first: First = 100, offset: Offset = 0, class_name: ClassName = None
    ) -> Any:
        return info.context.counted(info.context.reader.members(run, of, class_name, first, offset))

    @field(
        description="Nodes by an identifier, or by a part of their name or of their gene's.", graphql_type=list[Node]
    )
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

    @field(description="A pathway's leading members and what joins them; null if no topology of it is at hand.")
    @staticmethod
    def gene_network(
        run: Root, info: Info, of: NodeName, first: First = 40, class_name: ClassName = None
    ) -> results.GeneNetwork | None:
        reader = info.context.reader
        genes: Any = info.context.counted(reader.members(run, of, class_name, first))
        pathway, ids = reader.node(run, of, None), [gene.id for gene in genes]
        found = reader.member_edges(run, pathway.id, ids)
        if not found and pathway.total_edges is not None:
            # An imported PathGNN run has its own graphs, without signs, even if their source is not loaded.
            own = pathway_graph(run.name, pathway.id)[1].query("source in @ids and target in @ids")
            found = run.sources[0].database, list(own.assign(sign=0).itertuples(index=False))
        if not found:
            return None
        rows = info.context.counted(found[1])
        edges = [results.MemberEdge(source=a, target=b, directed=directed, sign=sign) for a, b, directed, sign in rows]
        return results.GeneNetwork(database=found[0], genes=genes, edges=edges)

    @field(description="A pathway that a PathGNN scored, as a network of genes.", graphql_type=results.PathwayGraph)
    @staticmethod
    def pathway_graph(run: Root, info: Info, of: NodeName, class_name: ClassName = None) -> Any:
        genes, edges = map(info.context.counted, pathway_graph(run.name, of, class_name=class_name))
        return results.PathwayGraph(genes=genes.itertuples(), edges=edges.itertuples())
