"""Survival of the patients above and below the median of a level, or of their predicted risk."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Curve:
    """A Kaplan-Meier curve with its 95% band. Each value holds from its time, in days, to the next."""

    group: str
    times: tuple[float, ...]
    survival: tuple[float, ...]
    low: tuple[float, ...]
    high: tuple[float, ...]
    at_risk: tuple[int, ...]


@dataclass(frozen=True)
class Survival:
    """The hazard ratio is of the high group against the low, with its 95% interval; ``p`` is the log-rank test's."""

    hazard_ratio: float
    low: float
    high: float
    p: float
    curves: tuple[Curve, ...]
