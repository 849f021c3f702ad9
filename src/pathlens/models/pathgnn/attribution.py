"""Integrated gradients (Sundararajan et al. 2017) for PathGNN: from the output to scores, and from scores to genes.

Both start at zero, which for standardised inputs and scores is the mean patient. A linear term's
attributions are exact, and follow the routes.
"""

from functools import cache

import numpy as np
import torch
from captum.attr import IntegratedGradients
from scipy import sparse, special
from torch import Tensor

from pathlens.models.pathgnn.engines import Engine
from pathlens.models.pathgnn.geometric import Encoder
from pathlens.models.pathgnn.module import Head, PathGnn
from pathlens.models.pathgnn.steered import SteeredPathGnn
from pathlens.values.arrays import Floats, Ints
from pathlens.values.graphs import Topology
from pathlens.values.network import Network

_GAP = 0.005
"""A sample's gene attributions may miss the changes of its scores by this share, summed over the graphs."""
_GENE_STEPS = (4, 8, 16, 64, 256, 1024)
_HEAD_STEPS = 64
_NODES_AT_ONCE = 3_200_000


def head_multipliers(head: Head, inputs: Tensor, *, centred: bool) -> Floats:
    """The mean gradient on the way to ``inputs``, ``[sample, output, input]``. Logits are first ``centred``."""

    def output(x: Tensor) -> Tensor:
        outputs = head(x)
        return outputs - outputs.mean(1, keepdim=True) if centred else outputs

    method, outputs = IntegratedGradients(output, multiply_by_inputs=False), head.last.out_features
    given = inputs.detach().requires_grad_()
    slopes = [
        method.attribute(given, target=target, n_steps=_HEAD_STEPS).float() for target in range(outputs - centred)
    ]
    # Centred logits sum to zero, so the last follows from the others.
    return torch.stack([*slopes, -sum(slopes)] if centred else slopes, 1).detach().cpu().numpy()  # type: ignore[list-item]


@cache
def _quadrature(steps: int) -> Floats:
    """Gauss-Legendre's places between 0 and 1, and their weights."""
    places, weights = special.roots_legendre(steps)
    return np.array([(places + 1) / 2, weights / 2])


