"""Forward and backward passes of one BINN on the CPU, with a batch's samples as the lanes of a vector."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from pathlens.models.binn.wiring import EPSILON, Wiring
from pathlens.models.compute.jit import inline, kernel, lean
from pathlens.models.compute.lanes import (
    LaneArray,
    Lanes,
    add_to,
    full,
    lane_array,
    lane_numbers,
    load,
    sigmoid,
    store,
    tanh,
    total,
    uniform,
    where_less,
)
from pathlens.models.compute.tiles import STRETCH, TILE, store_tile
from pathlens.values.arrays import Floats, Ints


class Batch(NamedTuple):
    """One batch on its way through a model. Lanes past the batch's samples are padding."""

    values: LaneArray  # [unit]: the inputs, then each hidden unit after dropout
    covariates: LaneArray  # [covariate]
    normed: LaneArray  # [hidden]: after batch norm, before its scale and shift
    gates: LaneArray  # [hidden]: dropout's factor, which `forward` multiplies by the slope of tanh
    precisions: Floats  # [hidden]: one over the standard deviation
    logits: LaneArray  # [layer * output]
    logit_gradients: LaneArray  # [layer * output]
    value_gradients: LaneArray  # [hidden]


def new_batch(wiring: Wiring, samples: int, dtype: DTypeLike) -> Batch:
    """Buffers for that many samples. Each width is compiled apart, so widths are few."""
    width = max(32, 1 << (samples - 1).bit_length()) if samples > 8 else 8

    def lanes(count: int) -> LaneArray:
        return lane_array(count, width, dtype)

    hidden, logits = wiring.hidden, wiring.layers * wiring.outputs
    return Batch(
        lanes(wiring.inputs + hidden),
        lanes(wiring.covariates),
        lanes(hidden),
        lanes(hidden),
        np.zeros(hidden, dtype),
        lanes(logits),
        lanes(logits),
        lanes(hidden),
    )


@lean
def gather(wiring: Wiring, x: Floats, rows: Ints, batch: Batch) -> None:
    """Put ``x[rows]``, of ``[sample, inputs + covariates]``, into the batch."""
    values, covariates = batch.values, batch.covariates
    tiled = wiring.inputs - wiring.inputs % TILE
    for first in range(0, tiled, STRETCH):
        for lane in range(0, len(rows), TILE):
            for unit in range(first, min(first + STRETCH, tiled), TILE):
                store_tile(values, unit, lane, x, rows)
    for lane in range(len(rows)):
        for unit in range(tiled, wiring.inputs):
            values[unit].lanes[lane] = x[rows[lane], unit]
        for covariate in range(wiring.covariates):
            covariates[covariate].lanes[lane] = x[rows[lane], wiring.inputs + covariate]


@lean
def draw_dropout(gates: LaneArray, rate: float, key: int) -> None:
    """Set each gate to 0 with probability ``rate``, and else to what keeps the mean."""
    kept = 1 / (1 - rate)
    for unit in range(len(gates)):
        store(gates, unit, where_less(uniform(gates, key + (unit << 10)), rate, 0.0, kept))


@inline
def _weighted_sum(wiring: Wiring, parameters: Floats, values: LaneArray, unit: int) -> Lanes:
    sums = full(values, 0.0)
    for edge in range(wiring.starts[unit], wiring.starts[unit + 1]):
        sums += parameters[edge] * load(values, wiring.sources[edge])
    return sums


@inline
def _start_heads(wiring: Wiring, parameters: Floats, batch: Batch) -> None:
    for output in range(wiring.outputs):
        offset = full(batch.logits, 0.0)
        for covariate in range(wiring.covariates):
            slope = parameters[wiring.slopes_at + covariate * wiring.outputs + output]
            offset += slope * load(batch.covariates, covariate)
        for head in range(output, len(batch.logits), wiring.outputs):
            store(batch.logits, head, offset + parameters[wiring.biases_at + head])


@lean
def forward(
    wiring: Wiring,
    parameters: Floats,
    means: Floats,
    variances: Floats,
    batch: Batch,
    count: int,
    momentum: float,
) -> None:
    """Fill the batch's hidden units and logits.

    With a ``momentum`` above zero this is training: batch norm uses the first ``count`` lanes and moves the
    running ``means`` and ``variances`` toward them, and the gates drop units. With zero it uses the running ones.
    """
    values, normed, gates, logits, precisions = (
        batch.values,
        batch.normed,
        batch.gates,
        batch.logits,
        batch.precisions,
    )
    scales, shifts, heads = (
        parameters[wiring.scale_at :],
        parameters[wiring.shift_at :],
        parameters[wiring.heads_at :],
    )
    real = parameters.dtype.type
    share = where_less(lane_numbers(values), count, 1 / count, 0.0)
    pace, unbiased, outputs = real(momentum), real(count / max(count - 1, 1)), wiring.outputs
    _start_heads(wiring, parameters, batch)
    first = 0
    while first < wiring.hidden:
        # A layer in short passes over a few units: their long chains of dependent steps then overlap.
        layer, last = wiring.layer_of[first], first + 1
        while last < min(first + 32, wiring.hidden) and wiring.layer_of[last] == layer:
            last += 1
        for unit in range(first, last):
            store(normed, unit, _weighted_sum(wiring, parameters, values, unit))
        for unit in range(first, last):
            mean, variance = means[unit], variances[unit]
            if momentum > 0:
                mean = total(load(normed, unit) * share)
                deviation = load(normed, unit) - mean
                variance = total(deviation * deviation * share)
                means[unit] += pace * (mean - means[unit])
                variances[unit] += pace * (variance * unbiased - variances[unit])
            else:
                store(gates, unit, 1.0)
            precisions[unit] = real(1) / math.sqrt(variance + real(EPSILON))
            # Padding is held at zero, so that it cannot grow from layer to layer.
            store(normed, unit, where_less(share, 1e-9, 0.0, (load(normed, unit) - mean) * precisions[unit]))
        for unit in range(first, last):
            activation, gate = tanh(load(normed, unit) * scales[unit] + shifts[unit]), load(gates, unit)
            store(values, wiring.inputs + unit, activation * gate)
            store(gates, unit, gate * (1.0 - activation * activation))
        for output in range(outputs):
            logit = load(logits, layer * outputs + output)
            for unit in range(first, last):
                logit += heads[unit * outputs + output] * load(values, wiring.inputs + unit)
            store(logits, layer * outputs + output, logit)
        first = last


