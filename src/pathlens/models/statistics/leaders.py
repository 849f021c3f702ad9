"""Choose the few pathways that account for a contrast. Each claims its members; the next stands without them."""

from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import dataclass, replace
from itertools import chain, islice, takewhile

import numpy as np
from scipy import sparse

from pathlens.models.statistics.constants import (
    CORRELATION,
    LEAST_MEMBERS,
    LESS_PLAUSIBLE,
    MOST_LEADERS,
    NEW_Z,
    SHAPES,
    TYPICAL,
)
from pathlens.models.statistics.enrichment import WAYS, Ranked, by_side, log_ratio, scores_of
from pathlens.values.arrays import Bools, Floats, Ints


@dataclass(frozen=True)
class Support:
    """Which pathways are ``supported``, and the ``spreads[shape, way, pathway]`` of their scores under the null."""

    supported: Bools
    spreads: Floats

    @staticmethod
    def none(pathways: int) -> "Support":
        return Support(np.zeros(pathways, bool), np.ones((len(SHAPES), len(WAYS), pathways)))


@dataclass(frozen=True)
class Leader:
    """``weight`` is the log Bayes factor of the ``members`` that it claimed; ``way`` indexes `WAYS`."""

    pathway: int
    way: int
    weight: float
    members: Ints
    supported: bool = False


class _Scores:
    """Each pathway's log Bayes factor for each way, from the members that are still free."""

    def __init__(self, members: sparse.csr_array, ranked: Ranked, may_lead: Bools) -> None:
        # A molecule of many pathways says little about any one of them.
        degrees = members[may_lead].sum(0)
        weights = np.maximum(degrees, 1.0) ** -0.5
        weights = np.minimum(weights / (weights[degrees > 0].mean() if degrees.any() else 1), 1)
        log_ratios = log_ratio(ranked.quantiles, *TYPICAL)
        # The last column counts the members.
        self._terms = (np.vstack([log_ratios, np.ones(len(weights))]) * weights).T.astype(np.float32, order="C")
        self._pathways_of = members.T.tocsr().astype(np.float32)
        self._sums = self._pathways_of.T @ self._terms
        self.values = self._tempered(self._sums)
        self.highest = self.values.max(1)

    @staticmethod
    def _tempered(sums: Floats) -> Floats:
        inflation = 1 + CORRELATION * np.maximum(sums[:, -1:] - 1, 0)
        return sums[:, :-1] / inflation - [0, 0, LESS_PLAUSIBLE]

    def shared(self, molecules: Ints) -> Ints:
        """How many of them each pathway has."""
        return np.bincount(self._pathways_of[molecules].indices, minlength=len(self.values))

    def claim(self, molecules: Ints) -> None:
        taken = self._pathways_of[molecules]
        self._sums -= taken.T @ self._terms[molecules]
        touched = np.unique(taken.indices)
        self.values[touched] = self._tempered(self._sums[touched])
        self.highest[touched] = self.values[touched].max(1)


def choose_leaders(
    members: sparse.csr_array, ranked: Ranked, log_odds: Floats, support: Support, *, signed: bool = False
) -> tuple[list[Leader], Floats]:
    """The findings, then the unsupported leaders; and each pathway's own log Bayes factor ``[pathway, way]``.

    ``log_odds`` are each pathway's prior odds of leading. One with odds of minus infinity leads only if none other is
    supported. The unsupported leaders are chosen afresh among all pathways, so that a pathway which just missed the
    threshold is not hidden by a vaguer one which just passed it.
    """
    sizes, molecules = np.diff(members.indptr), members.shape[1]
    if signed:
        members, ranked = by_side(members), ranked.by_side()
    may_lead = (sizes >= LEAST_MEMBERS) & np.isfinite(log_odds)
    scores, supported = _Scores(members, ranked, may_lead), support.supported
    own = scores.values.copy()

    def still_stand(pathways: Ints, free: Bools) -> Bools:
        unclaimed = members[pathways].multiply(free).tocsr()
        unclaimed.eliminate_zeros()
        z = (scores_of(unclaimed, ranked) / support.spreads[..., pathways]).max((0, 1))
        return (z > NEW_Z) & (np.diff(unclaimed.indptr) >= LEAST_MEMBERS)

    candidates, odds = supported & may_lead, log_odds
    if not candidates.any():
        candidates, odds = supported.copy(), -np.log(np.maximum(sizes, 1))
    findings = _in_turn(members, molecules, deepcopy(scores), odds, candidates, still_stand) if supported.any() else ()
    likely = takewhile(
        lambda each: each.weight + log_odds[each.pathway] >= 0, _in_turn(members, molecules, scores, log_odds, may_lead)
    )
    others = (each for each in likely if not supported[each.pathway])
    leaders = chain((replace(each, supported=True) for each in findings), others)
    return list(islice(leaders, MOST_LEADERS)), own


def _in_turn(
    members: sparse.csr_array,
    molecules: int,
    scores: _Scores,
    log_odds: Floats,
    candidates: Bools,
    still_stand: Callable[[Ints, Bools], Bools] | None = None,
) -> Iterator[Leader]:
    """The best of the ``candidates``, which claims its members; then the best without those, and so on.

    A pathway that shares half of the smaller one's members with a leader drops out. So does one that does not
    ``still_stand`` with the members that are free. A signed leader claims a molecule on both sides.
    """
    sizes, free = np.diff(members.indptr), np.ones(members.shape[1], bool)
    while candidates.any():
        best = int(np.where(candidates, scores.highest + log_odds, -np.inf).argmax())
        way = int(scores.values[best].argmax())
        inside = members.indices[members.indptr[best] : members.indptr[best + 1]]
        yield Leader(best, way, float(scores.values[best, way]), inside[free[inside]] % molecules)
        sides = (inside % molecules + np.arange(0, len(free), molecules)[:, None]).ravel()
        claimed = sides[free[sides]]
        scores.claim(claimed)
        free[sides] = False
        candidates = candidates & (2 * scores.shared(sides) < np.minimum(sizes, len(inside)))
        if still_stand and len(changed := np.flatnonzero(candidates & (scores.shared(claimed) > 0))):
            candidates[changed] = still_stand(changed, free)


def join_leaders(members: sparse.csr_array, ranked: Ranked, leaders: list[Leader], pathways: Ints) -> Ints:
    """For each of some pathways, the place of the leader that claimed most of what speaks for it."""
    evidence = np.maximum(log_ratio(ranked.quantiles, *TYPICAL).max(0), 1e-3)
    claims = np.zeros((len(evidence), len(leaders)))
    for place, leader in enumerate(leaders):
        claims[leader.members, place] = evidence[leader.members]
    return (members[pathways] @ claims).argmax(1)
