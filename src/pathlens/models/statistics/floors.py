"""Logarithms that are not plain: those of x + c, which have a floor, and those that write 0 for a gap."""

import numpy as np

from pathlens.values.arrays import Floats

BASES = (2.0, float(np.e), 10.0)
"""Those of the logarithms in use."""
_AT_FLOOR = 0.001
"""The least share of the cells that lie at a floor. Rounding lets only a few share a plain minimum."""
_RARE = 0.01
"""A range that holds a smaller share of the values counts as empty."""
_NEAR_ZERO = 2.0
"""The logarithms of small counts lie within this of zero, and those of intensities far beyond it."""
_LARGEST_EXPONENT = 80.0
"""Its exponential still fits single precision."""


def zeros_are_gaps(logs: Floats) -> bool:
    """Whether the zeros among some logarithms stand apart from all other values, and so cannot be measurements."""
    zeros = np.count_nonzero(logs == 0)
    near = np.count_nonzero(np.abs(logs) < _NEAR_ZERO) - zeros
    far = np.count_nonzero(np.abs(logs) >= _NEAR_ZERO)
    return bool(near < _RARE * far and near < zeros / 10)


def find_floor(logs: Floats) -> float | None:
    """The value log(c) of a matrix of log(x + c), or ``None`` if its logarithms are plain.

    A floor shows as a minimum that many cells share, or as values that crowd toward zero and never pass it. Where there
    are gaps, a shared minimum is the limit of detection instead.
    """
    values = logs[~np.isnan(logs)]
    if not len(values):
        return None
    lowest = float(values.min())
    has_gaps = len(values) < (1 - _RARE) * logs.size
    if not has_gaps and np.count_nonzero(values == lowest) > max(_AT_FLOOR * len(values), 4):
        return lowest
    crowd_toward_zero = lowest >= 0 and np.mean(values < 1) > _RARE
    return 0.0 if crowd_toward_zero else None


def _above_floor(logs: Floats, floor: float, base: float) -> Floats:
    """x / c."""
    return np.expm1(np.clip((logs - floor) * np.log(base), 0, _LARGEST_EXPONENT))


def without_floor(logs: Floats, floor: float, base: float) -> Floats:
    """The plain logarithms of x / c, which are NaN at the floor."""
    amounts = _above_floor(logs, floor, base)
    return np.log(amounts, out=np.full(logs.shape, np.nan), where=amounts > 0) / np.log(base)


def shifted_above_floor(logs: Floats, shifts: Floats, floor: float, base: float) -> Floats:
    """``logs[row, sample]`` as they would be had each sample's x been lower by its shift. The floor stays."""
    scaled = _above_floor(logs, floor, base) * base**-shifts
    return np.minimum(logs, floor) + np.log1p(scaled) / np.log(base)


def response_to_loading(logs: Floats, floor: float, base: float) -> Floats:
    """The share of a shift of all plain logarithms that shows in each row of ``logs[row, sample]``."""
    amounts = _above_floor(logs, floor, base)
    return np.nansum(amounts / (1 + amounts), 1) / np.maximum(np.isfinite(logs).sum(1), 1)
