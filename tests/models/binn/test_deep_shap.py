import warnings
from functools import partial

import numpy as np
import pytest
import torch

from dense_binn import dense_binn, random_weights
from examples import random_network
from pathlens.models.binn import device_shap
from pathlens.models.binn.deep_shap import deep_shap
from pathlens.models.binn.wiring import wire
from pathlens.models.training.learner import Explanation

NETWORK = random_network()
UNITS = len(NETWORK.ids)


def explained(sigmoid, models=1, single_head=False, explain=deep_shap):
    wiring = wire(NETWORK, 3, covariates=2, sigmoid_heads=sigmoid)
    weights = random_weights(wiring, models, dtype=np.float32)
    if single_head:
        weights.parameters[:, wiring.heads_at : wiring.biases_at - 3 * NETWORK.layer_sizes[-1]] = 0
    background = np.random.default_rng(2).normal(size=(45, wiring.inputs + 2)).astype(np.float32)
    # Samples equal and nearly equal to the background test the slope's limit.
    x = np.concatenate([background[:3], background[3:5] + 1e-4, 2 * background[5:8]])
    blocks = [vars(block) for block in explain(wiring, weights, x, background)]
    parts = {name: [block[name] for block in blocks] for name in blocks[0]}
    found = Explanation(*(sum(each) if name == "magnitudes" else np.concatenate(each) for name, each in parts.items()))
    modules = [dense_binn(wiring, weights, model).double() for model in range(models)]
    return found, modules, torch.tensor(x).double(), torch.tensor(background).double()


class SingleHead(torch.nn.Sequential):
    """The textbook network: layers, then one linear output."""

    def forward(self, x):
        return super().forward(x) / 3


@pytest.mark.parametrize(("sigmoid", "single_head"), [(False, True), (False, False), (True, False)])
def test_input_attributions_equal_shaps(sigmoid, single_head):
    found, (module,), x, background = explained(sigmoid, single_head=single_head)
    ours = np.delete(found.attributions, np.s_[70:UNITS], axis=2)
    if single_head:
        module, x, background, ours = (
            SingleHead(*module.layers, module.heads[-1]),
            x[:, :70],
            background[:, :70],
            ours[..., :70],
        )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        import shap

        expected = shap.DeepExplainer(module, background).shap_values(x)
    assert np.abs(expected).max() > 0.01
    np.testing.assert_allclose(ours, expected.transpose(0, 2, 1), atol=1e-5)


@pytest.mark.parametrize("sigmoid", [False, True])
def test_every_layer_adds_up_and_every_units_flows_balance(sigmoid):
    found, modules, x, background = explained(sigmoid, models=3)
    change = np.mean([(module(x) - module(background).mean(0)).detach().numpy() for module in modules], axis=0)
    attributions, covariates = found.attributions[..., :UNITS], found.attributions[..., UNITS:].sum(2)
    to_head = np.concatenate([np.zeros((*change.shape, 70)), found.head_flows], axis=2)
    for layer in range(4):
        parts = attributions[..., NETWORK.layers == layer].sum(2) + to_head[..., NETWORK.layers < layer].sum(2)
        np.testing.assert_allclose(parts + covariates, change, atol=1e-5)
    inflow, outflow = (found.flows @ np.eye(UNITS)[ends] for ends in (NETWORK.targets, NETWORK.sources))
    np.testing.assert_allclose(inflow[..., 70:], attributions[..., 70:], atol=1e-5)
    np.testing.assert_allclose(outflow + to_head, attributions, atol=1e-5)


@pytest.mark.parametrize("sigmoid", [False, True])
def test_torch_explains_as_the_kernel_does(sigmoid, monkeypatch):
    monkeypatch.setattr(device_shap, "_CELLS", 20_000 if sigmoid else 200_000)
    in_torch = explained(sigmoid, 2, explain=partial(device_shap.deep_shap, device="cpu"))[0]
    for name, expected in vars(explained(sigmoid, 2)[0]).items():
        np.testing.assert_allclose(getattr(in_torch, name), expected, atol=1e-5)
