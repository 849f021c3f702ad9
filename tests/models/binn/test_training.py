from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch

from dense_binn import flat, set_dropout, sparse_binn
from examples import random_network
from pathlens.models.binn import training
from pathlens.models.binn.epoch import Steps, random_bits, run_epoch, shuffle
from pathlens.models.binn.kernel import draw_dropout, new_batch
from pathlens.models.binn.wiring import wire
from pathlens.models.compute.lanes import scalars
from pathlens.models.training.learner import Job
from pathlens.models.training.objective import Loss, predictions
from pathlens.values.fitted import Weights
from pathlens.values.settings import Settings

RANDOM = np.random.default_rng(0)
LABELS = np.arange(60) % 3
TARGETS = np.column_stack([LABELS, np.ones(60)])
VIEWS = RANDOM.normal(size=(2, 60, 70)) + 1.5 * (LABELS[:, None] == np.arange(70) % 10)
JOBS = [
    Job(view, np.arange(size), np.arange(48, 60), TARGETS, np.zeros((1, 3)), (0, view, repeat, 0))
    for repeat, (view, size) in enumerate([(0, 31), (1, 17), (1, 26), (0, 32)])
]


def new_stack(wiring, jobs):
    return training.new_stack(jobs, partial(training.initial_parameters, wiring, 0.3), wiring.hidden, np.dtype(float))


def train_alone_in_torch(wiring, job, steps):
    """Plain torch and its Adam, on the batches and dropout masks that the model's key gives."""
    start = new_stack(wiring, [job])
    module = sparse_binn(wiring, Weights(start.parameters, start.means, start.variances)).train()
    optimiser = torch.optim.Adam(module.parameters(), 0.01, weight_decay=0.001)
    rows, key, gates = job.fit.copy(), start.keys[0], new_batch(wiring, 32, float).gates
    for step in range(1, steps + 1):
        shuffle(rows, random_bits(key, 2 * step - 1))
        draw_dropout(gates, 0.2, random_bits(key, 2 * step))
        set_dropout(module, scalars(gates)[:, : len(rows)].T.copy())
        for layer in module.layers:
            layer.norm.momentum = max(0.1, 1 / step)
        output = module(torch.tensor(VIEWS[job.view, rows]))
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(
            output.log() if wiring.sigmoid_heads else output, torch.tensor(LABELS[rows])
        ).backward()
        optimiser.step()
    return flat(module.parts()), flat(layer.norm.running_mean for layer in module.layers)


@pytest.mark.parametrize("sigmoid", [False, True])
def test_a_stacked_model_equals_the_same_model_trained_alone(sigmoid):
    wiring = wire(random_network(), 3, sigmoid_heads=sigmoid)
    stack = new_stack(wiring, JOBS)
    steps, batch = Steps(int(Loss.SHARES if sigmoid else Loss.SOFTMAX), 32, 0.2, 0.001), new_batch(wiring, 32, float)
    taken = np.array([5, 5, 2, 5])
    for step in range(5):
        run_epoch(wiring, stack, VIEWS, steps, np.full(4, 0.01), step < taken, batch, np.zeros((4, 2)))
    for model, job in enumerate(JOBS):
        parameters, means = train_alone_in_torch(wiring, job, taken[model])
        np.testing.assert_allclose(stack.parameters[model], parameters, atol=1e-6, rtol=0)
        np.testing.assert_allclose(stack.means[model], means, atol=1e-6, rtol=0)


def test_a_model_depends_on_neither_its_stack_nor_the_workers(monkeypatch):
    wiring, views, settings = wire(random_network(), 3), VIEWS.astype(np.float32), Settings(batch_size=10)
    monkeypatch.setattr(training, "workers", lambda: 1)
    together, _ = training.fit(wiring, Loss.SOFTMAX, views, JOBS * 2, settings)
    for model, job in enumerate(JOBS):
        alone, _ = training.fit(wiring, Loss.SOFTMAX, views, [job], settings)
        np.testing.assert_array_equal(alone.parameters[0], together.parameters[model])


@pytest.mark.parametrize("loss", [Loss.SHARES, Loss.COX])
def test_torch_trains_the_kernels_models(loss):
    outputs = 3 if loss == Loss.SHARES else 1
    wiring = wire(random_network(), outputs, sigmoid_heads=loss == Loss.SHARES)
    jobs = [replace(job, start=np.zeros((1, outputs)), seed=(seed,)) for seed, job in enumerate(JOBS[:2] * 2)]
    settings = Settings(batch_size=10, epochs=12, patience=2, learning_rate=0.02)
    (kernel, expected), (in_torch, losses) = (
        training.fit(wiring, loss, VIEWS, jobs, replace(settings, device=device)) for device in ("cpu", "cpu:0")
    )
    np.testing.assert_allclose(losses, expected, atol=1e-6)
    for name, values in vars(kernel).items():
        np.testing.assert_allclose(getattr(in_torch, name), values, atol=1e-5)


def test_training_stops_early_and_keeps_the_best_epoch():
    wiring, views = wire(random_network(), 3), VIEWS.astype(np.float32)
    job = replace(JOBS[0], targets=np.column_stack([np.random.default_rng(1).permutation(LABELS), np.ones(60)]))
    weights, losses = training.fit(wiring, Loss.SOFTMAX, views, [job], Settings())
    validated = losses[0, np.isfinite(losses[0, :, 1]), 1]
    assert len(validated) < Settings().epochs / 2
    chances = predictions(Loss.SOFTMAX, training.outputs(wiring, weights, views[0, job.validation]))
    loss = -np.log(chances[np.arange(12), job.targets[job.validation, 0].astype(int)]).mean()
    assert loss == pytest.approx(validated.min(), abs=1.1e-3)


def test_samples_outside_a_job_are_never_read():
    wiring, views = wire(random_network(), 3), VIEWS.astype(np.float32)
    spoiled = views.copy()
    spoiled[:, 32:48] = np.nan
    clean, dirty = (training.fit(wiring, Loss.SOFTMAX, given, JOBS, Settings())[0] for given in (views, spoiled))
    np.testing.assert_array_equal(clean.parameters, dirty.parameters)
