"""Choose a few molecules within each fold, and fit a formula that needs no others.

A formula cannot bring a sample to the level of the rest, so it is fitted on normalised levels that are moved up and
down by as much as the samples' loading varies. Where that matters, it takes in a molecule that serves as a reference.
"""

from dataclasses import dataclass

import numpy as np

from pathlens.models.training.linear import apply_linear, fit_linear
from pathlens.models.training.objective import predictions, residuals
from pathlens.models.training.preprocessing import CLINICAL
from pathlens.models.training.split import Folds
from pathlens.models.validation.batches import batch_effects
from pathlens.values.arrays import Floats, Ints

_CANDIDATES = 1000
_SHRINKAGE = 4.0
"""Added to the correlations' diagonal. It keeps a second marker of one process ahead of noise that happens to fit."""
_PRECISION = 16.0
"""Of the prior on a coefficient, for a level in SD."""


@dataclass(frozen=True)
class Formula:
    """``coefficients[1 + row, output]`` take the values of ``rows`` as given, held between ``low`` and ``high``."""

    rows: Ints
    coefficients: Floats
    fill: Floats
    low: Floats
    high: Floats


def bounded(values: Floats, fill: Floats, low: Floats, high: Floats) -> Floats:
    """Of ``values[sample, row]``."""
    return np.clip(np.where(np.isnan(values), fill, values), low, high)


def _bounds(values: Floats, is_clinical: Floats) -> tuple[Floats, Floats, Floats]:
    """A molecule's gap takes its lowest value, and a covariate's its mean. The outer hundredths are drawn in."""
    mean = np.nansum(values, 0) / np.maximum(np.isfinite(values).sum(0), 1)
    fill = np.where(is_clinical, mean, np.nan_to_num(np.fmin.reduce(values, axis=0)))
    low, high = np.quantile(np.where(np.isnan(values), fill, values), [0.01, 0.99], axis=0, method="nearest")
    return np.clip(fill, low, high), low, high


def _standardised(x: Floats) -> tuple[Floats, Floats, Floats]:
    centre, sd = x.mean(0), x.std(0)
    weight = np.divide(1, sd, out=np.zeros_like(sd), where=sd > 1e-6 * np.abs(centre))
    return (x - centre) * weight, centre, weight


def forward_selection(x: Floats, left: Floats, given: int, size: int) -> list[int]:
    """After the last ``given`` columns, each one lowers most a ridge's error on ``left[sample, output]``."""
    scores = x.T @ left / len(x)
    variances = (x**2).mean(0) + _SHRINKAGE * (np.arange(x.shape[1]) < x.shape[1] - given)
    order: list[int] = []
    factors = np.empty((0, x.shape[1]))
    for step in range(given + size):
        gains = (scores**2).sum(1) / np.maximum(variances, 1e-9)
        gains[order] = -1
        best = x.shape[1] - 1 - step if step < given else int(gains.argmax())
        sd = np.sqrt(max(variances[best], 1e-9))
        factor = (x.T @ x[:, best] / len(x) - factors.T @ factors[:, best]) / sd
        scores = scores - np.outer(factor, scores[best] / sd)
        variances, factors = variances - factor**2, np.vstack([factors, factor])
        order.append(best)
    return order[given:]


def fit_formulas(folds: Folds, shifts: Floats, fold: int, size: int) -> list[Formula]:
    """For one molecule, two, and so on, from that fold's training samples.

    The samples' values are normalised logarithms, from which ``shifts[block, sample]`` were taken. What
    batches add to them is taken off too, or the markers of a batch that goes with the outcome would be chosen.
    """
    samples, trained, covariates = folds.samples, folds.trains[fold], folds.samples.covariates
    values, targets = samples.values[:, trained].T, folds.targets(fold)[trained]
    left = residuals(folds.loss, np.zeros((len(trained), samples.outputs)), targets)
    left -= left.mean(0)
    filled, batches = (
        np.where(np.isnan(values), np.nan_to_num(np.fmin.reduce(values, axis=0)), values),
        folds.batches_of(trained),
    )
    offsets = np.zeros((1, values.shape[1])) if batches is None else batch_effects(filled, left, batches)
    x = _standardised(filled if batches is None else filled - offsets)[0]
    inputs = x.shape[1] - covariates
    strongest = np.argsort(-((x[:, :inputs].T @ left) ** 2).sum(1), kind="stable")
    rows = np.concatenate([strongest[:_CANDIDATES], np.arange(inputs, x.shape[1])])
    values, own = values[:, rows].astype(float), shifts[samples.blocks[rows]][:, trained].T
    bounds = _bounds(values + own, samples.blocks[rows] == CLINICAL)
    x, centre, weight = _standardised(bounded(values + own.mean(0), *bounds) - offsets[:, rows])
    loading = np.repeat([-1, 1], len(x))[:, None] * own.std(0) * weight
    x, left, targets = (np.tile(each, (2, 1)) for each in (x, left, targets))
    # Correlations are estimates and are shrunk; what loading does is known, and is not.
    order, formulas = forward_selection(x + np.sqrt(1 + _SHRINKAGE) * loading, left, covariates, size), []
    x += loading
    for count in range(1, size + 1):
        kept = np.array([*order[:count], *range(len(rows) - covariates, len(rows))])
        penalties = np.where(np.arange(len(kept)) < count, _PRECISION, 1) / len(trained)
        fitted = fit_linear(folds.loss, x[:, kept], targets, samples.outputs, penalties)
        slopes = fitted[1:] * weight[kept, None]
        mean, sd = folds.number_scale(fold)
        coefficients = np.vstack([mean + sd * (fitted[0] - centre[kept] @ slopes), sd * slopes])
        formulas.append(Formula(rows[kept], coefficients, *(each[kept] for each in bounds)))
    return formulas


def predict_left_out(folds: Folds, shifts: Floats, fold: int, formula: Formula) -> Floats:
    """From the formula's rows alone, as they were given. A row that a test cohort lacks takes its training mean."""
    samples, rows, bounds = folds.samples, formula.rows, (formula.fill, formula.low, formula.high)
    x = bounded((samples.values[rows] + shifts[samples.blocks[rows]]).T, *bounds)
    if samples.absent is not None and fold == folds.final:
        x[:, samples.absent[rows]] = x[folds.trains[fold]].mean(0)[samples.absent[rows]]
    return predictions(folds.loss, apply_linear(formula.coefficients, x[folds.left_out[fold]]))
