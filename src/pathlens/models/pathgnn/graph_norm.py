"""GraphNorm (Cai et al. 2021) over the ``count`` kept nodes of one graph, forward and backward."""

from pathlens.models.compute.jit import inner
from pathlens.models.compute.lanes import LaneArray, add_to, full, load, sqrt, store
from pathlens.models.pathgnn.architecture import STEPS
from pathlens.models.pathgnn.layout import NORM_MEAN, NORM_SCALE, NORM_SHIFT, STEP_ROWS, Trace
from pathlens.models.pathgnn.rows import broadcast, weights
from pathlens.values.arrays import Floats

_MEAN, _PRECISION = STEPS * STEP_ROWS, STEPS * STEP_ROWS + 1


@inner
def normalise(p: Floats, nodes: int, count: int, epsilon: float, trace: Trace, outputs: LaneArray) -> None:
    """From the trace's ``pooled`` to ``outputs``."""
    mean = variance = full(outputs, 0.0)
    for node in range(nodes):
        mean += load(trace.pooled, node)
    store(trace.memory, _MEAN, mean * (1 / count))
    centre = load(trace.memory, _MEAN) * weights(p, NORM_MEAN)
    for node in range(nodes):
        deviation = load(trace.pooled, node) - centre * broadcast(load(trace.kept, node))
        variance += deviation * deviation
    store(trace.memory, _PRECISION, 1.0 / sqrt(variance * (1 / count) + epsilon))
    scale = load(trace.memory, _PRECISION) * weights(p, NORM_SCALE)
    for node in range(nodes):
        normed = (load(trace.pooled, node) - centre) * scale + weights(p, NORM_SHIFT)
        store(outputs, node, normed * broadcast(load(trace.kept, node)))


@inner
def normalise_back(p: Floats, nodes: int, count: int, trace: Trace, of_nodes: LaneArray, gradients: LaneArray) -> None:
    """Turn ``of_nodes`` from the gradient of the outputs into that of the pooled nodes, where those are kept."""
    mean, precision = load(trace.memory, _MEAN), load(trace.memory, _PRECISION)
    centre = mean * weights(p, NORM_MEAN)
    of_shift = product = full(of_nodes, 0.0)
    for node in range(nodes):
        of_output = load(of_nodes, node) * broadcast(load(trace.kept, node))
        of_shift += of_output
        product += of_output * (load(trace.pooled, node) - centre)
    add_to(gradients, NORM_SHIFT, of_shift)
    add_to(gradients, NORM_SCALE, product * precision)
    scale = precision * weights(p, NORM_SCALE)
    slope = scale * product * precision * precision * (1 / count)
    of_deviations = scale * of_shift - slope * (mean - centre) * count
    add_to(gradients, NORM_MEAN, 0.0 - mean * of_deviations)
    offset = slope * centre - of_deviations * weights(p, NORM_MEAN) * (1 / count)
    for node in range(nodes):
        store(of_nodes, node, load(of_nodes, node) * scale - load(trace.pooled, node) * slope + offset)
