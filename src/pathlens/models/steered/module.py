"""The steered BINN in plain torch. This form defines the model; tests hold the CPU kernels to it."""

import numpy as np
import torch
from torch import Tensor, nn

from pathlens.models.steered.wiring import CEILING, Circuit, first_parameters, to_outputs
from pathlens.models.training.learner import Job
from pathlens.models.training.torch_training import Model, PortableDropout
from pathlens.values.arrays import Floats


class SteeredBinn(Model):
    """It takes ``[sample, input + covariate]``. It has ``routes[view, channel, edge]``; the last, until it trains."""

    routes: Tensor
    budgets: Tensor
    sources: Tensor
    targets: Tensor
    outside: Tensor
    roots: Tensor
    factors: Tensor

    def __init__(
        self,
        circuit: Circuit,
        routes: Floats,
        dropout: float = 0.0,
    ) -> None:
        super().__init__()
        self.circuit, self._of_views = circuit, routes
        self.molecule_weights = nn.Parameter(torch.zeros(circuit.channels, circuit.inputs))
        self.gains = nn.Parameter(torch.ones(circuit.channels, circuit.hidden))
        self.biases = nn.Parameter(torch.zeros(circuit.outputs))
        self.slopes = nn.Parameter(torch.zeros(circuit.covariates, circuit.outputs))
        self.tanh, self.dropout = nn.Tanh(), PortableDropout(dropout)
        targets = np.repeat(np.arange(circuit.hidden), np.diff(circuit.starts))
        indexes = {"sources": circuit.sources, "targets": targets, "outside": circuit.outside, "roots": circuit.roots}
        arrays: dict[str, np.ndarray] = {name: each.astype(np.int64) for name, each in indexes.items()}
        arrays |= {
            "routes": routes[-1],
            "budgets": np.ones_like(self.molecule_weights.detach()),
            "factors": to_outputs(circuit.outputs),
        }
        for name, array in arrays.items():
            self.register_buffer(name, torch.tensor(array), persistent=False)
        self._members = np.flatnonzero(circuit.sources < circuit.inputs).tolist()
        # A pathway's edges to its parents are taken once all its own parts have come in.
        heights, upper = np.zeros(circuit.hidden, int), np.flatnonzero(circuit.sources >= circuit.inputs)
        parts = arrays["sources"][upper] - circuit.inputs
        for part, parent in zip(parts, targets[upper], strict=True):
            heights[parent] = max(heights[parent], heights[part] + 1)
        self._rounds = [upper[heights[parts] == height].tolist() for height in range(heights.max())]

    @torch.no_grad()
    def begin(self, job: Job) -> None:
        first = torch.tensor(first_parameters(self.circuit, job))
        self.routes.copy_(torch.tensor(self._of_views[job.view]))
        self.budgets.copy_(torch.tensor(job.budgets))
        for part, values in zip(self.parts(), first.split([part.numel() for part in self.parts()]), strict=True):
            part.copy_(values.reshape(part.shape))

    def pathways(self, x: Tensor, gates: Tensor | None = None) -> Tensor:
        """Each pathway's value ``[sample, channel, pathway]``: its members' sum, levelled off, plus its parts' values.

        ``gates[pathway]`` or ``gates[sample, pathway]`` multiply them; 0 masks a pathway with all that it holds.
        """
        edges, inputs = self._members, self.circuit.inputs
        budgeted = x[:, None, :inputs] * (self.molecule_weights * self.budgets)
        sums = x.new_zeros(len(x), *self.gains.shape)
        sums = sums.index_add(2, self.targets[edges], budgeted[..., self.sources[edges]] * self.routes[:, edges])
        values = CEILING * self.tanh(sums / CEILING) * self.gains * self.dropout(torch.ones_like(sums[:, :1]))
        factors = 1 if gates is None else gates[..., None, :]
        for edges in self._rounds:
            passed = (values * factors)[..., self.sources[edges] - inputs] * self.routes[:, edges]
            values = values.index_add(2, self.targets[edges], passed)
        return values * factors

    def forward(self, x: Tensor, gates: Tensor | None = None) -> Tensor:
        """The explained output f, ``[sample, output]``."""
        direct = x[:, self.outside] @ (self.molecule_weights * self.budgets)[:, self.outside].T
        channels = self.pathways(x, gates)[..., self.roots].sum(2) + direct
        return channels @ self.factors + self.biases + x[:, self.circuit.inputs :] @ self.slopes
