"""How well a model holds: on held-out samples, at each site, as a small panel, and in a second cohort."""

from dataclasses import dataclass

from pathlens.values.network import SUPPORTED


@dataclass(frozen=True)
class Score:
    """One metric of one model on held-out samples, with its 95% interval."""

    model: str
    metric: str
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Evaluation:
    """Of the cross-validation or of a test cohort. ``confusion`` counts by true class, then predicted class."""

    samples: int
    patients: int
    scores: tuple[Score, ...]
    verdict: str
    confusion: tuple[tuple[int, ...], ...]

    @property
    def prevalence(self) -> tuple[float, ...]:
        return tuple(sum(row) / self.samples for row in self.confusion)


@dataclass(frozen=True)
class Site:
    """A site's samples, as predicted by models that were trained on the other sites."""

    name: str
    evaluation: Evaluation


@dataclass(frozen=True)
class Replication:
    """Of the supported molecules and of the findings: how many a second cohort measured, and how many hold there."""

    molecules: int
    molecules_replicated: int
    findings: int
    findings_replicated: int

    @property
    def verdict(self) -> str:
        counts = (
            (self.findings_replicated, self.findings, "findings"),
            (self.molecules_replicated, self.molecules, "supported molecules"),
        )
        parts = [f"{held:,} of {tried:,} {what} ({held / tried:.0%})" for held, tried, what in counts if tried]
        if not parts:
            return "Nothing that is supported was measured in the second cohort."
        return f"Of those that the second cohort measured, {' and '.join(parts)} replicate (same way, q < {SUPPORTED})."


@dataclass(frozen=True)
class Term:
    """A molecule or covariate of a panel's formula. Its value is held between ``low`` and ``high``; a gap is ``fill``.

    A molecule's value is its level as given, or log2 of that if the matrix is linear. Several classes have one of the
    ``weights`` each. ``chosen`` is the share of the folds whose panel has it.
    """

    id: str
    name: str
    chosen: float
    fill: float
    low: float
    high: float
    weights: tuple[float, ...]


@dataclass(frozen=True)
class Panel:
    """A few molecules in the order of their choice, and a linear ``formula`` in them and the covariates.

    ``by_size`` has the cross-validated score of the first one, the first two, and so on. ``cv`` and ``test`` score the
    whole panel beside the full model.
    """

    molecules: tuple[Term, ...]
    covariates: tuple[Term, ...]
    intercepts: tuple[float, ...]
    formula: str
    by_size: tuple[Score, ...]
    cv: Evaluation
    test: Evaluation | None
