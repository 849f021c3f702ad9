"""Does a pathway stand out from the other molecules, and from what made-up contrasts give?

If a pathway is active, a share of its members is drawn toward the head of the ranking: a member's place u in (0, 1)
then has the density 1 - share + share * skew * u^(skew - 1), and otherwise it is uniform.
In a signed pathway, a member with a negative weight is drawn toward the other end.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from scipy import sparse, special
from scipy.stats import rankdata

from pathlens.values.arrays import Floats, Ints

LEAST_MEMBERS = 3
WAYS = (1, -1, 0)
"""The effect of a pathway whose members go up, down, or both ways."""
_FEW, _MANY = (0.2, 0.15), (0.6, 0.8)
"""The (skew, share) of a few strong members, and of many weak ones."""
_TRIED = 4
"""The six statistics of a pathway are alike, and count as about so many independent tests."""
_TILTS = np.concatenate([[0], np.geomspace(0.01, 40, 120)])
_Z = np.linspace(0, 6, 601)
"""No member counts for more than the last of these."""


@dataclass(frozen=True)
class Ranked:
    """Molecules in one contrast: their signed ``z``, and ``places[way, molecule]`` for each of `WAYS`."""

    z: Floats
    places: Floats

    @cached_property
    def says(self) -> Floats:
        """``[way, molecule]`` for a few strong members and then for many weak ones, as six rows."""
        return np.array([log_ratio(places, *shape) for places in self.places for shape in (_FEW, _MANY)])


def rank_molecules(z: Floats, fold_change: Floats) -> Ranked:
    """Mostly by z. A little of the fold change keeps tiny, precise differences from the head of the list."""
    sizes = np.abs(fold_change)
    sizes = np.where(np.isnan(sizes), np.nanquantile(np.append(sizes, 1), 0.99), sizes)
    score = np.sign(z) * np.abs(z) ** 0.8 * sizes**0.2
    tested, places = z != 0, np.full((2, len(z)), 0.5)
    places[:, tested] = (rankdata(-np.array([score, np.abs(score)])[:, tested], axis=1) - 0.5) / tested.sum()
    return Ranked(z, np.array([places[0], 1 - places[0], places[1]]))


def by_side(members: sparse.csr_array, ranked: Ranked) -> tuple[sparse.csr_array, Ranked]:
    """Signed ``members`` as positive ones, among the molecules and then their mirror images.

    What is signed does not move both ways, so in that way every molecule stands last.
    """
    count = members.shape[1]
    columns = members.indices + count * (members.data < 0)
    sided = sparse.csr_array((np.abs(members.data), columns, members.indptr.copy()), (members.shape[0], 2 * count))
    up, down, _ = ranked.places
    places = np.array([np.append(up, down), np.append(down, up), np.ones(2 * count)])
    return sided, Ranked(np.append(ranked.z, -ranked.z), places)


def log_ratio(places: Floats, skew: float, share: float) -> Floats:
    """What a member at that place says for its pathway's being active."""
    return np.log(1 - share + share * skew * places ** (skew - 1))


def _tail(values: Floats, chances: Floats) -> tuple[Floats, Floats, Floats]:
    """For each exponential tilt of a distribution: its mean, the root of twice the divergence, and tilt times SD."""
    exponents = _TILTS[:, None] * values + np.log(chances)
    cumulant = special.logsumexp(exponents, axis=1)
    tilted = np.exp(exponents - cumulant[:, None])
    mean = tilted @ values
    sd = np.sqrt(np.maximum(tilted @ values**2 - mean**2, 0))
    return mean, np.sqrt(np.maximum(2 * (_TILTS * mean - cumulant), 0)), _TILTS * sd


@lru_cache(16)
def _tail_of_places(count: int, skew: float, share: float) -> tuple[Floats, Floats, Floats]:
    edges = np.unique(np.geomspace(1, count + 1, 400).round()) - 1
    return _tail(log_ratio((edges[:-1] + edges[1:]) / 2 / count, skew, share), np.diff(edges) / count)


def _saddlepoint_z(sums: Floats, sizes: Floats, tail: tuple[Floats, Floats, Floats]) -> Floats:
    """The z of a sum of so many independent draws (Barndorff-Nielsen's r*); 0 if it is not above its mean."""
    root, wald = (np.interp(sums / np.maximum(sizes, 1), tail[0], each) * np.sqrt(sizes) for each in tail[1:])
    safe = np.maximum(root, 0.3)
    return np.where(root > 0.3, np.maximum(root + np.log(np.maximum(wald / safe, 0.3)) / safe, 0), 0)


def competitive_z(members: sparse.csr_array, ranked: Ranked) -> tuple[Floats, Floats]:
    """Of ``members[pathway, molecule]`` against random molecules: whole, and without each one's strongest member.

    Only the way in which a pathway does best is tried without that member.
    """
    sizes, filled, whole, rest = members.sum(1), np.diff(members.indptr) > 0, [], []
    for says, shape in zip(ranked.says, (_FEW, _MANY) * len(WAYS), strict=True):
        sums, strongest, tail = (
            members @ says,
            np.zeros(len(sizes)),
            _tail_of_places(max(2, int(np.count_nonzero(ranked.z))), *shape),
        )
        if filled.any():
            strongest[filled] = np.maximum.reduceat(members.data * says[members.indices], members.indptr[:-1][filled])
        whole.append(_saddlepoint_z(sums, sizes, tail))
        rest.append(_saddlepoint_z(sums - strongest, np.maximum(sizes - 1, 0), tail))
    way = np.argmax(whole, axis=0) // 2
    return np.max(whole, axis=0), np.reshape(rest, (len(WAYS), 2, -1)).max(1)[way, np.arange(len(way))]


def competitive_p(z: Floats) -> Floats:
    return np.minimum(_TRIED * special.ndtr(-z), 1)


def sample_z(members: sparse.csr_array, z: Floats, draws: Floats) -> Floats:
    """``[pathway, 1 + draw]``: of its members' mean z, or of their few large ones, whichever is the stronger.

    Members rise and fall together, so each pathway is scaled by what the made-up contrasts give it.
    """
    used = np.unique(members.indices)
    members, sizes = members[:, used].astype(np.float32), np.maximum(abs(members).sum(1), 1)[:, None]
    every = np.clip(np.column_stack([z[used], draws[used]]).astype(np.float32), -_Z[-1], _Z[-1])
    says = log_ratio(2 * special.ndtr(-_Z), *_FEW)
    chances = -np.diff(2 * special.ndtr(-np.append(0, _Z + _Z[1] / 2)))
    mean, root, _ = _tail(says, chances / chances.sum())
    few = abs(members) @ says.astype(np.float32)[(np.abs(every) / np.float32(_Z[1]) + 0.5).astype(np.int16)]
    roots = np.interp(few / sizes, mean, root) * np.sqrt(sizes), np.abs(members @ every) / np.sqrt(sizes)
    scaled = []
    for factor, each in zip(
        (2, 1), roots, strict=True
    ):  # The first is 0 half of the time, which doubling makes up for.
        # No draw is part of its own scale, as the real contrast is not.
        own = np.arange(each.shape[1]) > 0
        squares = each**2 * own
        scale = np.sqrt(factor * (squares.sum(1, keepdims=True) - squares) / np.maximum(own.sum() - own, 1))
        scaled.append(each / np.maximum(scale, 0.8))
    return np.max(scaled, axis=0)


def sample_p(z: Floats) -> Floats:
    """One tail of one statistic, and both of the other."""
    return np.minimum(3 * special.ndtr(-z), 1)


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
