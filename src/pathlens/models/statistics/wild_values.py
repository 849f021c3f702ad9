"""Find the numbers of a sheet's column that cannot belong with the rest, such as -999 or a lost decimal point."""

import numpy as np

from pathlens.values.arrays import Bools, Floats

_GAP = 2.0
"""Wild values lie so many times the range of all others beyond them. Ten normal values do that once in 500 columns."""
_TYPING_ERRORS = 0.05
"""The largest share of a column that may be wild in different ways. More are a second kind of sample."""
_CODES = 1 / 3
"""The largest share that may hold one and the same wild value, which is then a code for a gap."""
_LEAST_DISTINCT = 5
"""With fewer values, the others have no range to speak of."""


def wild_values(values: Floats) -> Bools:
    """Which of the ``values`` are wild. The long tail of a concentration is not, since logarithms close its gaps."""
    wild = _wild_above(values) | _wild_above(-values)
    # A wild value at one end widens the range, and so hides a lesser one at the other.
    return wild | wild_values(np.where(wild, np.nan, values)) if wild.any() else wild


def _wild_above(values: Floats) -> Bools:
    ordered = np.sort(values[~np.isnan(values)])
    ranges = ordered[:-1] - ordered[:1]
    for last in np.flatnonzero(np.diff(ordered) > _GAP * ranges):
        usual, wild = ordered[: last + 1], ordered[last + 1 :]
        most = _CODES if wild[0] == wild[-1] else _TYPING_ERRORS
        are_few = len(wild) <= max(1, most * len(ordered))
        if are_few and len(np.unique(usual)) >= _LEAST_DISTINCT and not _is_long_tail(usual, wild[0]):
            return values >= wild[0]
    return np.zeros(len(values), bool)


def _is_long_tail(usual: Floats, wild: float) -> bool:
    """Whether the value lies nearer to the ``usual`` ones, on a log scale, than their own range."""
    positive = usual[usual > 0]
    return bool(usual[0] >= 0 and wild / positive[-1] < positive[-1] / positive[0])
