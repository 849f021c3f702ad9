"""Train many BINNs at once: folds and seeds are all models of a stack."""

from collections.abc import Callable, Sequence
from functools import partial
from threading import Event

import numpy as np

from pathlens.models.binn.epoch import Stack, Steps, run_epoch
from pathlens.models.binn.kernel import Batch, evaluate, new_batch
from pathlens.models.binn.wiring import Wiring
from pathlens.models.compute.cluster import on_cluster
from pathlens.models.compute.parallel import in_threads, workers
from pathlens.models.training.learner import Job
from pathlens.models.training.objective import Loss
from pathlens.models.training.schedule import Plateau
from pathlens.progress import Advance
from pathlens.values.arrays import Bools, Floats
from pathlens.values.fitted import Weights
from pathlens.values.settings import Settings

_STACK_PARAMETERS = 100_000
"""A stack of about this many parameters stays in a core's cache."""
_DEVICE_PARAMETERS = 5_000_000
"""A stack of about this many keeps a GPU busy, in a few gigabytes."""


Epoch = Callable[[Floats, Bools, Floats], None]
"""Trains a stack's active models at their rates, and sets their losses."""
Begin = Callable[[Floats, Sequence[Job]], tuple[Stack, Epoch]]
"""Makes a stack of some jobs, and its epoch on the views."""


def initial_parameters(wiring: Wiring, sd: float, job: Job, random: np.random.Generator) -> Floats:
    """Small random edges and silent heads, so that the network begins as the job's linear model."""
    parameters = np.zeros(wiring.size)
    parameters[: wiring.scale_at] = sd * random.standard_normal(wiring.scale_at)
    parameters[wiring.scale_at : wiring.shift_at] = 1
    parameters[wiring.biases_at : wiring.slopes_at] = np.tile(job.start[0], wiring.layers)
    parameters[wiring.slopes_at :] = job.start[1:].ravel()
    return parameters


def new_stack(
    jobs: Sequence[Job], first: Callable[[Job, np.random.Generator], Floats], normalised: int, dtype: np.dtype
) -> Stack:
    """Models with their ``first`` parameters, and so many ``normalised`` units."""
    randoms = [np.random.default_rng(job.seed) for job in jobs]
    parameters = np.array(list(map(first, jobs, randoms)), dtype)
    rows = np.zeros((len(jobs), max(len(job.fit) + len(job.validation) for job in jobs)), np.int64)
    for padded, job in zip(rows, jobs, strict=True):
        padded[: len(job.fit) + len(job.validation)] = np.concatenate([job.fit, job.validation])
    return Stack(
        parameters=parameters,
        means=np.zeros((len(jobs), normalised), dtype),
        variances=np.ones((len(jobs), normalised), dtype),
        first_moments=np.zeros_like(parameters),
        second_moments=np.zeros_like(parameters),
        steps=np.zeros(len(jobs), np.int64),
        keys=np.array([random.integers(1 << 62) for random in randoms]),
        views=np.array([job.view for job in jobs]),
        rows=rows,
        fitted=np.array([len(job.fit) for job in jobs]),
        validation_sizes=np.array([len(job.validation) for job in jobs]),
        targets=np.array([job.targets for job in jobs], np.float64),
    )


def _begin(wiring: Wiring, loss: Loss, settings: Settings, views: Floats, jobs: Sequence[Job]) -> tuple[Stack, Epoch]:
    stack = new_stack(jobs, partial(initial_parameters, wiring, settings.initial_spread), wiring.hidden, views.dtype)
    steps = Steps(int(loss), settings.batch_size, settings.dropout, settings.weight_decay)
    batch = new_batch(wiring, settings.batch_size, views.dtype)
    train: Callable[[Floats, Bools, Batch, Floats], None] = partial(run_epoch, wiring, stack, views, steps)
    if settings.device != "cpu":
        from pathlens.models.binn.device_epoch import DeviceEpoch

        train = DeviceEpoch(wiring, stack, views, steps, settings.device)
    return stack, lambda rates, active, losses: train(rates, active, batch, losses)


def _fit_stack(
    begin: Begin, settings: Settings, views: Floats, jobs: Sequence[Job], stop: Event | None = None
) -> tuple[Weights, Floats]:
    stack, train = begin(views, jobs)
    schedule = Plateau(len(jobs), settings, start_fitted=jobs[0].weights.size > 0)
    now = (stack.parameters, stack.means, stack.variances)
    best = [array.copy() for array in now] if settings.patience else now
    losses = np.full((settings.epochs, len(jobs), 2), np.nan)
    for epoch in losses:
        if (stop and stop.is_set()) or not schedule.active.any():
            break
        train(schedule.rates, schedule.active, epoch)
        improved = schedule.update(epoch[:, 1])
        if settings.patience:
            for kept, array in zip(best, now, strict=True):
                kept[improved] = array[improved]
    return Weights(*best), losses.swapaxes(0, 1)


def fit(
    wiring: Wiring,
    loss: Loss,
    views: Floats,
    jobs: Sequence[Job],
    settings: Settings,
    advance: Advance = lambda steps: None,
) -> tuple[Weights, Floats]:
    """Each job's weights at its best epoch, and its losses."""
    return fit_stacks(partial(_begin, wiring, loss, settings), wiring.size, views, jobs, settings, advance)


def fit_stacks(
    begin: Begin, parameters: int, views: Floats, jobs: Sequence[Job], settings: Settings, advance: Advance
) -> tuple[Weights, Floats]:
    """Train models of so many ``parameters`` in stacks: on threads, a device or a cluster."""
    on_cpu = settings.device == "cpu"
    size = min(_STACK_PARAMETERS // parameters, len(jobs) // (2 * workers()))
    size = max(1, size if on_cpu else _DEVICE_PARAMETERS // parameters)
    stacks = [jobs[first : first + size] for first in range(0, len(jobs), size)]
    stop = Event()
    trained, losses = [], []
    fit_stack = partial(_fit_stack, begin, settings)
    if settings.scheduler is not None:
        results = on_cluster(settings.scheduler, fit_stack, views, stacks)
    elif on_cpu:
        results = in_threads(lambda part: fit_stack(views, part, stop), stacks, stop)
    else:
        results = (fit_stack(views, part) for part in stacks)
    for weights, history in results:
        trained.append(weights)
        losses.append(history)
        advance(len(weights))
    return Weights.joined(trained), np.concatenate(losses)


def outputs(wiring: Wiring, weights: Weights, x: Floats) -> Floats:
    """The ensemble's f for ``x[sample, input]``: the mean over its models, ``[sample, output]``."""
    batch, rows = new_batch(wiring, 32, x.dtype), np.arange(len(x))
    models = zip(weights.parameters, weights.means, weights.variances, strict=True)
    return np.mean([evaluate(wiring, *model, x, rows, batch) for model in models], axis=0)
