"""A user's measurements and outcome."""

from dataclasses import dataclass, replace
from typing import Self

from pathlens.values.arrays import Floats, Ints


@dataclass(frozen=True)
class Matrix:
    """Measurements as ``values[feature, sample]``, with NaN where one is missing."""

    origin: str
    features: tuple[str, ...]
    samples: tuple[str, ...]
    values: Floats

    def transposed(self) -> Self:
        return replace(self, features=self.samples, samples=self.features, values=self.values.T)


@dataclass(frozen=True)
class Cohort:
    """A matrix whose every sample has a class and a patient.

    ``labels`` index ``classes``. ``groups`` number the patients; without a ``group_column`` each sample is
    its own. ``rows_given`` counts the rows of the file, before those with one label were merged.
    """

    matrix: Matrix
    rows_given: int
    target: str
    classes: tuple[str, ...]
    labels: Ints
    groups: Ints
    group_column: str | None