def _mean_slopes(engine: Engine, encoder: Encoder, nodes: Tensor, levels: Tensor, steps: int) -> Tensor:
    """The mean gradient of its graph's score on the way to ``nodes[node, sample]``."""
    places, weights = torch.tensor(_quadrature(steps)).to(nodes)
    size, means = max(1, _NODES_AT_ONCE // (len(nodes) * steps)), []
    for some, kept in zip(nodes.split(size, 1), levels.split(size, 1), strict=True):
        points = (some[..., None] * places).flatten(1).requires_grad_()
        scores = engine(encoder, points, kept.repeat_interleave(steps, 1))[0]
        means.append((torch.autograd.grad(scores.sum(), points)[0].view(*some.shape, steps) * weights).sum(2))
    return torch.cat(means, 1)


def member_parts(module: PathGnn, x: Tensor) -> tuple[Tensor, Floats]:
    """The head's inputs, and each member's part in its graph's score as the head sees it, ``[sample, member]``.

    Pooling keeps the nodes that it keeps for the sample itself, since a change of them is a jump with no gradient.
    Until a sample's parts add up, those of its graphs that miss most take more steps.
    """
    engine, encoder, nodes = module.engine, module.encoder, module.node_values(x)
    scores, levels = engine(encoder, nodes)
    changes = scores - engine(encoder, nodes * 0, levels)[0]
    allowed = _GAP * (changes.abs() * module.precision).sum(1, keepdim=True) + 1e-4
    slopes = _mean_slopes(engine, encoder, nodes, levels, _GENE_STEPS[0])
    for steps in _GENE_STEPS[1:]:
        sums = torch.zeros_like(changes.T).index_add_(0, module.graph_of, slopes * nodes).T
        gaps = (sums - changes).abs() * module.precision
        pending = (gaps.sum(1, keepdim=True) > allowed) & (gaps > allowed / gaps.shape[1])
        for graph in pending.any(0).nonzero()[:, 0].tolist():
            own = slice(*module.starts[graph : graph + 2]), pending[:, graph]
            slopes[own] = _mean_slopes(engine.of_graph(graph), encoder, nodes[own], levels[own], steps)
    slopes *= module.precision[module.graph_of, None]
    return module.head_inputs(x, scores), (slopes[module.members[0]] * module.member_values(x)).T.cpu().numpy()


class Routes:
    """Carries attributions of scores and members onto a run's units and edges.

    Pathways that share a graph each show its whole attribution, but split its flows. A pathway passes what it has
    and what it gets on to its parents in equal parts.
    """

    def __init__(self, network: Network, topology: Topology) -> None:
        units, edges, graphs = len(network.ids), len(network.sources), len(topology.starts) - 1
        self._inputs = len(network.inputs)
        self._member_graphs, self._inputs_of_members = topology.member_graphs, topology.member_inputs
        self._scored = np.flatnonzero(topology.unit_graphs >= 0)
        self._graphs = topology.unit_graphs[self._scored]
        shares = 1 / np.bincount(self._graphs)[self._graphs]
        self._own = sparse.csr_array((shares, (self._graphs, self._scored)), (graphs, units), np.float32)

        by_unit = self._own[self._member_graphs].tocoo()
        at = np.searchsorted(
            network.targets * units + network.sources,
            by_unit.col.astype(int) * units + topology.member_inputs[by_unit.row],
        )
        members = len(topology.member_inputs)
        self._member_edges = sparse.csr_array((by_unit.data, (by_unit.row, at)), (members, edges))
        ones, places = np.ones(members, np.float32), np.arange(members)
        self._member_inputs = sparse.csr_array((ones, (places, topology.member_inputs)), (members, units))
        self._to_graphs = sparse.csr_array((ones, (places, self._member_graphs)), (members, graphs))

        upper = np.flatnonzero(network.sources >= self._inputs)
        parts = 1 / np.bincount(network.sources)[network.sources[upper]]
        self._upper_edges = sparse.csr_array((parts, (network.sources[upper], upper)), (units, edges), np.float32)
        step = sparse.csr_array((parts, (network.sources[upper], network.targets[upper])), (units, units), np.float32)
        self._totals = front = self._own
        while front.nnz:
            front = front @ step
            self._totals = self._totals + front

    def of_members(self, shares: Floats, inputs: Ints) -> Floats:
        """``shares[..., edge]`` as each member's share of its input, which ``inputs`` names."""
        own = shares.reshape(-1, shares.shape[-1]) @ self._member_edges.T
        own /= np.array([np.bincount(inputs, each)[inputs] for each in own])
        return own.reshape(*shares.shape[:-1], -1).astype(np.float32)

    def attribute(self, module: PathGnn, x: Tensor, *, centred: bool) -> tuple[Floats, Floats]:
        """One model's attributions of all scores and covariates, and of all members; a row per sample and output."""
        inputs, parts = member_parts(module, x)
        multipliers, graphs = head_multipliers(module.head, inputs, centred=centred), self._own.shape[0]
        shape, columns = multipliers.shape[:2], np.append(module.scored, graphs + np.arange(module.head.covariates))
        of_inputs = np.zeros((*shape, graphs + module.head.covariates), np.float32)
        of_members = np.zeros((*shape, len(self._member_graphs)), np.float32)
        if isinstance(module, SteeredPathGnn):
            slopes = module.member_slopes()
            of_members += (slopes - centred * slopes.mean(0)) * x.cpu().numpy()[:, None, self._inputs_of_members]
            of_inputs[..., :graphs] = (of_members.reshape(-1, slopes.shape[1]) @ self._to_graphs).reshape(*shape, -1)
        of_inputs[..., columns] += multipliers * inputs.cpu().numpy()[:, None]
        scores = module.graph_of[module.members[0]].cpu().numpy()
        of_members[..., module.scored_members] += multipliers.take(scores, axis=2) * parts[:, None]
        return of_inputs.reshape(-1, of_inputs.shape[2]), of_members.reshape(-1, of_members.shape[2])

    def units(self, of_inputs: Floats, of_members: Floats) -> Floats:
        """``[row, unit + covariate]``."""
        of_scores, of_covariates = np.split(of_inputs, [self._own.shape[0]], axis=1)
        attributions = of_scores @ self._totals + of_members @ self._member_inputs
        attributions[:, self._scored] = of_scores[:, self._graphs]
        return np.column_stack([attributions, of_covariates])

    def flows(self, of_inputs: Floats, of_members: Floats) -> tuple[Floats, Floats]:
        """``[row, edge]``, and what each pathway gives to the output, ``[row, hidden unit]``."""
        of_scores = of_inputs[:, : self._own.shape[0]]
        flows = of_members @ self._member_edges + of_scores @ self._totals @ self._upper_edges
        return flows, (of_scores @ self._own)[:, self._inputs :]
