"""How far a pathway's members crowd toward the head of a ranking of molecules.

A member's quantile u is its rank over the number of molecules. In an inactive pathway u is uniform. In an active one a
share of the members is drawn toward the head, and u has the density 1 - share + share * skew * u^(skew - 1).
In a signed pathway, a member with a negative weight is drawn toward the other end.
"""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple, TypeVar

import numpy as np
from scipy import sparse, special

from pathlens.models.statistics.constants import LEAST_MEMBERS, SHAPES
from pathlens.models.statistics.false_discovery import are_significant
from pathlens.values.arrays import Floats, Ints

_Ranks = TypeVar("_Ranks", Ints, Floats)

WAYS = (1, -1, 0)
"""The effect of a pathway whose members go up, down, or both ways."""
_BINS = 2048
"""Sizes of z are ranked in so many bins, which are 0.01 wide at z = 5."""
_STEPS = np.arange(-_BINS, _BINS + 1) / (_BINS + 1)
_Z_OF_BINS = 4 * _STEPS / (1 - np.abs(_STEPS))
_TAILS = special.ndtr([-_Z_OF_BINS, _Z_OF_BINS, -np.abs(_Z_OF_BINS)]) * [[1], [1], [2]]
"""The p of each bin in each of the `WAYS`."""
_TILTS = np.concatenate([[0], np.geomspace(0.01, 40, 120)])
_MEANS = 1 << 14
"""The length of the table from a mean log ratio to its tail."""


class Shape(NamedTuple):
    """An active pathway's density of quantiles. Past the ``head``, all members count as unmoved."""

    skew: float
    share: float
    head: float = 1.0


def shapes_for(z: Floats) -> tuple[Shape, Shape]:
    """Those of a few strong members and of many weak ones, in a list of ``z``.

    The first counts only as many ranks as there are significant molecules, if those could make a pathway. Correlated
    noise seldom gets among them, so it cannot hide a pathway whose members are all there.
    """
    few, many = SHAPES
    significant = int(are_significant(z).sum())
    return Shape(*few, significant / len(z) if significant >= LEAST_MEMBERS else 1.0), Shape(*many)


def ranks_of(z: Floats, wanted: Ints | slice = slice(None)) -> Ints:
    """``[way, wanted molecule, list]``: the ranks from 0 in each list of ``z[molecule, list]``, the strongest first.

    No molecule ranks higher than its own p would put it. Otherwise, where many molecules rise, the unchanged ones
    would crowd the other end and seem to fall.
    """
    count, lists = z.shape
    sizes = np.abs(z)
    steps = np.ceil(sizes / (sizes + 4) * _BINS)
    width = 2 * _BINS + 1
    cells = (np.copysign(steps, z) + _BINS).astype(np.int32) + np.arange(lists, dtype=np.int32) * width
    counts = np.bincount(cells.ravel(), minlength=lists * width).reshape(lists, width)

    below = counts.cumsum(1) - counts / 2
    smaller = np.abs(below - below[:, ::-1])
    ranks = np.array([count - below, below, count - smaller])
    tables = np.minimum(np.maximum(ranks, count * _TAILS[:, None]), count - 1).astype(np.int32)
    return tables.reshape(len(WAYS), -1).take(cells[wanted], axis=1)


@dataclass(frozen=True)
class Ranked:
    """Molecules in one contrast: their signed ``z``, and ``quantiles[way, molecule]`` for each of `WAYS`.

    ``count`` of them were tested. The others have a z of 0, and stand in the middle.
    """

    z: Floats
    quantiles: Floats
    count: int
    shapes: tuple[Shape, Shape]

    @staticmethod
    def of(z: Floats) -> "Ranked":
        """From a z that is NaN for a molecule without a test."""
        tested = ~np.isnan(z)
        count = max(int(tested.sum()), 1)
        quantiles = np.full((len(WAYS), len(z)), 0.5)
        quantiles[:, tested] = (ranks_of(z[tested, None])[..., 0] + 0.5) / count
        return Ranked(np.nan_to_num(z), quantiles, count, shapes_for(z[tested]))

    def by_side(self) -> "Ranked":
        """The molecules and then their mirror images, for `by_side` of signed pathways."""
        return replace(self, z=np.append(self.z, -self.z), quantiles=mirrored(self.quantiles, 1.0))


def by_side(members: sparse.csr_array) -> sparse.csr_array:
    """Signed ``members[pathway, molecule]`` as positive ones, among the molecules and then their mirror images."""
    count = members.shape[1]
    columns = members.indices + count * (members.data < 0)
    return sparse.csr_array((np.abs(members.data), columns, members.indptr.copy()), (members.shape[0], 2 * count))


