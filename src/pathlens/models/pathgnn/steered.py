"""A PathGNN that the evidence steers: it starts as a linear model, and its encoder reads where the evidence lies."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

from pathlens.models.pathgnn.architecture import Architecture
from pathlens.models.pathgnn.engines import Engine
from pathlens.models.pathgnn.module import Head, PathGnn
from pathlens.models.steered.wiring import to_outputs
from pathlens.models.training.learner import Job
from pathlens.values.arrays import Floats, Ints
from pathlens.values.fitted import Weights
from pathlens.values.graphs import Topology

ENCODED = 64
"""The most graphs that one model's encoder reads."""


def part_of(topology: Topology, graphs: Ints) -> tuple[Topology, Ints]:
    """Those graphs alone, which are in order; and their members' places among all."""
    sizes = np.diff(topology.starts)
    kept = np.repeat(np.isin(np.arange(len(sizes)), graphs), sizes)
    number, edges, members = kept.cumsum() - 1, kept[topology.sources], np.flatnonzero(kept[topology.member_nodes])
    ends = number[topology.sources[edges]], number[topology.targets[edges]], topology.directed[edges]
    ties = number[topology.member_nodes[members]], topology.member_inputs[members], topology.unit_graphs[:0]
    return Topology(np.append(0, sizes[graphs].cumsum()), *ends, *ties), members


class SteeredPathGnn(PathGnn):
    """f is the head's output plus a linear term in the genes.

    A gene's budget is split among its graphs by ``routes[view, channel, member]``: the last view's, until it trains.
    The graphs that get most are encoded, and genes and scores are scaled by the root of what they get. So a gene in
    many pathways has no more say than a gene in one.
    """

    factors: Tensor

    def __init__(
        self,
        whole: Topology,
        architecture: Architecture,
        engine_for: Callable[[Topology], Engine],
        head: Head,
        routes: Floats,
        inputs: int,
    ) -> None:
        super().__init__(whole, architecture, None, head)
        self._whole, self._engine_for, self._of_views, self._routes = whole, engine_for, routes, routes[-1]
        self.gene_weights = nn.Parameter(torch.zeros(routes.shape[1], inputs))
        self.budgets = nn.Parameter(torch.ones(routes.shape[1], inputs), requires_grad=False)
        self.register_buffer("factors", torch.tensor(to_outputs(head.last.out_features)), persistent=False)

    @torch.no_grad()
    def begin(self, job: Job) -> None:
        super().begin(job)
        self._routes = self._of_views[job.view]
        self.gene_weights.copy_(torch.tensor(job.weights / job.budgets))
        self.budgets.copy_(torch.tensor(job.budgets))
        self._focus()

    def load(self, weights: Weights, model: int) -> None:
        super().load(weights, model)
        self._focus()

    def _focus(self) -> None:
        whole, graph_of = self._whole, self._whole.member_graphs
        gets = (self.budgets.cpu().numpy()[:, whole.member_inputs] * self._routes).sum(0) + 1e-30
        totals, largest = np.bincount(graph_of, gets), np.zeros(len(whole.starts) - 1)
        np.maximum.at(largest, graph_of, gets)
        graphs = np.sort(np.argsort(-totals, kind="stable")[: self.head.scores])
        part, members = part_of(whole, graphs)
        self.engine, self.scored, self.scored_members = self._engine_for(part), graphs, members
        self.read(part, np.sqrt(gets / largest[graph_of])[members], np.sqrt(totals / totals.max())[graphs])

    @property
    def linear(self) -> Tensor:
        """``[channel, input]``."""
        return self.gene_weights * self.budgets

    def member_slopes(self) -> Floats:
        """The linear term's weights, split along the routes: ``[output, member]``."""
        routed = self.linear.cpu().numpy()[:, self._whole.member_inputs] * self._routes
        return self.factors.cpu().numpy().T @ routed

    def forward(self, x: Tensor) -> Tensor:
        return super().forward(x) + x[:, : self.budgets.shape[1]] @ self.linear.T @ self.factors
