"""Test every row of a matrix for one contrast: its level, and whether it is detected at all."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from pathlens.models.compute.parallel import in_threads
from pathlens.models.statistics.contrasts import Contrast
from pathlens.models.statistics.detection import beyond_truncation, detection_limits, detection_z
from pathlens.models.statistics.least_squares import adjusted, fit_rows, strips_to_fit
from pathlens.models.statistics.level import Level, find_level
from pathlens.models.statistics.moderation import Prior, count_weights, fit_prior, moderated_t, normal_scores
from pathlens.models.statistics.shrinkage import true_effects
from pathlens.values.arrays import Floats, Ints
from pathlens.values.design import Tests

_LEAST_VALUES = 2
"""On each side of a contrast, for a test of the level."""
_LEAST_RESPONSE = 0.5
"""A row that shows less of a change in loading lies too near a floor to tell the level."""


@dataclass(frozen=True)
class Measurements:
    """Normalised ``logs[row, sample]`` with NaN for gaps, and the ``shifts`` that were taken from the samples.

    For counts, ``logs`` are at equal depth, and ``counts`` holds log2(count + 0.5). If the level is to be taken from
    the rows that do not change, ``responses`` has the share of a change in loading that shows in each row.
    """

    logs: Floats
    shifts: Floats
    counts: Floats | None = None
    responses: Floats | None = None


@dataclass(frozen=True)
class Associated:
    """A matrix's ``tests``, and its ``level``. ``null_z[row, draw]`` are the z of the draws were nothing to differ."""

    tests: Tests
    null_z: Floats
    level: Level


@dataclass(frozen=True)
class _Sums:
    """What is kept of the rows' fits, as in `Fit`. Of ``effects[row, contrast]``, the first is the real contrast.

    It leaves the ``residual`` sum of squares with ``freedom`` degrees of freedom, or 0 if a row cannot be tested.
    """

    information: Floats
    effects: Floats
    overlaps: Floats
    residual: Floats
    freedom: Floats

    @property
    def coefficients(self) -> Floats:
        return self.effects[:, 0] / np.sqrt(self.information)

    @property
    def variances(self) -> Floats:
        return self.residual / np.maximum(self.freedom, 1)

    def errors(self, prior: Prior) -> Floats:
        """The moderated standard errors of the coefficients."""
        variances = (self.freedom * self.variances + prior.freedom * prior.variance) / (self.freedom + prior.freedom)
        return np.sqrt(variances / self.information)

    def real_contrast(self) -> "_Sums":
        return replace(self, effects=self.effects[:, :1], overlaps=self.overlaps[:, :1])

    def without(self, changes: Floats) -> "_Sums":
        """As if those fold ``changes`` had been taken out of the measurements."""
        taken = changes * np.sqrt(np.where(self.freedom > 0, self.information, 0))
        effects = self.effects - taken[:, None].astype(np.float32) * self.overlaps
        return replace(self, effects=effects)

    def t(self, prior: Prior) -> Floats:
        """The moderated t of each row and contrast, which is 0 in a row that cannot be tested."""
        return moderated_t(self.effects, self.residual, self.freedom, prior) * (self.freedom > 0)[:, None]


def _winsorised(values: Floats, weights: Floats, count: int) -> Floats:
    """Each row's ``count`` highest and lowest values are drawn in to the next. No outcome is read."""
    seen = np.broadcast_to(weights > 0, values.shape)
    ordered, sizes = np.sort(np.where(seen, values, np.inf)), seen.sum(1, keepdims=True)
    drawn = count * sizes // values.shape[1] if values.shape[1] > 20 else count * (sizes >= values.shape[1] - 1)
    low, high = (np.take_along_axis(ordered, np.maximum(at, 0), 1) for at in (drawn, sizes - 1 - drawn))
    return np.where(seen, np.clip(values, low, high), 0)


