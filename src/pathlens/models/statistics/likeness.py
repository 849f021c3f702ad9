"""Which samples are so alike that they must come from one patient."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from pathlens.models.statistics.dependence import ALIKE
from pathlens.models.statistics.normalisation import column_medians
from pathlens.values.arrays import Floats, Ints

LEAST_ROWS = 50
"""With fewer, two patients may be alike by chance."""
MOST_CONDITIONS = 5
"""A factor of an experiment, such as the day or the tissue, seldom has more levels. Patients do."""
_ROWS = 1000
_CELLS = 8_000_000
_TYPICAL_CELLS = 1_000_000
_COPY = 0.25
"""Of the usual squared distance between samples of one class."""
_STEP = 2.0
"""Similar patients lie at all distances; after the copies of a sample comes a step of this factor."""
_MOST_COPIES = 6
"""A larger cluster is a batch or a subtype."""
_COMMON = 0.2
"""Repeats are part of a study's design if this share of its samples has them."""
_RARE_COPY = 0.4
"""Elsewhere a copy must be closer by this factor, which makes a correlation of 0.9."""
_FALSE_JOINS = 0.1
_BLOCK = 1000


def levelled(logs: Floats) -> Floats:
    """The well detected rows of ``logs[row, sample]``, each about its mean. Gaps are 0, and loading is taken away."""
    gaps = np.isnan(logs).mean(1)
    logs = logs[gaps <= max(0.2, np.median(gaps))]
    logs = logs[:: 1 + logs.size // _CELLS]
    logs = logs - np.nan_to_num(column_medians(logs))
    centred = logs - column_medians(logs.T)[:, None]
    centred = np.nan_to_num(centred - column_medians(centred))
    return centred - centred.mean(1, keepdims=True)


def profiles(centred: Floats) -> Floats:
    """``[sample, row]`` for those of the `levelled` rows that vary most."""
    return centred[np.argsort(-np.abs(centred).mean(1), kind="stable")[:_ROWS]].T.astype(np.float32)


def typical_profiles(centred: Floats) -> Floats:
    """``[sample, row]`` for `levelled` rows of every spread, each scaled to one SD."""
    spreads = centred.std(1)
    rows = np.argsort(-spreads, kind="stable")[: np.count_nonzero(spreads > 1e-5)]
    # Each column of a sheet is tried on these, so many samples get fewer rows.
    rows = rows[:: 1 + len(rows) // int(np.clip(_TYPICAL_CELLS // centred.shape[1], 2 * LEAST_ROWS, _ROWS))]
    return np.ascontiguousarray((centred[rows] / spreads[rows, None]).T, float)


def joined(*groupings: Ints) -> Ints:
    """The groups in which samples lie together if any of the ``groupings`` has them so."""
    count = len(groupings[0])
    firsts = [np.unique(each, return_index=True, return_inverse=True) for each in groupings]
    others = np.concatenate([first[group] for _, first, group in firsts])
    links = sparse.coo_array(
        (np.ones(len(others)), (np.tile(np.arange(count), len(groupings)), others)), (count, count)
    )
    return connected_components(links, directed=False)[1]


def distances(some: Floats, others: Floats) -> Floats:
    """Squared, ``[some, others]``."""
    return np.maximum((some**2).sum(1)[:, None] + (others**2).sum(1) - 2 * some @ others.T, 0)


def usual_distance(x: Floats) -> float:
    some = x[:: 1 + len(x) // 300]
    return float(np.median(distances(some, some)[np.triu_indices(len(some), 1)])) if len(some) > 1 else 0.0


def near_copies(some: Floats, others: Floats, usual: float) -> tuple[Ints, Ints]:
    """The pairs of profiles that are far closer than ``usual``, and clearly closer than any further neighbour."""
    pairs = []
    for first in range(0, len(some), _BLOCK):
        apart = distances(some[first : first + _BLOCK], others)
        nearest = np.sort(apart)[:, : _MOST_COPIES + 1]
        steps = (nearest[:, :-1] < _COPY * usual) & (nearest[:, 1:] > _STEP * nearest[:, :-1])
        here, there = np.nonzero(apart <= np.where(steps, nearest[:, :-1], -1).max(1, keepdims=True, initial=-1))
        pairs.append((here + first, there))
    here, there = map(np.concatenate, zip(*pairs, strict=True))
    return here, there


def replicates(x: Floats, classes: Ints) -> Ints:
    """A number for each sample, which near-copies in one class share.

    Among hundreds of patients a few pairs are close by chance. So where copies are rare, they must be much closer.
    """
    numbers = _copies_within(x, classes, 1.0)
    is_copied = np.bincount(numbers)[numbers] > 1
    return numbers if is_copied.mean() >= _COMMON or not is_copied.any() else _copies_within(x, classes, _RARE_COPY)


def _copies_within(x: Floats, classes: Ints, closeness: float) -> Ints:
    numbers = np.arange(len(x))
    for rows in (np.flatnonzero(classes == each) for each in np.unique(classes)):
        ends = near_copies(x[rows], x[rows], closeness * usual_distance(x[rows]))
        links = sparse.coo_array((np.ones(len(ends[0])), ends), (len(rows), len(rows)))
        cluster = connected_components(links, directed=False)[1]
        firsts = rows[np.unique(cluster, return_index=True)[1]]
        numbers[rows] = np.where(np.bincount(cluster)[cluster] <= _MOST_COPIES, firsts[cluster], rows)
    return numbers


def consecutive_runs(x: Floats, order: Ints, outcomes: Ints) -> Ints:
    """A number for each sample, which alike neighbours in that ``order`` share if they have one outcome.

    Neighbours are joined down to the correlation at which one join in ten would occur between any two samples.
    """
    alone = np.arange(len(x))
    x = (x / np.maximum(np.linalg.norm(x, axis=1, keepdims=True), 1e-9))[order]
    is_eligible = outcomes[order][1:] == outcomes[order][:-1]
    neighbours = np.where(is_eligible, np.einsum("sr,sr->s", x[1:], x[:-1]), -np.inf)
    some = np.arange(len(x))[:: 1 + len(x) // 300]
    is_distant = some[:, None] - some > _MOST_COPIES
    distant = np.sort((x[some] @ x[some].T)[is_distant])
    descending = -np.sort(-neighbours[is_eligible])
    by_chance = len(descending) * (1 + len(distant) - np.searchsorted(distant, descending)) / (1 + len(distant))
    joins = np.flatnonzero((by_chance <= _FALSE_JOINS * np.arange(1, len(descending) + 1)) & (descending >= ALIKE))
    if not len(joins):
        return alone
    runs = np.empty(len(x), int)
    runs[order] = np.append(0, np.cumsum(neighbours < descending[joins[-1]]))
    sizes = np.bincount(runs)
    are_usual = sizes[sizes > 1].sum() >= len(x) / 2
    # A few long runs are subtypes or the drift of an instrument, and not patients.
    return runs if are_usual and np.count_nonzero(sizes > 1) > max(MOST_CONDITIONS, sizes.max()) else alone


def are_related(some: Floats, others: Floats, same: sparse.coo_array) -> bool:
    """Whether the pairs marked in ``same[some, others]`` are more alike than the samples are to the rest."""
    rows, columns = np.unique(same.row)[:300], np.unique(same.col)
    apart = distances(some[rows], others)
    ranks = apart.argsort(1).argsort(1) / max(apart.shape[1] - 1, 1)
    marked = same.tocsr()[rows].toarray() > 0
    own = (ranks * marked).sum(1) / marked.sum(1)
    # Samples of one patient are no independent witnesses.
    return bool((0.5 - own.mean()) * np.sqrt(12 * min(len(rows), len(columns))) > 3.5 and own.mean() < 0.25)
