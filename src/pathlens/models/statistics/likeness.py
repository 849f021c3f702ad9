"""Which samples are so alike that they must come from one patient."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from pathlens.models.statistics.normalisation import column_medians
from pathlens.values.arrays import Floats, Ints

LEAST_ROWS = 50
"""With fewer, two patients may be alike by chance."""
_ROWS = 1000
_COPY = 0.25
"""Of the usual squared distance between samples of one class."""
_STEP = 2.0
"""Similar patients lie at all distances; after the copies of a sample comes a step of this factor."""
_MOST_COPIES = 6
"""A larger cluster is a batch or a subtype."""
_BLOCK = 1000


def profiles(logs: Floats) -> Floats:
    """``[sample, row]`` for the rows that vary most, each about its mean. Gaps are 0, and loading is taken away."""
    logs = logs[np.isnan(logs).mean(1) <= max(0.2, np.median(np.isnan(logs).mean(1)))]
    logs = logs[:: 1 + logs.size // 8_000_000]
    centred = logs - column_medians(logs.T)[:, None]
    centred = np.nan_to_num(centred - column_medians(centred))
    centred -= centred.mean(1, keepdims=True)
    return centred[np.argsort(-np.abs(centred).mean(1), kind="stable")[:_ROWS]].T.astype(np.float32)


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
    """A number for each sample, which near-copies in one class share."""
    numbers = np.arange(len(x))
    for rows in (np.flatnonzero(classes == each) for each in np.unique(classes)):
        ends = near_copies(x[rows], x[rows], usual_distance(x[rows]))
        links = sparse.coo_array((np.ones(len(ends[0])), ends), (len(rows), len(rows)))
        cluster = connected_components(links, directed=False)[1]
        firsts = rows[np.unique(cluster, return_index=True)[1]]
        numbers[rows] = np.where(np.bincount(cluster)[cluster] <= _MOST_COPIES, firsts[cluster], rows)
    return numbers


def are_related(some: Floats, others: Floats, same: sparse.coo_array) -> bool:
    """Whether the pairs marked in ``same[some, others]`` are more alike than the samples are to the rest."""
    rows, columns = np.unique(same.row)[:300], np.unique(same.col)
    apart = distances(some[rows], others)
    ranks = apart.argsort(1).argsort(1) / max(apart.shape[1] - 1, 1)
    marked = same.tocsr()[rows].toarray() > 0
    own = (ranks * marked).sum(1) / marked.sum(1)
    # Samples of one patient are no independent witnesses.
    return bool((0.5 - own.mean()) * np.sqrt(12 * min(len(rows), len(columns))) > 3.5 and own.mean() < 0.25)
