"""Deep SHAP (Lundberg and Lee 2017) for all layers and edges of a BINN, in one backward pass.

For a sample and one background sample, each tanh is replaced by the straight line between its two values. The
network is then linear, and a unit's attribution is its multiplier times its change. The samples are the lanes
of a vector, and attributions are the mean over the background.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from pathlens.models.binn.kernel import Batch, forward, gather, new_batch
from pathlens.models.binn.wiring import Wiring
from pathlens.models.compute.jit import inline, lean
from pathlens.models.compute.lanes import (
    LaneArray,
    Lanes,
    add_to,
    full,
    lane_array,
    load,
    scalars,
    store,
    tanh,
    where_less,
)
from pathlens.models.compute.parallel import in_threads
from pathlens.models.compute.tiles import prefetch
from pathlens.models.training.learner import Explanation
from pathlens.values.arrays import Floats, Ints
from pathlens.values.fitted import Weights

_WIDTH = 32


class _Pair(NamedTuple):
    """A vector of samples against one background sample."""

    changes: LaneArray  # [hidden]: the sample's value less the background's
    slopes: LaneArray  # [hidden]: the change of a unit per change of its weighted sum
    multipliers: LaneArray  # [hidden]
    head_slopes: LaneArray  # [layer]
    of_sums: LaneArray  # [background sample, output, unit of the first layer]: the multiplier of its weighted sum
    of_sum: LaneArray  # [background sample]: those of one unit


class _Sums(NamedTuple):
    """Sums over background samples. The first axis is the output."""

    units: LaneArray  # [output, unit + covariate]
    flows: LaneArray  # [output, edge]
    head_flows: LaneArray  # [output, hidden]


@inline
def secant(gap: Lanes, here: Lanes, there: Lanes) -> Lanes:
    """The slope between two values of tanh whose arguments are ``gap`` apart.

    The plain quotient loses its digits on a small gap, where tanh(a) - tanh(b) = tanh(a - b)(1 - tanh(a) tanh(b)).
    """
    square = gap * gap
    near = (1.0 - here * there) * (1.0 - square * (1 / 3 - square * (2 / 15)))
    return where_less(square, 2.5e-3, near, (here - there) / gap)


@inline
def _compare(wiring: Wiring, parameters: Floats, samples: Batch, background: Batch, other: int, pair: _Pair) -> None:
    scales = parameters[wiring.scale_at :]
    for unit in range(wiring.hidden):
        here, there = load(samples.values, wiring.inputs + unit), background.values[wiring.inputs + unit].lanes[other]
        gap = (load(samples.normed, unit) - background.normed[unit].lanes[other]) * scales[unit]
        store(pair.changes, unit, here - there)
        store(pair.slopes, unit, secant(gap, here, there) * (scales[unit] * samples.precisions[unit]))


@inline
def _head_slopes(wiring: Wiring, samples: Batch, background: Batch, other: int, output: int, pair: _Pair) -> None:
    for layer in range(wiring.layers):
        store(pair.head_slopes, layer, 1 / wiring.layers)
        if wiring.sigmoid_heads:
            # sigmoid(x) = (1 + tanh(x / 2)) / 2
            here = load(samples.logits, layer * wiring.outputs + output) * 0.5
            gap = here - background.logits[layer * wiring.outputs + output].lanes[other] * 0.5
            store(pair.head_slopes, layer, secant(gap, tanh(here), tanh(here - gap)) / (4 * wiring.layers))


@inline
def _pass_back(wiring: Wiring, parameters: Floats, other: int, output: int, pair: _Pair, sums: _Sums) -> None:
    """Down to the weighted sums of the first layer."""
    changes, multipliers, of_sums = pair.changes, pair.multipliers, pair.of_sums[other, output]
    units, flows, head_flows = sums.units[output], sums.flows[output], sums.head_flows[output]
    heads = parameters[wiring.heads_at + output :]
    for unit in range(wiring.hidden):
        to_head = heads[unit * wiring.outputs] * load(pair.head_slopes, wiring.layer_of[unit])
        store(multipliers, unit, to_head)
        add_to(head_flows, unit, to_head * load(changes, unit))
    for unit in range(wiring.hidden - 1, -1, -1):
        add_to(units, wiring.inputs + unit, load(multipliers, unit) * load(changes, unit))
        of_sum = load(multipliers, unit) * load(pair.slopes, unit)
        if wiring.layer_of[unit] == 0:
            store(of_sums, unit, of_sum)
            continue
        for edge in range(wiring.starts[unit], wiring.starts[unit + 1]):
            source = wiring.sources[edge] - wiring.inputs
            add_to(flows, edge, parameters[edge] * of_sum * load(changes, source))
            add_to(multipliers, source, parameters[edge] * of_sum)


@inline
def _to_inputs(
    wiring: Wiring, parameters: Floats, samples: Batch, background: Batch, count: int, pair: _Pair, sums: _Sums
) -> None:
    """Most edges leave an input. Each is visited once for ``count`` background samples, with its sum in registers."""
    for output in range(wiring.outputs):
        units, flows, of_sum = sums.units[output], sums.flows[output], pair.of_sum
        sources = wiring.sources
        for unit in range(pair.of_sums.shape[2]):
            together = full(units, 0.0)
            for other in range(count):
                store(of_sum, other, load(pair.of_sums[other, output], unit))
                together += load(of_sum, other)
                prefetch(pair.of_sums[other, output], unit + 1)
            for edge in range(wiring.starts[unit], wiring.starts[unit + 1]):
                source, soon = sources[edge], sources[min(np.intp(edge) + 6, len(sources) - 1)]  # type: ignore[call-overload]
                prefetch(samples.values, soon)
                prefetch(background.values, soon)
                prefetch(units, soon)
                prefetch(flows, min(np.intp(edge) + 12, len(flows) - 1))
                flow, there = together * load(samples.values, source), background.values[source].lanes
                # Two sums, since each addition waits for the one before.
                even, odd = full(units, 0.0), full(units, 0.0)
                for other in range(np.uint32(0), np.uint32(count - 1), np.uint32(2)):
                    even += load(of_sum, other) * there[other]
                    odd += load(of_sum, other + 1) * there[other + np.uint32(1)]
                if count % 2:
                    even += load(of_sum, count - 1) * there[count - 1]
                flow -= even + odd
                add_to(flows, edge, parameters[edge] * flow)
                add_to(units, source, parameters[edge] * flow)


@lean
def _explain(
    wiring: Wiring, parameters: Floats, samples: Batch, background: Batch, count: int, pair: _Pair, sums: _Sums
) -> None:
    """Add the part of one model and the first ``count`` samples of the background's batch."""
    for other in range(count):
        _compare(wiring, parameters, samples, background, other, pair)
        for output in range(wiring.outputs):
            _head_slopes(wiring, samples, background, other, output, pair)
            _pass_back(wiring, parameters, other, output, pair, sums)
            for covariate in range(wiring.covariates):
                change = load(samples.covariates, covariate) - background.covariates[covariate].lanes[other]
                change *= parameters[wiring.slopes_at + covariate * wiring.outputs + output]
                for layer in range(wiring.layers):
                    add_to(sums.units[output], len(samples.values) + covariate, change * load(pair.head_slopes, layer))
    _to_inputs(wiring, parameters, samples, background, count, pair, sums)


