"""A block's convolution for one graph, forward and backward: GraphSAGE, GCN or GAT, then tanh.

All three gather a weighted sum of the neighbours' inputs and pass it through a matrix. ``starts`` and ``sources``
are the graph's edges, and ``p`` and ``gradients`` begin at the block's first parameter row.
"""

from pathlens.models.compute.jit import inline, inner
from pathlens.models.compute.lanes import LaneArray, Lanes, add_to, exp, full, load, sqrt, store, tanh, where_less
from pathlens.models.pathgnn.architecture import LEAK, WIDTH, Convolution
from pathlens.models.pathgnn.layout import ATTEND_SOURCE, ATTEND_TARGET, BIAS, NEIGHBOURS, OWN, Edges, Scratch, Trace
from pathlens.models.pathgnn.rows import broadcast, dense, dense_back, part, row_sum, set_part, summed, weights
from pathlens.values.arrays import Floats

# A node's four factors: of the sum that it gathers, and for GAT its two halves of a logit and its largest logit.
_SUM, _AS_SOURCE, _AS_TARGET, _TOP = range(4)


@inline
def _logit(trace: Trace, source: int, node: int) -> Lanes:
    raw = load(trace.factors, 4 * source + _AS_SOURCE) + load(trace.factors, 4 * node + _AS_TARGET)
    return where_less(load(trace.alive, source), 0.5, -1e30, where_less(raw, 0.0, raw * LEAK, raw))


@inline
def _attention(trace: Trace, source: int, node: int) -> Lanes:
    """GAT's weight of an edge, before it is divided by the sum."""
    return exp(_logit(trace, source, node) - load(trace.factors, 4 * node + _TOP))


@inner
def _gather_attending(p: Floats, edges: Edges, nodes: int, trace: Trace) -> None:
    for node in range(nodes):
        store(trace.factors, 4 * node + _AS_SOURCE, row_sum(weights(p, ATTEND_SOURCE) * load(trace.inputs, node)))
        store(trace.factors, 4 * node + _AS_TARGET, row_sum(weights(p, ATTEND_TARGET) * load(trace.inputs, node)))
    for node in range(nodes):
        sources = edges.sources[edges.starts[node] : edges.starts[node + 1]]
        top, norm, row = full(trace.alive, -1e30), full(trace.alive, 0.0), full(trace.inputs, 0.0)
        for source in sources:
            logit = _logit(trace, source, node)
            top = where_less(top, logit, logit, top)
        store(trace.factors, 4 * node + _TOP, top)
        for source in sources:
            weight = _attention(trace, source, node)
            norm += weight
            row += broadcast(weight) * load(trace.inputs, source)
        store(trace.factors, 4 * node + _SUM, 1.0 / norm)
        store(trace.gathered, node, row * broadcast(1.0 / norm))


@inner
def _gather(edges: Edges, nodes: int, trace: Trace, symmetric: bool, inputs: LaneArray) -> None:
    """The mean of the neighbours' ``inputs``; or, for GCN, their sum over the roots of both ends' degrees."""
    starts, sources, factors = edges.starts, edges.sources, trace.factors
    for node in range(nodes):
        degree = summed(starts, sources, node, trace.alive)
        factor = 1.0 / where_less(degree, 1.0, 1.0, degree)
        store(factors, 4 * node + _SUM, sqrt(factor) if symmetric else factor)
    for node in range(nodes):
        if symmetric:
            row = full(trace.inputs, 0.0)
            for source in sources[starts[node] : starts[node + 1]]:
                row += broadcast(load(inputs, source)) * broadcast(load(factors, 4 * source + _SUM))
        else:
            row = broadcast(summed(starts, sources, node, inputs))
        store(trace.gathered, node, row * broadcast(load(factors, 4 * node + _SUM)))


