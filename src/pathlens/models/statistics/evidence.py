"""Does a unit's attribution help on samples that the model never saw?

Each sample's attribution comes from the fold that held it out. Its product with what the covariates leave of the
outcome is the sample's contribution. Models retrained on permuted outcomes show how large z gets by chance.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.stats import false_discovery_control

from pathlens.models.compute.parallel import in_threads, strips
from pathlens.models.training.learner import Learner
from pathlens.models.training.linear import apply_linear, fit_linear
from pathlens.models.training.objective import residuals
from pathlens.models.training.split import Split
from pathlens.progress import task
from pathlens.values.arrays import Floats, Ints
from pathlens.values.fitted import Weights
from pathlens.values.network import Evidence

MODELS = 3
"""The evidence comes from so many models of each fold's ensemble, and so does each permutation's."""
_ALIKE = 12
"""With covariates, outcomes are exchanged among so many patients of similar clinical risk."""


def exchange(rows: Ints, groups: Ints, risk: Floats | None, random: np.random.Generator) -> Ints:
    """Which sample's outcome each sample takes: ``rows`` swap whole sequences between patients with equally many.

    Given each sample's clinical ``risk``, only similar patients swap, so the outcome keeps its tie to the covariates.
    """
    rows = rows[np.argsort(groups[rows], kind="stable")]
    _, firsts, counts = np.unique(groups[rows], return_index=True, return_counts=True)
    order = np.arange(len(groups))
    for count in np.unique(counts):
        patients = rows[random.permutation(firsts[counts == count])[:, None] + np.arange(count)]
        if risk is not None:
            patients = patients[np.argsort(risk[patients].mean(1), kind="stable")]
        for alike in np.array_split(patients, 1 if risk is None else max(1, len(patients) // _ALIKE)):
            order[alike] = random.permutation(alike)
    return order


@dataclass
class _Tally:
    """Sums over patients of their contributions and of the squares, ``[output + 1, unit]``; the last row joins all."""

    split: Split
    order: Ints | None
    sums: Floats | float = 0.0
    squares: Floats | float = 0.0

    def __post_init__(self) -> None:
        split, rows = self.split, self.split.trains[-1]
        clinical, targets = split.clinical(split.final), split.targets(split.final, self.order)
        if split.settings.balance and split.samples.outcome.kind == "classes":
            targets[:, 1] = 1
        self.risks = apply_linear(
            fit_linear(split.loss, clinical[rows], targets[rows], split.samples.outputs), clinical
        )
        self.residuals = np.zeros_like(self.risks)
        self.residuals[rows] = residuals(split.loss, self.risks[rows], targets[rows])

    def add(self, rows: Ints, attributions: Floats) -> None:
        """Count one fold's ``attributions[sample, output, unit]``, less their mean and what clinical risk explains."""
        vectors, sizes, _ = np.linalg.svd(np.column_stack([np.ones(len(rows)), self.risks[rows]]), full_matrices=False)
        basis = vectors[:, sizes > 1e-6 * sizes[0]]
        left = self.residuals[rows] - basis @ (basis.T @ self.residuals[rows])
        patients = np.unique(self.split.samples.groups[rows], return_inverse=True)[1]
        by_patient = [sparse.csr_array((column, (patients, np.arange(len(rows))))) for column in left.T]

        def moments(units: slice) -> Floats:
            contributions = []
            for output, weigh in enumerate(by_patient):
                given = attributions[:, output, units].astype(np.float64)
                explained = basis.T @ given
                own = given - basis @ explained
                # What is left of a constant is rounding, which must not be standardised into evidence.
                own[:, np.einsum("su,su->u", own, own) < 1e-12 * (explained**2).sum(0)] = 0
                contributions.append(weigh @ own)
            contributions.append(sum(contributions) / len(contributions))
            return np.array([(each.sum(0), np.einsum("pu,pu->u", each, each)) for each in contributions])

        totals = np.concatenate(list(in_threads(moments, strips(attributions.shape[2], len(rows)))), axis=2)
        self.sums, self.squares = self.sums + totals[:, 0], self.squares + totals[:, 1]

    @property
    def z(self) -> Floats:
        return self.sums / np.sqrt(np.maximum(self.squares, 1e-200))


def weigh_evidence(learner: Learner, split: Split, ensembles: list[Weights]) -> tuple[Floats, Evidence | None]:
    """Held-out attributions ``[sample, output, unit]`` and, if there are permutations, the evidence for each unit."""
    samples, settings, layers = split.samples, split.settings, learner.network.layers
    models, real = min(MODELS, settings.ensemble), _Tally(split, None)
    risk = None
    if samples.covariates:
        centred = real.risks - real.risks.mean(0)
        risk = centred @ np.linalg.svd(centred, full_matrices=False)[2][0]
    nulls = [
        _Tally(split, exchange(split.trains[-1], samples.groups, risk, np.random.default_rng((settings.seed, number))))
        for number in range(1, settings.permutations + 1)
    ]
    held_out = np.empty((len(samples.groups) - samples.tested, samples.outputs, len(layers)), np.float32)
    with task(
        f"Weighing the evidence against {len(nulls)} permuted outcomes", split.final * (len(nulls) + 1)
    ) as advance:
        for fold, rows in enumerate(split.left_out[:-1]):
            known = samples.outcome.known[rows]
            retrainings = [split.jobs(fold, models, number, null.order) for number, null in enumerate(nulls, 1)]
            explained = learner.held_out_attributions(ensembles[fold][:models], split.views, fold, rows, retrainings)
            for tally, attributions in zip([real, *nulls], explained, strict=True):
                if tally is real:
                    held_out[rows] = attributions
                if known.any():
                    tally.add(rows[known], attributions[known])
                advance(1)
    if not nulls:
        return held_out, None
    z, chance = real.z, np.array([null.z for null in nulls])
    q = np.empty_like(z)
    for row, layer in np.ndindex(len(z), layers.max() + 1):
        pooled = np.sort(chance[:, row, layers == layer], axis=None)
        beaten_by = len(pooled) - np.searchsorted(pooled, z[row, layers == layer])
        q[row, layers == layer] = false_discovery_control((1 + beaten_by) / (1 + len(pooled)))
    return held_out, Evidence(np.asarray(real.sums) / len(split.trains[-1]), z, q)
