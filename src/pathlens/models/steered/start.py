"""Where a steered network starts: a linear model whose prior follows the evidence.

It is a ridge in which a molecule's prior variance is a power of its budget. Whether few molecules matter or many is
left to the patients on whom a fold's models validate: they weigh each power, closeness of fit and scale.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import special

from pathlens.models.steered.steering import BUDGET, budgets
from pathlens.models.steered.wiring import to_outputs
from pathlens.models.training.learner import Job
from pathlens.models.training.linear import apply_linear
from pathlens.models.training.objective import Loss, measure, residuals
from pathlens.values.arrays import Floats

_POWERS = np.array([0, 1, 2])
_LOG_PRIORS = np.array([-1.0, 0, 0])
_PENALTY = 0.2
"""Beside a kernel whose diagonal is about 1."""
_STEPS = (1, 3, 8)
"""Of conjugate residuals. Stopping sooner is a stronger penalty."""
_CLOSE_COSTS = np.array([0, 5.0, 8])
"""The log odds against each, if the loosest fit predicts perfectly. In a close fit a weight says what a molecule adds
to the others, which is harder to read than its own evidence. That is worth it only where there is something to gain."""
_SCALES = np.array([0.1, 0.25, 0.5, 1, 2, 4])
_TRUST = 0.5
"""The power of the validation likelihood, which is noisy in a small cohort."""


def _priors(z: Floats, x: Floats, left: Floats, job: Job) -> Floats:
    """``[power, channel, input]``, from the fold's z less what the job's validation samples put into it.

    Otherwise those samples would confirm the chance differences that they helped to select.
    """
    if len(job.validation):
        rows = np.concatenate([job.fit, job.validation])
        share, factors = len(job.fit) / len(rows), np.zeros(left.shape, x.dtype)
        factors[rows] = left[rows] / (np.sqrt((left[rows] ** 2).sum(0) * share) + 1e-12)
        factors[rows] *= ((np.arange(len(rows)) < len(job.fit)) - share)[:, None]
        z = np.nan_to_num(z) * np.sqrt(share) + factors.T @ x
    powers = np.array(list(map(budgets, z))) ** _POWERS[:, None, None]
    # Numbers below this are slow in single precision.
    return np.maximum(powers / powers.sum(2, keepdims=True), 1e-15).astype(x.dtype)


class _Ridges:
    """All jobs' ridges at once, beside the covariates. Arrays are ``[job, power, channel, sample or input]``."""

    def __init__(self, x: Floats, covariates: Floats, priors: Floats, jobs: Sequence[Job]) -> None:
        self.x, self.priors, self.design = x, priors, np.vstack([np.ones(len(x)), covariates.T])
        self.fitted = np.array([np.isin(np.arange(len(x)), job.fit) for job in jobs])[:, None, None]
        self.inverses = np.linalg.pinv(self.design * self.fitted)

    def beyond_covariates(self, values: Floats) -> Floats:
        return values - values @ self.inverses @ self.design

    def weights(self, duals: Floats) -> Floats:
        return (duals.reshape(-1, len(self.x)).astype(self.x.dtype) @ self.x).reshape(self.priors.shape) * self.priors

    def outputs(self, weights: Floats) -> Floats:
        return (weights.reshape(-1, self.x.shape[1]) @ self.x.T).reshape(*weights.shape[:-1], -1)

    def solve(self, left: Floats, steps: Sequence[int]) -> tuple[Floats, Floats]:
        """The duals and the outputs after each of the steps, for residuals ``left[channel, sample]``."""
        rest = self.beyond_covariates(np.broadcast_to(left, (*self.priors.shape[:3], len(self.x)))) * self.fitted
        rest /= (rest**2).sum(-1, keepdims=True).mean(2, keepdims=True) / self.fitted.sum(-1, keepdims=True) + 1e-12
        way, moved, duals, outputs, size, kept = 0 * rest, 0 * rest, 0 * rest, 0 * rest, np.ones(1), []
        for step in range(1, steps[-1] + 1):
            of_rest = self.beyond_covariates(self.outputs(self.weights(rest)))
            before, size = size, (rest * (of_rest + _PENALTY * rest)).sum(-1, keepdims=True) + 1e-12
            way, moved = rest + size / before * way, of_rest + size / before * moved
            bent = moved * self.fitted + _PENALTY * way
            length = size / ((bent**2).sum(-1, keepdims=True) + 1e-12)
            duals, outputs, rest = duals + length * way, outputs + length * moved, rest - length * bent
            kept += [(duals, outputs)] * (step in steps)
        return np.array([each for each, _ in kept]), np.array([each for _, each in kept])


def _credence(loss: Loss, base: Floats, outputs: Floats, jobs: Sequence[Job]) -> Floats:
    """``[step, power, scale]``, adding up to 1, for ``outputs[step, job, power, channel, sample]``."""
    validated = np.array([np.isin(np.arange(len(base)), job.validation) for job in jobs])
    rows, logs = validated.any(0), np.zeros((len(outputs), len(_POWERS), len(_SCALES)))
    pooled = np.einsum("sjpcn,jn->spnc", outputs[..., rows], validated[:, rows] / validated[:, rows].sum(0))
    pooled, targets = pooled @ to_outputs(base.shape[1]), jobs[0].targets[rows]
    for step, power, scale in np.ndindex(logs.shape) if rows.any() else ():
        logs[step, power, scale] = (
            -rows.sum() * measure(loss, base[rows] + _SCALES[scale] * pooled[step, power], targets)[0]
        )
    at_base = rows.sum() * measure(loss, base[rows], targets)[0] if rows.any() else 0
    explained = max(1 + logs[0].max() / (at_base + 1e-12), 0)
    return special.softmax(_TRUST * logs + _LOG_PRIORS[:, None] - explained**2 * _CLOSE_COSTS[: len(logs), None, None])


def started(loss: Loss, view: Floats, z: Floats, jobs: Sequence[Job]) -> list[Job]:
    """One fold's jobs with their first weights and their budgets, for its ``z[channel, input]``."""
    (channels, inputs), start = z.shape, jobs[0].start
    x, covariates, rows = view[:, :inputs], view[:, inputs:], np.concatenate([jobs[0].fit, jobs[0].validation])
    base, left = apply_linear(start, covariates), np.zeros((len(x), channels))
    left[rows] = residuals(loss, base[rows], jobs[0].targets[rows])[:, -channels:]
    ridges = _Ridges(x, covariates, np.array([_priors(z, x, left, job) for job in jobs]), jobs)
    # Least squares lets classes mask each other, so with several the close fit is left to the network.
    duals, outputs = ridges.solve(left.T, _STEPS if channels == 1 else _STEPS[:1])
    credence = _credence(loss, base, outputs, jobs)
    weights = ridges.weights(np.einsum("sjpcn,sp->jpcn", duals, credence @ _SCALES)).sum(1)
    # What the covariates could say just as well is taken from their own coefficients.
    taken = (ridges.outputs(weights) @ ridges.inverses[:, 0]).swapaxes(1, 2) @ to_outputs(base.shape[1])
    own = np.einsum("jpci,p->jci", ridges.priors, (BUDGET * credence.sum((0, 2))).astype(x.dtype))
    return [replace(job, start=start - taken[at], weights=weights[at], budgets=own[at]) for at, job in enumerate(jobs)]
