"""How the evidence of a fold's training samples steers a network: a budget for each molecule, and its routes."""

import numpy as np

from pathlens.models.compute.jit import kernel
from pathlens.models.statistics.enrichment import WAYS
from pathlens.models.statistics.pathways import Account, Membership
from pathlens.values.arrays import Floats
from pathlens.values.network import Network

BUDGET = 100.0
"""Of all molecules together, so that an output moves at one pace however many of them carry it."""
_VARIANCES = 1 + np.array([0, 1, 4, 16, 64, 256.0])
"""Of z among molecules whose true differences are nothing, small or large."""
_PLACES = np.linspace(0, 40, 801)
_DENSITIES = np.exp(-(_PLACES[:, None] ** 2) / 2 * (1 / _VARIANCES - 1 / _VARIANCES[-1])) / np.sqrt(_VARIANCES)
_ASSUMED = np.array([10, *[0.2] * (len(_VARIANCES) - 1)])
"""Molecules of each kind, before any is seen."""


@kernel
def _fit_shares(counts: Floats, densities: Floats, assumed: Floats, shares: Floats) -> None:
    """Improve the ``shares`` of a mixture by EM, for the ``counts`` at each place."""
    for _ in range(40):
        weights = assumed.copy()
        for place in range(len(counts)):
            if counts[place]:
                density = 0.0
                for kind in range(len(shares)):
                    density += densities[place, kind] * shares[kind]
                for kind in range(len(shares)):
                    weights[kind] += counts[place] * densities[place, kind] * shares[kind] / density
        for kind in range(len(shares)):
            shares[kind] = weights[kind] / weights.sum()


def budgets(z: Floats) -> Floats:
    """For ``z[molecule]``: shares by the square of each one's expected true z, in a fitted mixture of normals.

    Where few molecules differ the others get next to nothing; where many do, they share.
    """
    sizes = np.minimum(np.abs(np.nan_to_num(z)), _PLACES[-1])
    counts = np.bincount((sizes / _PLACES[1]).round().astype(int), minlength=len(_PLACES))
    shares = np.full(len(_VARIANCES), 1 / len(_VARIANCES))
    _fit_shares(counts, _DENSITIES, _ASSUMED, shares)
    expected = _PLACES * (_DENSITIES @ (shares * (1 - 1 / _VARIANCES))) / (_DENSITIES @ shares)
    own = np.interp(sizes, _PLACES, expected) ** 2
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
