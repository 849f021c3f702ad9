"""Test every row of a matrix for one contrast: its level, and whether it is detected at all."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import special

from pathlens.models.compute.parallel import in_threads
from pathlens.models.statistics.contrasts import Contrast
from pathlens.models.statistics.least_squares import adjusted, fit_rows
from pathlens.models.statistics.moderation import count_weights, fit_prior, moderated_t, normal_scores
from pathlens.values.arrays import Bools, Floats, Ints
from pathlens.values.design import Tests

_CELLS = 400_000
"""Rows are fitted in strips of about so many numbers."""
_LEAST_VALUES = 2
"""On each side of a contrast, for a test of the level."""
_LEAST_GAPS = 4
"""With fewer values or fewer gaps than this, no pattern of detection is rare."""


@dataclass(frozen=True)
class Measurements:
    """Normalised ``logs[row, sample]`` with NaN for gaps, and the ``shifts`` that were taken from the samples.

    For counts, ``logs`` are at equal depth, and ``counts`` holds log2(count + 0.5).
    """

    logs: Floats
    shifts: Floats
    counts: Floats | None = None


@dataclass(frozen=True)
class _Sums:
    """What is kept of the rows' fits. ``freedom`` is what a contrast leaves, and 0 for a row that cannot be tested."""

    coefficients: Floats
    effects: Floats
    total: Floats
    freedom: Floats

    @property
    def variances(self) -> Floats:
        return np.maximum(self.total - self.effects[:, 0].astype(float) ** 2, 0) / np.maximum(self.freedom, 1)

    def moderated(self) -> tuple[Floats, Floats]:
        """Each contrast's t, and its degrees of freedom."""
        prior = fit_prior(self.variances, self.freedom)
        t = moderated_t(self.effects, self.total, self.freedom, prior).astype(np.float32)
        return t, self.freedom + prior.freedom


