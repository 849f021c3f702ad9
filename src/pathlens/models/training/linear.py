"""Penalised linear models for every loss: the ridge control, and the model of the covariates alone."""

from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np
from scipy.optimize import minimize

from pathlens.models.training.folds import assign_folds
from pathlens.models.training.objective import Loss, measure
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


def ridge_path(loss: Loss, x: Floats, targets: Floats, *, outputs: int, covariates: int) -> Iterator[Floats]:
    """Coefficients for ever weaker penalties. The last ``covariates`` are only lightly penalised."""
    for penalty in _PENALTIES:
        penalties = np.concatenate([np.full(x.shape[1] - covariates, penalty), np.full(covariates, 1 / len(x))])
        yield fit_linear(loss, x, targets, outputs, penalties)


def in_own_span(x: Floats, new: Floats, covariates: int) -> tuple[Floats, Floats]:
    """Both, turned into the span of the samples of ``x``. A ridge's solution lies there, and they are usually few."""
    inputs = x.shape[1] - covariates
    measured = x[:, :inputs]
    wide = len(x) < inputs
    sizes, vectors = np.linalg.eigh((measured @ measured.T if wide else measured.T @ measured).astype(np.float64))
    kept = sizes > 1e-7 * sizes.max()
    sizes, vectors = np.sqrt(sizes[kept]), vectors[:, kept]
    if wide:
        turned = vectors * sizes, (new[:, :inputs] @ measured.T) @ (vectors / sizes)
    else:
        turned = measured @ vectors, new[:, :inputs] @ vectors
    return np.column_stack([turned[0], x[:, inputs:]]), np.column_stack([turned[1], new[:, inputs:]])


def best_on_path(
    loss: Loss,
    path: Callable[[Floats, Floats], Iterator[Floats]],
    x: Floats,
    targets: Floats,
    strata: Ints,
    groups: Ints,
) -> Floats:
    """The coefficients at the penalty that cross-validation within ``x`` chooses."""
    folds = assign_folds(strata, groups, min(3, len(set(groups))), (0,))
    left_out = [folds == fold for fold in np.unique(folds)] if folds.any() else []
    best, least = 0, np.inf
    for step, fitted in enumerate(zip(*(path(x[~out], targets[~out]) for out in left_out), strict=True)):
        pairs = zip(fitted, left_out, strict=True)
        error = sum(measure(loss, apply_linear(each, x[out]), targets[out])[0] for each, out in pairs)
        if error > least + 0.01:
            break
        best, least = (step, error) if error < least else (best, least)
    return next(islice(path(x, targets), best, None))
