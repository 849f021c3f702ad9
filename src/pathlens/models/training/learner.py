"""What cross-validation and explanation ask of a kind of model."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from typing import TYPE_CHECKING, Protocol, Self

import numpy as np

from pathlens.models.training.objective import Loss
from pathlens.progress import Advance
from pathlens.values.arrays import Floats, Ints
from pathlens.values.fitted import Weights
from pathlens.values.network import Network

if TYPE_CHECKING:
    from pathlens.models.training.torch_training import TorchPredictor


@dataclass(frozen=True)
class Job:
    """One model to train. It depends on these fields alone, not on the models that train beside it.

    It reads ``views[view]``, fits the samples ``fit`` and stops early on ``validation``. ``targets`` is
    ``[sample, 2]``, as the loss takes it. ``start[1 + covariate, output]`` is the linear model that it begins as.
    A steered one adds ``weights[channel, input]`` to that, and trains them at the pace of its ``budgets``.
    ``seed`` is (seed, fold, repeat, 0).
    """

    view: int
    fit: Ints
    validation: Ints
    targets: Floats
    start: Floats
    seed: tuple[int, ...]
    weights: Floats = field(default_factory=lambda: np.empty(0))
    budgets: Floats = field(default_factory=lambda: np.empty(0))


@dataclass(frozen=True)
class Explanation:
    """Signed attributions of an ensemble's output f, for some samples.

    ``attributions[sample, output, unit + covariate]``, ``flows[sample, output, edge]`` and
    ``head_flows[sample, output, hidden unit]`` are means over the models.
    ``magnitudes[model, output, unit + covariate]`` are each model's absolute attributions, summed over the samples.
    """

    attributions: Floats
    magnitudes: Floats
    flows: Floats
    head_flows: Floats

    @staticmethod
    def of(members: Sequence[Floats], flows: Floats, head_flows: Floats) -> "Explanation":
        """From each model's own attributions."""
        magnitudes = np.array([np.abs(own).sum(0) for own in members])
        return Explanation(reduce(np.add, members) / len(members), magnitudes, flows, head_flows)


class Predictor(Protocol):
    """Inputs ``x`` are ``[sample, input + covariate]``."""

    @property
    def loss(self) -> Loss: ...

    def fit(self, views: Floats, jobs: Sequence[Job], advance: Advance) -> tuple[Weights, Floats]:
        """Each job's weights, and its ``losses[model, epoch]`` as (training, validation): NaN once it has stopped."""

    def of_view(self, view: int) -> Self:
        """What predicts with the weights that were trained on that view."""

    def outputs(self, weights: Weights, x: Floats) -> Floats:
        """The ensemble's f, ``[sample, output]``: the mean over its models."""


class Learner(Predictor, Protocol):
    @property
    def network(self) -> Network: ...

    @property
    def routes(self) -> Floats | None:
        """The share of its source's value that each edge takes, ``[channel, edge]``, if the evidence sets that."""

    def in_torch(self) -> "TorchPredictor":
        """The same models as torch modules."""

    def weight_shapes(self) -> list[tuple[int, ...]]:
        """Of one model's parameters, means and variances."""

    def control_networks(self) -> Mapping[str, Predictor]:
        """The networks that it is compared with, such as itself on shuffled pathways."""

    def explain(self, weights: Weights, x: Floats, background: Floats) -> Iterator[Explanation]:
        """A block of samples at a time, in their order."""
