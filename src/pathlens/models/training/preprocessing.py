"""From measurements to a network's inputs. All that is fitted here is fitted on training samples."""

from collections.abc import Sequence

import numpy as np

from pathlens.models.compute.parallel import strips
from pathlens.values.arrays import Bools, Floats, Ints
from pathlens.values.fitted import Preprocessing
from pathlens.values.settings import Settings

NORMALISATIONS = ("none", "median", "mean")
CLINICAL = -1
"""The block of the covariates' rows."""
PAPER_MINIMUM = 3
_TAIL = 3.0


def looks_linear(values: Floats) -> bool:
    """Whether ``values[feature, sample]`` are intensities or counts, rather than logarithms or z-scores.

    Linear values are almost never negative, and either larger than any logarithm or sd over many decades.
    """
    some = values[:: max(1, values.size // 1_000_000)]
    positive = some[some > 0]
    if not len(positive) or (some < 0).sum() > 0.05 * len(positive):
        return False
    middle, high, highest = np.quantile(positive, [0.5, 0.99, 0.999])
    return bool(high > 50 or highest > 100 * middle)


def is_linear(values: Floats, scale: str) -> bool:
    return looks_linear(values) if scale == "auto" else scale == "linear"


def looks_like_counts(values: Floats) -> bool:
    """Whole numbers, small ones among them. Raw counts follow the depth of sequencing unless they are normalised."""
    some = values[:: max(1, values.size // 1_000_000)]
    positive = some[some > 0]
    return bool(len(positive) and (positive == positive.round()).mean() > 0.9 and (positive < 50).mean() > 0.02)


def detected(values: Floats, linear: bool) -> Bools:
    """On a linear scale, zero means not detected."""
    return values > 0 if linear else ~np.isnan(values)


def unusable_rows(values: Floats, scale: str, min_detected: float) -> list[str]:
    """Why each row cannot be an input, or an empty string. The outcome plays no part."""
    seen = detected(values, is_linear(values, scale))
    share = seen.mean(1)
    constant = (share == 1) & (values.min(1) == values.max(1))
    rare = share < min_detected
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
    x = np.empty(values.shape[::-1], np.float32)
    for samples in strips(len(x), len(values)):
        clipped = _soft_clipped(_filled(logged(fitted, values[:, samples]), fitted.fill), fitted.middle, fitted.reach)
        x[samples] = (clipped - fitted.centre) * fitted.weight
    return x


def distances(fitted: Preprocessing, values: Floats) -> Floats:
    """How far each sample lies from the training samples: the median over its features, in their SD."""
    used = fitted.weight > 0
    gaps = np.abs(logged(fitted, values)[used].T - fitted.middle[used]) * fitted.weight[used]
    return np.nan_to_num(_levels(gaps.T, "median"), nan=np.inf)


def fit_preprocessing(values: Floats, scale: str, settings: Settings, labels: Ints | None = None) -> Preprocessing:
    """Fit on training samples, ``values[feature, sample]``. Only the BINN paper's filter reads their ``labels``."""
    linear, level, chosen = is_linear(values, scale), 0.0, settings.normalisation
    if chosen == "auto":
        chosen = "median" if linear and looks_like_counts(values) else "none"
    shifts = np.zeros(values.shape[1])
    if chosen != "none":
        parts = [_levels(_logged(values[:, samples], linear), chosen) for samples in strips(*values.shape[::-1])]
        levels = np.concatenate(parts)
        level = float(np.nanmean(levels))
        shifts = level - levels
    fitted = [_fit_rows(_logged(values[rows], linear) + shifts, settings, labels) for rows in strips(*values.shape)]
    return Preprocessing(linear, NORMALISATIONS.index(chosen), level, *np.concatenate(fitted, axis=1))


def _fit_rows(logs: Floats, settings: Settings, labels: Ints | None) -> Floats:
    """Each feature's fill, middle, reach, centre and weight."""
    paper = settings.preparation == "paper"
    # What an instrument misses is mostly what is scarce, so a gap takes the feature's lowest value.
    fill = np.zeros(len(logs)) if paper else np.nan_to_num(np.fmin.reduce(logs, axis=1))
    x = _filled(logs, fill)
    low, middle, high = np.sort(x.T)[:, np.round(np.array([0.05, 0.5, 0.95]) * (len(x) - 1)).astype(int)].T
    # 3.29 standard deviations of a normal variable lie between those quantiles.
    reach = np.where((high > low) & (not paper), _TAIL * (high - low) / 3.29, 0.0)
    x = _soft_clipped(x, middle, reach)
    sd = x.std(0)
    usable = sd > 1e-9 * np.abs(x).max(0)
    if paper and labels is not None and settings.model == "binn":
        usable &= quantified_in_each_class(~np.isnan(logs), labels)
    weight = np.divide(1, sd, out=np.zeros_like(sd), where=usable)
    return np.array([fill, middle, reach, x.mean(0), weight])


def _fit_clinical(values: Floats, settings: Settings, labels: Ints | None) -> Preprocessing:
    """A gap takes the mean. The PathGNN paper keeps only the covariates that differ between the classes."""
    seen = ~np.isnan(values)
    mean = np.nansum(values, 1) / np.maximum(seen.sum(1), 1)
    x = _filled(values, mean)
    usable = x.std(0) > 1e-9 * np.abs(x).max(0)
    if settings.preparation == "paper" and settings.model == "pathgnn" and labels is not None:
        usable[usable] = [_differs(column, labels) for column in x.T[usable]]
    weight = np.divide(1, x.std(0), out=np.zeros(len(mean)), where=usable)
    return Preprocessing(False, 0, 0.0, mean, mean, np.zeros(len(mean)), mean, weight)


def _differs(column: Floats, labels: Ints) -> bool:
    """By chi-square if it has few values, and else by the t-test or its form for more classes."""
    from scipy import stats

    if len(np.unique(column)) <= 5:
        return stats.chi2_contingency(stats.contingency.crosstab(column, labels).count).pvalue < 0.05
    return stats.f_oneway(*(column[labels == label] for label in np.unique(labels))).pvalue < 0.05


def fit_blocks(
    values: Floats, blocks: Ints, scales: Sequence[str], settings: Settings, labels: Ints | None = None
) -> tuple[Preprocessing, ...]:
    """Each matrix is prepared by itself, and the covariates last. ``blocks`` give each row's place in the result."""
    matrices = [
        fit_preprocessing(values[_rows_of(blocks, block)], scale, settings, labels)
        for block, scale in enumerate(scales)
    ]
    return (*matrices, _fit_clinical(values[blocks == CLINICAL], settings, labels))


def prepare_blocks(fitted: Sequence[Preprocessing], blocks: Ints, values: Floats) -> Floats:
    x = np.empty(values.shape[::-1], np.float32)
    for block in np.unique(blocks):
        rows = _rows_of(blocks, block)
        x[:, rows] = prepare(fitted[block], values[rows])
    return x


def _rows_of(blocks: Ints, block: int) -> slice | Ints:
    """A slice where the rows lie together, since that copies nothing."""
    rows = np.flatnonzero(blocks == block)
    return slice(rows[0], rows[-1] + 1) if len(rows) and rows[-1] - rows[0] < len(rows) else rows


def observed(fitted: Sequence[Preprocessing], blocks: Ints, values: Floats) -> Bools:
    """Where ``values[row, sample]`` were measured."""
    return np.where(np.array([each.linear for each in fitted])[blocks, None], values > 0, ~np.isnan(values))


def _logged(values: Floats, linear: bool) -> Floats:
    return np.log2(values, out=np.full(values.shape, np.nan), where=values > 0) if linear else values


def _levels(logs: Floats, normalisation: str) -> Floats:
    """Each sample's median or mean. A sample with no value has no level, and stays without values."""
    levels, measured = np.full(logs.shape[1], np.nan), ~np.isnan(logs).all(0)
    summary = np.nanmedian if normalisation == "median" else np.nanmean
    if measured.any():
        levels[measured] = summary(logs if measured.all() else logs[:, measured], axis=0)
    return levels


def _filled(logs: Floats, fill: Floats) -> Floats:
    return np.where(np.isnan(logs.T), fill, logs.T)


def _soft_clipped(x: Floats, middle: Floats, reach: Floats) -> Floats:
    """Bend values smoothly toward ``reach`` from the middle; a reach of 0 leaves a feature as it is."""
    bent = middle + reach * np.tanh((x - middle) / np.where(reach > 0, reach, 1))
    return np.where(reach > 0, bent, x)
