"""Which way each pathway goes, which members carry it, and how a sample's activity follows from those."""

from collections import defaultdict
from collections.abc import Callable

import numpy as np
from scipy import sparse

from pathlens.models.statistics.constants import LEAST_MEMBERS, TYPICAL
from pathlens.models.statistics.enrichment import WAYS, log_ratio
from pathlens.models.statistics.pathways import Account, Membership
from pathlens.values.arrays import Floats, Ints
from pathlens.values.knowledge import Feature

_NAMED = 8
_CLEAR = 0.5
"""A member is named if it is at least this likely to have moved with its pathway; the first three always are."""


def ways_of(account: Account) -> Ints:
    """For each pathway, its place in `WAYS`. A leader goes the way of the members that it claimed."""
    ways = account.own.argmax(1)
    for leader in account.leaders:
        ways[leader.pathway] = leader.way
    return ways


def _members(membership: Membership, account: Account, pathway: int, way: int) -> tuple[Ints, Floats, Floats]:
    """Its molecules, their weights, and their quantiles in its way: or in the other, if they go against it."""
    own = slice(*membership.weights.indptr[pathway : pathway + 2])
    members, weights = membership.weights.indices[own], membership.weights.data[own]
    return members, weights, account.ranked.quantiles[np.where(weights < 0, WAYS.index(-WAYS[way]), way), members]


def _moved(quantiles: Floats) -> Floats:
    """The chance that a member at that quantile moved with its pathway."""
    skew, share = TYPICAL
    return 1 - (1 - share) / np.exp(log_ratio(quantiles, skew, share))


def _claimed(membership: Membership, account: Account, pathway: int, way: int) -> tuple[Ints, Floats]:
    """Its molecules and their quantiles, the strongest first. A leader has those that it claimed."""
    claimed = [leader.members for leader in account.leaders if leader.pathway == pathway]
    members, _, quantiles = _members(membership, account, pathway, way)
    order = np.argsort(quantiles, kind="stable")
    if claimed and len(claimed[0]):
        order = order[np.isin(members[order], claimed[0])]
    return members[order], quantiles[order]


def carriers(membership: Membership, account: Account, pathway: int, way: int) -> Ints:
    """The rows of the members that probably moved with it, the strongest first."""
    members, quantiles = _claimed(membership, account, pathway, way)
    clear = (_moved(quantiles) >= _CLEAR) | (np.arange(len(members)) < LEAST_MEMBERS)
    return account.rows[members[clear][:_NAMED]]


def main_locus(
    membership: Membership, account: Account, pathway: int, way: int, band_of: Callable[[Feature], str]
) -> str | None:
    """The chromosome band whose genes hold most of a pathway's evidence, if one does with several genes.

    Such neighbours are mostly copies of one gene. They are lost, amplified and misread together, so they are one event.
    """
    members, quantiles = _claimed(membership, account, pathway, way)
    evidence = log_ratio(quantiles, *TYPICAL)
    by_band = defaultdict[str, list[float]](list)
    for row, own in zip(account.rows[members[evidence > 0]], evidence[evidence > 0], strict=True):
        by_band[band_of(membership.features[row])].append(own)
    half = evidence[evidence > 0].sum() / 2
    return next((band for band, own in by_band.items() if band and len(own) >= LEAST_MEMBERS and sum(own) > half), None)


def activity_weights(membership: Membership, account: Account, pathways: Ints, ways: Ints) -> sparse.csr_array:
    """``[pathway, input]``: scaled inputs times these are a mean level of the members that moved.

    For a pathway that goes both ways, the members that went down count with the opposite sign. So do those
    that a signed pathway lowers.
    """
    weights = sparse.lil_array((len(pathways), len(account.input_z)))
    for at, (pathway, way) in enumerate(zip(pathways, ways, strict=True)):
        members, given, quantiles = _members(membership, account, pathway, way)
        inputs = account.rows[members] < weights.shape[1]
        own = (given * _moved(quantiles) ** 2)[inputs]
        signs = 1 if WAYS[way] else np.sign(account.ranked.z[members[inputs]])
        weights[at, account.rows[members[inputs]]] = own * signs / np.abs(own).sum()
    return weights.tocsr()
