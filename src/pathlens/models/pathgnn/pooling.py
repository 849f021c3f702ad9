"""SAGPool for one graph, forward and backward. Each patient keeps other nodes, so pooling is a mask."""

from pathlens.models.compute.jit import inner
from pathlens.models.compute.lanes import LaneArray, add_to, full, lane_numbers, load, store, tanh, where_less
from pathlens.models.pathgnn.architecture import WIDTH
from pathlens.models.pathgnn.layout import SCORE_BIAS, SCORE_NEIGHBOURS, SCORE_OWN, Edges, Scratch, Trace
from pathlens.models.pathgnn.rows import PATIENTS, broadcast, part, row_sum, set_part, weights
from pathlens.values.arrays import Floats


@inner
def score_nodes(p: Floats, edges: Edges, nodes: int, trace: Trace, spare: LaneArray) -> None:
    """Put each node's score in the trace's ``gates``. A neighbour is projected to one number before it is summed."""
    for node in range(nodes):
        hidden = load(trace.hidden, node)
        set_part(spare, node, row_sum(weights(p, SCORE_NEIGHBOURS) * hidden))
        store(trace.gates, node, row_sum(weights(p, SCORE_OWN) * hidden + weights(p, SCORE_BIAS)))
    for node in range(nodes):
        score = load(trace.gates, node)
        for edge in range(edges.starts[node], edges.starts[node + 1]):
            score += part(spare, edges.sources[edge])
        store(trace.gates, node, score)


@inner
def select(nodes: int, keep: int, trace: Trace, spare: LaneArray, levels: LaneArray) -> None:
    """Raise the ``levels`` of the ``keep`` best living nodes. A node's rank is the number of nodes that beat it."""
    last = -(-nodes // WIDTH)
    for node in range(nodes):
        set_part(spare, node, where_less(load(trace.alive, node), 0.5, -1e30, load(trace.gates, node)))
    lanes = lane_numbers(spare)
    for row in range(last):
        scores, ranks, first = load(spare, row), full(spare, 0.0), row * WIDTH
        for other in range(first):
            ranks = where_less(broadcast(part(spare, other)), scores, ranks, ranks + 1.0)
        for other in range(first, min(first + WIDTH, nodes)):
            other_score = broadcast(part(spare, other))
            later, earlier = where_less(scores, other_score, 1.0, 0.0), where_less(other_score, scores, 0.0, 1.0)
            ranks += where_less(lanes, (other - first + 1) * PATIENTS, later, earlier)
        for other in range(first + WIDTH, nodes):
            ranks = where_less(scores, broadcast(part(spare, other)), ranks + 1.0, ranks)
        store(spare, last, where_less(ranks, keep, 1.0, 0.0))
        for node in range(first, min(first + WIDTH, nodes)):
            add_to(levels, node, part(spare, last * WIDTH + node - first))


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
        set_part(spare, node, of_score)
        set_part(spare, nodes + node, full(trace.gates, 0.0))
        of_bias += of_score
    for node in range(nodes):
        for edge in range(edges.starts[node], edges.starts[node + 1]):
            set_part(spare, nodes + edges.sources[edge], part(spare, nodes + edges.sources[edge]) + part(spare, node))
    of_own = of_neighbours = full(spare, 0.0)
    for node in range(nodes):
        own, passed, hidden = (
            broadcast(part(spare, node)),
            broadcast(part(spare, nodes + node)),
            load(trace.hidden, node),
        )
        of_own += own * hidden
        of_neighbours += passed * hidden
        through_score = own * weights(p, SCORE_OWN) + passed * weights(p, SCORE_NEIGHBOURS)
        store(scratch.of_hidden, node, load(of_pooled, node) * broadcast(load(trace.gates, node)) + through_score)
    add_to(gradients, SCORE_OWN, of_own)
    add_to(gradients, SCORE_NEIGHBOURS, of_neighbours)
    add_to(gradients, SCORE_BIAS, broadcast(of_bias))
