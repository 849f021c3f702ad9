"""The whole encoder on the CPU, a graph at a time so that it stays in cache, with patients as the lanes.

The backward pass computes a graph again in place of storing it; only the choice of kept nodes is remembered.
"""

import numpy as np

from pathlens.models.compute.jit import inline, inner, kernel
from pathlens.models.compute.lanes import LaneArray, Lanes, add_to, load, store, tanh
from pathlens.models.pathgnn import architecture, set2set
from pathlens.models.pathgnn.architecture import WIDTH, Architecture, Readout
from pathlens.models.pathgnn.convolution import convolve, convolve_back
from pathlens.models.pathgnn.graph_norm import normalise, normalise_back
from pathlens.models.pathgnn.layout import BLOCK_ROWS, HIDDEN_ROWS, QUERY, READ, Edges, Graphs, Scratch, Trace
from pathlens.models.pathgnn.pooling import pool, pool_back, score_nodes, select
from pathlens.models.pathgnn.rows import broadcast, dense, dense_back, part, row_sum, weights
from pathlens.values.arrays import Floats, Ints

_kept_count = inline(architecture.kept_count)


@inline
def _trace(scratch: Scratch, block: int) -> Trace:
    t = scratch.traces
    return Trace(
        t.inputs[block], t.gathered[block], t.hidden[block], t.pooled[block], t.memory[block],
        t.alive[block], t.kept[block], t.gates[block], t.factors[block], t.attention[block],
    )  # fmt: skip


@inline
def _from(edges: Edges, first: int) -> Edges:
    return Edges(edges.starts[first:], edges.sources, edges.back_starts[first:], edges.targets)


@inline
def _summary_rows(shape: Architecture) -> int:
    return shape.blocks * (2 if shape.readout == Readout.SET2SET else 1)


@inner
def _forward(
    p: Floats,
    shape: Architecture,
    graphs: Graphs,
    graph: int,
    x: LaneArray,
    levels: LaneArray,
    choose: bool,
    scratch: Scratch,
) -> None:
    """Leave the graph's readouts, then the perceptron's hidden units, in the scratch's ``summary``."""
    first = graphs.starts[graph]
    nodes = count = graphs.starts[graph + 1] - first
    trace, summary, levels = _trace(scratch, 0), scratch.summary, levels[first:]
    for node in range(nodes):
        store(trace.inputs, node, broadcast(load(x, first + node)))
        store(trace.alive, node, 1.0)
        if choose:
            store(levels, node, 0.0)
    for block in range(shape.blocks):
        own, following = p[block * BLOCK_ROWS * WIDTH :], _trace(scratch, block + 1)
        living, count = count, _kept_count(count)
        convolve(own, shape.convolution, WIDTH if block else 1, _from(graphs.convolved, first), nodes, x[first:], trace)
        score_nodes(own, _from(graphs.scored, first), nodes, trace, scratch.spare)
        if choose:
            select(nodes, living - count, trace, scratch.spare, levels)
        pool(nodes, block, levels, trace)
        if shape.readout == Readout.SET2SET:
            set2set.read(own, nodes, trace)
            store(summary, 2 * block, load(trace.memory, set2set.LAST_STEP + QUERY))
            store(summary, 2 * block + 1, load(trace.memory, set2set.LAST_STEP + READ))
        else:
            store(summary, block, 0.0)
            for node in range(nodes):
                add_to(summary, block, load(trace.pooled, node) * (1 / count if shape.readout == Readout.MEAN else 1.0))
        if block + 1 < shape.blocks:
            normalise(own, nodes, count, shape.epsilon, trace, following.inputs)
            for node in range(nodes):
                store(following.alive, node, load(trace.kept, node))
        trace = following
    rows = _summary_rows(shape)
    for row in range(HIDDEN_ROWS):
        at = shape.blocks * BLOCK_ROWS + row * (rows * WIDTH + 2)
        store(summary, rows + row, dense(p, at, summary, 0, rows * WIDTH) + weights(p, at + rows * WIDTH))
        set2set.squash(summary, rows + row, False)


