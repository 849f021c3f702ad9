"""What training leaves behind, as plain arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from pathlens.values.arrays import Floats, Ints


@dataclass(frozen=True)
class Preprocessing:
    """The arrays have an entry per feature.

    ``normalisation`` indexes (none, median, mean, reference, range). A median or mean puts a sample at ``level``. A
    reference has the typical value and the SD of the rows ``anchors``. ``counts`` are thinned to ``level`` below the
    reference. A range gives the network each sample between 0 and 1, in place of all else.

    Logarithms of x + c have a ``floor``, which normalising leaves in its place, and a ``base``. Others have base 0.
    """

    linear: bool
    normalisation: int
    level: float
    fill: Floats
    middle: Floats
    reach: Floats
    centre: Floats
    weight: Floats
    counts: bool = False
    anchors: Ints = field(default_factory=lambda: np.empty(0, int))
    reference: Floats = field(default_factory=lambda: np.empty(0))
    reference_sd: Floats = field(default_factory=lambda: np.empty(0))
    floor: float = 0.0
    base: float = 0.0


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

    ``blocks`` say which preprocessing each column takes. ``inverse_temperature`` and ``offsets`` calibrate
    probabilities, a class is called by its probability over its entry of ``priors``, and
    ``centre`` and ``sd`` turn the output back into a number's own units.
    """

    preprocessings: tuple[Preprocessing, ...]
    blocks: Ints
    weights: Weights
    inputs: Floats
    background: Ints
    inverse_temperature: float
    offsets: Floats
    priors: Floats
    centre: float
    sd: float


@dataclass(frozen=True)
class HeldOut:
    """Each sample as seen by the fold that left it out. A test cohort comes last, as the final ensemble's fold.

    ``predictions`` is ``[model or control, sample, output]``, and ``losses`` ``[fold, model, epoch, 2]``.
    """

    folds: Ints
    predictions: Floats
    losses: Floats


@dataclass(frozen=True)
class Routes:
    """The share of its source's value that each edge of a steered BINN takes, ``[channel, edge]``."""

    shares: Floats


@dataclass(frozen=True)
class Levels:
    """The training samples' ``logs[row, sample]`` before imputation and scaling: of the inputs, then of the other rows.

    ``tested`` has the inputs of a test cohort. For both cohorts, ``clinical`` has the covariates' rows, and
    ``shifts[block, sample]`` what normalising took from the logarithms.
    """

    logs: Floats
    tested: Floats
    clinical: Floats
    shifts: Floats
