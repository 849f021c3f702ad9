"""Penalised linear models for every loss: the ridge control, and the model of the covariates alone."""

import numpy as np
from scipy.optimize import minimize, minimize_scalar

from pathlens.models.training.folds import assign_folds
from pathlens.models.training.objective import Loss, measure, predictions
from pathlens.values.arrays import Floats, Ints

_PENALTIES = 10.0 ** np.arange(2, -3.1, -1)
"""Per sample, from the strongest down."""


def fit_linear(loss: Loss, x: Floats, targets: Floats, outputs: int, penalties: Floats | None = None) -> Floats:
    """Coefficients ``[1 + feature, output]``, the intercept first. Without ``penalties``, a light one per feature."""
    design = np.column_stack([np.ones(len(x)), x])
    penalty = np.concatenate([[0.01 / len(x)], np.full(x.shape[1], 1 / len(x)) if penalties is None else penalties])[
        :, None
    ]
    # In these units the curvature is about equal in all directions, so that few steps are needed.
    unit = 1 / np.sqrt(0.25 * (design**2).mean(0)[:, None] + penalty)

    def objective(flat: Floats) -> tuple[float, Floats]:
        coefficients = flat.reshape(-1, outputs) * unit
        value, gradients = measure(loss, design @ coefficients, targets)
        slope = design.T @ gradients + penalty * coefficients
        return value + (penalty * coefficients**2).sum() / 2, (slope * unit).ravel()

    optimum = minimize(objective, np.zeros(unit.size * outputs), jac=True, method="L-BFGS-B", options={"gtol": 1e-4})
    return optimum.x.reshape(-1, outputs) * unit


def apply_linear(coefficients: Floats, x: Floats) -> Floats:
    return coefficients[0] + x @ coefficients[1:]


def ridge(
    loss: Loss, x: Floats, targets: Floats, new: Floats, *, outputs: int, covariates: int, strata: Ints, groups: Ints
) -> Floats:
    """Outputs for ``new``. The penalty on the measurements is chosen by cross-validation within ``x``.

    The last ``covariates`` columns are only lightly penalised, as a statistician would have it.
    """
    inputs = x.shape[1] - covariates
    measured = x[:, :inputs].astype(np.float64)
    # The solution lies in the span of the samples, which are usually far fewer than the features.
    wide = len(x) < inputs
    sizes, vectors = np.linalg.eigh(measured @ measured.T if wide else measured.T @ measured)
    kept = sizes > 1e-9 * sizes.max()
    sizes, vectors = np.sqrt(sizes[kept]), vectors[:, kept]
    if wide:
        turned = vectors * sizes, (new[:, :inputs] @ measured.T) @ (vectors / sizes)
    else:
        turned = measured @ vectors, new[:, :inputs] @ vectors
    x, new = (np.column_stack([part, each[:, inputs:]]) for part, each in zip(turned, (x, new), strict=True))

    def fit(rows: Ints, penalty: float) -> Floats:
        penalties = np.concatenate([np.full(kept.sum(), penalty), np.full(covariates, 1 / len(rows))])
        return fit_linear(loss, x[rows], targets[rows], outputs, penalties)

    folds = assign_folds(strata, groups, min(3, len(set(groups))), (0,))
    parts = [(np.flatnonzero(folds != fold), folds == fold) for fold in np.unique(folds)]
    best, least = _PENALTIES[0], np.inf
    for penalty in _PENALTIES if len(parts) > 1 else ():
        error = sum(measure(loss, apply_linear(fit(rows, penalty), x[out]), targets[out])[0] for rows, out in parts)
        if error > least + 0.01:
            break
        best, least = (penalty, error) if error < least else (best, least)
    return apply_linear(fit(np.arange(len(x)), best), new)


def fit_inverse_temperature(chances: Floats, labels: Ints) -> float:
    """The factor on the logits that best fits held-out labels (temperature scaling).

    Labels are softened as in Platt's method, so that a cohort with no errors does not ask for certainty.
    """
    softened = (np.eye(chances.shape[1])[labels] * len(labels) + 1) / (len(labels) + chances.shape[1])

    def entropy(factor: float) -> float:
        return -(softened * np.log(predictions(Loss.SHARES, chances, factor) + 1e-300)).sum()

    return float(minimize_scalar(entropy, bounds=(0.05, 4), method="bounded").x)
