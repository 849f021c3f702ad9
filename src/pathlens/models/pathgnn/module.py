"""PathGNN whole: inputs to nodes, nodes to pathway scores, and the scores and covariates through the head."""

from collections.abc import Iterable

import numpy as np
import torch
from torch import Tensor, nn

from pathlens.models.pathgnn.architecture import Architecture
from pathlens.models.pathgnn.engines import Engine
from pathlens.models.pathgnn.geometric import Encoder
from pathlens.models.training.learner import Job
from pathlens.models.training.torch_training import Model, PortableDropout, in_batches
from pathlens.values.arrays import Floats, Ints
from pathlens.values.graphs import Topology
from pathlens.values.settings import Settings

_EPSILON = 1e-9


class Head(Model):
    """The paper's 128-32 perceptron on ``[sample, score + covariate]``.

    With ``standardise``, a linear term in the covariates is added, and the head starts as that term alone.
    """

    def __init__(self, scores: int, covariates: int, outputs: int, settings: Settings) -> None:
        super().__init__()
        self.scores, self.covariates = scores, covariates
        self.last = nn.Linear(32, outputs)
        hidden = nn.Linear(scores + covariates, 128), nn.ReLU(), nn.Linear(128, 32), nn.ReLU()
        self.hidden = nn.Sequential(*hidden, PortableDropout(settings.dropout))
        self.slopes = nn.Parameter(torch.zeros(covariates, outputs)) if settings.standardise else None

    @torch.no_grad()
    def begin(self, job: Job) -> None:
        if self.slopes is not None:
            self.last.weight.mul_(0.1)
            self.last.bias.copy_(torch.tensor(job.start[0]))
            self.slopes.copy_(torch.tensor(job.start[1:]))

    def forward(self, x: Tensor) -> Tensor:
        outputs = self.last(self.hidden(x))
        return outputs if self.slopes is None else outputs + x[:, self.scores :] @ self.slopes


class PathGnn(Model):
    """``scored`` and ``scored_members`` place the graphs and members that it reads in a run's topology."""

    score_mean: Tensor
    score_var: Tensor
    scored: Ints
    scored_members: Ints
    members: Tensor
    firsts: Tensor
    shares: Tensor
    graph_of: Tensor
    strengths: Tensor

    def __init__(self, topology: Topology, architecture: Architecture, engine: Engine | None, head: Head) -> None:
        """With no ``engine``, a subclass chooses it, and what it reads."""
        super().__init__()
        self.encoder, self.head = Encoder(architecture), head
        self.register_buffer("score_mean", torch.zeros(head.scores))
        self.register_buffer("score_var", torch.ones(head.scores))
        self.scored, self.scored_members = np.arange(head.scores), np.arange(len(topology.member_nodes))
        if engine is not None:
            self.engine = engine
            self.read(topology, np.ones(len(topology.member_nodes)), np.ones(head.scores))

    def read(self, topology: Topology, of_members: Floats, of_scores: Floats) -> None:
        """Take those graphs, with a factor for each member's value and for each standardised score."""
        self.starts = topology.starts
        shares = of_members / np.bincount(topology.member_nodes)[topology.member_nodes]
        arrays = {
            "members": np.array([topology.member_nodes, topology.member_inputs]),
            "firsts": np.searchsorted(topology.member_nodes, np.arange(topology.starts[-1])),
            "shares": shares.astype(np.float32)[:, None],
            "graph_of": np.repeat(np.arange(len(of_scores)), np.diff(topology.starts)),
            "strengths": of_scores.astype(np.float32),
        }
        for name, array in arrays.items():
            self.register_buffer(name, torch.tensor(array, device=self.score_mean.device), persistent=False)

    def begin(self, job: Job) -> None:
        self.head.begin(job)

    def member_values(self, x: Tensor) -> Tensor:
        """What each input gives to each of its nodes, ``[member, sample]``."""
        return x.T.contiguous()[self.members[1]] * self.shares

    def node_values(self, x: Tensor) -> Tensor:
        """The sum of each node's `member_values`."""
        return nn.functional.embedding_bag(
            self.members[1], x.T.contiguous(), self.firsts, mode="sum", per_sample_weights=self.shares[:, 0]
        )

    def scores(self, x: Tensor) -> Tensor:
        return self.engine.scores(self.encoder, self.node_values(x))

    def settle(self, batches: Iterable[Tensor]) -> None:
        """Scores differ little between patients and drift as the encoder learns, so running means would lag."""
        if self.head.slopes is not None:
            self.score_var, self.score_mean = torch.var_mean(in_batches(self.scores, batches), 0, correction=0)

    @property
    def precision(self) -> Tensor:
        return (self.score_var + _EPSILON).rsqrt() * self.strengths

    def head_inputs(self, x: Tensor, scores: Tensor) -> Tensor:
        if self.training and self.head.slopes is not None:
            scores = nn.functional.batch_norm(scores.contiguous(), None, None, training=True, eps=_EPSILON)
            scores = scores * self.strengths
        else:
            scores = (scores - self.score_mean) * self.precision
        return torch.cat([scores, x[:, x.shape[1] - self.head.covariates :]], 1)

    def forward(self, x: Tensor) -> Tensor:
        return self.head(self.head_inputs(x, self.scores(x)))
