"""Check that new samples are on a run's scale, and convert those whose scale is certain."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy import special

from pathlens.errors import InputError, listing
from pathlens.models.training.preprocessing import distances, fit_preprocessing, logged, looks_linear, prepare
from pathlens.progress import note
from pathlens.values.arrays import Bools, Floats, Ints
from pathlens.values.cohort import Matrix
from pathlens.values.fitted import Preprocessing
from pathlens.values.settings import Settings

_LEAST_TO_ALIGN = 10
_FAR = 2.5
_NEAR = 1.5
"""Distances from the training samples. A sample like them lies at about 0.7."""

_TO_LINEAR: dict[str, Callable[[Floats], Floats]] = {
    "log2": np.exp2,
    "log10": lambda values: np.power(10, values),
    "natural logarithms": np.exp,
}
_TO_LOG: dict[str, Callable[[Floats], Floats]] = {
    "linear (log2 taken)": np.log2,
    "linear (log10 taken)": np.log10,
    "linear (natural logarithm taken)": np.log,
}


def _shifted_alone(preprocessing: Preprocessing, values: Floats) -> Bools:
    """Not far once normalised, and with the features as far apart as in training: another base would stretch them."""
    used, stretched = preprocessing.weight > 0, np.zeros(values.shape[1], bool)
    typical = preprocessing.middle[used] - np.median(preprocessing.middle[used])
    if typical.std() > np.median(1 / preprocessing.weight[used]):
        logs = logged(preprocessing, values)[used]
        seen = ~np.isnan(logs)
        own = np.where(seen, typical[:, None] - (typical @ seen) / np.maximum(seen.sum(0), 1), 0)
        stretched = np.abs(np.nansum(own * logs, 0) / np.maximum((own**2).sum(0), 1e-12) - 1) > 0.25
    return (distances(preprocessing, values, normalised=True) <= _FAR) & ~stretched


def on_scale(preprocessing: Preprocessing, values: Floats, matrix: Matrix, *, align: bool) -> Floats:
    """The matrix's ``values[feature, sample]``, with each sample converted if exactly one conversion brings it near.

    A sample that only lies higher or lower throughout needs none, if the run normalises.
    """
    values, strange = _converted(preprocessing, values, matrix.origin)
    if align:
        values = _aligned(preprocessing, values, matrix.origin, are_strange=2 * len(strange) > len(matrix.samples))
    if len(strange):
        _check_strange(preprocessing, values, strange[~_shifted_alone(preprocessing, values[:, strange])], matrix)
    return values


def _converted(preprocessing: Preprocessing, values: Floats, origin: str) -> tuple[Floats, Ints]:
    """And the samples that stay far."""
    far = np.flatnonzero(distances(preprocessing, values, normalised=False) > _FAR)
    if not len(far):
        return values, far
    conversions = _TO_LINEAR if preprocessing.linear else _TO_LOG
    with np.errstate(all="ignore"):
        tried = np.array([convert(values[:, far]) for convert in conversions.values()])
    tried[np.isinf(tried)] = np.nan
    near = np.array([distances(preprocessing, converted, normalised=False) < _NEAR for converted in tried])
    near &= near.sum(0) == 1
    values = values.copy()
    for name, converted, chosen in zip(conversions, tried, near, strict=True):
        if chosen.any():
            values[:, far[chosen]] = converted[:, chosen]
            note(f"{origin}: {chosen.sum():,} samples are {name}, and were converted to the run's scale.")
    return values, far[~near.any(0)]


def _aligned(preprocessing: Preprocessing, values: Floats, origin: str, *, are_strange: bool) -> Floats:
    """Each feature's median is moved to that of the training samples. Another scale would stay wrong, and stays far."""
    if values.shape[1] < _LEAST_TO_ALIGN:
        raise InputError(f"--align needs {_LEAST_TO_ALIGN} samples, and {origin} has {values.shape[1]}.")
    if are_strange and looks_linear(values) != preprocessing.linear:
        return values
    logs = logged(preprocessing, values)
    lowest = np.fmin.reduce(logs, axis=1, keepdims=True)
    gaps = np.nan_to_num(preprocessing.middle - np.median(np.where(np.isnan(logs), lowest, logs), axis=1))[:, None]
    return values * np.exp2(gaps) if preprocessing.linear else values + gaps


def _check_strange(preprocessing: Preprocessing, values: Floats, strange: Ints, matrix: Matrix) -> None:
    samples, origin = matrix.samples, matrix.origin
    if 2 * len(strange) > len(samples):
        typical = np.median(preprocessing.middle)
        raise InputError(
            f"{origin} is on another scale than the run. The run was trained on "
            f"{'linear' if preprocessing.linear else 'log or z-scored'} values around "
            f"{2**typical if preprocessing.linear else typical:.3g}; these lie around "
            f"{np.nanmedian(values[:, strange]):.3g}. Convert them; or, if only the laboratory differs, pass --align."
        )
    if len(strange):
        note(f"{origin}: far from all training samples, so distrust: {listing(samples[i] for i in strange)}.")


def check_level(trained: Floats, new: Floats, origin: str) -> None:
    """Refuse a cohort that lies higher or lower throughout than the training samples.

    It is for a model that does not bring samples to one level. Both are ``[sample, feature]``, in SD.
    """
    old, levels = np.median(trained, axis=1), np.median(new, axis=1)
    level, beyond = np.median(levels), max((levels < old.min()).sum(), (levels > old.max()).sum())
    # A cohort of one small class may well have a few samples beyond the training range.
    are_many = special.bdtrc(beyond - 1, len(new), max(0.15, 3 / len(old))) < 0.001
    if are_many or not old.min() - 3 * old.std() <= level <= old.max() + 3 * old.std():
        raise InputError(
            f"{origin} lies {'higher' if level > np.median(old) else 'lower'} throughout than the training samples, by "
            f"{abs(level - np.median(old)):.1f} SD, and this model cannot tell that from biology. Bring it to "
            "their level; or, if it has a like mix of classes, pass --align."
        )


def plain_scale(logs: Floats, *, linear: bool) -> tuple[Preprocessing, Floats]:
    """What only standardises, fitted on ``logs[feature, sample]``; and those as it gives them."""
    fitted = fit_preprocessing(logs, "log", Settings(normalisation="none"))
    return replace(fitted, linear=linear), prepare(fitted, logs)
