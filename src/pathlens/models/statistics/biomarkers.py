"""The classical analyses that the BINN paper compares with: differential expression, counting, clustering."""

import numpy as np
import pandas as pd
from scipy import sparse, special
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.stats import false_discovery_control, hypergeom

from pathlens.models.explanation.importance import members_of
from pathlens.models.training.preprocessing import PAPER_MINIMUM
from pathlens.values.arrays import Bools, Floats, Ints
from pathlens.values.network import SUPPORTED, Network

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


def differential_expression(logs: Floats, contrast: Floats, clinical: Floats, groups: Ints) -> pd.DataFrame:
    """Least squares of each row of ``logs[feature, sample]`` on the ``contrast`` and the covariates, where measured.

    A patient's samples with one value of the contrast are averaged first. If patients still occur twice, the
    standard error is the larger of the usual one and the one clustered by patient.
    """
    cells = pd.factorize(pd.MultiIndex.from_arrays([groups, contrast]))[0]
    design = (
        pd.DataFrame(np.column_stack([contrast, np.ones(len(cells)), clinical, groups]))
        .groupby(cells)
        .mean()
        .to_numpy()
    )
    design, patients = design[:, :-1], pd.factorize(design[:, -1])[0]
    values = logs if cells.max() + 1 == len(cells) else pd.DataFrame(logs.T).groupby(cells).mean().to_numpy().T
    seen, size = ~np.isnan(values), design.shape[1]
    inverse = np.linalg.pinv(
        (seen @ (design[:, :, None] * design[:, None]).reshape(len(design), -1)).reshape(-1, size, size), hermitian=True
    )
    coefficients = np.einsum("fij,fj->fi", inverse, np.nan_to_num(values) @ design)
    errors = np.nan_to_num(values - coefficients @ design.T)
    freedom = seen.sum(1) - np.linalg.matrix_rank(design)
    variance = inverse[:, 0, 0] * (errors**2).sum(1) / np.maximum(freedom, 1)
    if patients.max() + 1 < len(patients):
        by_patient = sparse.eye_array(patients.max() + 1, format="csr")[patients]
        count = ((seen @ by_patient) > 0).sum(1)
        clustered = (
            ((((inverse[:, 0] @ design.T) * errors) @ by_patient) ** 2).sum(1) * count / np.maximum(count - 1, 1)
        )
        variance, freedom = np.maximum(variance, clustered), np.minimum(freedom, count - 1)
    sides = [design[:, 0] == level for level in (0, 1)] if np.isin(contrast, (0, 1)).all() else [design[:, 1] == 1]
    tested = (
        np.all([seen[:, side].sum(1) >= PAPER_MINIMUM for side in sides], axis=0) & (freedom > 0) & (variance > 1e-20)
    )
    change = np.where(tested, coefficients[:, 0], np.nan)
    p = 2 * special.stdtr(np.maximum(freedom, 1), -np.abs(change) / np.sqrt(np.maximum(variance, 1e-20)))
    return pd.DataFrame({"fold_change": change, "p": p, "de_q": two_stage(p), "de_score": de_score(change, p)})


def over_representation(network: Network, hits: Bools, tested: Bools) -> pd.DataFrame:
    """For each pathway's unit, the hypergeometric test of its differentially expressed members among those tested."""
    units = network.shown_pathways
    members = members_of(network)[units]
    sizes, counts = members @ tested.astype(int), members @ hits.astype(int)
    p = np.minimum(hypergeom.sf(counts - 1, tested.sum(), hits.sum(), sizes), 1) if hits.any() else np.ones(len(units))
    return pd.DataFrame({"members": sizes, "hits": counts, "ora_p": p, "ora_q": false_discovery_control(p)}, units)


def ward_rand_index(x: Floats, labels: Ints) -> float:
    """The share of pairs of samples that Ward's clusters of ``x[sample, feature]`` and the classes treat alike."""
    from sklearn.metrics import rand_score

    return float(rand_score(labels, fcluster(linkage(x, "ward"), len(set(labels)), "maxclust")))
