"""Train and evaluate steered BINNs on the CPU, with a batch's samples as the lanes of a vector.

A pathway passes all that it holds on to its parents, so an output is the sum of every pathway's own term, and these
kernels need not walk the hierarchy.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from pathlens.models.binn.epoch import Stack, Steps, begin_epoch, random_bits, targets_of
from pathlens.models.binn.kernel import draw_dropout, gather
from pathlens.models.compute.jit import inner, kernel, lean
from pathlens.models.compute.lanes import LaneArray, full, lane_array, load, store, tanh, total
from pathlens.models.steered.wiring import CEILING, Circuit
from pathlens.models.training.adam import adam_step
from pathlens.models.training.objective import loss_and_gradient
from pathlens.values.arrays import Bools, Floats, Ints


class Batch(NamedTuple):
    """One batch on its way through a model. Lanes past the batch's samples are padding."""

    values: LaneArray  # [input]
    covariates: LaneArray  # [covariate]
    gates: LaneArray  # [pathway]: dropout's factor
    squashed: LaneArray  # [channel * pathway]: tanh of the members' sum
    sums: LaneArray  # [channel]: its value on the way up, and its gradient on the way back
    weights: Floats  # [channel * input]: each parameter times its budget


def new_batch(circuit: Circuit, samples: int, dtype: DTypeLike) -> Batch:
    width = max(32, 1 << (samples - 1).bit_length())
    sizes = circuit.inputs, circuit.covariates, circuit.hidden, circuit.channels * circuit.hidden, circuit.channels
    return Batch._make([*(lane_array(size, width, dtype) for size in sizes), np.empty(circuit.gains_at, dtype)])


@lean
def _forward(circuit: Circuit, parameters: Floats, routes: Floats, batch: Batch, outputs: Floats) -> None:
    """Set ``outputs[sample, output]``."""
    values, sources = batch.values, circuit.sources
    for channel in range(circuit.channels):
        weights, shares = batch.weights[channel * circuit.inputs :], routes[channel]
        gains, whole = parameters[circuit.gains_at + channel * circuit.hidden :], full(values, 0.0)
        for pathway in range(circuit.hidden):
            members = full(values, 0.0)
            for edge in range(circuit.starts[pathway], circuit.splits[pathway]):
                members += shares[edge] * weights[sources[edge]] * load(values, sources[edge])
            squashed = tanh(members * (1 / CEILING))
            store(batch.squashed, channel * circuit.hidden + pathway, squashed)
            whole += squashed * load(batch.gates, pathway) * gains[pathway]
        whole *= CEILING
        for molecule in circuit.outside:
            whole += weights[molecule] * load(values, molecule)
        store(batch.sums, channel, whole)
    for sample in range(len(outputs)):
        for output in range(circuit.outputs):
            value = batch.sums[min(output, circuit.channels - 1)].lanes[sample]
            value = (value * (output - 0.5) if circuit.outputs == 2 else value) + parameters[circuit.biases_at + output]
            for covariate in range(circuit.covariates):
                slope = parameters[circuit.slopes_at + covariate * circuit.outputs + output]
                value += slope * batch.covariates[covariate].lanes[sample]
            outputs[sample, output] = value


