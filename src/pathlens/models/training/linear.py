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


def ridge_path(
    loss: Loss, x: Floats, targets: Floats, rows: Ints, *, outputs: int, covariates: int
) -> Iterator[Floats]:
    """Coefficients for ever weaker penalties, on those rows. The last ``covariates`` are only lightly penalised."""
    x, targets = x[rows], targets[rows]
    for penalty in _PENALTIES:
        penalties = np.concatenate([np.full(x.shape[1] - covariates, penalty), np.full(covariates, 1 / len(x))])
        yield fit_linear(loss, x, targets, outputs, penalties)


def in_own_span(x: Floats, rows: Ints, covariates: int) -> Floats:
    """All samples, turned into the span of some. A ridge's solution lies there, and they are usually few."""
    measured, clinical = np.split(x, [x.shape[1] - covariates], axis=1)
    wide = len(rows) < measured.shape[1]
    products = (measured @ measured.T)[:, rows] if wide else (own := measured[rows]).T @ own
    sizes, vectors = np.linalg.eigh(products[rows] if wide else products)
    kept = sizes > 1e-7 * sizes.max()
    sizes, vectors = np.sqrt(sizes[kept], dtype=float), vectors[:, kept]
    if not wide:
        return np.column_stack([measured @ vectors, clinical]).astype(float)
    turned, others = np.empty((len(x), len(sizes))), np.setdiff1d(np.arange(len(x)), rows)
    turned[rows], turned[others] = vectors * sizes, products[others] @ (vectors / sizes)
    return np.column_stack([turned, clinical])


def apply_to_rows(coefficients: Floats, x: Floats, rows: Ints) -> Floats:
    """`apply_linear`, which reads only the columns that count."""
    used = np.flatnonzero(coefficients[1:].any(1))
    return apply_linear(
        coefficients[np.append(0, 1 + used)], x[rows] if len(used) == x.shape[1] else x[np.ix_(rows, used)]
    )


def best_on_path(
    loss: Loss,
    path: Callable[[Floats, Floats, Ints], Iterator[Floats]],
    x: Floats,
    targets: Floats,
    rows: Ints,
    strata: Ints,
    groups: Ints,
) -> Floats:
    """The coefficients on those rows, at the penalty that cross-validation within them chooses."""
    folds = assign_folds(strata[rows], groups[rows], min(3, len(set(groups[rows]))), (0,))
    parts = [(rows[folds != fold], rows[folds == fold]) for fold in np.unique(folds)] if folds.any() else []
    best, least = 0, np.inf
    for step, fitted in enumerate(zip(*(path(x, targets, own) for own, _ in parts), strict=True)):
        pairs = zip(fitted, parts, strict=True)
        error = sum(measure(loss, apply_to_rows(each, x, out), targets[out])[0] for each, (_, out) in pairs)
        if error > least + 0.01:
            break
        best, least = (step, error) if error < least else (best, least)
    return next(islice(path(x, targets, rows), best, None))
