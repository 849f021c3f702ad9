"""Moderated t (Smyth 2004), and precision weights for counts (Law et al. 2014)."""

from dataclasses import dataclass

import numpy as np
from scipy import optimize, special

from pathlens.values.arrays import Floats


@dataclass(frozen=True)
class Prior:
    """Each row's variance is taken to be drawn from a scaled inverse chi-square with these parameters."""

    variance: float
    freedom: float


def _trend(x: Floats, y: Floats, at: Floats) -> Floats:
    from statsmodels.nonparametric.smoothers_lowess import lowess

    curve = lowess(y, x, frac=0.5, delta=0.01 * np.ptp(x))
    return (
        np.interp(at, *curve[np.isfinite(curve[:, 1])].T)
        if np.isfinite(curve[:, 1]).any()
        else np.full(at.shape, y.mean())
    )


def fit_prior(variances: Floats, freedom: Floats) -> Prior:
    """By the moments of the log variances of the rows that have any ``freedom``."""
    half, variances = freedom[freedom > 0] / 2, variances[freedom > 0]
    if len(half) < 3 or not np.median(variances) > 0:
        return Prior(1e-12, 1e-3)
    logs = np.log(np.maximum(variances, 1e-5 * np.median(variances))) - special.digamma(half) + np.log(half)
    halves, counts = np.unique(half, return_counts=True)
    excess = logs.var(ddof=1) - np.average(special.polygamma(1, halves), weights=counts)
    if excess <= 1e-6:
        return Prior(float(variances.mean()), 2 * half.sum())
    own = optimize.brentq(lambda value: special.polygamma(1, value) - excess, 1e-4, 1e7)
    return Prior(float(np.exp(logs.mean() + special.digamma(own) - np.log(own))), min(2 * own, 2 * half.sum()))


def moderated_t(effects: Floats, residual: Floats, freedom: Floats, prior: Prior) -> Floats:
    """Of ``effects[row, contrast]``, the roots of sums of squares. The first leaves ``residual`` on ``freedom``."""
    squares = effects**2
    of_prior = np.float32(prior.freedom * prior.variance + 1e-20)
    left = np.maximum(squares[:, :1] - squares + residual.astype(effects.dtype)[:, None], 0)
    return effects * np.sqrt((freedom + prior.freedom).astype(effects.dtype)[:, None] / (left + of_prior))


def normal_scores(t: Floats, freedom: Floats) -> Floats:
    """The z with the tail probability of ``t[row, contrast]``, by Hill's series, which never underflows."""
    less = np.maximum(freedom, 1)[:, None].astype(t.dtype) - 0.5
    squares = less * np.log1p(t * t / (less + 0.5))
    return np.copysign(np.sqrt(squares), t) * (1 + (np.minimum(squares, 4 * less) + 3) / (48 * less * less))


def count_weights(means: Floats, variances: Floats, fitted: Floats) -> Floats:
    """The precision of ``fitted`` log counts, from the trend of rows' ``variances`` with their ``means``."""
    usable = variances > 0
    if usable.sum() < 10:
        return np.ones_like(fitted)
    return np.maximum(_trend(means[usable], variances[usable] ** 0.25, fitted), 1e-2) ** -4.0
