"""Find the rows that do not change in a contrast, since only they say where a fold change of zero lies.

Normalising each sample against all rows takes a one-sided change for loading, and the other rows then seem to go the
opposite way. Unchanged rows agree with each other, so they make the highest peak among the fold changes.
"""

from dataclasses import dataclass

import numpy as np

from pathlens.models.statistics.normalisation import LEAST_ROWS
from pathlens.values.arrays import Bools, Floats

_GRID = 128
"""The levels that are tried, from the lowest fold changes to the highest."""
_MOST_ROWS = 4000
"""So many fix the level within a fortieth of a row's standard error."""
_BLUR = 0.6
"""Of a row's standard error. More would merge two groups of rows that a test can just tell apart, at z = 3.5."""
_MAJORITY = 2.0
"""A peak is taken for the unchanged rows only if it has so many times the rows of any other peak."""
_DOUBTFUL = 0.2
"""If the choice of a level decides whether this share of the rows differ, the data leave the level open."""


@dataclass(frozen=True)
class Level:
    """The fold change that unchanged rows show, with its standard ``error``.

    Where the data cannot say which rows those are, it may lie anywhere from ``low`` to ``high``. Otherwise both are
    the ``estimate``.
    """

    estimate: float = 0.0
    error: float = 0.0
    low: float = 0.0
    high: float = 0.0

    @property
    def is_open(self) -> bool:
        return self.low < self.high


def find_level(changes: Floats, errors: Floats) -> Level:
    """The mode of the rows' fold ``changes``, in which each row is blurred by its standard error."""
    if len(changes) < LEAST_ROWS:
        return Level()
    some = np.argsort(errors, kind="stable")[:: -(-len(changes) // _MOST_ROWS)]
    changes, errors = changes[some], errors[some]
    widths = np.hypot(_BLUR * errors, _bandwidth(changes, errors))
    levels = np.linspace(np.quantile(changes, 0.02), np.quantile(changes, 0.98), _GRID)
    agreement = _agreement(changes, widths, levels)
    counts = agreement.sum(1)
    top = int(counts.argmax())
    estimate = _climb(changes, widths, levels[top])

    as_good = _within_error(agreement[top] - agreement)
    is_peak = (counts >= np.append(0, counts[:-1])) & (counts >= np.append(counts[1:], 0))
    is_rival = is_peak & _within_error(agreement[top] - _MAJORITY * agreement)
    low, high = (float(each) for each in levels[as_good | is_rival][[0, -1]])

    differ = np.abs(changes - estimate) > 2.5 * errors
    could_be_unchanged = (changes > low - errors) & (changes < high + errors)
    if np.mean(differ & could_be_unchanged) > _DOUBTFUL:
        return Level(estimate, 0.0, min(low, estimate), max(high, estimate))
    # Around a smooth peak, the levels that are as good reach four standard errors to each side.
    return Level(estimate, float(np.ptp(levels[as_good])) / 8, estimate, estimate)


def _within_error(leads: Floats) -> Bools:
    """For each level, whether the sum of ``leads[level, row]`` is at most two standard errors above zero."""
    return leads.sum(1) <= 2 * np.sqrt((leads**2).sum(1))


def _bandwidth(changes: Floats, errors: Floats) -> float:
    """Silverman's (1986) rule for the spread of the true changes. It keeps precise rows from making false peaks."""
    spread = np.median(np.abs(changes - np.median(changes))) / 0.6745
    return float(0.9 * np.sqrt(max(spread**2 - np.median(errors) ** 2, 0)) * len(changes) ** -0.2)


def _agreement(changes: Floats, widths: Floats, levels: Floats) -> Floats:
    """``[level, row]``: 1 for a row whose change is that level, falling to 0 as it lies further away."""
    return np.exp(-0.5 * np.minimum(((changes - levels[:, None]) / widths) ** 2, 100))


def _climb(changes: Floats, widths: Floats, level: float) -> float:
    """From a level near a peak to the peak itself, by mean shift."""
    for _ in range(30):
        weights = _agreement(changes, widths, np.array([level]))[0] / widths**2
        level = float(weights @ changes / weights.sum())
    return level
