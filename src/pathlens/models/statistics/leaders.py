"""Choose the few pathways that account for a contrast. Each claims its members; the next stands without them."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from pathlens.models.statistics.enrichment import (
    LEAST_MEMBERS,
    WAYS,
    Ranked,
    by_side,
    competitive_p,
    competitive_z,
    log_ratio,
)
from pathlens.values.arrays import Bools, Floats, Ints
from pathlens.values.network import SUPPORTED

MOST_LEADERS = 100
_SHAPES = [(skew, share) for skew in (0.15, 0.3, 0.5) for share in (0.05, 0.15, 0.4)] + [(0.7, 0.9)]
_CORRELATION = 0.01
"""Between two members of a pathway, as limma's camera assumes."""
_BOTH_WAYS = 2.0
"""The log odds against a pathway's moving both ways."""
_NEW = 0.001
"""A finding's unclaimed members must stand out by themselves with this p."""


@dataclass(frozen=True)
class Leader:
    """``weight`` is the log Bayes factor of the ``members`` that it claimed; ``way`` indexes `WAYS`."""

    pathway: int
    way: int
    weight: float
    members: Ints
    supported: bool


class _Scores:
    """Each pathway's log Bayes factor for each way, from the members that are still free."""

    def __init__(self, members: sparse.csr_array, ranked: Ranked, may_lead: Bools) -> None:
        # A molecule of many pathways says little about any one of them.
        degrees = members[may_lead].sum(0)
        weights = np.maximum(degrees, 1.0) ** -0.5
        weights = np.minimum(weights / (weights[degrees > 0].mean() if degrees.any() else 1), 1)
        says = [log_ratio(places, *shape) for places in ranked.places for shape in _SHAPES]
        self._says = (np.column_stack([*says, np.ones(len(weights))]) * weights[:, None]).astype(np.float32)
        self._pathways_of = members.T.tocsr().astype(np.float32)
        self._sums = self._pathways_of.T @ self._says
        self.values = self._averaged(self._sums)
        self.highest = self.values.max(1)

    @staticmethod
    def _averaged(sums: Floats) -> Floats:
        logs = (sums[:, :-1] / (1 + _CORRELATION * np.maximum(sums[:, -1:] - 1, 0))).reshape(
            -1, len(WAYS), len(_SHAPES)
        )
        top = logs.max(2)
        return top + np.log(np.exp(logs - top[..., None]).mean(2)) - [0, 0, _BOTH_WAYS]

    def shared(self, molecules: Ints) -> Ints:
        """How many of them each pathway has."""
        return np.bincount(self._pathways_of[molecules].indices, minlength=len(self.values))

    def claim(self, molecules: Ints) -> None:
        taken = self._pathways_of[molecules]
        self._sums -= taken.T @ self._says[molecules]
        touched = np.unique(taken.indices)
        self.values[touched] = self._averaged(self._sums[touched])
        self.highest[touched] = self.values[touched].max(1)


def choose_leaders(
    members: sparse.csr_array, ranked: Ranked, log_odds: Floats, supported: Bools, *, signed: bool = False
) -> tuple[list[Leader], Floats]:
    """The leaders, findings first; and each pathway's own log Bayes factor ``[pathway, way]``.

    ``log_odds`` are each pathway's prior odds of leading. One with odds of minus infinity leads only if none other is
    supported. A pathway that shares half of the smaller one's members with a leader never leads. A ``signed`` one
    claims a member from those that it raises and from those that it lowers.
    """
    sizes, count = np.diff(members.indptr), members.shape[1]
    members, ranked = by_side(members, ranked) if signed else (members, ranked)
    open_ = (sizes >= LEAST_MEMBERS) & np.isfinite(log_odds)
    scores, free = _Scores(members, ranked, open_), np.ones(members.shape[1], bool)
    if not (supported & open_).any():
        open_, log_odds = open_ | supported, np.where(supported, -np.log(np.maximum(sizes, 1)), log_odds)
    own, leaders, waiting = scores.values.copy(), list[Leader](), supported & open_
    while open_.any() and len(leaders) < MOST_LEADERS:
        finding, odds = bool(waiting.any()), scores.highest + log_odds
        best = int(np.where(waiting if finding else open_, odds, -np.inf).argmax())
        inside = members.indices[members.indptr[best] : members.indptr[best + 1]]
        if not finding and odds[best] < 0:
            break
        way = int(scores.values[best].argmax())
        leaders.append(Leader(best, way, float(scores.values[best, way]), inside[free[inside]] % count, finding))
        sides = (inside % count + np.arange(0, len(free), count)[:, None]).ravel()
        open_ &= 2 * scores.shared(sides) < np.minimum(sizes, len(inside))
        scores.claim(claimed := sides[free[sides]])
        free[sides], waiting = False, waiting & open_
        if len(changed := np.flatnonzero(waiting & (scores.shared(claimed) > 0))):
            unclaimed = members[changed].multiply(free).tocsr()
            unclaimed.eliminate_zeros()
            whole, rest = map(competitive_p, competitive_z(unclaimed, ranked))
            waiting[changed] = (whole < _NEW) & (rest < SUPPORTED)
    return leaders, own


def join_leaders(members: sparse.csr_array, ranked: Ranked, leaders: list[Leader], pathways: Ints) -> Ints:
    """For each of some pathways, the place of the leader that claimed most of what speaks for it."""
    says = np.maximum(log_ratio(ranked.places, 0.3, 0.15).max(0), 1e-3)
    claims = np.zeros((len(says), len(leaders)))
    for place, leader in enumerate(leaders):
        claims[leader.members, place] = says[leader.members]
    return (members[pathways] @ claims).argmax(1)
