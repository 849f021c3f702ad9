"""SAGPool for one graph, forward and backward. Each patient keeps other nodes, so pooling is a mask."""

from pathlens.models.compute.jit import inline, inner
from pathlens.models.compute.lanes import LaneArray, Lanes, add_to, full, load, store, tanh, where_less
from pathlens.models.pathgnn.layout import SCORE_BIAS, SCORE_NEIGHBOURS, SCORE_OWN, Edges, Scratch, Trace
from pathlens.models.pathgnn.rows import broadcast, row_sum, summed, weights
from pathlens.values.arrays import Floats


@inner
def score_nodes(p: Floats, edges: Edges, nodes: int, trace: Trace, spare: LaneArray) -> None:
    """Put each node's score in the trace's ``gates``. A neighbour is projected to one number before it is summed."""
    for node in range(nodes):
        hidden = load(trace.hidden, node)
        store(spare, node, row_sum(weights(p, SCORE_NEIGHBOURS) * hidden))
        store(trace.gates, node, row_sum(weights(p, SCORE_OWN) * hidden + weights(p, SCORE_BIAS)))
    for node in range(nodes):
        score = load(trace.gates, node)
        for edge in range(edges.starts[node], edges.starts[node + 1]):
            score += load(spare, edges.sources[edge])
        store(trace.gates, node, score)


@inline
def _living_score(trace: Trace, node: int) -> Lanes:
    return where_less(load(trace.alive, node), 0.5, 1e30, load(trace.gates, node))


@inner
def select(nodes: int, dropped: int, trace: Trace, lowest: LaneArray, levels: LaneArray) -> None:
    """Raise the ``levels`` of all living nodes but the ``dropped`` worst. Of equal ones, the last go first."""
    for place in range(dropped):
        store(lowest, place, 1e30)
    for node in range(nodes):  # An insertion sort that keeps only the lowest scores.
        score = _living_score(trace, node)
        for place in range(dropped):
            held = load(lowest, place)
            store(lowest, place, where_less(score, held, score, held))
            score = where_less(held, score, score, held)
    bound, ties = load(lowest, dropped - 1) if dropped else full(lowest, -1e30), full(lowest, 0.0)
    for place in range(dropped):
        ties += where_less(load(lowest, place), bound, 0.0, 1.0)
    for node in range(nodes - 1, -1, -1):
        score = _living_score(trace, node)
        tied = where_less(bound, score, 0.0, where_less(ties, 0.5, 0.0, 1.0))
        add_to(levels, node, load(trace.alive, node) - where_less(score, bound, 1.0, tied))
        ties -= where_less(score, bound, 0.0, tied)


@inner
def pool(nodes: int, block: int, levels: LaneArray, trace: Trace) -> None:
    """Scale the kept nodes by the tanh of their scores."""
    for node in range(nodes):
        kept = where_less(load(levels, node), block + 0.5, 0.0, 1.0)
        store(trace.kept, node, kept)
        store(trace.gates, node, tanh(load(trace.gates, node)) * kept)
    for node in range(nodes):
        store(trace.pooled, node, load(trace.hidden, node) * broadcast(load(trace.gates, node)))


@inner
def pool_back(p: Floats, edges: Edges, nodes: int, trace: Trace, scratch: Scratch, gradients: LaneArray) -> None:
    """From the scratch's ``of_nodes``, the gradient of the pooled nodes, to its ``of_hidden``."""
    spare, of_pooled, of_bias = scratch.spare, scratch.of_nodes, full(trace.gates, 0.0)
    for node in range(nodes):
        gate = load(trace.gates, node)
        of_score = row_sum(load(of_pooled, node) * load(trace.hidden, node)) * (load(trace.kept, node) - gate * gate)
        store(spare, node, of_score)
        of_bias += of_score
    for node in range(nodes):
        store(spare, nodes + node, summed(edges.back_starts, edges.targets, node, spare))
    of_own = of_neighbours = full(of_pooled, 0.0)
    for node in range(nodes):
        own, passed = broadcast(load(spare, node)), broadcast(load(spare, nodes + node))
        hidden = load(trace.hidden, node)
        of_own += own * hidden
        of_neighbours += passed * hidden
        through_score = own * weights(p, SCORE_OWN) + passed * weights(p, SCORE_NEIGHBOURS)
        store(scratch.of_hidden, node, load(of_pooled, node) * broadcast(load(trace.gates, node)) + through_score)
    add_to(gradients, SCORE_OWN, of_own)
    add_to(gradients, SCORE_NEIGHBOURS, of_neighbours)
    add_to(gradients, SCORE_BIAS, broadcast(of_bias))