@inline
def _score(p: Floats, shape: Architecture, summary: LaneArray) -> Lanes:
    rows, sums = _summary_rows(shape), weights(p, len(p) // WIDTH - 1)
    for row in range(HIDDEN_ROWS):
        sums += weights(p, shape.blocks * BLOCK_ROWS + (row + 1) * (rows * WIDTH + 2) - 1) * load(summary, rows + row)
    return tanh(row_sum(sums))


@kernel
def score_graphs(
    p: Floats, shape: Architecture, graphs: Graphs, chosen: Ints, x: LaneArray, levels: LaneArray, choose: bool,
    scratch: Scratch, scores: LaneArray,
) -> None:  # fmt: skip
    """Set ``scores[graph]`` for the ``chosen`` graphs from ``x[node]``.

    ``levels[node]`` counts the poolings that a node survives: it is set if ``choose``, and else obeyed.
    """
    for graph in chosen:
        _forward(p, shape, graphs, graph, x, levels, choose, scratch)
        store(scores, graph, _score(p, shape, scratch.summary))


@inline
def _perceptron_back(p: Floats, shape: Architecture, of_score: Lanes, scratch: Scratch, gradients: LaneArray) -> None:
    rows, score, of_summary = _summary_rows(shape), _score(p, shape, scratch.summary), scratch.of_summary
    of_sum = broadcast(of_score * (1.0 - score * score))
    add_to(gradients, len(gradients) - 1, of_sum)
    for row in range(rows):
        store(of_summary, row, 0.0)
    for row in range(HIDDEN_ROWS):
        at, hidden = shape.blocks * BLOCK_ROWS + row * (rows * WIDTH + 2), load(scratch.summary, rows + row)
        add_to(gradients, at + rows * WIDTH + 1, of_sum * hidden)
        store(of_summary, rows, of_sum * weights(p, at + rows * WIDTH + 1) * (1.0 - hidden * hidden))
        add_to(gradients, at + rows * WIDTH, load(of_summary, rows))
        dense_back(p, at, scratch.summary, rows * WIDTH, of_summary[rows:], 1, gradients, of_summary)


@kernel
def score_graphs_back(
    p: Floats, shape: Architecture, graphs: Graphs, chosen: Ints, x: LaneArray, levels: LaneArray, scratch: Scratch,
    of_scores: LaneArray, gradients: LaneArray, of_x: LaneArray,
) -> None:  # fmt: skip
    """From ``of_scores[graph]``, add each patient's ``gradients[parameter row]`` and set ``of_x[node]``, if any."""
    for graph in chosen:
        _forward(p, shape, graphs, graph, x, levels, np.bool_(False), scratch)
        _perceptron_back(p, shape, load(of_scores, graph), scratch, gradients)
        first = graphs.starts[graph]
        nodes = graphs.starts[graph + 1] - first
        for block in range(shape.blocks - 1, -1, -1):
            own, of_own, trace = (
                p[block * BLOCK_ROWS * WIDTH :],
                gradients[block * BLOCK_ROWS :],
                _trace(scratch, block),
            )
            count = nodes
            for _ in range(block + 1):
                count = _kept_count(count)
            if block + 1 < shape.blocks:
                normalise_back(own, nodes, count, trace, scratch.of_nodes, of_own)
            else:
                for node in range(nodes):
                    store(scratch.of_nodes, node, 0.0)
            if shape.readout == Readout.SET2SET:
                store(scratch.of_memory, QUERY, load(scratch.of_summary, 2 * block))
                store(scratch.of_memory, READ, load(scratch.of_summary, 2 * block + 1))
                set2set.read_back(own, nodes, trace, scratch, of_own)
            else:
                of_sum = load(scratch.of_summary, block) * (1 / count if shape.readout == Readout.MEAN else 1.0)
                for node in range(nodes):
                    add_to(scratch.of_nodes, node, of_sum)
            pool_back(own, _from(graphs.scored, first), nodes, trace, scratch, of_own)
            edges = _from(graphs.convolved, first)
            convolve_back(own, shape.convolution, WIDTH if block else 1, edges, nodes, trace, scratch, of_own)
        for node in range(nodes if len(of_x) else 0):
            store(of_x, first + node, part(scratch.of_nodes, node * WIDTH))
