"""A random forest (Breiman 2001) that only predicts some new samples. They go down each tree while it grows.

Features are cut into quantile bins, so a split needs no sorting. scikit-learn's forest would take most of a run's time.
"""

from typing import Any

import numpy as np
from numba.core import cgutils
from numba.extending import intrinsic

from pathlens.models.binn.epoch import random_bits
from pathlens.models.compute.jit import inline, inner, kernel
from pathlens.models.compute.lanes import LaneArray, add_to, lane_array, load, scalars, store, total
from pathlens.models.compute.parallel import strips
from pathlens.models.compute.tiles import prefetch
from pathlens.values.arrays import Floats, Ints

TREES = 200
_BINS = 32


@kernel
def _bin(x: Floats, cuts: Floats, bins: Ints) -> None:
    for feature in range(len(x)):
        for cut in cuts[feature]:
            for sample in range(x.shape[1]):
                bins[feature, sample] += x[feature, sample] > cut


@intrinsic
def _lowest_bit(typer: Any, bits: Any) -> Any:
    """``_lowest_bit(bits)``: its place."""
    return bits(bits), lambda context, builder, signature, args: builder.cttz(args[0], cgutils.false_bit)


@inline
def _best_cut(
    bins: Ints, coming: Ints, rows: Ints, weighted: LaneArray, whole: LaneArray, sums: LaneArray
) -> tuple[float, int]:
    """The gain in squared error of one feature's best cut, and the last bin below it. The next one is ``coming``."""
    filled = 0
    for row in rows:
        prefetch(coming, row)
        at = int(np.int64(bins[row]))
        filled |= 1 << at
        add_to(sums, at, load(weighted, row))
    best, cut, last = 0.0, -1, _lowest_bit(filled)
    while filled & (filled - 1):
        filled &= filled - 1
        at, below = _lowest_bit(filled), load(sums, last)
        share = sums[last].lanes[0] / whole[0].lanes[0]
        excess = below - share * load(whole, 0)
        gain = total(excess * excess) / (share * (1 - share))
        if gain > best:
            best, cut = gain, (last + at - 1) // 2
        add_to(sums, at, below)
        store(sums, last, 0.0)
        last = at
    store(sums, last, 0.0)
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
def _add_tree(
    bins: Ints, weighted: LaneArray, rows: Ints, new: Ints, key: int, sums: LaneArray, predicted: LaneArray
) -> None:
    """Grow it on ``rows``, but only where some of the ``new`` samples arrive, and add its leaves to theirs.

    Lane 0 counts the samples. ``sums`` has zeros for each bin, and room for the whole node.
    """
    pending, draws, whole = [(0, len(rows), 0, len(new))], 1, sums[_BINS:]
    while pending:
        first, last, first_new, last_new = pending.pop()
        own, arrived, spread = rows[first:last], new[first_new:last_new], 0.0
        store(whole, 0, 0.0)
        for row in own:
            add_to(whole, 0, load(weighted, row))
            apart = load(weighted, row) / weighted[row].lanes[0] - load(weighted, own[0]) / weighted[own[0]].lanes[0]
            spread += total(apart * apart)
        best, feature, cut, coming = 1e-12, -1, -1, random_bits(key, draws) % len(bins)
        for _ in range(int(np.sqrt(len(bins))) if spread else 0):
            draws += 1
            tried, coming = coming, random_bits(key, draws) % len(bins)
            gain, place = _best_cut(bins[tried], bins[coming], own, weighted, whole, sums)
            if gain > best:
                best, feature, cut = gain, tried, place
        if feature < 0:
            for row in arrived:
                add_to(predicted, row, load(whole, 0) / whole[0].lanes[0])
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
    width = max(8, 1 << y.shape[1].bit_length())  # Each width is compiled apart.
    weighted, sums, predicted = (lane_array(size, width, float) for size in (len(x), _BINS + 1, len(x)))
    counted = np.column_stack([np.ones(len(y)), y])
    for counts in random.multinomial(len(rows), np.full(len(rows), 1 / len(rows)), TREES):
        scalars(weighted)[rows, : counted.shape[1]] = counts[:, None] * counted
        _add_tree(bins, weighted, rows[counts > 0], new.copy(), random.integers(1 << 62), sums, predicted)
    return scalars(predicted)[new, 1 : counted.shape[1]] / TREES
