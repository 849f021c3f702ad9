"""Deep SHAP (Lundberg and Lee 2017) for all layers and edges of a BINN, in one backward pass.

For a sample and one background sample, each tanh is replaced by the straight line between its two values. The
network is then linear, and a unit's attribution is its multiplier times its change. Background samples are the
lanes of a vector, and attributions are the mean over them.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pathlens.models.binn.kernel import Batch, forward, gather, new_batch
from pathlens.models.binn.wiring import Wiring
from pathlens.models.lanes import (
    LaneArray,
    Lanes,
    add_to,
    full,
    inline,
    kernel,
    lane_array,
    lane_numbers,
    load,
    scalars,
    store,
    tanh,
    total,
    where_less,
)
from pathlens.models.learner import Explanation
from pathlens.models.parallel import in_threads, workers
from pathlens.values.arrays import Floats, Ints
from pathlens.values.fitted import Weights

_WIDTH = 32


class _Pair(NamedTuple):
    """One sample against a vector of background samples."""

    changes: LaneArray  # [unit]: the sample's value less the background's, times the lane's share of the mean
    slopes: LaneArray  # [hidden]: the change of a unit per change of its weighted sum
    multipliers: LaneArray  # [hidden]
    head_slopes: LaneArray  # [layer]


@inline
def _secant(gap: Lanes, here: Lanes, there: Lanes) -> Lanes:
    """The slope between two values of tanh whose arguments are ``gap`` apart.

    The plain quotient loses its digits on a small gap, where tanh(a) - tanh(b) = tanh(a - b)(1 - tanh(a) tanh(b)).
    """
    square = gap * gap
    near = (1.0 - here * there) * (1.0 - square * (1 / 3 - square * (2 / 15)))
    return where_less(square, 2.5e-3, near, (here - there) / gap)


@inline
def _compare(
    wiring: Wiring,
    parameters: Floats,
    samples: Batch,
    lane: int,
    background: Batch,
    share: Lanes,
    pair: _Pair,
) -> None:
    values, normed, scales = samples.values, samples.normed, parameters[wiring.scale_at :]
    for unit in range(len(values)):
        store(pair.changes, unit, (values[unit].lanes[lane] - load(background.values, unit)) * share)
    for unit in range(wiring.hidden):
        gap = (normed[unit].lanes[lane] - load(background.normed, unit)) * scales[unit]
        slope = _secant(gap, values[wiring.inputs + unit].lanes[lane], load(background.values, wiring.inputs + unit))
        store(pair.slopes, unit, slope * (scales[unit] * samples.precisions[unit]))


@inline
def _head_slopes(wiring: Wiring, samples: Batch, lane: int, background: Batch, output: int, pair: _Pair) -> None:
    for layer in range(wiring.layers):
        store(pair.head_slopes, layer, 1 / wiring.layers)
        if wiring.sigmoid_heads:
            # sigmoid(x) = (1 + tanh(x / 2)) / 2
            there = load(background.logits, layer * wiring.outputs + output) * 0.5
            gap = samples.logits[layer * wiring.outputs + output].lanes[lane] * 0.5 - there
            store(pair.head_slopes, layer, _secant(gap, tanh(there + gap), tanh(there)) / (4 * wiring.layers))


@inline
def _to_head(wiring: Wiring, parameters: Floats, output: int, unit: int, pair: _Pair) -> Lanes:
    return parameters[wiring.heads_at + unit * wiring.outputs + output] * load(pair.head_slopes, wiring.layer_of[unit])


@inline
def _pass_back(
    wiring: Wiring,
    parameters: Floats,
    output: int,
    pair: _Pair,
    units: Floats,
    flows: Floats,
    head_flows: Floats,
) -> None:
    changes, multipliers, sources = pair.changes, pair.multipliers, wiring.sources
    for unit in range(wiring.hidden):
        to_head = _to_head(wiring, parameters, output, unit, pair)
        store(multipliers, unit, to_head)
        head_flows[unit] += total(to_head * load(changes, wiring.inputs + unit))
    for unit in range(wiring.hidden - 1, -1, -1):
        units[wiring.inputs + unit] += total(load(multipliers, unit) * load(changes, wiring.inputs + unit))
        of_sum = load(multipliers, unit) * load(pair.slopes, unit)
        for edge in range(wiring.starts[unit], wiring.starts[unit + 1]):
            flow = parameters[edge] * total(of_sum * load(changes, sources[edge]))
            flows[edge] += flow
            if wiring.layer_of[unit] > 0:
                add_to(multipliers, sources[edge] - wiring.inputs, parameters[edge] * of_sum)
            else:
                units[sources[edge]] += flow


@kernel
def _explain(
    wiring: Wiring,
    parameters: Floats,
    samples: Batch,
    background: Batch,
    shares: tuple[int, float],
    pair: _Pair,
    found: tuple[Floats, Floats, Floats],
) -> None:
    """Add the part of one model and one vector of background samples, whose number and weight are ``shares``."""
    units, flows, head_flows = found
    share = where_less(lane_numbers(pair.changes), shares[0], shares[1], 0.0)
    for lane in range(len(units)):
        _compare(wiring, parameters, samples, lane, background, share, pair)
        for output in range(wiring.outputs):
            _head_slopes(wiring, samples, lane, background, output, pair)
            _pass_back(
                wiring,
                parameters,
                output,
                pair,
                units[lane, output],
                flows[lane, output],
                head_flows[lane, output],
            )
            for covariate in range(wiring.covariates):
                change = (samples.covariates[covariate].lanes[lane] - load(background.covariates, covariate)) * share
                slope = parameters[wiring.slopes_at + covariate * wiring.outputs + output]
                for layer in range(wiring.layers):
                    part = slope * total(change * load(pair.head_slopes, layer))
                    units[lane, output, len(samples.values) + covariate] += part


def _room(wiring: Wiring, dtype: np.dtype) -> tuple[Batch, Batch, _Pair]:
    sizes = (wiring.inputs + wiring.hidden, wiring.hidden, wiring.hidden, wiring.layers)
    pair = _Pair(*(lane_array(size, _WIDTH, dtype) for size in sizes))
    return new_batch(wiring, _WIDTH, dtype), new_batch(wiring, _WIDTH, dtype), pair


def _blocks(samples: int) -> list[Ints]:
    """Rows for one vector each, in equal shares for the cores."""
    return np.array_split(np.arange(samples), min(samples, workers() * -(-samples // (_WIDTH * workers()))))


def _explain_block(wiring: Wiring, weights: Weights, x: Floats, rows: Ints, background: Floats) -> Explanation:
    samples, others, pair = _room(wiring, x.dtype)
    members = np.zeros((len(weights), len(rows), wiring.outputs, len(pair.changes) + wiring.covariates), x.dtype)
    flows = np.zeros((len(rows), wiring.outputs, len(wiring.sources)), x.dtype)
    head_flows = np.zeros((len(rows), wiring.outputs, wiring.hidden), x.dtype)
    gather(wiring, x, rows, samples)
    for units, *model in zip(members, weights.parameters, weights.means, weights.variances, strict=True):
        forward(wiring, *model, samples, len(rows), 0.0)
        for first in range(0, len(background), _WIDTH):
            part = np.arange(first, min(first + _WIDTH, len(background)))
            gather(wiring, background, part, others)
            forward(wiring, *model, others, len(part), 0.0)
            _explain(
                wiring,
                model[0],
                samples,
                others,
                (len(part), 1 / len(background)),
                pair,
                (units, flows, head_flows),
            )
    return Explanation(members, flows / len(weights), head_flows / len(weights))


def deep_shap(wiring: Wiring, weights: Weights, x: Floats, background: Floats) -> Iterator[Explanation]:
    """Explain ``x[sample, input]`` against ``background``, a block of samples at a time, in their order."""
    return in_threads(lambda rows: _explain_block(wiring, weights, x, rows, background), _blocks(len(x)))


@kernel
def _lift(wiring: Wiring, parameters: Floats, mean: Batch, samples: Batch, pair: _Pair, found: LaneArray) -> None:
    """Add to ``found[output, unit]``. The one reference takes the sample's place, so that samples are the lanes."""
    _compare(wiring, parameters, mean, 0, samples, full(pair.changes, -1.0), pair)
    changes, multipliers, sources = pair.changes, pair.multipliers, wiring.sources
    for output in range(wiring.outputs):
        _head_slopes(wiring, mean, 0, samples, output, pair)
        for unit in range(wiring.hidden):
            store(multipliers, unit, _to_head(wiring, parameters, output, unit, pair))
        for unit in range(wiring.hidden - 1, -1, -1):
            add_to(found[output], wiring.inputs + unit, load(multipliers, unit) * load(changes, wiring.inputs + unit))
            of_sum = load(multipliers, unit) * load(pair.slopes, unit)
            for edge in range(wiring.starts[unit], wiring.starts[unit + 1]):
                if wiring.layer_of[unit] > 0:
                    add_to(multipliers, sources[edge] - wiring.inputs, parameters[edge] * of_sum)
                else:
                    add_to(found[output], sources[edge], parameters[edge] * of_sum * load(changes, sources[edge]))


def deep_lift(wiring: Wiring, weights: Weights, x: Floats) -> Floats:
    """Deep SHAP with the mean sample, all zeros, as the only background: ``[sample, output, unit]``."""

    def block(rows: Ints) -> Floats:
        mean, samples, pair = _room(wiring, x.dtype)
        found = lane_array((wiring.outputs, wiring.inputs + wiring.hidden), _WIDTH, x.dtype)
        gather(wiring, x, rows, samples)
        for model in zip(weights.parameters, weights.means, weights.variances, strict=True):
            forward(wiring, *model, mean, 1, 0.0)
            forward(wiring, *model, samples, len(rows), 0.0)
            _lift(wiring, model[0], mean, samples, pair, found)
        return scalars(found)[..., : len(rows)].transpose(2, 0, 1) / len(weights)

    return np.concatenate(list(in_threads(block, _blocks(len(x)))))