def _running_sums(wiring: Wiring, weights: Weights, x: Floats, rows: Ints, background: Floats) -> Iterator[_Sums]:
    """After each model, the sums so far over models and background."""
    lanes, outputs, hidden = partial(lane_array, width=_WIDTH, dtype=x.dtype), wiring.outputs, wiring.hidden
    of_sums = (min(len(background), _WIDTH), outputs, int((wiring.layer_of == 0).sum()))
    pair = _Pair(*map(lanes, (hidden, hidden, hidden, wiring.layers, of_sums, _WIDTH)))
    sums = _Sums(*(lanes((outputs, size)) for size in (x.shape[1] + hidden, len(wiring.sources), hidden)))
    samples, others = new_batch(wiring, _WIDTH, x.dtype), new_batch(wiring, _WIDTH, x.dtype)
    gather(wiring, x, rows, samples)
    for model in zip(weights.parameters, weights.means, weights.variances, strict=True):
        forward(wiring, *model, samples, len(rows), 0.0)
        for first in range(0, len(background), _WIDTH):
            part = np.arange(first, min(first + _WIDTH, len(background)))
            gather(wiring, background, part, others)
            forward(wiring, *model, others, len(part), 0.0)
            _explain(wiring, model[0], samples, others, len(part), pair, sums)
        yield sums


def _by_sample(sums: LaneArray, samples: int, terms: int) -> Floats:
    return np.divide(scalars(sums)[..., :samples].transpose(2, 0, 1), terms, order="C")


def _blocks(samples: int) -> list[Ints]:
    """Rows for one vector each."""
    return np.array_split(np.arange(samples), -(-samples // _WIDTH))


def deep_shap(wiring: Wiring, weights: Weights, x: Floats, background: Floats) -> Iterator[Explanation]:
    """Explain ``x[sample, input]`` against ``background``, a block of samples at a time, in their order."""

    def block(rows: Ints) -> Explanation:
        members = []
        for sums in _running_sums(wiring, weights, x, rows, background):
            members.append(_by_sample(sums.units, len(rows), len(background)))
            scalars(sums.units)[:] = 0
        flows = (_by_sample(each, len(rows), len(background) * len(weights)) for each in sums[1:])
        return Explanation.of(members, *flows)

    return in_threads(block, _blocks(len(x)))