def _strips(complete: Bools, width: int) -> Iterator[Ints]:
    """Complete rows go together, since they share their normal equations."""
    for rows in (np.flatnonzero(complete), np.flatnonzero(~complete)):
        if len(rows):
            yield from np.array_split(rows, min(len(rows), 1 + len(rows) * width // _CELLS))


def _units(contrast: Contrast, cells: Floats, weights: Floats | None) -> tuple[Floats, Floats]:
    seen = ~np.isnan(cells)
    if weights is None and seen.all():
        return contrast.in_units(cells.astype(float), np.ones((1, cells.shape[1])))
    return contrast.in_units(np.where(seen, cells, 0).astype(float), seen * (1.0 if weights is None else weights))


def _winsorised(values: Floats, weights: Floats, count: int) -> Floats:
    """Each row's ``count`` highest and lowest values are drawn in to the next. No outcome is read."""
    seen = np.broadcast_to(weights > 0, values.shape)
    ordered, sizes = np.sort(np.where(seen, values, np.inf)), seen.sum(1, keepdims=True)
    drawn = count * sizes // values.shape[1] if values.shape[1] > 20 else count * (sizes >= values.shape[1] - 1)
    low, high = (np.take_along_axis(ordered, np.maximum(at, 0), 1) for at in (drawn, sizes - 1 - drawn))
    return np.where(seen, np.clip(values, low, high), 0)


def _fit_levels(contrast: Contrast, cells: Floats, weights: Floats | None, x: Floats, trimmed: int = 0) -> _Sums:
    basis, levels = contrast.basis(), np.unique(contrast.x.round(9), return_inverse=True)[1]
    sides = [levels == 0, levels == 1] if levels.max() == 1 and not contrast.paired else [levels >= 0]
    sums = _Sums(np.empty(len(cells)), np.empty((len(cells), x.shape[1])), np.empty(len(cells)), np.empty(len(cells)))

    def fit_strip(rows: Ints) -> None:
        values, own = _units(contrast, cells[rows], None if weights is None else weights[rows])
        if trimmed:
            values = _winsorised(adjusted(values, own, basis)[0], own, trimmed)
        fit = fit_rows(values, own, basis, x)
        enough = np.all([(own[:, side] > 0).sum(1) >= _LEAST_VALUES for side in sides], axis=0)
        testable = enough & np.isfinite(fit.information[:, 0]) & (fit.total > 1e-12) & (fit.freedom > 1)
        sums.coefficients[rows], sums.effects[rows], sums.total[rows] = fit.coefficients, fit.effects, fit.total
        sums.freedom[rows] = np.where(testable, fit.freedom - 1, 0)

    width = cells.shape[1] + x.shape[1] * (1 + basis.shape[1] // 4)
    list(in_threads(fit_strip, list(_strips(np.isfinite(cells.sum(1)), width))))
    return sums


def _voom(contrast: Contrast, cells: Floats, shifts: Floats) -> Floats:
    """The weights of normalised log counts ``[row, cell]``."""
    values, weights = _units(contrast, cells, None)
    basis = np.linalg.qr(np.column_stack([contrast.basis(), contrast.x]))[0]
    residuals = adjusted(values, weights, basis)[0]
    variances = (weights * residuals**2).sum(1) / np.maximum((weights > 0).sum(1) - basis.shape[1], 1)
    depths, filled = contrast.in_cells(shifts[None]), np.nan_to_num(cells)
    return count_weights((filled + depths).mean(1), variances, filled - contrast.cell_residuals(residuals) + depths)


def _detection(contrast: Contrast, seen: Bools, shifts: Floats, x: Floats) -> tuple[Ints, Floats]:
    """The rows with gaps enough, and their z: a score test beside each sample's rate of detection and its loading."""
    cells = contrast.in_cells(seen.astype(np.float32))
    counts = cells.sum(1)
    rows = np.flatnonzero(np.minimum(counts, cells.shape[1] - counts) >= _LEAST_GAPS)
    # The rate leaves out the rows that come and go most, or a few true markers would be adjusted for themselves.
    steady = np.argsort(-np.abs(counts - cells.shape[1] / 2), kind="stable")[: max(1, int(0.9 * len(seen)))]
    basis, z = contrast.basis(seen[steady].mean(0), shifts), np.empty((len(rows), x.shape[1]), np.float32)
    own = x - basis @ (basis.T @ x)
    skews = (own**3).sum(0) / np.maximum((own**2).sum(0), 1e-18) ** 1.5

    def fit_strip(part: Ints) -> None:
        fit = fit_rows(*_units(contrast, cells[rows[part]], None), basis, x)
        sd = np.sqrt((fit.total + 1e-9) / np.maximum(fit.freedom, 1))[:, None]
        plain = fit.effects / sd
        # A few gaps in a small class are Poisson rather than normal, so the tail is that of the matching deviance.
        excess = np.maximum(plain * skews * (fit.residuals**2 * fit.residuals).mean(1, keepdims=True) / sd**3, 1e-3)
        z[part] = plain / excess * np.sqrt(2 * ((1 + excess) * np.log1p(excess) - excess))

    list(in_threads(fit_strip, list(_strips(np.ones(len(rows), bool), seen.shape[1] + x.shape[1]))))
    return rows, z


def _beyond_truncation(contrast: Contrast, measured: Measurements, sums: _Sums) -> Floats:
    """The share of each coefficient that a limit of detection cannot explain.

    A side with less loaded loses its low values, so what is left of it lies too high after normalisation: by no more
    than the loading differs, and than about three SD for each unit of difference in detection.
    """
    seen = np.vstack([measured.shifts, ~np.isnan(measured.logs)])
    slopes = fit_rows(
        *_units(contrast, contrast.in_cells(seen), None), contrast.basis(), contrast.x[:, None]
    ).coefficients
    against = -np.sign(sums.coefficients)
    bias = np.minimum(slopes[0] * against, 3 * np.sqrt(sums.variances) * slopes[1:] * against)
    return np.clip(1 - bias / np.maximum(np.abs(sums.coefficients), 1e-12), 0, 1)


def associate_rows(contrast: Contrast, measured: Measurements, draws: int = 0, seed: int = 0) -> Tests:
    """And so many ``draws`` of made-up contrasts."""
    x, cells = contrast.with_draws(contrast.basis(), draws, seed), contrast.in_cells(measured.logs)
    given, weights = cells, None
    if measured.counts is not None:
        given = contrast.in_cells(measured.counts - measured.shifts.astype(np.float32))
        weights = _voom(contrast, given, measured.shifts)
    robust = plain = _fit_levels(contrast, cells, weights, x, _trimmed(contrast))
    if _trimmed(contrast) or weights is not None:
        plain = _fit_levels(contrast, given, weights, x[:, :1])
    t, freedom = robust.moderated()
    tested, by_detection, gaps = robust.freedom > 0, np.zeros(len(cells), bool), np.isnan(measured.logs)
    gaps &= ~gaps.all(1, keepdims=True)
    if gaps.any():
        t[:, 0] *= _beyond_truncation(contrast, measured, robust)
    z, tests = normal_scores(t, freedom) * tested[:, None], int(tested.sum())
    if gaps.any():
        rows, detection = _detection(contrast, ~gaps, measured.shifts, x)
        stronger = np.abs(detection) > np.abs(z[rows])
        z[rows], by_detection[rows], tested[rows] = np.where(stronger, detection, z[rows]), stronger[:, 0], True
        tests += len(rows)
    known = np.where(plain.freedom > 0, 1, np.nan)
    ordinary = np.abs(plain.effects[:, 0]) / np.sqrt(np.maximum(plain.variances, 1e-20))
    return Tests(
        fold_change=plain.coefficients * known,
        t=plain.moderated()[0][:, 0] * known,
        ordinary_p=2 * special.stdtr(np.maximum(plain.freedom, 1), -ordinary) * known,
        z=np.where(tested, z[:, 0].astype(float), np.nan),
        by_detection=by_detection,
        tests=tests,
        draws=z[:, 1:].astype(np.float16),
    )


def _trimmed(contrast: Contrast) -> int:
    """How many units at each end of a row are winsorised: one in 40, but well short of the smaller side."""
    units = len(contrast.x)
    smaller = units - np.unique(contrast.x, return_counts=True)[1].max() if not contrast.paired else units
    return int(np.clip((smaller - 1) // 3, 0, max(1, units // 40))) if units >= 12 else 0
