"""How much of each z is a true effect, by empirical Bayes with a mixture of normals (Stephens 2017)."""

import numpy as np

from pathlens.models.compute.jit import kernel
from pathlens.models.statistics.false_discovery import are_significant
from pathlens.values.arrays import Floats

_VARIANCES = 1 + np.array([0, 1, 4, 16, 64, 256.0])
"""Of z among molecules whose true differences are nothing, small or large."""
_ASSUMED = np.array([10, *[0.2] * (len(_VARIANCES) - 1)])
"""Molecules of each kind, before any is seen. Most are taken to be unchanged until the data show otherwise."""
_SIZES = np.linspace(0, 40, 801)
_DENSITIES = np.exp(-(_SIZES[:, None] ** 2) / 2 * (1 / _VARIANCES - 1 / _VARIANCES[-1])) / np.sqrt(_VARIANCES)


@kernel
def _fit_shares(counts: Floats, densities: Floats, assumed: Floats, shares: Floats) -> None:
    """Improve the ``shares`` of a mixture by EM, for the ``counts`` of each size of z."""
    for _ in range(60):
        weights = assumed.copy()
        for size in range(len(counts)):
            if counts[size]:
                density = 0.0
                for kind in range(len(shares)):
                    density += densities[size, kind] * shares[kind]
                for kind in range(len(shares)):
                    weights[kind] += counts[size] * densities[size, kind] * shares[kind] / density
        for kind in range(len(shares)):
            shares[kind] = weights[kind] / weights.sum()


def true_shares(z: Floats) -> Floats:
    """The posterior mean of each molecule's true z, as a share of its observed ``z``."""
    sizes = np.minimum(np.abs(z), _SIZES[-1])
    counts = np.bincount((sizes / _SIZES[1]).round().astype(int), minlength=len(_SIZES))
    shares = _ASSUMED / _ASSUMED.sum()
    _fit_shares(counts, _DENSITIES, _ASSUMED, shares)
    return np.interp(sizes, _SIZES, (_DENSITIES @ (shares * (1 - 1 / _VARIANCES))) / (_DENSITIES @ shares))


def true_effects(z: Floats) -> Floats:
    """The posterior mean of the true z of each molecule that is significant, and 0 for the others.

    What is not significant stays noise. Otherwise a hidden factor that happens to follow the outcome would pass for
    many small effects.
    """
    return z * true_shares(z) * are_significant(z)
