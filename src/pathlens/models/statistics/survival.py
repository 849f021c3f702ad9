"""Kaplan-Meier curves, a log-rank test and a hazard ratio for a median split of one level."""

import warnings

import numpy as np
import pandas as pd
from scipy import stats
from statsmodels.duration.hazard_regression import PHReg
from statsmodels.duration.survfunc import survdiff

from pathlens.values.arrays import Bools, Floats, Ints
from pathlens.values.survival import Curve, Survival

_Z = 1.959964


def median_split(levels: Floats, folds: Ints, groups: Ints, times: Floats, events: Floats) -> Survival | None:
    """Patients above the median of their own fold against the rest, or ``None`` if they cannot be compared."""
    samples = pd.DataFrame({"value": levels, "fold": folds, "time": times, "event": events})
    patients = samples.groupby(groups).agg({"value": "mean", "fold": "first", "time": "first", "event": "first"})
    high = (patients["value"] > patients.groupby("fold")["value"].transform("median")).to_numpy()
    times, events = patients["time"].to_numpy(), patients["event"].to_numpy()
    if not (events[high].any() and events[~high].any()):
        return None
    with warnings.catch_warnings():
        # With groups that barely overlap in time the fit does not settle; its interval is then as wide as it should be.
        warnings.simplefilter("ignore")
        cox = PHReg(times, high[:, None].astype(float), events, ties="efron").fit()
        ratio, low, top = np.exp(
            np.clip(cox.params[0] + np.array([0, -_Z, _Z]) * np.nan_to_num(cox.bse[0], nan=50), -50, 50)
        )
        curves = tuple(_curve(name, times, events, side) for name, side in (("high", high), ("low", ~high)))
        return Survival(float(ratio), float(low), float(top), float(survdiff(times, events, high)[1]), curves)


def _curve(name: str, times: Floats, events: Floats, side: Bools) -> Curve:
    """With pointwise 95% bands on the log-log scale. At a survival of 0 or 1 they have no width."""
    fit = stats.ecdf(stats.CensoredData.right_censored(times[side], events[side] == 0)).sf
    steps = np.union1d([0], times[side])
    alive, band = fit.evaluate(steps), fit.confidence_interval(method="log-log")
    low, high = (np.where((alive > 0) & (alive < 1), end.evaluate(steps), alive) for end in (band.low, band.high))
    at_risk = side.sum() - np.searchsorted(np.sort(times[side]), steps)
    return Curve(name, *(tuple(values.tolist()) for values in (steps, alive, low, high, at_risk)))
