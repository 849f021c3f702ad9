"""From measurements to a network's inputs. All that is fitted here is fitted on training samples."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from pathlens.models.compute.parallel import strips
from pathlens.models.statistics import floors
from pathlens.models.statistics.normalisation import (
    LEAST_ROWS,
    at_equal_depth,
    choose_anchors,
    column_medians,
    fit_reference,
    sample_shifts,
)
from pathlens.values.arrays import Bools, Floats, Ints
from pathlens.values.cohort import Matrix
from pathlens.values.fitted import Preprocessing
from pathlens.values.settings import Settings

NORMALISATIONS = ("none", "median", "mean", "reference", "range")
CLINICAL = -1
"""The block of the covariates' rows."""
PAPER_MINIMUM = 3
_TAIL = 3.0
_CLEARLY_LESS = 0.8
"""Where all samples are loaded alike, the bases differ by less than this factor, and by chance."""
_CELLS_FOR_BASE = 50_000
"""So many values are enough to tell the base of a logarithm."""


def _some_rows(values: Floats, samples: Ints | None = None) -> Floats:
    size = values.size if samples is None else len(values) * len(samples)
    return _of_samples(values[:: max(1, size // 1_000_000)], samples)


def _of_samples(values: Floats, samples: Ints | None) -> Floats:
    return values if samples is None else np.ascontiguousarray(values).take(samples, 1)


def in_strips(values: Floats, samples: Ints | None = None) -> Iterator[tuple[slice, Floats]]:
    """``values[:, samples]``, a few rows at a time. A copy of them all would be as large as the matrix."""
    return ((rows, _of_samples(values[rows], samples)) for rows in strips(*values.shape))


def looks_linear(values: Floats) -> bool:
    """Whether ``values[feature, sample]`` are intensities or counts, rather than logarithms or z-scores.

    Either a quarter of them are larger than any logarithm, or few are negative and they span many decades.
    """
    some = _some_rows(values)
    positive = some[some > 0]
    if (positive > 50).sum() > np.isfinite(some).sum() / 4:
        return True
    if not len(positive) or (some < 0).sum() > 0.05 * len(positive):
        return False
    middle, high, highest = np.quantile(positive, [0.5, 0.99, 0.999])
    return bool(high > 50 or highest > 100 * middle)


def is_linear(values: Floats, scale: str) -> bool:
    return looks_linear(values) if scale == "auto" else scale == "linear"


def _whole_share(values: Floats) -> float:
    """The share of whole numbers among linear values, or 0 if none is small."""
    positive = values[values > 0]
    return float((positive == positive.round()).mean()) if len(positive) and (positive < 50).mean() > 0.02 else 0.0


def looks_like_counts(values: Floats) -> bool:
    """Whether linear values are reads, estimated or scaled ones included, of which a zero is a value and not a gap.

    Many are then whole, or else the rows that have zeros also come close to zero.
    """
    some = _some_rows(values)
    if (some < 0).any() or np.isnan(some).mean() > 0.01:
        return False
    sparse = some[(some == 0).any(1) & (some > 0).any(1)]
    return _whole_share(some) > 0.2 or bool(len(sparse) and np.median(np.where(sparse > 0, sparse, np.inf).min(1)) < 3)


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


def shifts_of(fitted: Preprocessing, values: Floats) -> Floats:
    """How far each sample of ``values[feature, sample]`` lies above the training samples, on a log scale."""
    if NORMALISATIONS[fitted.normalisation] == "reference":
        return sample_shifts(_plain(fitted, values[fitted.anchors]), fitted.reference, fitted.reference_sd)
    if NORMALISATIONS[fitted.normalisation] in ("none", "range"):
        return np.zeros(values.shape[1])
    return _levels(_logged(values, fitted.linear), NORMALISATIONS[fitted.normalisation]) - fitted.level


def logged(fitted: Preprocessing, values: Floats, shifts: Floats | None = None) -> Floats:
    """``values[feature, sample]`` on a log scale and normalised, with gaps left as NaN."""
    shifts = shifts_of(fitted, values) if shifts is None else shifts
    if fitted.counts:
        return at_equal_depth(np.maximum(values, 0), np.exp2(fitted.level - shifts))
    if fitted.base:
        return floors.shifted_above_floor(values, shifts, fitted.floor, fitted.base)
    return _logged(values, fitted.linear) - shifts


def response_to_loading(fitted: Preprocessing, logs: Floats) -> Floats:
    """The share of a change in loading that shows in each row of what `logged` gave. Near a floor, little does."""
    if fitted.counts:
        return floors.response_to_loading(logs, np.log2(0.5), 2.0)
    return floors.response_to_loading(logs, fitted.floor, fitted.base) if fitted.base else np.ones(len(logs))


def with_zeros_as_gaps(matrix: Matrix, scale: str) -> Matrix:
    """Logarithms that write 0 for a gap get NaN there. Any other matrix stays as it is."""
    some = _some_rows(matrix.values)
    if is_linear(some, matrix.scale if scale == "auto" else scale) or not floors.zeros_are_gaps(some):
        return matrix
    return replace(matrix, values=np.where(matrix.values == 0, np.nan, matrix.values), zeros_were_gaps=True)


def logged_in_strips(fitted: Preprocessing, values: Floats, shifts: Floats) -> Floats:
    """`logged` in single precision, with no large temporaries."""
    logs = np.empty(values.shape, np.float32)
    for rows, own in in_strips(values):
        logs[rows] = logged(fitted, own, shifts)
    return logs


def log_counts(values: Floats) -> Floats:
    return np.log2(values + 0.5, dtype=np.float32)


def plain_logs(values: Floats, scale: str) -> Floats:
    """On a log scale, with nothing fitted."""
    return _logged(values.astype(np.float32), is_linear(values, scale))


def prepare(fitted: Preprocessing, values: Floats) -> Floats:
    """Inputs ``[sample, feature]`` from ``values[feature, sample]``. Each sample's depend on it alone."""
    if NORMALISATIONS[fitted.normalisation] == "range":
        return _in_range(values).T.astype(np.float32, order="C")
    clipped = _soft_clipped(_filled(logged(fitted, values), fitted.fill), fitted.middle, fitted.reach)
    return ((clipped - fitted.centre) * fitted.weight).astype(np.float32, order="C")


def distances(fitted: Preprocessing, values: Floats, *, normalised: bool) -> Floats:
    """How far each sample lies from the training samples: the median over its features, in their SD."""
    used, shifts = fitted.weight > 0, None if normalised else np.zeros(values.shape[1])
    gaps = np.abs(logged(fitted, values, shifts)[used].T - fitted.middle[used]) * fitted.weight[used]
    return np.nan_to_num(column_medians(gaps.T), nan=np.inf)


def fit_normalisation(
    values: Floats, scale: str, settings: Settings, samples: Ints | None = None
) -> tuple[Preprocessing, Floats]:
    """What `logged` needs, fitted on the training ``samples`` of ``values[feature, sample]``; and their shifts."""
    some, samples = _some_rows(values, samples), np.arange(values.shape[1]) if samples is None else samples
    linear, chosen, paper = is_linear(some, scale), settings.normalisation, settings.preparation == "paper"
    counts, none = linear and not paper and chosen in ("auto", "none") and looks_like_counts(some), np.empty(0)
    fitted = Preprocessing(linear, 0, 0.0, none, none, none, none, none, counts=counts)
    if chosen == "auto" and paper:
        chosen = "median" if linear and _whole_share(some) > 0.9 else "none"
    if chosen == "auto" and len(values) >= LEAST_ROWS:
        fitted = _with_reference(fitted if linear else _with_floor(fitted, some), values, samples)
    elif chosen != "auto":
        fitted = replace(fitted, normalisation=NORMALISATIONS.index(chosen))
    shifts = np.concatenate([shifts_of(fitted, values[:, few]) for few in strips(*values.shape[::-1])])[samples]
    if counts:
        # Counts are thinned to the shallowest sample, unless that one lies far below the rest.
        return replace(fitted, level=float(max(shifts.min(), np.quantile(shifts, 0.1) - 1))), shifts
    level = float(np.nanmean(shifts)) if chosen in ("median", "mean") else 0.0
    return replace(fitted, level=level), shifts - level


def _with_reference(fitted: Preprocessing, values: Floats, samples: Ints) -> Preprocessing:
    """With the anchors of those ``samples``, and their typical levels."""
    medians = np.nan_to_num(column_medians(_logged(_some_rows(values, samples), fitted.linear)))
    strips_of_rows = (own for _, own in in_strips(values, samples))
    if fitted.base:
        strips_of_rows = (np.where(own > fitted.floor, own, np.nan) for own in strips_of_rows)
    logs = (_logged(own, fitted.linear) - medians for own in strips_of_rows)
    sums, seen = np.concatenate([(np.nansum(each, 1), np.isfinite(each).sum(1)) for each in logs], axis=1)
    anchors = choose_anchors(sums / np.maximum(seen, 1), seen)
    reference, sd = fit_reference(_plain(fitted, _of_samples(values[anchors], samples)))
    kind = NORMALISATIONS.index("reference")
    return replace(fitted, normalisation=kind, anchors=anchors, reference=reference, reference_sd=sd)


def _with_floor(fitted: Preprocessing, logs: Floats) -> Preprocessing:
    """With the floor of ``logs[feature, sample]``, if they have one.

    The base is 2, unless under another the normalised rows follow their samples' loading clearly less.
    """
    floor = floors.find_floor(logs)
    if floor is None or not (logs > floor).any():
        return fitted
    logs = logs[(logs > floor).any(1)]
    logs = logs[:: 1 + logs.size // _CELLS_FOR_BASE]

    def dependence_on_loading(candidate: Preprocessing) -> float:
        candidate = _with_reference(candidate, logs, np.arange(logs.shape[1]))
        shifts = shifts_of(candidate, logs)
        normalised = logged(candidate, logs, shifts)
        centred = np.nan_to_num(normalised - np.nanmean(normalised, 1, keepdims=True))
        squared_correlations = (centred @ shifts) ** 2 / np.maximum((centred**2).sum(1) * np.var(shifts), 1e-12)
        return float(squared_correlations.sum())

    candidates = [replace(fitted, floor=floor, base=base) for base in floors.BASES]
    dependences = np.array(list(map(dependence_on_loading, candidates)))
    dependences[0] *= _CLEARLY_LESS
    return candidates[dependences.argmin()]


def fit_preprocessing(
    values: Floats, scale: str, settings: Settings, labels: Ints | None = None, samples: Ints | None = None
) -> Preprocessing:
    """Fit on the training ``samples`` of ``values[feature, sample]``. Only the BINN paper's filter reads ``labels``."""
    fitted, shifts = fit_normalisation(values, scale, settings, samples)
    parts = [_fit_rows(logged(fitted, own, shifts), settings, labels) for _, own in in_strips(values, samples)]
    fill, middle, reach, centre, weight = np.concatenate(parts, axis=1)
    if (settings.model, settings.preparation, settings.normalisation) == ("pathgnn", "paper", "auto"):
        fitted = replace(fitted, normalisation=NORMALISATIONS.index("range"))
    return replace(fitted, fill=fill, middle=middle, reach=reach, centre=centre, weight=weight)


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
    values: Floats, samples: Ints, blocks: Ints, scales: Sequence[str], settings: Settings, labels: Ints | None = None
) -> tuple[Preprocessing, ...]:
    """Each matrix is prepared by itself, and the covariates last. ``blocks`` give each row's place in the result."""
    matrices = [
        fit_preprocessing(values[rows_of(blocks, block)], scale, settings, labels, samples)
        for block, scale in enumerate(scales)
    ]
    return (*matrices, _fit_clinical(_of_samples(values[blocks == CLINICAL], samples), settings, labels))


def prepare_blocks(fitted: Sequence[Preprocessing], blocks: Ints, values: Floats, out: Floats | None = None) -> Floats:
    x = np.empty(values.shape[::-1], np.float32) if out is None else out
    for block in np.unique(blocks):
        rows = rows_of(blocks, block)
        for samples in strips(*x.shape):
            x[samples, rows] = prepare(fitted[block], values[rows, samples])
    return x


def rows_of(blocks: Ints, block: int) -> slice | Ints:
    """A slice where the rows lie together, since that copies nothing."""
    rows = np.flatnonzero(blocks == block)
    return slice(rows[0], rows[-1] + 1) if len(rows) and rows[-1] - rows[0] < len(rows) else rows


def observed(fitted: Sequence[Preprocessing], blocks: Ints, values: Floats) -> Bools:
    """Where ``values[row, sample]`` were measured."""
    return np.where(
        np.array([each.linear and not each.counts for each in fitted])[blocks, None], values > 0, ~np.isnan(values)
    )


def _logged(values: Floats, linear: bool) -> Floats:
    return np.log2(values, out=np.full(values.shape, np.nan), where=values > 0) if linear else values


def _plain(fitted: Preprocessing, values: Floats) -> Floats:
    """As logarithms that a change in loading moves all alike."""
    return floors.without_floor(values, fitted.floor, fitted.base) if fitted.base else _logged(values, fitted.linear)


def _levels(logs: Floats, normalisation: str) -> Floats:
    """Each sample's median or mean. A sample with no value has no level, and stays without values."""
    levels, measured = np.full(logs.shape[1], np.nan), ~np.isnan(logs).all(0)
    summary = np.nanmedian if normalisation == "median" else np.nanmean
    if measured.any():
        levels[measured] = summary(logs if measured.all() else logs[:, measured], axis=0)
    return levels


def _in_range(values: Floats) -> Floats:
    """Each sample's values as given, from 0 at its lowest to 1 at its highest, as PathGNN's authors have them."""
    low, high = np.fmin.reduce(values, axis=0), np.fmax.reduce(values, axis=0)
    return np.nan_to_num((values - low) / np.where(high > low, high - low, 1))


def _filled(logs: Floats, fill: Floats) -> Floats:
    gaps = np.isnan(logs.T)
    return np.where(gaps, fill, logs.T) if gaps.any() else logs.T


def _soft_clipped(x: Floats, middle: Floats, reach: Floats) -> Floats:
    """Bend values smoothly toward ``reach`` from the middle; a reach of 0 leaves a feature as it is."""
    bent = x - middle
    bent /= np.where(reach > 0, reach, 1)
    np.tanh(bent, out=bent)
    bent *= reach
    bent += middle
    bent[:, reach <= 0] = x[:, reach <= 0]
    return bent
