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
    inline,
    kernel,
    lane_array,
    lane_numbers,
    load,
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
def _pass_back(
    wiring: Wiring,
    parameters: Floats,
    output: int,
    pair: _Pair,
    units: Floats,
    flows: Floats,
    head_flows: Floats,
) -> None:
    changes, multipliers, sources, heads = (
        pair.changes,
        pair.multipliers,
        wiring.sources,
        parameters[wiring.heads_at :],
    )
    for unit in range(wiring.hidden):
        to_head = heads[unit * wiring.outputs + output] * load(pair.head_slopes, wiring.layer_of[unit])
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


def _explain_block(wiring: Wiring, weights: Weights, x: Floats, rows: Ints, background: Floats) -> Explanation:
    samples, others = new_batch(wiring, _WIDTH, x.dtype), new_batch(wiring, _WIDTH, x.dtype)
    sizes = (wiring.inputs + wiring.hidden, wiring.hidden, wiring.hidden, wiring.layers)
    pair = _Pair(*(lane_array(size, _WIDTH, x.dtype) for size in sizes))
    members = np.zeros((len(weights), len(rows), wiring.outputs, sizes[0] + wiring.covariates), x.dtype)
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
    blocks = np.array_split(np.arange(len(x)), min(len(x), workers() * -(-len(x) // (_WIDTH * workers()))))
    return in_threads(lambda rows: _explain_block(wiring, weights, x, rows, background), blocks)