@inner
def convolve(p: Floats, kind: int, features: int, edges: Edges, nodes: int, x: LaneArray, trace: Trace) -> None:
    """From the trace's ``inputs`` to its ``hidden``. If only one of their ``features`` counts, ``x`` has it too."""
    if kind == Convolution.GAT:
        _gather_attending(p, edges, nodes, trace)
    elif features == 1:
        _gather(edges, nodes, trace, kind == Convolution.GCN, x)
    else:
        _gather(edges, nodes, trace, kind == Convolution.GCN, trace.inputs)
    for node in range(nodes):
        row = weights(p, BIAS) + dense(p, NEIGHBOURS, trace.gathered, node, features)
        store(trace.hidden, node, row + dense(p, OWN, trace.inputs, node, features))
    for node in range(nodes):
        alive = load(trace.alive, node)
        for here in range(node * WIDTH, (node + 1) * WIDTH):
            set_part(trace.hidden, here, tanh(part(trace.hidden, here)) * alive)


@inner
def _attend_back(p: Floats, edges: Edges, nodes: int, trace: Trace, scratch: Scratch, gradients: LaneArray) -> None:
    halves = scratch.spare
    for half in range(2 * nodes):
        store(halves, half, 0.0)
    for node in range(nodes):
        of_row = load(scratch.of_gathered, node)
        for source in edges.sources[edges.starts[node] : edges.starts[node + 1]]:
            weight = _attention(trace, source, node) * load(trace.factors, 4 * node + _SUM)
            add_to(scratch.of_nodes, source, broadcast(weight) * of_row)
            of_logit = weight * row_sum(of_row * (load(trace.inputs, source) - load(trace.gathered, node)))
            of_raw = where_less(0.0 - _logit(trace, source, node), 0.0, of_logit, of_logit * LEAK)
            add_to(halves, 2 * source, of_raw)
            add_to(halves, 2 * node + 1, of_raw)
    for half in range(2 * nodes):
        at, of_half = ATTEND_SOURCE + half % 2, broadcast(load(halves, half))
        add_to(gradients, at, of_half * load(trace.inputs, half // 2))
        add_to(scratch.of_nodes, half // 2, of_half * weights(p, at))


@inner
def _gather_back(
    edges: Edges, nodes: int, trace: Trace, symmetric: bool, of_sums: LaneArray, of_inputs: LaneArray
) -> None:
    for node in range(nodes):
        row = broadcast(summed(edges.back_starts, edges.targets, node, of_sums))
        add_to(of_inputs, node, row * broadcast(load(trace.factors, 4 * node + _SUM)) if symmetric else row)


@inner
def convolve_back(
    p: Floats, kind: int, features: int, edges: Edges, nodes: int, trace: Trace, scratch: Scratch, gradients: LaneArray
) -> None:
    """From the scratch's ``of_hidden`` to its ``of_nodes``, the gradient of the block's inputs."""
    of_sums, of_inputs, factors = scratch.of_hidden, scratch.of_nodes, trace.factors
    of_bias = full(of_sums, 0.0)
    for node in range(nodes):
        hidden = load(trace.hidden, node)
        of_sum = load(of_sums, node) * (broadcast(load(trace.alive, node)) - hidden * hidden)
        of_bias += of_sum
        store(of_sums, node, of_sum)
        store(of_inputs, node, 0.0)
        store(scratch.of_gathered, node, 0.0)
    add_to(gradients, BIAS, of_bias)
    dense_back(p, OWN, trace.inputs, features, of_sums, nodes, gradients, of_inputs)
    dense_back(p, NEIGHBOURS, trace.gathered, features, of_sums, nodes, gradients, scratch.of_gathered)
    if kind == Convolution.GAT:
        _attend_back(p, edges, nodes, trace, scratch, gradients)
    elif features == 1:
        for node in range(nodes):
            store(scratch.spare, node, part(scratch.of_gathered, node * WIDTH) * load(factors, 4 * node + _SUM))
        _gather_back(edges, nodes, trace, kind == Convolution.GCN, scratch.spare, of_inputs)
    else:
        for node in range(nodes):
            store(of_sums, node, load(scratch.of_gathered, node) * broadcast(load(factors, 4 * node + _SUM)))
        _gather_back(edges, nodes, trace, kind == Convolution.GCN, of_sums, of_inputs)
