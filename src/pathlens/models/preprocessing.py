"""From measurements to a network's inputs. All that is fitted here is fitted on training samples."""

import warnings

import numpy as np

from pathlens.values.arrays import Bools, Floats, Ints
from pathlens.values.fitted import Preprocessing
from pathlens.values.settings import Settings

NORMALISATIONS = ("none", "median", "mean")
PAPER_MINIMUM = 3
_TAIL = 3.0


def looks_linear(values: Floats) -> bool:
    """Whether ``values[feature, sample]`` are intensities or counts, rather than logarithms or z-scores.

    Linear values are almost never negative, and either larger than any logarithm or spread over many decades.
    """
    some = values[:: max(1, values.size // 1_000_000)]
    positive = some[some > 0]
    if not len(positive) or (some < 0).sum() > 0.05 * len(positive):
        return False
    middle, high, highest = np.quantile(positive, [0.5, 0.99, 0.999])
    return bool(high > 50 or highest > 100 * middle)


def is_linear(values: Floats, settings: Settings) -> bool:
    return looks_linear(values) if settings.scale == "auto" else settings.scale == "linear"


def detected(values: Floats, linear: bool) -> Bools:
    """On a linear scale, zero means not detected."""
    return values > 0 if linear else ~np.isnan(values)


def unusable_rows(values: Floats, settings: Settings) -> list[str]:
    """Why each row cannot be an input, or an empty string. The outcome plays no part."""
    seen = detected(values, is_linear(values, settings))
    share = seen.mean(1)
    constant = (share == 1) & (values.min(1) == values.max(1))
    rare = share < settings.min_detected
    return np.select([share == 0, constant, rare], ["empty", "constant", "rarely detected"], "").tolist()


def quantified_in_each_class(seen: Bools, labels: Ints) -> Bools:
    """The BINN paper's filter of ``seen[feature, sample]``."""
    return np.all([seen[:, labels == label].sum(1) >= PAPER_MINIMUM for label in np.unique(labels)], axis=0)


def logged(fitted: Preprocessing, values: Floats) -> Floats:
    """``values[feature, sample]`` on a log scale and normalised, with gaps left as NaN."""
    logs = _logged(values, fitted.linear)
    return logs - _levels(logs, NORMALISATIONS[fitted.normalisation]) + fitted.level if fitted.normalisation else logs


def prepare(fitted: Preprocessing, values: Floats) -> Floats:
    """Inputs ``[sample, feature]`` from ``values[feature, sample]``. Each sample's depend on it alone."""
    x = _tamed(_filled(logged(fitted, values), fitted.fill), fitted.middle, fitted.reach)
    return np.ascontiguousarray((x - fitted.centre) * fitted.weight, np.float32)


def distances(fitted: Preprocessing, values: Floats) -> Floats:
    """How far each sample lies from the training samples: the median over its features, in their SD."""
    used = fitted.weight > 0
    gaps = np.abs(logged(fitted, values)[used].T - fitted.middle[used]) * fitted.weight[used]
    return np.nan_to_num(_levels(gaps.T, "median"), nan=np.inf)


def fit_preprocessing(values: Floats, settings: Settings, labels: Ints | None = None) -> Preprocessing:
    """Fit on training samples, ``values[feature, sample]``. Only the paper's filter reads their ``labels``."""
    linear = is_linear(values, settings)
    logs, level = _logged(values, linear), 0.0
    if settings.normalisation != "none":
        levels = _levels(logs, settings.normalisation)
        level = float(np.nanmean(levels))
        logs = logs - levels + level
    paper = settings.preparation == "paper"
    # What an instrument misses is mostly what is scarce, so a gap takes the feature's lowest value.
    fill = np.zeros(len(logs)) if paper else np.nan_to_num(np.fmin.reduce(logs, axis=1))
    x = _filled(logs, fill)
    low, middle, high = np.quantile(x, [0.05, 0.5, 0.95], axis=0)
    # 3.29 standard deviations of a normal variable lie between those quantiles.
    reach = np.where((high > low) & (not paper), _TAIL * (high - low) / 3.29, 0.0)
    x = _tamed(x, middle, reach)
    spread = x.std(0)
    usable = spread > 1e-9 * np.abs(x).max(0)
    if paper and labels is not None:
        usable &= quantified_in_each_class(~np.isnan(logs), labels)
    weight = np.divide(1, spread, out=np.zeros_like(spread), where=usable)
    normalisation = NORMALISATIONS.index(settings.normalisation)
    return Preprocessing(linear, normalisation, level, fill, middle, reach, x.mean(0), weight)


def _logged(values: Floats, linear: bool) -> Floats:
    return np.log2(values, out=np.full(values.shape, np.nan), where=values > 0) if linear else values


def _levels(logs: Floats, normalisation: str) -> Floats:
    with warnings.catch_warnings():
        # A sample with no value has no level, and stays without values.
        warnings.simplefilter("ignore", RuntimeWarning)
        return np.nanmedian(logs, axis=0) if normalisation == "median" else np.nanmean(logs, axis=0)


def _filled(logs: Floats, fill: Floats) -> Floats:
    return np.where(np.isnan(logs.T), fill, logs.T)


def _tamed(x: Floats, middle: Floats, reach: Floats) -> Floats:
    """Bend values smoothly toward ``reach`` from the middle; a reach of 0 leaves a feature as it is."""
    bent = middle + reach * np.tanh((x - middle) / np.where(reach > 0, reach, 1))
    return np.where(reach > 0, bent, x)
