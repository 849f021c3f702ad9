"""From z to q, so that a study with nothing in it supports nothing in 19 of 20 runs."""

from collections.abc import Sequence

import numpy as np
from scipy import special
from scipy.stats import false_discovery_control

from pathlens.values.arrays import Bools, Floats
from pathlens.values.network import SUPPORTED


def benjamini_hochberg(p: Floats, tests: int | None = None) -> Floats:
    """Over all entries that are not NaN. If they are the best of more ``tests``, they pay for those too."""
    q, made = np.full(p.shape, np.nan), ~np.isnan(p)
    if made.any():
        q[made] = np.minimum(false_discovery_control(p[made]) * (tests or made.sum()) / made.sum(), 1)
    return q


def are_significant(z: Floats) -> Bools:
    """By Benjamini and Hochberg's procedure alone."""
    return benjamini_hochberg(2 * special.ndtr(-np.abs(z.astype(float)))) < SUPPORTED


def list_strength(z: Floats) -> Floats:
    """How far the head of each column of ``z[test, list]`` lies beyond chance.

    It is the mean of log(expected p / p) over ranks up to 100, evenly spaced in their logarithm; or a third of the
    largest such ratio (Simes 1986), so that one outstanding marker is enough.
    """
    ranks = np.unique(np.geomspace(1, min(100, max(1, len(z) // 2)), 20).astype(int))
    ordered = np.sort(np.abs(np.nan_to_num(z)).T.astype(np.float32, order="C"))[:, -ranks]
    ratios = np.log(ranks / len(z) / 2) - special.log_ndtr(-ordered.astype(float))
    return np.maximum(ratios.mean(1), ratios.max(1) / 3)


def chance_of_list(z: Floats, draws: Sequence[Floats]) -> float:
    """How often made-up contrasts give, in any contrast of the study, a list as strong as the best of ``z``.

    ``z`` is ``[contrast, test]``, and each contrast has ``draws[test, draw]``.
    """
    best = list_strength(z.T).max()
    return float(1 - np.prod([(list_strength(each) < best - 1e-6).mean() for each in draws if each.size]))


def calibrated_q(z: Sequence[Floats], draws: Sequence[Floats], tests: int) -> Floats:
    """``[contrast, row]``: Benjamini-Hochberg's q over all contrasts, but never below the chance of such a list.

    Benjamini-Hochberg takes its p on trust. In real cohorts, outliers and hidden clusters make them too small.
    """
    observed = np.array(z)
    q = benjamini_hochberg(2 * special.ndtr(-np.abs(observed)), tests)
    return np.maximum(q, chance_of_list(observed, draws))
