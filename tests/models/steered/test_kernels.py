"""The steered BINN's kernels against plain torch and captum."""

import numpy as np
import pytest
import torch
from captum.attr import DeepLiftShap

from examples import network_of
from pathlens.models.binn.epoch import Steps
from pathlens.models.binn.training import new_stack
from pathlens.models.steered.deep_shap import deep_shap
from pathlens.models.steered.kernel import new_batch, run_epoch
from pathlens.models.steered.module import SteeredBinn
from pathlens.models.steered.steering import budgets
from pathlens.models.steered.wiring import connect
from pathlens.models.training.learner import Job
from pathlens.models.training.objective import Loss
from pathlens.values.fitted import Weights

# Inputs 10 and 11 are in no pathway. 12 has two parents, 14 has members of its own, and 15 and 16 are roots.
EDGES = [*((unit, 12) for unit in range(5)), *((unit, 13) for unit in range(3, 8)), (8, 14), (0, 14), (9, 16)]
NETWORK = network_of([0] * 12 + [1, 1, 1, 2, 2], [*EDGES, (12, 14), (13, 14), (12, 16), (14, 15)])
RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(70, 14)).astype(np.float32)


def model_for(outputs, size=1.0):
    circuit = connect(NETWORK, outputs, 2)
    routes = RANDOM.random((circuit.channels, len(NETWORK.sources)))
    routes = np.array([each / np.bincount(NETWORK.sources, each)[NETWORK.sources] for each in routes], np.float32)
    parameters = RANDOM.normal(size=(1, circuit.size)).astype(np.float32)
    parameters[:, : circuit.gains_at] *= size
    module = SteeredBinn(circuit, routes[None]).eval()
    module.load(Weights(parameters, parameters[:, :0], parameters[:, :0]), 0)
    return circuit, routes, parameters, module


@pytest.mark.parametrize("outputs", [2, 3])
def test_training_takes_torchs_steps(outputs):
    circuit, routes, parameters, module = model_for(outputs)
    labels, scales = np.arange(70) % outputs, RANDOM.random((1, circuit.gains_at)).astype(np.float32)
    job = Job(0, np.arange(30), np.arange(30, 70), np.column_stack([labels, np.ones(70)]), np.zeros((3, outputs)), (0,))
    stack = new_stack([job], lambda *_: parameters[0], 0, X.dtype)._replace(means=scales)
    module.budgets.copy_(torch.tensor(scales).reshape(module.budgets.shape))
    optimiser, losses = torch.optim.Adam(module.parameters(), 0.01), np.zeros((1, 2))

    def loss(rows):
        return torch.nn.functional.cross_entropy(module(torch.tensor(X[rows])), torch.tensor(labels[rows]))

    for _ in range(5):
        steps, batch = Steps(int(Loss.SOFTMAX), 32, 0.0, 0.0), new_batch(circuit, 32, X.dtype)
        run_epoch(circuit, stack, X[None], routes[None], steps, np.array([0.01]), np.ones(1, bool), batch, losses)
        optimiser.zero_grad()
        loss(job.fit).backward()
        optimiser.step()
    np.testing.assert_allclose(stack.parameters, module.weights().parameters, atol=1e-4)
    assert losses[0, 1] == pytest.approx(loss(job.validation).item(), abs=1e-4)


@pytest.mark.filterwarnings("ignore:Setting forward, backward hooks")
@pytest.mark.parametrize(("outputs", "size"), [(1, 1.0), (2, 0.005), (3, 0.3)])
def test_attributions_are_captums_and_flows_add_up(outputs, size):
    circuit, routes, parameters, module = model_for(outputs, size)
    (explained,) = deep_shap(circuit, parameters, routes, X[:20], X[20:])
    x, background = torch.tensor(X[:20], requires_grad=True), torch.tensor(X[20:])
    for output in range(outputs):
        expected = DeepLiftShap(module).attribute(x, background, target=output).detach()
        np.testing.assert_allclose(
            explained.attributions[:, output, np.r_[:12, 17:19]], expected, atol=1e-4 * size, rtol=1e-3
        )
    changes = (module.pathways(x) - module.pathways(background).mean(0)).detach().numpy()
    np.testing.assert_allclose(
        explained.attributions[:, -1, 12:17], changes[:, -1] / (2 if outputs == 2 else 1), atol=1e-4 * size, rtol=1e-3
    )
    for ends, units in ((NETWORK.targets, range(12, 17)), (NETWORK.sources, [*range(10), 12, 13, 14])):
        for unit in units:
            np.testing.assert_allclose(
                explained.flows[..., ends == unit].sum(2), explained.attributions[..., unit], atol=1e-5
            )
    np.testing.assert_allclose(explained.magnitudes[0], np.abs(explained.attributions).sum(0), rtol=1e-4)


def test_with_the_roots_masked_only_molecules_outside_all_pathways_count():
    x, module = torch.tensor(X, requires_grad=True), model_for(1)[3]
    module(x, torch.tensor([1, 1, 1, 0, 0.0])).sum().backward()
    assert np.flatnonzero(x.grad.abs().sum(0)).tolist() == [10, 11, 12, 13]


def test_a_few_changed_molecules_take_most_of_the_budget_and_many_share_it():
    few, many = (budgets(RANDOM.normal(size=1000) + 5 * (np.arange(1000) < count)) for count in (10, 500))
    assert few[:10].sum() > 0.9 * few.sum()
    assert many[:10].sum() < 0.05 * many.sum()
    assert few.min() > 0
