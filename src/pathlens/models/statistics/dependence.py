"""Measure how alike the samples of a grouping are, beyond what the design explains."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse, special

from pathlens.values.arrays import Floats, Ints

ALIKE = 0.2
"""The correlation in the median row from which a grouping matters. Patients and most batches reach it. A clinical trait
such as grade or death shows in fewer rows, and stays near 0.1 or below.
"""
_APART = 4.0
"""A weaker grouping matters if its groups spread so many times as far as the samples within them, along the line that
joins them. A technical offset parts its samples cleanly, whereas a trait is a matter of degree.
"""
_CHANCE = 0.001
"""A sheet has dozens of columns, so one must pass this p."""
_ROWS_FOR_EACH_DF = 10
"""Few samples cannot show how correlated the rows are, so they are credited with at most so many independent ones."""
_SHUFFLES = 500
_MOST_TO_SHUFFLE = 100
"""In more samples than this, no grouping comes near `ALIKE` by chance."""
_MOST_FOR_SPECTRUM = 400
"""So many samples are enough to count the independent rows."""


@dataclass(frozen=True)
class Likeness:
    """The median row's ``correlation`` between two samples of a group, and the ``z`` of all rows together.

    ``separation`` is the SD between the groups over that within them, in the directions in which they differ.
    """

    correlation: float = 0.0
    z: float = 0.0
    separation: float = 0.0

    @property
    def is_real(self) -> bool:
        return self.z > -special.ndtri(_CHANCE)

    @property
    def matters(self) -> bool:
        # A clean separation is evidence by itself, so z need only pass the usual 2.
        return (self.is_real and self.correlation >= ALIKE) or (self.z > 2 and self.separation >= _APART)


def group_means(values: Floats, groups: Ints) -> Floats:
    """``[group, column]`` of ``values[sample, column]``, for groups that are numbered from 0."""
    weights = 1 / np.bincount(groups)[groups]
    return sparse.csr_array((weights, (groups, np.arange(len(groups))))) @ values


def span(columns: Floats) -> Floats:
    """An orthonormal basis of ``columns[sample, column]``, whose own sizes are about 1."""
    vectors, sizes, _ = np.linalg.svd(columns, full_matrices=False)
    return vectors[:, sizes > 1e-7]


def residuals(values: Floats, basis: Floats) -> Floats:
    return values - basis @ (basis.T @ values)


def likeness_of(groups: Ints, profiles: Floats, design: Floats, strata: Ints) -> Likeness:
    """The analysis of variance of each row of ``profiles[sample, row]``, beside ``design[sample, column]``.

    The correlation is the intraclass one. The test pools all rows, and counts them as so many independent ones as
    their correlations allow (Box 1954). Outlying samples mislead it, so z is 0 if a shuffle of the samples within their
    ``strata`` does better.
    """
    basis = span(design)
    within_basis = span(design - group_means(design, groups)[groups])
    within = residuals(profiles - group_means(profiles, groups)[groups], within_basis)
    within_df = len(groups) - (groups.max() + 1) - within_basis.shape[1]
    between_df = len(groups) - basis.shape[1] - within_df
    adjusted = residuals(profiles, basis)
    total = (adjusted**2).sum(0)
    varies = total > 1e-9
    if min(within_df, between_df) < 1 or not varies.any():
        return Likeness()
    within = within[:, varies] / np.sqrt(total[varies])
    between = adjusted[:, varies] / np.sqrt(total[varies]) - within
    within_shares = np.maximum((within**2).sum(0), 1e-9)
    ratios = (1 - within_shares) / within_shares * within_df / between_df
    typical = np.median(ratios) / special.fdtri(between_df, within_df, 0.5)
    pooled = max(1 / within_shares.mean() - 1, 0) * within_df / between_df
    # The number of samples that a group counts for, which is less than its size where it goes with the design.
    sums = group_means(basis, groups) * np.bincount(groups)[:, None]
    size = (len(groups) - (sums**2).sum()) / between_df

    scaled = within + between
    some = slice(None, None, -(-len(within) // _MOST_FOR_SPECTRUM))
    within, between = within[some], between[some]
    rows = _independent_rows(within, min(within_df, len(within)))
    rows_along = (within**2).sum() * (between**2).sum() / max(((within @ between.T) ** 2).sum(), 1e-300)
    z = _z_of_f(pooled, rows * between_df, rows * within_df)
    if z > 2 and len(groups) <= _MOST_TO_SHUFFLE and _is_beaten(groups, scaled, basis, strata):
        z = 0.0
    return Likeness(
        correlation=float((typical - 1) / (typical - 1 + size)),
        z=z,
        separation=float(np.sqrt(max(pooled - 1, 0) / size * min(rows_along, within.shape[1]))),
    )


def _is_beaten(groups: Ints, profiles: Floats, basis: Floats, strata: Ints) -> bool:
    """Whether the groups explain more of the ``profiles`` after some shuffle than they really do."""
    between = span(residuals((groups[:, None] == np.unique(groups)).astype(float), basis))
    projection, products = between @ between.T, profiles @ profiles.T
    explained = np.vdot(projection, products) * (1 + 1e-9)
    # Fixed shuffles keep a design from depending on the run's seed.
    keys, places = np.random.default_rng(0).random((_SHUFFLES, len(groups))), np.argsort(strata, kind="stable")
    orders = np.empty(keys.shape, int)
    orders[:, places] = np.argsort(strata + keys, axis=1)
    return any(np.vdot(projection, products[order][:, order]) > explained for order in orders)


def _independent_rows(within: Floats, df: int) -> float:
    """tr(S)² / tr(S²) of the rows' covariance S, without the bias of few samples (Srivastava 2005)."""
    products = within @ within.T
    trace = np.trace(products)
    excess = ((products**2).sum() - trace**2 / df) * df**2 / max((df - 1) * (df + 2), 1)
    return (
        float(np.clip(trace**2 / max(excess, 1e-300), 1, min(within.shape[1], _ROWS_FOR_EACH_DF * df)))
        if df > 1
        else 1.0
    )


def _z_of_f(f: float, above: float, below: float) -> float:
    """The normal score of an F ratio with those degrees of freedom, by Paulson's formula, which never underflows."""
    first, second, root = 2 / (9 * above), 2 / (9 * below), np.cbrt(f)
    return float(((1 - second) * root - (1 - first)) / np.sqrt(first + second * root**2))