@lean
def _backward(
    circuit: Circuit, parameters: Floats, routes: Floats, batch: Batch, of_outputs: Floats, gradients: Floats
) -> None:
    """Set the ``gradients`` of the weights themselves, and of the other parameters."""
    values, sources = batch.values, circuit.sources
    gradients[:] = 0
    for channel in range(circuit.channels):
        store(batch.sums, channel, 0.0)
    for sample in range(len(of_outputs)):
        for output in range(circuit.outputs):
            slope = of_outputs[sample, output]
            part = slope * (output - 0.5) if circuit.outputs == 2 else slope
            batch.sums[min(output, circuit.channels - 1)].lanes[sample] += part
            gradients[circuit.biases_at + output] += slope
            for covariate in range(circuit.covariates):
                at = circuit.slopes_at + covariate * circuit.outputs + output
                gradients[at] += slope * batch.covariates[covariate].lanes[sample]
    for channel in range(circuit.channels):
        of_weights, shares, of_whole = gradients[channel * circuit.inputs :], routes[channel], load(batch.sums, channel)
        for molecule in circuit.outside:
            of_weights[molecule] = total(of_whole * load(values, molecule))
        for pathway in range(circuit.hidden):
            at = channel * circuit.hidden + pathway
            squashed, of_own = load(batch.squashed, at), of_whole * load(batch.gates, pathway)
            gradients[circuit.gains_at + at] = CEILING * total(of_own * squashed)
            of_members = of_own * (1.0 - squashed * squashed) * parameters[circuit.gains_at + at]
            for edge in range(circuit.starts[pathway], circuit.splits[pathway]):
                of_weights[sources[edge]] += shares[edge] * total(of_members * load(values, sources[edge]))


@kernel
def evaluate(circuit: Circuit, parameters: Floats, routes: Floats, x: Floats, rows: Ints, batch: Batch) -> Floats:
    """One model's f for ``x[rows]``, as ``[sample, output]``, with the weights that the batch holds."""
    outputs, width = np.empty((len(rows), circuit.outputs), x.dtype), len(batch.values[0].lanes)
    draw_dropout(batch.gates, 0.0, 0)
    for first in range(0, len(rows), width):
        gather(circuit, x, rows[first : first + width], batch)
        _forward(circuit, parameters, routes, batch, outputs[first : first + width])
    return outputs


@inner
def _multiply(product: Floats, left: Floats, right: Floats) -> None:
    for at in range(len(right)):
        product[at] = left[at] * right[at]


@kernel
def run_epoch(
    circuit: Circuit,
    stack: Stack,
    views: Floats,
    routes: Floats,
    steps: Steps,
    rates: Floats,
    active: Bools,
    batch: Batch,
    losses: Floats,
) -> None:
    """As `binn.epoch.run_epoch`, with ``routes[view, channel, edge]``. The stack's ``means`` hold the budgets."""
    gradients = np.empty(circuit.size, views.dtype)
    for model in range(len(active)):
        if not active[model]:
            continue
        x, shares, count = views[stack.views[model]], routes[stack.views[model]], stack.fitted[model]
        parameters, budgets, batches = stack.parameters[model], stack.means[model], begin_epoch(stack, model, steps)
        losses[model, 0] = 0
        for index in range(batches):
            rows = stack.rows[model, index * count // batches : (index + 1) * count // batches]
            stack.steps[model] += 1
            draw_dropout(batch.gates, steps.dropout, random_bits(stack.keys[model], 2 * stack.steps[model]))
            _multiply(batch.weights, parameters, budgets)
            gather(circuit, x, rows, batch)
            outputs = np.empty((len(rows), circuit.outputs), x.dtype)
            of_outputs = np.empty_like(outputs)
            _forward(circuit, parameters, shares, batch, outputs)
            targets = targets_of(stack.targets[model], rows)
            losses[model, 0] += loss_and_gradient(steps.loss, outputs, targets, of_outputs) / batches
            _backward(circuit, parameters, shares, batch, of_outputs, gradients)
            _multiply(gradients, gradients, budgets)
            for at in range(circuit.gains_at, circuit.biases_at):
                gradients[at] -= steps.weight_decay  # Gains decay toward 1.
            first, second = stack.first_moments[model], stack.second_moments[model]
            adam_step(parameters, gradients, first, second, stack.steps[model], rates[model], steps.weight_decay)
        losses[model, 1] = losses[model, 0]
        if stack.validation_sizes[model]:
            rows = stack.rows[model, count : count + stack.validation_sizes[model]]
            _multiply(batch.weights, parameters, budgets)
            outputs = evaluate(circuit, parameters, shares, x, rows, batch)
            targets = targets_of(stack.targets[model], rows)
            losses[model, 1] = loss_and_gradient(steps.loss, outputs, targets, np.empty_like(outputs))
