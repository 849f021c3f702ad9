"""The BINN in plain torch. This form defines the model; tests hold the CPU kernel to it."""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn

from pathlens.models.binn.training import initial_parameters
from pathlens.models.binn.wiring import EPSILON, Wiring
from pathlens.models.learner import Job
from pathlens.models.torch_training import Model


class PathwayLayer(nn.Module):
    """One weight per edge, then batch norm and tanh: ``[sample, inputs]`` to ``[sample, outputs]``.

    There is no bias, since batch norm would take it away.
    """

    sources: Tensor
    targets: Tensor

    def __init__(self, sources: Tensor, targets: Tensor, outputs: int) -> None:
        super().__init__()
        self.register_buffer("sources", sources)
        self.register_buffer("targets", targets)
        self.weight = nn.Parameter(torch.randn(len(sources)))
        self.norm = nn.BatchNorm1d(outputs, eps=EPSILON)
        self.tanh = nn.Tanh()

    def forward(self, x: Tensor) -> Tensor:
        sums = x.new_zeros(len(x), self.norm.num_features)
        return self.tanh(self.norm(sums.index_add(1, self.targets, x[:, self.sources] * self.weight)))


class Binn(Model):
    """Sparse layers with a head on each. It takes ``[sample, inputs + covariates]``."""

    def __init__(self, wiring: Wiring, dropout: float = 0.0, spread: float = 0.01) -> None:
        super().__init__()
        self.wiring, self.spread = wiring, spread
        sizes = np.bincount(wiring.layer_of).tolist()
        firsts = np.cumsum([0, wiring.inputs, *sizes])
        targets = np.repeat(np.arange(wiring.hidden), np.diff(wiring.starts))
        self.layers = nn.ModuleList()
        for layer, size in enumerate(sizes):
            edges = wiring.layer_of[targets] == layer
            ends = wiring.sources[edges] - firsts[layer], targets[edges] + wiring.inputs - firsts[layer + 1]
            self.layers.append(PathwayLayer(torch.tensor(ends[0]), torch.tensor(ends[1]), size))
        self.dropouts = nn.ModuleList(nn.Dropout(dropout) for _ in sizes)
        self.heads = nn.ModuleList(nn.Linear(size, wiring.outputs) for size in sizes)
        self.squashes = nn.ModuleList(nn.Sigmoid() if wiring.sigmoid_heads else nn.Identity() for _ in sizes)
        self.slopes = nn.Parameter(torch.zeros(wiring.covariates, wiring.outputs))

    def head_outputs(self, x: Tensor) -> list[Tensor]:
        """Each head's ``[sample, output]``. Covariates enter every head through the same slopes."""
        offset = x[:, self.wiring.inputs :] @ self.slopes
        x = x[:, : self.wiring.inputs]
        outputs = []
        for layer, dropout, head, squash in zip(self.layers, self.dropouts, self.heads, self.squashes, strict=True):
            x = dropout(layer(x))
            outputs.append(squash(head(x) + offset))
        return outputs

    def forward(self, x: Tensor) -> Tensor:
        """The explained output f, ``[sample, output]``: the mean of the heads (equation 1 if they are sigmoids)."""
        return torch.stack(self.head_outputs(x)).mean(0)

    def parts(self) -> list[Tensor]:
        """The parameters in the order of a model's vector. A head's weights lie there transposed."""
        layers = [layer for layer in self.layers if isinstance(layer, PathwayLayer)]
        heads = [head for head in self.heads if isinstance(head, nn.Linear)]
        return [
            *(layer.weight for layer in layers),
            *(layer.norm.weight for layer in layers),
            *(layer.norm.bias for layer in layers),
            *(head.weight.T for head in heads),
            *(head.bias for head in heads),
            self.slopes,
        ]

    def begin(self, job: Job) -> None:
        parameters = initial_parameters(self.wiring, job, self.spread, np.random.default_rng(job.seed))
        self.load(replace(self.weights(), parameters=parameters[None]), 0)
