"""Check that new samples are on a run's scale, and convert those whose scale is certain."""

from collections.abc import Callable, Sequence

import numpy as np

from pathlens.errors import InputError, listing
from pathlens.models.training.preprocessing import distances, logged
from pathlens.progress import note
from pathlens.values.arrays import Bools, Floats
from pathlens.values.fitted import Preprocessing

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


def on_scale(preprocessing: Preprocessing, values: Floats, samples: Sequence[str], origin: str) -> Floats:
    """``values[feature, sample]``, with each sample converted if exactly one conversion brings it near.

    A sample that only lies higher or lower throughout needs none, if the run normalises.
    """
    far = np.flatnonzero(distances(preprocessing, values, normalised=False) > _FAR)
    if not len(far):
        return values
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
    strange = far[~near.any(0)]
    strange = strange[~_shifted_alone(preprocessing, values[:, strange])] if len(strange) else strange
    if 2 * len(strange) > len(samples):
        typical = np.median(preprocessing.middle)
        raise InputError(
            f"{origin} is on another scale than the run. The run was trained on "
            f"{'linear' if preprocessing.linear else 'log or z-scored'} values around "
            f"{2**typical if preprocessing.linear else typical:.3g}; these lie around "
            f"{np.nanmedian(values[:, strange]):.3g}. Convert them."
            + (
                ""
                if preprocessing.normalisation
                else " If they differ by a factor alone, train with `--normalisation median`."
            )
        )
    if len(strange):
        note(f"{origin}: far from all training samples, so distrust: {listing(samples[i] for i in strange)}.")
    return values
