"""From a design's samples to the independent units that one contrast is tested on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from pathlens.models.training.objective import Loss, residuals
from pathlens.values.arrays import Bools, Floats, Ints
from pathlens.values.design import Design

_MOST_REPEATS = 1 / 35
"""The share of shuffles that may be the contrast itself, which is that of four against four. With the one in ten of
three against three, next to no pathway could be supported. With none, a cluster that fits the split would pass.
"""


def contrast_values(design: Design, output: int) -> Floats:
    """1 in a class and 0 outside it; or the number; or log-rank scores, which are high in those who die sooner."""
    outcome = design.outcome
    if outcome.kind == "time":
        return residuals(Loss.COX, np.zeros((len(outcome.times), 1)), np.column_stack([outcome.times, outcome.events]))[
            :, 0
        ]
    return (outcome.values == output).astype(float) if outcome.kind == "classes" else outcome.values


def _summing(groups: Ints) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(groups), np.float32), (groups, np.arange(len(groups)))))


def _divided(above: Floats, below: Floats) -> Floats:
    return above / np.where(below > 0, below, np.inf)


@dataclass(frozen=True)
class Contrast:
    """A patient's samples with one value of the contrast are averaged into a cell.

    If most patients have several cells the contrast is ``paired``: a unit is a patient, and its value the slope within
    that patient, which for two classes is their difference. Otherwise a unit is a cell. A patient on both sides then
    counts on both, which can only overstate the variance of their difference.

    A number is paired only if it varies more within patients than between them, as a dose may and an age does not.
    Otherwise, and for a time, a cell holds all of a patient's samples.
    """

    values: Floats
    cells: Ints
    patients: Ints
    paired: bool
    covariates: Floats

    @staticmethod
    def of(design: Design, output: int) -> "Contrast":
        values, patients = contrast_values(design, output), pd.factorize(design.patients)[0]
        cells = pd.factorize(patients * len(values) + pd.factorize(values)[0])[0]
        varying = np.bincount(patients[np.unique(cells, return_index=True)[1]]) > 1
        paired = design.outcome.kind != "time" and varying.sum() >= max(2, len(varying) / 2)
        if paired and design.outcome.kind == "number":
            means = np.bincount(patients, values) / np.bincount(patients)
            paired = np.var(values - means[patients]) >= np.var(means[patients])
        cells = cells if paired or design.outcome.kind == "classes" else patients
        counts, firsts = np.bincount(cells), np.unique(cells, return_index=True)[1]
        covariates = _summing(cells) @ design.nuisance / counts[:, None]
        return Contrast(np.bincount(cells, values) / counts, cells, patients[firsts], bool(paired), covariates)

    def in_cells(self, values: Floats) -> Floats:
        """``values[row, sample]`` as means ``[row, cell]``, with NaN where a cell has none."""
        if len(self.values) == len(self.cells):
            return values
        add, seen = _summing(self.cells).T, ~np.isnan(values)
        counts = seen @ add
        return np.where(counts > 0, _divided(np.where(seen, values, 0) @ add, counts), np.nan)

    def in_units(self, values: Floats, weights: Floats) -> tuple[Floats, Floats]:
        """``values[row, cell]`` and their weights, which may be one row for all, as those of units. Gaps weigh 0."""
        if not self.paired:
            return values, weights
        add = _summing(self.patients).T
        centred = self.values - _divided((weights * self.values) @ add, weights @ add)[:, self.patients]
        sizes = (weights * centred**2) @ add
        sizes[sizes < 1e-9 * np.var(self.values)] = 0
        return _divided((weights * centred * values) @ add, sizes), sizes

    def weighted_units(self, cells: Floats, weights: Floats | None = None) -> tuple[Floats, Floats]:
        """`in_units` for ``cells[row, cell]`` that have NaN for gaps."""
        seen = ~np.isnan(cells)
        if weights is None and seen.all():
            return self.in_units(cells.astype(float), np.ones((1, cells.shape[1])))
        return self.in_units(np.where(seen, cells, 0).astype(float), seen * (1.0 if weights is None else weights))

    def cell_residuals(self, of_units: Floats) -> Floats:
        if not self.paired:
            return of_units
        means = np.bincount(self.patients, self.values) / np.bincount(self.patients)
        return of_units[:, self.patients] * (self.values - means[self.patients])

    @cached_property
    def x(self) -> Floats:
        """What the units are regressed on."""
        return self.in_units(self.values[None], np.ones((1, len(self.values))))[0][0]

    def basis(self, *more: Floats) -> Floats:
        """Orthogonal columns ``[unit, column]`` for what is adjusted for, and for ``more`` values of the samples."""
        given = np.vstack([np.ones(len(self.values)), self.covariates.T, *(self.in_cells(each[None]) for each in more)])
        columns = self.in_units(given / np.maximum(np.abs(given).max(1, keepdims=True), 1e-9), np.ones_like(given[:1]))[
            0
        ]
        vectors, sizes, _ = np.linalg.svd(columns.T * (np.std(self.values) if self.paired else 1), full_matrices=False)
        return vectors[:, sizes > 1e-7]

    def unexplained(self) -> float:
        """The share of the contrast's variance that covariates and batches leave."""
        basis, centred = self.basis(), self.x - (0 if self.paired else self.x.mean())
        return float(np.sum((self.x - basis @ (basis.T @ self.x)) ** 2) / max(np.sum(centred**2), 1e-300))

    @property
    def residual_df(self) -> int:
        return len(self.x) - self.basis().shape[1] - 1

    def can_be_tested(self) -> bool:
        return self.residual_df >= 1 and self.unexplained() >= 1e-6

    def with_draws(self, basis: Floats, count: int, seed: int) -> Floats:
        """``[unit, 1 + count]``: the contrast, then made-up ones that owe nothing to the measurements.

        Half are shuffles, or flips within pairs, which keep outliers and clusters as they are. A few samples have too
        few of those, so half are random rotations.
        """
        # A stream of its own, or a cohort that was simulated from the same seed would hold these very numbers.
        random, own = np.random.default_rng(seed).spawn(1)[0], self.x - basis @ (basis.T @ self.x)
        copies = np.tile(own, (-(-count // 2), 1))
        shuffled = copies * random.choice([-1, 1], copies.shape) if self.paired else random.permuted(copies, axis=1)
        repeats = self.is_repeated(shuffled.T)
        shuffled = shuffled[~repeats | (repeats.cumsum() <= np.ceil(_MOST_REPEATS * len(shuffled)))]
        rotated = random.standard_normal((count - len(shuffled), len(own))) * (self.x != 0 if self.paired else 1)
        # So all draws turn their sign with the contrast, and it makes no difference which class is the positive one.
        rotated *= np.sign(own[np.abs(own) > 1e-9][:1].sum())
        return np.vstack([self.x, shuffled, rotated]).T

    def is_repeated(self, draws: Floats) -> Bools:
        """Which of ``draws[unit, draw]`` are the contrast itself, or its opposite."""
        basis = self.basis()
        own = self.x - basis @ (basis.T @ self.x)
        return np.abs(own @ draws) > (1 - 1e-9) * np.linalg.norm(own) * np.linalg.norm(draws, axis=0)
