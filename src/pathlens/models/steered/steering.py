"""How the evidence of a fold's training samples steers a network: a budget for each molecule, and its routes."""

import numpy as np

from pathlens.models.statistics.enrichment import WAYS
from pathlens.models.statistics.pathways import Account, Membership
from pathlens.models.statistics.shrinkage import true_shares
from pathlens.values.arrays import Floats
from pathlens.values.network import Network

BUDGET = 100.0
"""Of all molecules together, so that an output moves at one pace however many of them carry it."""
_LARGEST_Z = 40.0


def budgets(z: Floats) -> Floats:
    """For ``z[molecule]``: shares by the square of each one's expected true z.

    Where few molecules differ the others get next to nothing; where many do, they share.
    """
    z = np.clip(np.nan_to_num(z), -_LARGEST_Z, _LARGEST_Z)
    own = (z * true_shares(z)) ** 2
    own += 1e-6 * own.max() / len(own) + 1e-300
    return own / own.sum()


def routes(network: Network, membership: Membership, account: Account) -> Floats:
    """For each edge, the share of its source's value that takes it.

    A route counts by the weight of the first leader on it that goes the molecule's way, cubed, so that the leader takes
    most; and by its own pathway's evidence, which decides among that leader's parts and where there is no leader.
    """
    inputs, sources = len(network.inputs), network.sources
    led = np.zeros((len(WAYS), len(membership.units)))
    for leader in account.leaders:
        # A finding comes before any other leader, whatever their weights.
        weight, parts = max(leader.weight, 0) + 3 * leader.supported, membership.parts[[leader.pathway]].indices
        led[leader.way, parts] = np.maximum(led[leader.way, parts], weight)
    up, down = np.maximum(led[:2], led[2])
    signs = np.append(np.sign(account.input_z), np.zeros(len(membership.units)))[sources] * network.signs
    ends = network.targets - inputs
    leading = np.where(signs > 0, up[ends], np.where(signs < 0, down[ends], led.max(0)[ends]))
    weights = (1 + leading) ** 3 * np.logaddexp(1, account.own.max(1))[ends]
    return weights / np.bincount(sources, weights)[sources]
