"""The elastic net (Zou and Hastie 2005) for every loss, by coordinate descent as in glmnet (Friedman et al. 2010)."""

from collections.abc import Iterator

import numpy as np

from pathlens.models.compute.jit import inner, kernel
from pathlens.models.training.objective import Loss, loss_and_gradient, measure
from pathlens.values.arrays import Bools, Floats, Ints

_LASSO = 0.5
"""The share of the penalty that is on absolute values."""
_STEPS = 0.6 ** np.arange(1, 11)
"""Penalties, as shares of the least one that keeps every measurement out."""
_ENTERING = 200
"""The most measurements that are tried anew at once."""


@inner
def _curvatures(loss: int, slopes: Floats, targets: Floats, output: int) -> Floats:
    """Of the loss in each sample's output, from its slopes there."""
    curvatures = np.empty(len(slopes))
    for sample in range(len(slopes)):
        weight = 1 / len(slopes) if loss == Loss.COX else targets[sample, 1] / len(slopes)
        expected = slopes[sample] / weight + (targets[sample, 1] if loss == Loss.COX else targets[sample, 0] == output)
        own = 1.0 if loss == Loss.SQUARES else expected if loss == Loss.COX else expected * (1 - expected)
        curvatures[sample] = weight * max(own, 0.02)
    return curvatures


@kernel
def _descend(
    loss: int, columns: Floats, targets: Floats, lasso: Floats, ridge: Floats, coefficients: Floats, outputs: Floats
) -> None:
    """Improve ``coefficients[column, output]`` of ``columns[column, sample]``, and the ``outputs`` with them."""
    gradients, count = np.empty_like(outputs), outputs.shape[1]
    for _ in range(60):
        largest = 0.0
        for output in range(1 if count == 2 else 0, count):  # Of two classes, the first stays at zero.
            loss_and_gradient(loss, outputs, targets, gradients)
            slopes = gradients[:, output].copy()
            curvatures = _curvatures(loss, slopes, targets, output)
            for at in range(len(columns)):
                column, old = columns[at], coefficients[at, output]
                slope = np.dot(column, slopes)
                if old == 0 and abs(slope) <= lasso[at]:
                    continue
                bent = curvatures * column
                curvature = np.dot(bent, column)
                pull = curvature * old - slope
                step = np.sign(pull) * max(abs(pull) - lasso[at], 0.0) / (curvature + ridge[at]) - old
                coefficients[at, output] += step
                largest = max(largest, curvature * step * step)
                for sample in range(len(slopes)):
                    slopes[sample] += step * bent[sample]
                    outputs[sample, output] += step * column[sample]
        if largest < 1e-6:
            break


@kernel
def _add_slopes(x: Floats, rows: Ints, gradients: Floats, slopes: Floats) -> None:
    """``slopes[output, feature] += gradients.T @ x[rows]``, with no copy of the rows."""
    for at in range(len(rows)):
        values = x[rows[at]]
        for output in range(len(slopes)):
            own, factor = slopes[output], gradients[at, output]
            for feature in range(len(own)):
                own[feature] += factor * values[feature]


def elastic_net_path(
    loss: Loss, x: Floats, targets: Floats, rows: Ints, *, outputs: int, covariates: int
) -> Iterator[Floats]:
    """Coefficients ``[1 + feature, output]`` for ever weaker penalties, on those rows.

    The last ``covariates`` are nearly free.
    """
    coefficients, fitted, targets = np.zeros((1 + x.shape[1], outputs)), np.zeros((len(rows), outputs)), targets[rows]
    columns = {0: np.ones(len(rows))}  # A column is slow to pick from the rows, so it is kept.
    is_free = np.ones(len(coefficients), bool)
    is_free[1 : len(is_free) - covariates] = False

    def improve(kept: Bools, penalty: float) -> Floats:
        """Those coefficients; it gives how much each measurement that is still out would gain."""
        places, own = np.flatnonzero(kept).tolist(), coefficients[kept]
        new = np.array([place for place in places if place not in columns], int)
        columns.update(zip(new.tolist(), np.ascontiguousarray(x[np.ix_(rows, new - 1)].T), strict=True))
        lasso, ridge = (np.where(is_free[kept], free, penalty * share) for free, share in shares)
        ridge[0] /= 100
        _descend(int(loss), np.array([columns[place] for place in places], float), targets, lasso, ridge, own, fitted)
        coefficients[kept] = own
        slopes = np.zeros((1 if outputs == 2 else outputs, x.shape[1]), x.dtype)  # Two classes' are opposite.
        _add_slopes(x, rows, measure(loss, fitted, targets)[1].astype(x.dtype), slopes)
        return np.where(is_free | coefficients.any(1), 0, np.append(0, np.abs(slopes).max(0)))

    shares = (0, _LASSO), (1 / len(rows), 1 - _LASSO)
    slopes = improve(is_free, 0)
    for penalty in slopes.max() / _LASSO * _STEPS:
        for _ in range(5):
            entering = np.flatnonzero(slopes > 1.01 * _LASSO * penalty)
            kept = is_free | coefficients.any(1)
            kept[entering[np.argsort(-slopes[entering])[:_ENTERING]]] = True
            slopes = improve(kept, penalty)
            if slopes.max() <= 1.01 * _LASSO * penalty:
                break
        yield coefficients.copy()
