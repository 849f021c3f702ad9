"""How a study's samples relate to each other and to its outcome, and what each row's test found."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from pathlens.values.arrays import Bools, Floats, Ints
from pathlens.values.cohort import Outcome


@dataclass(frozen=True)
class Design:
    """``nuisance[sample, column]`` holds the covariates and batches, with no gaps; ``patients`` are numbers."""

    outcome: Outcome
    nuisance: Floats
    patients: Ints

    @property
    def outputs(self) -> list[int]:
        """The output that each contrast is of. Two classes make one contrast, and more make one each."""
        return [1] if len(self.outcome.classes) == 2 else list(range(len(self.outcome.classes)))

    def of_samples(self, rows: Ints) -> Self:
        outcome = self.outcome.of_samples(rows)
        return replace(self, outcome=outcome, nuisance=self.nuisance[rows], patients=self.patients[rows])


@dataclass(frozen=True)
class Tests:
    """One contrast's tests, with an entry per row and NaN where a row has too few values.

    ``fold_change``, ``t`` and ``ordinary_p`` are of the plain linear model. ``z`` is signed, and is that of the robust
    test of the level or, where it is the stronger (``by_detection``), of the test of detection. ``tests`` counts those
    that were made. ``draws[row, draw]`` are the z of made-up contrasts.
    """

    fold_change: Floats
    t: Floats
    ordinary_p: Floats
    z: Floats
    by_detection: Bools
    tests: int
    draws: Floats

    def of_rows(self, rows: Ints) -> "Tests":
        return replace(self, **{name: each[rows] for name, each in vars(self).items() if name != "tests"})

    @staticmethod
    def joined(parts: Sequence["Tests"]) -> "Tests":
        """The rows of several matrices, one after another."""
        columns = {name: [vars(part)[name] for part in parts] for name in vars(parts[0])}
        return Tests(tests=sum(columns.pop("tests")), **{name: np.concatenate(each) for name, each in columns.items()})
