import numpy as np
import pytest
import torch

from dense_binn import dense_binn, flat, random_weights, set_dropout, sparse_binn
from examples import random_network
from pathlens.models.binn import kernel
from pathlens.models.binn.training import outputs
from pathlens.models.binn.wiring import wire
from pathlens.models.compute.lanes import scalars


def torch_gradients(module, x, pull):
    """The output in training mode, and the gradient of its product with ``pull`` in the kernel's order."""
    output = module.train()(torch.tensor(x))
    (output * torch.tensor(pull)).sum().backward()
    layers = list(module.layers)
    edges = [
        layer.linear.weight.grad[layer.edges] if hasattr(layer, "edges") else layer.weight.grad for layer in layers
    ]
    norms = [layer.norm.weight.grad for layer in layers] + [layer.norm.bias.grad for layer in layers]
    heads = [head.weight.grad.T for head in module.heads] + [head.bias.grad for head in module.heads]
    return output.detach().numpy(), flat([*edges, *norms, *heads, module.slopes.grad])


@pytest.mark.parametrize("samples", [2, 13, 32])
@pytest.mark.parametrize("sigmoid", [False, True])
@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float64, 1e-9), (np.float32, 2e-3)])
def test_kernel_sparse_and_dense_networks_agree_in_outputs_and_gradients(samples, sigmoid, dtype, tolerance):
    wiring = wire(random_network(), 3, covariates=2, sigmoid_heads=sigmoid)
    weights, random = random_weights(wiring, dtype=dtype), np.random.default_rng(1)
    x, pull = (random.normal(size=(samples, width)).astype(dtype) for width in (wiring.inputs + 2, 3))
    sparse, dense = sparse_binn(wiring, weights), dense_binn(wiring, weights)
    for module in (sparse, dense):
        np.testing.assert_allclose(outputs(wiring, weights, x), module(torch.tensor(x)).detach(), atol=tolerance)

    batch = kernel.new_batch(wiring, 32, dtype)
    scalars(batch.values)[:] = 1e3  # Padding must not matter.
    kernel.gather(wiring, x, np.arange(samples), batch)
    kernel.draw_dropout(batch.gates, 0.25, 7)
    factors = scalars(batch.gates)[:, :samples].T.copy()
    found, gradients = np.empty_like(pull), np.empty(wiring.size, dtype)
    kernel.forward(wiring, weights.parameters[0], weights.means[0], weights.variances[0], batch, samples, 0.1)
    kernel.mean_of_heads(wiring, batch, found)
    kernel.to_heads(wiring, pull, batch)
    kernel.backward(wiring, weights.parameters[0], batch, samples, gradients)

    for module in (sparse, dense):
        set_dropout(module, factors)
        expected, expected_gradients = torch_gradients(module, x, pull)
        np.testing.assert_allclose(found, expected, atol=tolerance)
        np.testing.assert_allclose(gradients, expected_gradients, atol=tolerance * np.abs(expected_gradients).max())
        np.testing.assert_allclose(
            weights.variances[0], flat(layer.norm.running_var for layer in module.layers), rtol=tolerance
        )


def test_dropout_drops_its_share_and_keeps_the_mean():
    batch = kernel.new_batch(wire(random_network((900, 800)), 2), 32, np.float32)
    kernel.draw_dropout(batch.gates, 0.2, 3)
    assert (scalars(batch.gates) == 0).mean() == pytest.approx(0.2, abs=0.01)
    assert scalars(batch.gates).mean() == pytest.approx(1, abs=0.02)
