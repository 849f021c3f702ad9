"""Downstream, upstream and complete subgraphs: Cypher gathers the edges, and the start's share is passed along them."""

from typing import get_args

from pathlens.cypher import nodes
from pathlens.cypher.graph import Graph
from pathlens.cypher.sources import is_signed
from pathlens.cypher.traversal import interaction_steps, reachable_steps
from pathlens.errors import InputError, listing
from pathlens.models.explanation.shares import Step, Walk, by_unit, in_walking_order, share_out, strongest_routes
from pathlens.platform.runs.search import resolve
from pathlens.values.run import RunInfo
from pathlens.values.subgraph import Direction, Edge, Route, SampleView, Subgraph, WalkOptions


def traverse(
    graph: Graph, run: RunInfo, of: str, direction: Direction, options: WalkOptions, sample: SampleView | None = None
) -> Subgraph:
    """The nodes that ``of`` reaches, the start first and then by falling share."""
    if direction not in get_args(Direction):
        raise InputError(f"A direction is one of {listing(get_args(Direction))}; not {direction!r}.")
    index, start = run.class_index(options.class_name), resolve(graph, run, of)
    ways = ("upstream", "downstream") if direction == "complete" else (direction,)
    if options.via == "interactions":
        _check_interactions(run, start, sample)
        walks = {way: _signal_walk(graph, run, start, way, index, options.steps) for way in ways}
    else:
        walks = {way: _walk(graph, run, start, way, index, sample) for way in ways}
        if direction != "complete" and not any(walks[direction]) and is_signed(graph, run.sources[0]):
            # The network reads a regulator off its targets, but in the cell it lies upstream of them.
            other = "downstream" if direction == "upstream" else "upstream"
            walks = {direction: _walk(graph, run, start, other, index, sample)}
    shares = share_out(walks, start, options.min_share, options.first, connected=options.connected)
    reached = nodes.fetch(graph, run, shares.nodes, index, sample)
    edges = (Edge(reached[source].id, reached[target].id, *each) for (source, target), each in shares.edges.items())
    return Subgraph(tuple(reached[node] for node in shares.nodes), tuple(edges), shares.pruned)


def strongest_paths(
    graph: Graph, run: RunInfo, source: str, target: str, first: int, class_name: str | None = None
) -> list[Route]:
    """The paths along the arrows that carry most of the source's share to the target."""
    nodes.check_page(first)
    index, (start, end) = run.class_index(class_name), (resolve(graph, run, name) for name in (source, target))
    routes = strongest_routes(_walk(graph, run, start, "downstream", index, None), start, end, first)
    reached = nodes.fetch(graph, run, dict.fromkeys({start}.union(*routes)), index)
    return [Route(tuple(reached[node] for node in (start, *route)), share) for route, share in routes.items()]


def _walk(graph: Graph, run: RunInfo, start: int, way: str, index: int | None, sample: SampleView | None) -> Walk:
    steps = list(map(Step._make, reachable_steps(graph, run, start, way, index)))
    if sample is not None:
        steps = [
            step._replace(flow=sample.flows[min(step.unit, step.next_unit), max(step.unit, step.next_unit)])
            for step in steps
        ]
    return in_walking_order(steps, start, way)


def _check_interactions(run: RunInfo, start: int, sample: SampleView | None) -> None:
    if run.model != "pathgnn":
        raise InputError(f"Run {run.name!r} is a BINN, which has no interactions. Train with --model pathgnn.")
    if start >= run.features_used or sample is not None:
        raise InputError("Interactions are followed from a gene, over all samples.")


def _signal_walk(graph: Graph, run: RunInfo, start: int, way: str, index: int | None, steps: int) -> Walk:
    """Interactions form cycles, so share moves outward only: to genes that no earlier step has reached."""
    walk: Walk = []
    front, seen = {start}, {start}
    for _ in range(steps):
        rows = interaction_steps(graph, run, front, way, index)
        outward = sorted(step for step in map(Step._make, rows) if step.next_unit not in seen)
        walk += by_unit(outward)
        front = {step.next_unit for step in outward}
        seen |= front
    return walk
