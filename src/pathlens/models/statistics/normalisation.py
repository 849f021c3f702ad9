"""Bring samples to the level of a reference, so that loading and depth of sequencing are not taken for biology."""

from functools import cache

import numpy as np

from pathlens.values.arrays import Floats, Ints

LEAST_ROWS = 20
"""A smaller panel cannot tell a sample's loading from its biology."""
_MOST_ANCHORS = 2000
_BIWEIGHT = 4.0
"""A value so many of its row's SD away from the rest has no say in a sample's level."""
_COUNTS = np.concatenate([np.arange(16.0), np.geomspace(16, 4096, 60)])
_SHARES = np.geomspace(0.002, 1, 80)


def column_medians(values: Floats) -> Floats:
    """Over the values that are there; NaN for a column with none."""
    ordered, counts = np.sort(values.T), (~np.isnan(values)).sum(0)
    middle = np.column_stack([np.maximum(counts - 1, 0) // 2, counts // 2])
    return np.take_along_axis(ordered, middle, 1).mean(1) if len(values) else np.full(len(ordered), np.nan)


def choose_anchors(means: Floats, detected: Floats) -> Ints:
    """The rows by which levels are compared: well detected, and of a large matrix the more abundant half."""
    rows = np.flatnonzero((detected >= np.median(detected[detected > 0])) & (detected > 0))
    means = means.round(6)  # Rounding errors must not decide between rows of equal means.
    rows = rows[means[rows] >= np.median(means[rows])] if len(rows) > 1000 else rows
    return rows[np.argsort(means[rows], kind="stable")][:: -(-len(rows) // _MOST_ANCHORS)]


def fit_reference(logs: Floats) -> tuple[Floats, Floats]:
    """The typical level and the SD of each anchor, from ``logs[anchor, sample]``. No outcome is read."""
    # Starting from each sample's own median makes all that follows independent of the samples' loading.
    medians = np.nan_to_num(column_medians(logs))
    centred = logs - (medians - np.median(medians))
    levelled = centred - np.nan_to_num(column_medians(centred - column_medians(centred.T)[:, None]))
    variances = np.nanvar(levelled, axis=1)
    # A share of the typical variance keeps a few rows that vary little by chance from deciding alone.
    return column_medians(levelled.T), np.sqrt(variances + np.median(variances) / 2 + 1e-12)


def sample_shifts(logs: Floats, reference: Floats, sd: Floats) -> Floats:
    """How far each sample of ``logs[anchor, sample]`` lies above the reference: a weighted biweight location."""
    ratios = np.ascontiguousarray((logs - reference[:, None]).T)
    shifts = np.nan_to_num(column_medians(ratios.T))
    for _ in range(3):
        gaps = ratios - shifts[:, None]
        weights = np.fmax(1 - (gaps / (_BIWEIGHT * sd)) ** 2, 0) ** 2 / sd**2
        shifts = shifts + np.nansum(weights * gaps, 1) / np.maximum(weights.sum(1), 1e-300)
    return shifts


def at_equal_depth(counts: Floats, kept: Floats) -> Floats:
    """The expected log2(count + 0.5) of ``counts[row, sample]`` had each sample ``kept`` only that share of its reads.

    Unlike the logarithm of a scaled count, its mean owes nothing to the depth, even where most counts are zero. It
    follows from log(x) = the integral of (exp(-t) - exp(-tx)) / t, and the binomial's generating function. A sample
    that is too shallow for this is only scaled.
    """
    logs, shares = np.log2(counts * kept + 0.5), np.minimum(kept, 1)
    # The correction is smooth in the share and in the count, and is read from a table of both.
    places = (
        np.interp(shares, _SHARES, np.arange(len(_SHARES)) * (1 - 1e-12)),
        np.interp(counts, _COUNTS, np.arange(len(_COUNTS)) * (1 - 1e-12)),
    )
    (share, past_share), (count, past_count) = ((np.nan_to_num(each).astype(int), each % 1) for each in places)
    table = _corrections()
    by_sample = (table[:, share] * (1 - past_share) + table[:, share + 1] * past_share).ravel()
    at = count * len(shares) + np.arange(len(shares))
    return logs + by_sample[at] * (1 - past_count) + by_sample[at + len(shares)] * past_count


@cache
def _corrections() -> Floats:
    """``[count, share]``: the expected logarithm less the logarithm of the expected count."""
    nodes, counts, shares = np.exp(np.arange(-28, 5, 0.5)), _COUNTS[:, None, None], _SHARES[:, None]
    generating = (1 + shares * np.expm1(-nodes)) ** counts * np.exp(-nodes / 2)
    return (np.exp(-nodes) - generating).sum(2) * 0.5 / np.log(2) - np.log2(counts * shares + 0.5)[..., 0]
