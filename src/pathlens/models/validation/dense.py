"""The PathGNN paper's two neural controls: a plain network, and one whose first layer follows the pathways."""

from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

from pathlens.models.training.objective import Loss
from pathlens.models.training.torch_training import Model, PortableDropout, TorchPredictor
from pathlens.values.network import Network
from pathlens.values.settings import Settings

_HIDDEN = (128, 64, 16)
_FIRST = 855


class Dense(Model):
    """``mask[unit, input]`` limits the first layer. Covariates join after it."""

    def __init__(self, inputs: int, covariates: int, outputs: int, mask: Tensor | None) -> None:
        super().__init__()
        self.first = nn.Linear(inputs, _FIRST if mask is None else len(mask))
        self.register_buffer("mask", mask, persistent=False)
        if mask is not None:
            self.first.weight.data = torch.randn_like(mask) / mask.sum(1, keepdim=True).clamp(min=1).sqrt()
        sizes = pairwise((self.first.out_features + covariates, *_HIDDEN))
        layers = [module for pair in sizes for module in (nn.Linear(*pair), nn.ReLU())]
        self.rest = nn.Sequential(*layers, PortableDropout(0.4), nn.Linear(_HIDDEN[-1], outputs))

    def forward(self, x: Tensor) -> Tensor:
        inputs, weight = self.first.in_features, self.first.weight
        hidden = nn.functional.linear(
            x[:, :inputs], weight * self.mask if isinstance(self.mask, Tensor) else weight, self.first.bias
        )
        return self.rest(torch.cat([hidden.relu(), x[:, inputs:]], 1))


def dense_controls(
    network: Network, covariates: int, outputs: int, loss: Loss, settings: Settings
) -> dict[str, TorchPredictor]:
    inputs, first = len(network.inputs), network.layers[network.sources] == 0
    _, units = np.unique(network.targets[first], return_inverse=True)
    mask = torch.zeros(units.max() + 1, inputs)
    mask[units, network.sources[first].tolist()] = 1
    plain = replace(settings, learning_rate=0.001, weight_decay=0.0001)
    return {
        name: TorchPredictor(partial(Dense, inputs, covariates, outputs, chosen), loss, plain)
        for name, chosen in (("dnn", None), ("pathway_dnn", mask))
    }
