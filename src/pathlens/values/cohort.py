"""A user's measurements and outcome."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Self

import numpy as np

from pathlens.values.arrays import Bools, Floats, Ints

Kind = Literal["classes", "number", "time"]
Scale = Literal["auto", "linear", "log"]
LEAST_PATIENTS = 10
"""For a number or a survival time."""
LEAST_PER_CLASS = 3
_NUMBERED = re.compile(r"(\D*)(\d+|(?<![^\W\d_])[a-z])")


def qualified(label: str, qualifier: str) -> str:
    """The label of a row that needs more than its identifier to be told apart: a site, or a second matrix's row."""
    return f"{label} [{qualifier}]"


def contrast_name(classes: tuple[str, ...], index: int) -> str:
    """What a signed value of that class compares."""
    others = [label for label in classes if label != classes[index]]
    if not others:
        return f"higher {classes[index]}"
    return f"{classes[index]} vs {others[0] if len(others) == 1 else 'the rest'}"


@dataclass(frozen=True)
class Matrix:
    """Measurements as ``values[feature, sample]``, with NaN where one is missing.

    ``dropped`` lists the rows that the reader left out, as (label, why). A ``scale`` is known from the format.
    """

    origin: str
    features: tuple[str, ...]
    samples: tuple[str, ...]
    values: Floats
    dropped: tuple[tuple[str, str], ...] = ()
    scale: Scale = "auto"
    zeros_were_gaps: bool = False

    def transposed(self) -> Self:
        return replace(self, features=self.samples, samples=self.features, values=self.values.T)

    def without(self, reasons: Mapping[int, str]) -> Self:
        """Without the rows that have a reason, which join those dropped."""
        dropped = [(self.features[row], why) for row, why in reasons.items() if why]
        if not dropped:
            return self
        kept = [row for row in range(len(self.features)) if not reasons.get(row)]
        features = tuple(self.features[row] for row in kept)
        return replace(self, features=features, values=self.values[kept], dropped=(*self.dropped, *dropped))

    def of_samples(self, columns: Ints | list[int]) -> Self:
        return replace(self, samples=tuple(self.samples[column] for column in columns), values=self.values[:, columns])


@dataclass(frozen=True)
class Outcome:
    """``values`` are class numbers, numbers or times, and NaN for a patient censored before the horizon.

    ``classes`` name the model's outputs: with two, the positive one is last; a number or a time has one.
    ``times``, in days, and ``events`` are NaN unless the outcome comes from survival.
    """

    kind: Kind
    name: str
    classes: tuple[str, ...]
    values: Floats
    times: Floats
    events: Floats

    @property
    def known(self) -> Bools:
        return ~np.isnan(self.values)

    def of_samples(self, rows: Ints | Bools) -> Self:
        return replace(self, values=self.values[rows], times=self.times[rows], events=self.events[rows])


@dataclass(frozen=True)
class Covariate:
    """A category has a row of values for each level but the first; a number or a stage has one row."""

    name: str
    kind: Literal["number", "stage", "category"]
    levels: tuple[str, ...] = ()

    @property
    def rows(self) -> tuple[str, ...]:
        return tuple(f"{self.name}={level}" for level in self.levels[1:]) if self.kind == "category" else (self.name,)


@dataclass(frozen=True)
class Batch:
    """A column of the sheet, with each sample's batch as a place in ``levels``."""

    name: str
    numbers: Ints
    levels: tuple[str, ...]
    is_site: bool = False
    is_inferred: bool = False


@dataclass(frozen=True)
class Labelling:
    """A label for each sample, or an empty one: from a ``column`` of the sheet, or else from a part of the names."""

    column: str | None
    labels: tuple[str, ...]

    @property
    def source(self) -> str:
        return f"the column {self.column!r}" if self.column else "their names"

    @cached_property
    def numbers(self) -> Ints:
        """One for each label, in their order. Each sample without a label has one of its own."""
        seen: dict[str | int, int] = {}
        return np.array([seen.setdefault(label or at, len(seen)) for at, label in enumerate(self.labels)])

    @cached_property
    def is_numbering(self) -> bool:
        """Whether the labels only count, as 1, 2, 3 or rep1, rep2 or A, B do. Such labels may start anew in a class."""
        matches = [_NUMBERED.fullmatch(label.casefold()) for label in set(self.labels) - {""}]
        if not matches or not all(matches):
            return False
        parts = [match.groups() for match in matches if match]
        counts = [int(count[:9]) if count.isdecimal() else ord(count) - ord("a") for _, count in parts]
        return len({stem for stem, _ in parts}) == 1 and max(counts) <= len(counts)


@dataclass(frozen=True)
class Cohort:
    """One or several matrices of the same samples, with their outcome and ``clinical[row, sample]`` values.

    ``groups`` number the patients, and ``grouped_by`` says how they were told. ``owners`` are their ids, or empty.
    The ``labellings`` may show further patients and batches. In a study of survival, ``event`` says how that was read.
    """

    matrices: tuple[Matrix, ...]
    outcome: Outcome
    covariates: tuple[Covariate, ...]
    clinical: Floats
    groups: Ints
    group_column: str | None
    grouped_by: str
    owners: tuple[str, ...]
    batches: tuple[Batch, ...]
    labellings: tuple[Labelling, ...] = ()
    event: str = ""
    is_grouping_inferred: bool = False

    @property
    def samples(self) -> tuple[str, ...]:
        return self.matrices[0].samples

    @property
    def sites(self) -> Batch | None:
        return next((each for each in self.batches if each.is_site), None)

    def of_samples(self, rows: Ints) -> Self:
        matrices = tuple(matrix.of_samples(rows) for matrix in self.matrices)
        outcome = self.outcome.of_samples(rows)
        return replace(
            self,
            matrices=matrices,
            outcome=outcome,
            clinical=self.clinical[:, rows],
            groups=self.groups[rows],
            owners=tuple(self.owners[row] for row in rows),
            batches=tuple(replace(each, numbers=each.numbers[rows]) for each in self.batches),
            labellings=tuple(replace(each, labels=tuple(each.labels[row] for row in rows)) for each in self.labellings),
        )
