"""A BINN as dense, masked torch layers: the reference for the sparse module, the kernel and Deep SHAP."""

import numpy as np
import torch
from torch import nn

from pathlens.models.binn.module import Binn
from pathlens.values.fitted import Weights


def random_weights(wiring, models=1, seed=0, dtype=np.float64):
    random = np.random.default_rng(seed)
    arrays = random.normal(0, 0.7, (models, wiring.size)), random.normal(0, 0.3, (models, wiring.hidden))
    return Weights(*(array.astype(dtype) for array in (*arrays, random.uniform(0.5, 2, (models, wiring.hidden)))))


class Gate(nn.Module):
    """Dropout with given factors."""

    def __init__(self, factors):
        super().__init__()
        self.factors = factors

    def forward(self, x):
        return x * self.factors


class DenseLayer(nn.Module):
    def __init__(self, sparse, inputs):
        super().__init__()
        self.linear = nn.Linear(inputs, sparse.norm.num_features, bias=False, dtype=sparse.weight.dtype)
        self.edges = sparse.targets, sparse.sources
        self.mask = torch.zeros_like(self.linear.weight)
        self.mask[self.edges] = 1
        with torch.no_grad():
            self.linear.weight[self.edges] = sparse.weight
        self.norm, self.tanh = sparse.norm, nn.Tanh()

    def forward(self, x):
        return self.tanh(self.norm(x @ (self.linear.weight * self.mask).T))


def sparse_binn(wiring, weights, model=0):
    module = Binn(wiring).to(torch.tensor(weights.parameters).dtype).eval()
    module.load(weights, model)
    return module


def dense_binn(wiring, weights, model=0):
    module = sparse_binn(wiring, weights, model)
    widths = [wiring.inputs, *(layer.norm.num_features for layer in module.layers)]
    module.layers = nn.ModuleList(map(DenseLayer, module.layers, widths))
    return module.eval()


def set_dropout(module, factors):
    """``factors`` is [sample, hidden]."""
    module.dropouts = nn.ModuleList(
        map(Gate, torch.tensor(factors).split([head.in_features for head in module.heads], 1))
    )


def flat(tensors):
    return torch.cat([tensor.reshape(-1) for tensor in tensors]).detach().numpy()
