"""The BINN in plain torch. This form defines the model; tests hold the CPU kernel to it."""

import numpy as np
import torch
from torch import Tensor, nn

from pathlens.models.binn.wiring import EPSILON, Wiring
from pathlens.models.training.torch_training import Model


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

    def sums(self, x: Tensor) -> Tensor:
        return x.new_zeros(len(x), self.norm.num_features).index_add(1, self.targets, x[:, self.sources] * self.weight)

    def gains(self) -> Tensor:
        """The slope of batch norm outside training."""
        return self.norm.weight * (self.norm.get_buffer("running_var") + EPSILON).rsqrt()

    def forward(self, x: Tensor) -> Tensor:
        return self.tanh(self.norm(self.sums(x)))


class Binn(Model):
    """Sparse layers with a head on each. It takes ``[sample, inputs + covariates]``."""

    def __init__(self, wiring: Wiring, dropout: float = 0.0) -> None:
        super().__init__()
        self.wiring = wiring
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

    def pathway_layers(self) -> list[PathwayLayer]:
        return [layer for layer in self.layers if isinstance(layer, PathwayLayer)]

    def linear_heads(self) -> list[nn.Linear]:
        return [head for head in self.heads if isinstance(head, nn.Linear)]

    def head_outputs(self, x: Tensor, gates: Tensor | None = None) -> list[Tensor]:
        """Each head's ``[sample, output]``. Covariates enter every head through the same slopes.

        ``gates[sample, hidden unit]`` are factors that take the place of dropout.
        """
        offset = x[:, self.wiring.inputs :] @ self.slopes
        x = x[:, : self.wiring.inputs]
        factors = None if gates is None else gates.split([head.in_features for head in self.linear_heads()], 1)
        outputs = []
        for at, (layer, head, squash) in enumerate(zip(self.layers, self.heads, self.squashes, strict=True)):
            x = self.dropouts[at](layer(x)) if factors is None else layer(x) * factors[at]
            outputs.append(squash(head(x) + offset))
        return outputs

    def forward(self, x: Tensor, gates: Tensor | None = None) -> Tensor:
        """The explained output f, ``[sample, output]``: the mean of the heads (equation 1 if they are sigmoids)."""
        return torch.stack(self.head_outputs(x, gates)).mean(0)

    def parts(self) -> list[Tensor]:
        """The parameters in the order of a model's vector. A head's weights lie there transposed."""
        layers, heads = self.pathway_layers(), self.linear_heads()
        return [
            *(layer.weight for layer in layers),
            *(layer.norm.weight for layer in layers),
            *(layer.norm.bias for layer in layers),
            *(head.weight.T for head in heads),
            *(head.bias for head in heads),
            self.slopes,
        ]