@inline
def _head_gradients(wiring: Wiring, parameters: Floats, batch: Batch, gradients: Floats) -> None:
    """The heads' own gradients, and what they hand to each hidden unit."""
    outputs, of_logits, values = wiring.outputs, batch.logit_gradients, batch.values
    heads, of_heads = parameters[wiring.heads_at :], gradients[wiring.heads_at :]
    for unit in range(wiring.hidden):
        handed, value = full(values, 0.0), load(values, wiring.inputs + unit)
        for output in range(outputs):
            of_logit = load(of_logits, wiring.layer_of[unit] * outputs + output)
            of_heads[unit * outputs + output] = total(of_logit * value)
            handed += heads[unit * outputs + output] * of_logit
        store(batch.value_gradients, unit, handed)
    for output in range(outputs):
        of_offset = full(values, 0.0)
        for head in range(output, len(of_logits), outputs):
            gradients[wiring.biases_at + head] = total(load(of_logits, head))
            of_offset += load(of_logits, head)
        for covariate in range(wiring.covariates):
            at = wiring.slopes_at + covariate * outputs + output
            gradients[at] = total(of_offset * load(batch.covariates, covariate))


@lean
def backward(wiring: Wiring, parameters: Floats, batch: Batch, count: int, gradients: Floats) -> None:
    """From the batch's ``logit_gradients``, zero in the padding, set ``gradients[size]``. Follows a training pass."""
    values, normed, of_values, sources = batch.values, batch.normed, batch.value_gradients, wiring.sources
    scales = parameters[wiring.scale_at :]
    of_scales, of_shifts = gradients[wiring.scale_at :], gradients[wiring.shift_at :]
    share = where_less(lane_numbers(values), count, 1 / count, 0.0)
    _head_gradients(wiring, parameters, batch, gradients)
    last = wiring.hidden
    while last > 0:
        layer, first = wiring.layer_of[last - 1], last - 1
        while first > max(last - 32, 0) and wiring.layer_of[first - 1] == layer:
            first -= 1
        for unit in range(first, last):
            of_affine, standard = load(of_values, unit) * load(batch.gates, unit), load(normed, unit)
            of_shift, of_scale = total(of_affine), total(of_affine * standard)
            of_shifts[unit], of_scales[unit] = of_shift, of_scale
            centred = of_affine - share * (of_shift + of_scale * standard)
            store(of_values, unit, centred * (scales[unit] * batch.precisions[unit]))
        for unit in range(first, last):
            of_sum = load(of_values, unit)
            for edge in range(wiring.starts[unit], wiring.starts[unit + 1]):
                gradients[edge] = total(of_sum * load(values, sources[edge]))
                if layer > 0:
                    add_to(of_values, sources[edge] - wiring.inputs, parameters[edge] * of_sum)
        last = first


@lean
def mean_of_heads(wiring: Wiring, batch: Batch, outputs: Floats) -> None:
    """Set ``outputs[sample, output]`` to f, the mean of the heads."""
    outputs[:] = 0
    for head in range(len(batch.logits)):
        logit = load(batch.logits, head)
        store(batch.logit_gradients, head, (sigmoid(logit) if wiring.sigmoid_heads else logit) / wiring.layers)
        for lane in range(len(outputs)):
            outputs[lane, head % wiring.outputs] += batch.logit_gradients[head].lanes[lane]


@lean
def to_heads(wiring: Wiring, output_gradients: Floats, batch: Batch) -> None:
    """Pass ``output_gradients[sample, output]`` back through the mean, into the batch's ``logit_gradients``."""
    for head in range(len(batch.logits)):
        store(batch.logit_gradients, head, 0.0)
        for lane in range(len(output_gradients)):
            batch.logit_gradients[head].lanes[lane] = output_gradients[lane, head % wiring.outputs] / wiring.layers
        if wiring.sigmoid_heads:
            squashed = sigmoid(load(batch.logits, head))
            store(batch.logit_gradients, head, load(batch.logit_gradients, head) * squashed * (1.0 - squashed))


@kernel
def evaluate(
    wiring: Wiring, parameters: Floats, means: Floats, variances: Floats, x: Floats, rows: Ints, batch: Batch
) -> Floats:
    """One model's f for ``x[rows]``, as ``[sample, output]``."""
    outputs = np.empty((len(rows), wiring.outputs), x.dtype)
    width = len(batch.values[0].lanes)
    for first in range(0, len(rows), width):
        part = rows[first : first + width]
        gather(wiring, x, part, batch)
        forward(wiring, parameters, means, variances, batch, len(part), 0.0)
        mean_of_heads(wiring, batch, outputs[first : first + width])
    return outputs