def _trimmed(contrast: Contrast) -> int:
    """How many units at each end of a row are winsorised: one in 40, but well short of the smaller side."""
    units = len(contrast.x)
    smaller = units - np.unique(contrast.x, return_counts=True)[1].max() if not contrast.paired else units
    return int(np.clip((smaller - 1) // 3, 0, max(1, units // 40))) if units >= 12 else 0


def _fit_levels(contrast: Contrast, cells: Floats, weights: Floats | None, x: Floats, trimmed: int = 0) -> _Sums:
    basis, levels = contrast.basis(), np.unique(contrast.x.round(9), return_inverse=True)[1]
    sides = [levels == 0, levels == 1] if levels.max() == 1 and not contrast.paired else [levels >= 0]
    information, residual, freedom = np.empty((3, len(cells)))
    effects, overlaps = np.empty((2, len(cells), x.shape[1]), np.float32)

    def fit_strip(rows: Ints) -> None:
        values, own = contrast.weighted_units(cells[rows], None if weights is None else weights[rows])
        if trimmed:
            values = _winsorised(adjusted(values, own, basis)[0], own, trimmed)
        fit = fit_rows(values, own, basis, x)
        enough = np.all([(own[:, side] > 0).sum(1) >= _LEAST_VALUES for side in sides], axis=0)
        testable = enough & np.isfinite(fit.information[:, 0]) & (fit.total > 1e-12) & (fit.freedom > 1)
        information[rows] = fit.information[:, 0]
        effects[rows] = fit.effects
        overlaps[rows] = fit.overlaps
        residual[rows] = np.maximum(fit.total - fit.effects[:, 0] ** 2, 0)
        freedom[rows] = np.where(testable, fit.freedom - 1, 0)

    width = cells.shape[1] + x.shape[1] * (1 + basis.shape[1] // 4)
    list(in_threads(fit_strip, strips_to_fit(np.isfinite(cells.sum(1)), width)))
    return _Sums(information, effects, overlaps, residual, freedom)


def _voom(contrast: Contrast, cells: Floats, shifts: Floats) -> Floats:
    """The weights of normalised log counts ``[row, cell]``."""
    values, weights = contrast.weighted_units(cells)
    basis = np.linalg.qr(np.column_stack([contrast.basis(), contrast.x]))[0]
    residuals = adjusted(values, weights, basis)[0]
    variances = (weights * residuals**2).sum(1) / np.maximum((weights > 0).sum(1) - basis.shape[1], 1)
    depths, filled = contrast.in_cells(shifts[None]), np.nan_to_num(cells)
    return count_weights((filled + depths).mean(1), variances, filled - contrast.cell_residuals(residuals) + depths)


def _level(sums: _Sums, errors: Floats, responses: Floats) -> Level:
    """From the better detected half of the rows, since a limit of detection biases the others."""
    telling = (sums.freedom > 0) & (responses > _LEAST_RESPONSE)
    if telling.any():
        telling &= sums.freedom >= np.median(sums.freedom[telling])
    return find_level(sums.coefficients[telling] / responses[telling], errors[telling] / responses[telling])


def _beyond_level(level: Level, changes: Floats, errors: Floats, responses: Floats) -> Floats:
    """The share of each row's t that the level's uncertainty leaves. ``changes`` count from the level's estimate."""
    low, high = (responses * (end - level.estimate) for end in (level.low, level.high))
    beyond = 1 - np.clip(changes, low, high) / np.where(changes == 0, 1, changes)
    if level.is_open:
        # Noise alone puts some unchanged rows just outside the plausible levels. They get no direction either.
        beyond *= np.abs(beyond * changes) > 2 * errors
    return beyond * errors / np.maximum(np.hypot(errors, responses * level.error), 1e-300)


def _joined(of_level: Floats, of_detection: Floats) -> Floats:
    """The z of the stronger test. A gap mostly means a low level, so a test that disagrees is taken off."""
    stronger = np.where(np.abs(of_detection) > np.abs(of_level), of_detection, of_level)
    return np.where(of_level * of_detection < 0, of_level + of_detection, stronger)


def _noise(sums: _Sums, prior: Prior, t: Floats, z: Floats) -> Floats:
    """The draws of ``z[row, 1 + draw]`` once the estimated true effects are taken out of the measurements."""
    noise, tested = z[:, 1:].copy(), np.flatnonzero(sums.freedom > 0)
    if not noise.size:
        return noise
    effects = true_effects(z[tested, 0])
    rows = tested[effects != 0]
    changed = _Sums(*(each[rows] for each in vars(sums).values()))
    # What stays is the part of z that is noise. With few samples, t is far larger than z.
    left = z[rows, 0] - effects[effects != 0]
    without = changed.without((t[rows] - left) * changed.errors(prior))
    noise[rows] = normal_scores(without.t(prior)[:, 1:], changed.freedom + prior.freedom)
    return noise


def associate_rows(contrast: Contrast, measured: Measurements, draws: int = 0, seed: int = 0) -> Associated:
    """Moderated t for each row (Smyth 2004), and the same for ``draws`` permuted or rotated outcomes."""
    x, cells = contrast.with_draws(contrast.basis(), draws, seed), contrast.in_cells(measured.logs)
    given, weights = cells, None
    if measured.counts is not None:
        given = contrast.in_cells(measured.counts - measured.shifts.astype(np.float32))
        weights = _voom(contrast, given, measured.shifts)
    robust = plain = _fit_levels(contrast, cells, weights, x, _trimmed(contrast))
    if _trimmed(contrast) or weights is not None:
        plain = _fit_levels(contrast, given, weights, x[:, :1])
    prior, tested = fit_prior(robust.variances, robust.freedom), robust.freedom > 0

    level = Level()
    certain: Floats = np.ones(len(cells))
    if measured.responses is not None:
        errors = robust.errors(prior)
        level = _level(robust, errors, measured.responses)
        robust = robust.without(level.estimate * measured.responses)
        plain = plain.real_contrast().without(level.estimate * measured.responses)
        certain = _beyond_level(level, robust.coefficients, errors, measured.responses)

    gaps = np.isnan(measured.logs)
    gaps &= ~gaps.all(1, keepdims=True)
    gappy, of_detection = np.empty(0, int), np.empty((0, x.shape[1]), np.float32)
    if gaps.any():
        limits = detection_limits(measured.logs)
        certain *= beyond_truncation(contrast, ~gaps, limits, robust.coefficients, np.sqrt(robust.variances))
        gappy, of_detection = detection_z(contrast, ~gaps, limits, x)

    t = robust.t(prior)
    t[:, 0] *= certain
    z = normal_scores(t, robust.freedom + prior.freedom)
    noise = _noise(robust, prior, t[:, 0], z)
    noise[gappy] = _joined(noise[gappy], of_detection[:, 1:])
    by_detection = np.zeros(len(cells), bool)
    by_detection[gappy] = np.abs(of_detection[:, 0]) > np.abs(z[gappy, 0])
    z[gappy] = _joined(z[gappy], of_detection)
    count = int(tested.sum()) + len(gappy)
    tested[gappy] = True

    known = np.where(plain.freedom > 0, 1, np.nan)
    ordinary = np.abs(plain.effects[:, 0]) / np.sqrt(np.maximum(plain.variances, 1e-20))
    tests = Tests(
        fold_change=plain.coefficients * known,
        t=plain.real_contrast().t(fit_prior(plain.variances, plain.freedom))[:, 0] * known,
        ordinary_p=2 * special.stdtr(np.maximum(plain.freedom, 1), -ordinary) * known,
        z=np.where(tested, z[:, 0].astype(float), np.nan),
        by_detection=by_detection,
        tests=count,
        draws=noise.astype(np.float16),
    )
    # A shuffle that is the contrast itself would tie with it, however strong its list.
    return Associated(tests, z[:, 1:] * ~contrast.is_repeated(x[:, 1:]), level)
