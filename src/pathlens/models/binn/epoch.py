"""One epoch of every running model in a stack, without a return to Python."""

from typing import NamedTuple

import numpy as np

from pathlens.models.binn.kernel import (
    Batch,
    backward,
    draw_dropout,
    evaluate,
    forward,
    gather,
    mean_of_heads,
    to_heads,
)
from pathlens.models.binn.wiring import Wiring
from pathlens.models.compute.jit import inner, kernel, lean
from pathlens.models.training.adam import adam_step
from pathlens.models.training.objective import loss_and_gradient
from pathlens.values.arrays import Bools, Floats, Ints

MOMENTUM = 0.1


class Stack(NamedTuple):
    """Models that train side by side. Every array's first axis is the model, and no model reads another's part."""

    parameters: Floats
    means: Floats
    variances: Floats
    first_moments: Floats
    second_moments: Floats
    steps: Ints
    keys: Ints  # of the model's random numbers
    views: Ints  # which preparation of the inputs it reads
    rows: Ints  # the samples that it fits, then those that it validates on, then padding
    fitted: Ints
    validation_sizes: Ints
    targets: Floats  # [model, sample, 2]


class Steps(NamedTuple):
    """How every model takes its steps."""

    loss: int
    batch_size: int
    dropout: float
    weight_decay: float


@lean
def random_bits(key: int, counter: int) -> int:
    """31 random bits that depend on the key and the counter alone (SplitMix64)."""
    bits = np.uint64(key) + np.uint64(counter) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return int(np.int64(bits >> np.uint64(33)))


@lean
def shuffle(rows: Ints, key: int) -> None:
    for last in range(len(rows) - 1, 0, -1):
        other = random_bits(key, last) % (last + 1)
        rows[last], rows[other] = rows[other], rows[last]


@inner
def begin_epoch(stack: Stack, model: int, steps: Steps) -> int:
    """Shuffle the rows that a model fits, and return its number of batches."""
    shuffle(stack.rows[model, : stack.fitted[model]], random_bits(stack.keys[model], 2 * stack.steps[model] + 1))
    return -(-stack.fitted[model] // steps.batch_size)


@inner
def begin_step(stack: Stack, model: int, steps: Steps, batch: Batch) -> float:
    """Count a step, draw its dropout, and return batch norm's momentum."""
    stack.steps[model] += 1
    draw_dropout(batch.gates, steps.dropout, random_bits(stack.keys[model], 2 * stack.steps[model]))
    # The first batches are averaged equally, so that the running statistics owe nothing to their start.
    return max(MOMENTUM, 1 / stack.steps[model])


@inner
def _step(
    wiring: Wiring,
    stack: Stack,
    model: int,
    x: Floats,
    rows: Ints,
    steps: Steps,
    batch: Batch,
    gradients: Floats,
) -> float:
    """Set the gradients of one batch, and return its loss."""
    momentum, parameters = begin_step(stack, model, steps, batch), stack.parameters[model]
    gather(wiring, x, rows, batch)
    forward(wiring, parameters, stack.means[model], stack.variances[model], batch, len(rows), momentum)
    outputs = np.empty((len(rows), wiring.outputs), x.dtype)
    output_gradients = np.empty_like(outputs)
    mean_of_heads(wiring, batch, outputs)
    loss = loss_and_gradient(steps.loss, outputs, targets_of(stack.targets[model], rows), output_gradients)
    to_heads(wiring, output_gradients, batch)
    backward(wiring, parameters, batch, len(rows), gradients)
    return loss


@inner
def targets_of(targets: Floats, rows: Ints) -> Floats:
    taken = np.empty((len(rows), 2), targets.dtype)
    for at in range(len(rows)):
        taken[at, 0], taken[at, 1] = targets[rows[at], 0], targets[rows[at], 1]
    return taken


@kernel
def run_epoch(
    wiring: Wiring,
    stack: Stack,
    views: Floats,
    steps: Steps,
    rates: Floats,
    active: Bools,
    batch: Batch,
    losses: Floats,
) -> None:
    """Train the ``active`` models on ``views[view, sample, input]``.

    ``losses[model]`` is set to (training, validation); with no validation samples, the training loss stands in.
    Batches are of nearly equal size, so none has a single sample.
    """
    gradients = np.empty(wiring.size, views.dtype)
    for model in range(len(active)):
        if not active[model]:
            continue
        x, parameters, count = views[stack.views[model]], stack.parameters[model], stack.fitted[model]
        rows, batches = stack.rows[model, :count], begin_epoch(stack, model, steps)
        losses[model, 0] = 0
        for index in range(batches):
            part = rows[index * count // batches : (index + 1) * count // batches]
            losses[model, 0] += _step(wiring, stack, model, x, part, steps, batch, gradients) / batches
            first, second = stack.first_moments[model], stack.second_moments[model]
            adam_step(parameters, gradients, first, second, stack.steps[model], rates[model], steps.weight_decay)
        losses[model, 1] = losses[model, 0]
        if stack.validation_sizes[model]:
            rows = stack.rows[model, count : count + stack.validation_sizes[model]]
            outputs = evaluate(wiring, parameters, stack.means[model], stack.variances[model], x, rows, batch)
            targets = targets_of(stack.targets[model], rows)
            losses[model, 1] = loss_and_gradient(steps.loss, outputs, targets, np.empty_like(outputs))
