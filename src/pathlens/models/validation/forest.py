"""A random forest (Breiman 2001) that only predicts some new samples. They go down each tree while it grows.

Features are cut into quantile bins, so a split needs no sorting. scikit-learn's forest would take most of a run's time.
"""

import numpy as np

from pathlens.models.binn.epoch import random_bits
from pathlens.models.compute.jit import inner, kernel
from pathlens.models.compute.parallel import strips
from pathlens.values.arrays import Floats, Ints

TREES = 200
_BINS = 32


@kernel
def _bin(x: Floats, cuts: Floats, bins: Ints) -> None:
    for feature in range(len(x)):
        for cut in cuts[feature]:
            for sample in range(x.shape[1]):
                bins[feature, sample] += x[feature, sample] > cut


@inner
def _best_cut(bins: Ints, rows: Ints, weighted: Floats, total: Floats, sums: Floats) -> tuple[float, int]:
    """The gain in squared error of one feature's best cut, and the last bin below it. Column 0 counts the samples."""
    columns, low, high = weighted.shape[1], _BINS, 0
    for row in rows:
        at = int(np.int64(bins[row]))
        low, high = min(low, at), max(high, at)
        for column in range(columns):
            sums[at, column] += weighted[row, column]
    best, cut, last = 0.0, -1, low
    for at in range(low + 1, high + 1):
        if sums[at, 0]:
            share, gain = sums[last, 0] / total[0], 0.0
            for column in range(1, columns):
                gain += (sums[last, column] - share * total[column]) ** 2
            if (gain := gain / (share * (1 - share))) > best:
                best, cut = gain, (last + at - 1) // 2
            for column in range(columns):
                sums[at, column] += sums[last, column]
                sums[last, column] = 0
            last = at
    for column in range(columns):
        sums[last, column] = 0
    return best, cut


@inner
def _partition(bins: Ints, cut: int, rows: Ints) -> int:
    below = 0
    for at in range(len(rows)):
        if bins[rows[at]] <= cut:
            rows[below], rows[at] = rows[at], rows[below]
            below += 1
    return below


@kernel
def _add_tree(bins: Ints, weighted: Floats, rows: Ints, new: Ints, key: int, predicted: Floats) -> None:
    """Grow it on ``rows``, but only where some of the ``new`` samples arrive, and add its leaves to theirs."""
    total, sums = np.empty(weighted.shape[1]), np.zeros((_BINS, weighted.shape[1]))
    pending, draws = [(0, len(rows), 0, len(new))], 0
    while pending:
        first, last, first_new, last_new = pending.pop()
        own, arrived, is_pure = rows[first:last], new[first_new:last_new], True
        total[:] = 0
        for row in own:
            for column in range(len(total)):
                total[column] += weighted[row, column]
                is_pure &= weighted[row, column] / weighted[row, 0] == weighted[own[0], column] / weighted[own[0], 0]
        best, feature, cut = 1e-12, -1, -1
        for _ in range(0 if is_pure else int(np.sqrt(len(bins)))):
            draws += 1
            tried = random_bits(key, draws) % len(bins)
            gain, place = _best_cut(bins[tried], own, weighted, total, sums)
            if gain > best:
                best, feature, cut = gain, tried, place
        if feature < 0:
            for row in arrived:
                for column in range(1, len(total)):
                    predicted[row, column - 1] += total[column] / total[0]
            continue
        middle, middle_new = (
            first + _partition(bins[feature], cut, own),
            first_new + _partition(bins[feature], cut, arrived),
        )
        for part in ((first, middle, first_new, middle_new), (middle, last, middle_new, last_new)):
            if part[2] < part[3]:
                pending.append(part)


def forest(x: Floats, rows: Ints, y: Floats, new: Ints, seed: int) -> Floats:
    """The mean over the trees of ``y[row, column]`` in the leaves of ``x[new]``. For classes, y marks each one."""
    bins, random = np.zeros(x.shape[::-1], np.uint8), np.random.default_rng(seed)
    above = np.unique(np.linspace(0, len(rows), _BINS + 1)[1:-1].astype(int).clip(1, len(rows) - 1))
    for features in strips(len(bins), len(x)):
        values = np.ascontiguousarray(x[:, features].T)
        ordered = np.sort(values[:, rows])
        _bin(values, np.ascontiguousarray((ordered[:, above - 1] + ordered[:, above]) / 2), bins[features])
    weighted, predicted = np.zeros((len(x), 1 + y.shape[1])), np.zeros((len(x), y.shape[1]))
    for counts in random.multinomial(len(rows), np.full(len(rows), 1 / len(rows)), TREES):
        weighted[rows, 0], weighted[rows, 1:] = counts, counts[:, None] * y
        _add_tree(bins, weighted, rows[counts > 0], new.copy(), random.integers(1 << 62), predicted)
    return predicted[new] / TREES
