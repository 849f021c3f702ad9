"""What the gaps of a matrix say: whether a row is detected more often on one side, and how they bias its level."""

import numpy as np

from pathlens.models.compute.parallel import in_threads
from pathlens.models.statistics.contrasts import Contrast
from pathlens.models.statistics.least_squares import fit_rows, strips_to_fit
from pathlens.values.arrays import Bools, Floats, Ints

_LEAST_GAPS = 4
"""With fewer values or fewer gaps than this, no pattern of detection is rare."""
_LOWEST = 0.02
"""The mean of this share of a sample's values, its lowest, stands for its limit of detection."""


def detection_limits(logs: Floats) -> Floats:
    """Each sample's, in normalised ``logs[row, sample]``. It lies higher in a sample of which less was loaded."""
    count = max(1, int(_LOWEST * len(logs)))
    lowest = np.partition(logs.T, count - 1, axis=1)[:, :count]
    return np.nansum(lowest, 1) / np.maximum(np.isfinite(lowest).sum(1), 1)


def detection_z(contrast: Contrast, seen: Bools, limits: Floats, x: Floats) -> tuple[Ints, Floats]:
    """The rows with gaps enough, and their z for each contrast in ``x[unit, contrast]``.

    It is a score test of being detected, adjusted for each sample's own rate and limit of detection.
    """
    cells = contrast.in_cells(seen.astype(np.float32))
    counts = cells.sum(1)
    rows = np.flatnonzero(np.minimum(counts, cells.shape[1] - counts) >= _LEAST_GAPS)
    # The rate leaves out the rows that come and go most, or a few true markers would be adjusted for themselves.
    steadiness = np.abs(counts - cells.shape[1] / 2)
    steady = steadiness >= np.quantile(steadiness, 0.1)
    basis = contrast.basis(seen[steady].mean(0), limits)
    adjusted_x = x - basis @ (basis.T @ x)
    skews = (adjusted_x**3).sum(0) / np.maximum((adjusted_x**2).sum(0), 1e-18) ** 1.5
    z = np.empty((len(rows), x.shape[1]), np.float32)

    def fit_strip(part: Ints) -> None:
        fit = fit_rows(*contrast.weighted_units(cells[rows[part]]), basis, x)
        sd = np.sqrt((fit.total + 1e-9) / np.maximum(fit.freedom, 1))[:, None]
        plain = fit.effects / sd
        # A few gaps in a small class are Poisson rather than normal, so the tail is that of the matching deviance.
        excess = np.maximum(plain * skews * (fit.residuals**2 * fit.residuals).mean(1, keepdims=True) / sd**3, 1e-3)
        z[part] = plain / excess * np.sqrt(2 * ((1 + excess) * np.log1p(excess) - excess))

    list(in_threads(fit_strip, strips_to_fit(np.ones(len(rows), bool), seen.shape[1] + x.shape[1])))
    return rows, z


def beyond_truncation(contrast: Contrast, seen: Bools, limits: Floats, changes: Floats, sd: Floats) -> Floats:
    """The share of each row's fold change that a limit of detection cannot explain.

    A side with less loaded loses its low values, so what is left of it lies too high after normalisation: by no more
    than the limits of the two sides differ, and than about three SD for each unit of difference in detection.
    """
    cells = contrast.in_cells(np.vstack([limits, ~seen]))
    slopes = fit_rows(*contrast.weighted_units(cells), contrast.basis(), contrast.x[:, None]).coefficients
    signs = np.sign(changes)
    bias = np.minimum(slopes[0] * signs, 3 * sd * slopes[1:] * signs)
    return np.clip(1 - bias / np.maximum(np.abs(changes), 1e-12), 0, 1)