def mirrored(ranks: _Ranks, last: float) -> _Ranks:
    """``ranks[way, molecule]`` with those of the mirror images. What is signed does not move both ways: it is last."""
    up, down, _ = ranks
    rising = np.concatenate([up, down])
    return np.array([rising, np.concatenate([down, up]), np.full_like(rising, last)])


def log_ratio(quantiles: Floats, skew: float, share: float, head: float = 1.0) -> Floats:
    """The log likelihood ratio, of an active pathway to an inactive one, for a member at each of the ``quantiles``."""
    return np.log(1 - share + share * skew * quantiles ** (skew - 1) * (quantiles <= head))


def log_ratios_by_rank(count: int, shape: Shape) -> Floats:
    return log_ratio((np.arange(count) + 0.5) / count, *shape).astype(np.float32)


@lru_cache(16)
def _saddlepoints(count: int, shape: Shape) -> tuple[float, float, Floats, Floats]:
    """For the mean log ratio of random molecules: its expectation, the step of a table from there, and two columns.

    They are the root of twice the divergence of the exponential tilt that has that mean, and the logarithm of the
    tilt's Wald statistic over that root.
    """
    edges = np.unique(np.geomspace(1, count + 1, 400).round()) - 1
    values = log_ratio((edges[:-1] + edges[1:]) / 2 / count, *shape)
    exponents = _TILTS[:, None] * values + np.log(np.diff(edges) / count)
    cumulants = special.logsumexp(exponents, axis=1)
    tilted = np.exp(exponents - cumulants[:, None])
    means = tilted @ values
    roots = np.sqrt(np.maximum(2 * (_TILTS * means - cumulants), 0))
    walds = _TILTS * np.sqrt(np.maximum(tilted @ values**2 - means**2, 0))
    corrections = np.log(np.maximum(walds / np.maximum(roots, 1e-9), 0.3))
    grid, step = np.linspace(means[0], means[-1], _MEANS, retstep=True)
    columns = np.interp(grid, means, roots), np.interp(grid, means[1:], corrections[1:])
    return float(means[0]), max(float(step), 1e-9), columns[0].astype(np.float32), columns[1].astype(np.float32)


def independent_z(sums: Floats, sizes: Floats, count: int, shape: Shape) -> Floats:
    """The z of ``sums[pathway, list]`` of log ratios, were the members drawn at random from ``count`` molecules.

    It is Barndorff-Nielsen's (1986) saddlepoint r*, and 0 for a sum that is hardly above its expectation.
    """
    expected, step, roots, corrections = _saddlepoints(max(count, 2), shape)
    sizes = np.maximum(sizes, 1e-9)[:, None].astype(np.float32)
    at = np.clip((sums / sizes - expected) / step + 0.5, 0, _MEANS - 1).astype(np.int32)
    root = roots[at] * np.sqrt(sizes)
    return np.maximum(root + corrections[at] / np.maximum(root, 0.3), 0) * (root > 0.3)


def scores_of(members: sparse.csr_array, ranked: Ranked) -> Floats:
    """`independent_z` of each pathway in one list, ``[shape, way, pathway]``."""
    sizes = members.sum(1)
    scores = []
    for shape in ranked.shapes:
        sums = members @ log_ratio(ranked.quantiles, *shape).T
        scores.append(independent_z(sums, sizes, ranked.count, shape).T)
    return np.array(scores)


def pathway_p(z: Floats) -> Floats:
    """The p of a pathway's z by itself. That is the largest of six scores, which are alike and count as four tests."""
    return np.minimum(4 * special.ndtr(-z), 1)


def best_rows(z: Floats, molecules: Ints) -> tuple[Ints, Floats]:
    """Each molecule's row of largest ``z[row, list]`` in the first list, and its z in each, paying for the choice."""
    counts = np.bincount(molecules)
    if not z.size:
        return np.zeros(len(counts), int), np.empty((len(counts), 0))
    order = np.lexsort((-np.abs(z[:, 0]), molecules))
    firsts = np.cumsum(counts) - counts
    best = z[order[firsts]]
    if (several := counts > 1).any():
        rows, starts = order[np.repeat(several, counts)], np.cumsum(counts[several]) - counts[several]
        high, low = (each.reduceat(z[rows].astype(float), starts) for each in (np.maximum, np.minimum))
        largest = np.where(high > -low, high, low)
        single = np.minimum(special.log_ndtr(-np.abs(largest)) + np.log(2), -1e-12)
        # Sidak's 1 - (1 - p)^k, which is kp where p is too small to subtract.
        many = np.log(np.maximum(-np.expm1(counts[several, None] * np.log(-np.expm1(single))), 1e-300))
        many = np.where(single < -30, single + np.log(counts[several, None]), many)
        best[several] = -np.sign(largest) * special.ndtri_exp(many - np.log(2))
    return order[firsts], best
