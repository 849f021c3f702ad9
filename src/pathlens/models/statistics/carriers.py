"""Which way each pathway goes, which members carry it, and how a sample's activity follows from those."""

import numpy as np
from scipy import sparse

from pathlens.models.statistics.enrichment import WAYS, log_ratio
from pathlens.models.statistics.pathways import Account, Membership
from pathlens.values.arrays import Floats, Ints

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
    """Its molecules, their weights, and their places in its way: or in the other, if they go against it."""
    own = slice(*membership.weights.indptr[pathway : pathway + 2])
    members, weights = membership.weights.indices[own], membership.weights.data[own]
    return members, weights, account.ranked.places[np.where(weights < 0, WAYS.index(-WAYS[way]), way), members]


def _moved(places: Floats) -> Floats:
    """The chance that a member at that place moved with its pathway."""
    return 1 - 0.6 / np.exp(log_ratio(places, 0.3, 0.4))


def carriers(membership: Membership, account: Account, pathway: int, way: int) -> Ints:
    """Their rows, the strongest first. A leader's come from the members that it claimed."""
    claimed = [leader.members for leader in account.leaders if leader.pathway == pathway]
    members, _, places = _members(membership, account, pathway, way)
    order = np.argsort(places, kind="stable")
    order = (order[np.isin(members[order], claimed[0])] if claimed and len(claimed[0]) else order)[:_NAMED]
    clear = (_moved(places[order]) >= _CLEAR) | (np.arange(len(order)) < 3)
    return account.rows[members[order[clear]]]


def activity_weights(membership: Membership, account: Account, pathways: Ints, ways: Ints) -> sparse.csr_array:
    """``[pathway, input]``: scaled inputs times these are a mean level of the members that moved.

    For a pathway that goes both ways, the members that went down count with the opposite sign. So do those
    that a signed pathway lowers.
    """
    weights = sparse.lil_array((len(pathways), len(account.input_z)))
    for at, (pathway, way) in enumerate(zip(pathways, ways, strict=True)):
        members, given, places = _members(membership, account, pathway, way)
        inputs = account.rows[members] < weights.shape[1]
        own = (given * _moved(places) ** 2)[inputs]
        signs = 1 if WAYS[way] else np.sign(account.ranked.z[members[inputs]])
        weights[at, account.rows[members[inputs]]] = own * signs / np.abs(own).sum()
    return weights.tocsr()
