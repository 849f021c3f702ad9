"""Survival of the patients above the median of a level, against the rest: hazard ratios and Kaplan-Meier curves."""

import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special, stats

from pathlens.models.compute.parallel import strips
from pathlens.values.arrays import Bools, Floats, Ints
from pathlens.values.survival import Curve, Survival

_Z = 1.959964


@dataclass(frozen=True)
class Halves:
    """``high[patient, level]`` marks those above a level's median. Patients are in the order of their ``times``."""

    high: Bools
    times: Floats
    events: Bools

    @staticmethod
    def of(levels: Floats, folds: Ints, groups: Ints, times: Floats, events: Floats) -> "Halves":
        """``levels[sample, level]`` are averaged by patient, and compared within a fold. A gap is low."""
        firsts = np.unique(groups, return_index=True)[1]
        means = pd.DataFrame(levels).groupby(groups).mean().fillna(-np.inf).to_numpy()
        high, order = np.empty(means.shape, bool), np.argsort(times[firsts], kind="stable")
        for fold in np.unique(folds[firsts]):
            inside = folds[firsts] == fold
            high[inside] = means[inside] > np.quantile(means[inside], 0.5, axis=0, method="lower")
        return Halves(high[order], times[firsts][order], events[firsts][order] == 1)

    def compare(self) -> Floats:
        """``[level, 4]``: Cox's hazard ratio with Efron's rule for ties, its 95% interval, and the log-rank test's p.

        They are NaN unless both halves have an event.
        """
        table = np.full((self.high.shape[1], 4), np.nan)
        both = np.flatnonzero(self.high[self.events].any(0) & ~self.high[self.events].all(0))
        for levels in strips(len(both), len(self.times)):
            table[both[levels]] = self._compare(self.high[:, both[levels]])
        return table

    def _compare(self, high: Bools) -> Floats:
        ended, died = self.times[self.events], high[self.events]
        _, firsts, tie, tied = np.unique(ended, return_index=True, return_inverse=True, return_counts=True)
        starts, tied = np.searchsorted(self.times, ended), tied[tie, None]
        at_risk, high_at_risk = len(high) - starts[:, None], high[::-1].cumsum(0)[::-1][starts]
        share = high_at_risk / at_risk
        variance = (share * (1 - share) * (at_risk - tied) / np.maximum(at_risk - 1, 1)).sum(0)
        p = 2 * special.ndtr(-np.abs((died - share).sum(0)) / np.sqrt(np.maximum(variance, 1e-12)))
        before = (np.arange(len(ended)) - firsts[tie])[:, None]
        above = high_at_risk - before / tied * np.add.reduceat(died, firsts, dtype=int)[tie]
        below, log_ratio = at_risk - before - above, np.zeros(high.shape[1])
        # Where the halves barely overlap in time the fit does not settle, and its interval is as wide as it should be.
        for _ in range(12):
            expected = 1 - below / (below + above * np.exp(log_ratio))
            information = np.maximum((expected * (1 - expected)).sum(0), 1e-3)
            log_ratio += np.clip((died - expected).sum(0) / information, -1, 1)
        return np.column_stack([*np.exp(log_ratio + np.array([[0], [-_Z], [_Z]]) / np.sqrt(information)), p])

    def with_curves(self) -> list[Survival | None]:
        """For each level, or ``None`` if its halves cannot be compared."""
        return [
            None
            if np.isnan(p)
            else Survival(ratio, low, top, p, (self._curve("high", side), self._curve("low", ~side)))
            for (ratio, low, top, p), side in zip(self.compare().tolist(), self.high.T, strict=True)
        ]

    def _curve(self, name: str, side: Bools) -> Curve:
        """With pointwise 95% bands on the log-log scale. At a survival of 0 or 1 they have no width."""
        times = self.times[side]
        fit = stats.ecdf(stats.CensoredData.right_censored(times, ~self.events[side])).sf
        steps = np.union1d([0], times)
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            alive, band = fit.evaluate(steps), fit.confidence_interval(method="log-log")
        low, high = (np.where((alive > 0) & (alive < 1), end.evaluate(steps), alive) for end in (band.low, band.high))
        at_risk = len(times) - np.searchsorted(times, steps)
        return Curve(name, *(tuple(values.tolist()) for values in (steps, alive, low, high, at_risk)))
