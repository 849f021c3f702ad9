"""What training leaves behind, as plain arrays."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pathlens.values.arrays import Floats, Ints


@dataclass(frozen=True)
class Preprocessing:
    """The arrays have an entry per feature.

    ``normalisation`` indexes (none, median, mean), and ``level`` is where it puts a sample.
    """

    linear: bool
    normalisation: int
    level: float
    fill: Floats
    middle: Floats
    reach: Floats
    centre: Floats
    weight: Floats


@dataclass(frozen=True)
class Weights:
    """Trained models: ``parameters[model, size]``, and the ``means`` and ``variances`` that they normalise by."""

    parameters: Floats
    means: Floats
    variances: Floats

    def __len__(self) -> int:
        return len(self.parameters)

    def __getitem__(self, models: slice) -> "Weights":
        return Weights(self.parameters[models], self.means[models], self.variances[models])

    @staticmethod
    def joined(parts: Sequence["Weights"]) -> "Weights":
        return Weights(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))


@dataclass(frozen=True)
class Fitted:
    """The final ensemble, with its scaled ``inputs[sample, input + covariate]`` and the rows that are its background.

    ``blocks`` say which preprocessing each column takes. ``inverse_temperature`` calibrates probabilities, and
    ``centre`` and ``sd`` turn the output back into a number's own units.
    """

    preprocessings: tuple[Preprocessing, ...]
    blocks: Ints
    weights: Weights
    inputs: Floats
    background: Ints
    inverse_temperature: float
    centre: float
    sd: float


@dataclass(frozen=True)
class HeldOut:
    """Each sample as seen by the fold that left it out. A test cohort comes last, as the final ensemble's fold.

    ``predictions`` is ``[model or control, sample, output]``, ``attributions`` ``[sample, output, unit]`` without
    the test cohort, and ``losses`` ``[fold, model, epoch, 2]``.
    """

    folds: Ints
    predictions: Floats
    attributions: Floats
    losses: Floats


@dataclass(frozen=True)
class Levels:
    """The training samples' ``logs[input, sample]`` before imputation and scaling, for plots."""

    logs: Floats
