"""The shape of a PathGNN's encoder."""

from enum import IntEnum
from typing import NamedTuple

WIDTH = 8
STEPS = 3
"""Of Set2Set."""
HIDDEN = 16
"""Of the perceptron that turns the readouts into a score."""
LEAK = 0.2
"""Of GAT's leaky ReLU."""


class Convolution(IntEnum):
    SAGE = 0
    GCN = 1
    GAT = 2


class Readout(IntEnum):
    SET2SET = 0
    ADD = 1
    MEAN = 2


class Architecture(NamedTuple):
    blocks: int = 3
    convolution: int = int(Convolution.SAGE)
    readout: int = int(Readout.SET2SET)
    epsilon: float = 1e-5  # of graph normalisation


def kept_count(nodes):  # type: ignore[no-untyped-def]
    """Pooling keeps 80% of a graph's nodes, rounded up. In whole numbers, for tensors and kernels alike."""
    return (4 * nodes + 4) // 5
