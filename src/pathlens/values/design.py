"""How a study's samples relate to each other and to its outcome, and what each row's test found."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from pathlens.values.arrays import Bools, Floats, Ints
from pathlens.values.cohort import Cohort, Outcome


@dataclass(frozen=True)
class Design:
    """``nuisance[sample, column]`` holds the covariates and batches, with NaN for gaps; ``patients`` are numbers."""

    outcome: Outcome
    nuisance: Floats
    patients: Ints

    @staticmethod
    def of(cohort: Cohort) -> "Design":
        columns: list[Floats] = [cohort.clinical.T]
        for batch in cohort.batches:
            is_blank = np.array(batch.levels)[batch.numbers] == ""
            indicators = batch.numbers[:, None] == np.unique(batch.numbers[~is_blank])[1:]
            columns.append(np.where(is_blank[:, None], np.nan, indicators))
        return Design(cohort.outcome, np.column_stack(columns), cohort.groups)

    @property
    def is_complete(self) -> Bools:
        """Which samples the tests take. A value put in a covariate's gap would adjust for only part of it."""
        return self.outcome.known & ~np.isnan(self.nuisance).any(1)

    def testable(self) -> Self:
        return self.of_samples(np.flatnonzero(self.is_complete))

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
    that were made. ``draws[row, draw]`` are the z of permuted and rotated outcomes, once the estimated true effects
    are taken out. Runs of pathlens 0.2 kept those effects in, which makes a test of their pathways stricter.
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
