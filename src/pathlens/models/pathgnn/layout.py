"""Where the kernel finds things: parameters as rows of eight, graphs as index arrays, and one graph's scratch."""

from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from pathlens.models.compute.lanes import LaneArray, lane_array
from pathlens.models.pathgnn.architecture import HIDDEN, STEPS, WIDTH, Architecture, Convolution
from pathlens.models.pathgnn.rows import PATIENTS
from pathlens.values.arrays import Ints

# A block's parameter rows. What an architecture lacks is zero.
NEIGHBOURS = 0
OWN = NEIGHBOURS + WIDTH
BIAS = OWN + WIDTH
ATTEND_SOURCE, ATTEND_TARGET = BIAS + 1, BIAS + 2
SCORE_NEIGHBOURS, SCORE_OWN, SCORE_BIAS = BIAS + 3, BIAS + 4, BIAS + 5
NORM_SCALE, NORM_SHIFT, NORM_MEAN = BIAS + 6, BIAS + 7, BIAS + 8
GATES = BIAS + 9
GATE_ROWS = 2 * WIDTH + 1
"""Each of the LSTM's four gates has a row per input, then its bias."""
BLOCK_ROWS = GATES + 4 * GATE_ROWS
# After the blocks: for each eight hidden units a row per readout feature, their bias and their weights in the score;
# then the score's bias. A bias of one number is the sum of its row.
HIDDEN_ROWS = HIDDEN // WIDTH

# What Set2Set remembers of a step, in rows.
QUERY, READ, CELL, GATE_VALUES = 0, 1, 2, 3
STEP_ROWS = GATE_VALUES + 4


class Edges(NamedTuple):
    """Node n is fed by ``sources[starts[n]:starts[n + 1]]``, and feeds ``targets[back_starts[n]:back_starts[n + 1]]``.

    Both are numbered within their graph.
    """

    starts: Ints
    sources: Ints
    back_starts: Ints
    targets: Ints


class Graphs(NamedTuple):
    """Graph g has the nodes ``starts[g]:starts[g + 1]``. GCN and GAT convolve with one loop at each node."""

    starts: Ints
    convolved: Edges
    scored: Edges


def index_graphs(starts: Ints, sources: Ints, targets: Ints, architecture: Architecture) -> Graphs:
    nodes = np.arange(starts[-1])
    first_of = np.repeat(starts[:-1], np.diff(starts))

    def by_end(others: Ints, ends: Ints) -> tuple[Ints, Ints]:
        ends, others = np.divmod(np.sort(ends.astype(np.int64) * len(nodes) + others), len(nodes))
        bounds = np.searchsorted(ends, np.arange(len(nodes) + 1))
        return bounds.astype(np.uint32), (others - first_of[others]).astype(np.uint32)

    def indexed(sources: Ints, targets: Ints) -> Edges:
        return Edges(*by_end(sources, targets), *by_end(targets, sources))

    given = convolved = indexed(sources, targets)
    if architecture.convolution != Convolution.SAGE:
        convolved = indexed(*(np.concatenate([ends[sources != targets], nodes]) for ends in (sources, targets)))
    return Graphs(starts.astype(np.int64), convolved, given)


class Trace(NamedTuple):
    """What one block computes for one graph. A node that was pooled away for a patient holds zero there."""

    inputs: LaneArray  # rows
    gathered: LaneArray  # rows: the neighbours' inputs
    hidden: LaneArray  # rows: after the convolution
    pooled: LaneArray  # rows
    memory: LaneArray  # rows: Set2Set's steps, then the norm's mean and precision
    alive: LaneArray  # parts: 1 for the nodes that enter the block
    kept: LaneArray  # parts: 1 for those that leave it
    gates: LaneArray  # parts: pooling's factor
    factors: LaneArray  # parts: four per node, of the convolution
    attention: LaneArray  # parts: by step, then node


class Scratch(NamedTuple):
    """``traces`` holds each field of a `Trace` for all blocks and one more, which takes the last block's output."""

    traces: Trace
    summary: LaneArray  # rows: the readouts, then the perceptron's hidden units
    of_summary: LaneArray
    of_nodes: LaneArray  # rows
    of_hidden: LaneArray  # rows
    of_gathered: LaneArray  # rows
    of_memory: LaneArray  # rows
    spare: LaneArray  # parts: two per node


def new_scratch(architecture: Architecture, nodes: int, dtype: DTypeLike) -> Scratch:
    def rows(*shape: int) -> LaneArray:
        return lane_array(shape, WIDTH * PATIENTS, dtype)

    blocks, summary = architecture.blocks + 1, 2 * architecture.blocks + HIDDEN_ROWS
    parts = [lane_array((blocks, count * nodes), PATIENTS, dtype) for count in (1, 1, 1, 4, STEPS)]
    traces = Trace._make([*(rows(blocks, nodes) for _ in range(4)), rows(blocks, STEPS * STEP_ROWS + 2), *parts])
    return Scratch(
        traces,
        rows(summary),
        rows(summary),
        rows(nodes),
        rows(nodes),
        rows(nodes),
        rows(8),
        lane_array(2 * nodes, PATIENTS, dtype),
    )
