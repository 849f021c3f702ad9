"""The BINN paper's own measures of biomarkers: its correction for many tests, its DE score, and clustering."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.stats import false_discovery_control

from pathlens.values.arrays import Floats, Ints
from pathlens.values.network import SUPPORTED

PANEL = 20


def two_stage(p: Floats) -> Floats:
    """Two-stage Benjamini-Hochberg: the first pass estimates how many hypotheses are null. NaN stays NaN."""
    q, tested = np.full(len(p), np.nan), ~np.isnan(p)
    first = false_discovery_control(p[tested])
    nulls = (first > SUPPORTED).mean() if len(first) else 1
    q[tested] = first * (nulls or 1)
    return q


def de_score(fold_change: Floats, p: Floats) -> Floats:
    """Equation 4: the distance from the origin of a volcano plot whose axes are scaled to 1."""
    axes = np.abs([fold_change, np.log(np.maximum(p, 1e-300))])
    return np.hypot(*(axes / np.maximum(np.fmax.reduce(axes, axis=1, keepdims=True), 1e-300)))


def ward_rand_index(x: Floats, labels: Ints) -> float:
    """The share of pairs of samples that Ward's clusters of ``x[sample, feature]`` and the classes treat alike."""
    clusters, count = fcluster(linkage(x, "ward"), len(set(labels)), "maxclust"), len(labels)
    alike = np.count_nonzero(np.equal.outer(labels, labels) == np.equal.outer(clusters, clusters))
    return float((alike - count) / (count * (count - 1)))
