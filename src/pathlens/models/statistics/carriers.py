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


def _members(membership: Membership, pathway: int) -> Ints:
    members = membership.members
    return members.indices[members.indptr[pathway] : members.indptr[pathway + 1]]


def _moved(places: Floats) -> Floats:
    """The chance that a member at that place moved with its pathway."""
    return 1 - 0.6 / np.exp(log_ratio(places, 0.3, 0.4))


def carriers(membership: Membership, account: Account, pathway: int, way: int) -> Ints:
    """Their rows, the strongest first. A leader's come from the members that it claimed."""
    claimed = [leader.members for leader in account.leaders if leader.pathway == pathway]
    members = claimed[0] if claimed and len(claimed[0]) else _members(membership, pathway)
    members = members[np.argsort(account.ranked.places[way, members], kind="stable")[:_NAMED]]
    clear = (_moved(account.ranked.places[way, members]) >= _CLEAR) | (np.arange(len(members)) < 3)
    return account.rows[members[clear]]


def activity_weights(membership: Membership, account: Account, pathways: Ints, ways: Ints) -> sparse.csr_array:
    """``[pathway, input]``: scaled inputs times these are a mean level of the members that moved.

    For a pathway that goes both ways, the members that went down count with the opposite sign.
    """
    weights = sparse.lil_array((len(pathways), len(account.input_z)))
    for at, (pathway, way) in enumerate(zip(pathways, ways, strict=True)):
        members = _members(membership, pathway)
        members = members[account.rows[members] < weights.shape[1]]
        own = _moved(account.ranked.places[way, members]) ** 2
        signs = 1 if WAYS[way] else np.sign(account.ranked.z[members])
        weights[at, account.rows[members]] = own * signs / own.sum()
    return weights.tocsr()
