"""What a cohort's outcome and measurements say about any one grouping of its samples."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import prod
from typing import Any

import numpy as np
import pandas as pd

from pathlens.loaders.cohort.patients import MAX_BATCHES
from pathlens.models.statistics import likeness
from pathlens.models.statistics.contrasts import Contrast, contrast_values
from pathlens.models.statistics.dependence import Likeness, group_means, likeness_of
from pathlens.models.training.preprocessing import plain_logs
from pathlens.values.arrays import Floats, Ints
from pathlens.values.cohort import LEAST_PATIENTS, LEAST_PER_CLASS, Batch, Cohort, Labelling
from pathlens.values.design import Design


def as_batch(labelling: Labelling) -> Batch:
    numbers, levels = pd.factorize(np.array(labelling.labels, object), sort=True)
    name = labelling.column or f"a part of the names, such as {levels[-1]}"
    return Batch(name, numbers, tuple(levels), is_inferred=True)


def crossing(*groupings: Ints) -> Ints:
    """A number for each combination, in the order of their first samples."""
    combined = np.zeros(len(groupings[0]), int)
    for each in groupings:
        combined = pd.factorize(combined * (each.max() + 1) + each)[0]
    return combined


def count_groups(groups: Ints) -> int:
    return len(np.unique(groups))


def indicators(groups: Ints) -> Floats:
    return (groups[:, None] == np.unique(groups)).astype(float)


@dataclass(frozen=True)
class Profiled:
    """What is compared of a matrix. It is worked out on first use, which a stated design may never make."""

    values: Floats
    scale: str

    @cached_property
    def levelled(self) -> Floats:
        return likeness.levelled(plain_logs(self.values, self.scale))

    @cached_property
    def profiles(self) -> Floats:
        return likeness.typical_profiles(self.levelled)


@dataclass(frozen=True)
class Measured:
    """A cohort with the ``rows`` of its first matrix."""

    cohort: Cohort
    rows: Profiled

    @cached_property
    def outcomes(self) -> Ints:
        """Samples with equal outcomes share a number."""
        return pd.factorize(self.cohort.outcome.values, use_na_sentinel=False)[0]

    @property
    def classes(self) -> Ints:
        """The samples of a number or a time are all of one class."""
        return self.outcomes * (self.cohort.outcome.kind == "classes")

    @cached_property
    def design(self) -> Floats:
        """``[sample, column]``: the outcome, and what is adjusted for already."""
        design = Design.of(self.cohort)
        if design.outcome.kind == "classes":
            outcome = indicators(self.outcomes)
        else:
            outcome = np.column_stack([np.ones(len(self.outcomes)), contrast_values(design, 0)])
        nuisance = pd.DataFrame(design.nuisance)
        columns = np.column_stack([outcome, nuisance.fillna(nuisance.mean()).fillna(0)])
        return columns / np.maximum(np.abs(columns).max(0), 1e-9)

    @cached_property
    def contrasts(self) -> list[Contrast]:
        design = Design.of(self.cohort).testable()
        return [Contrast.of(design, output) for output in design.outputs] if len(design.patients) else []

    @property
    def is_paired(self) -> bool:
        return any(contrast.paired for contrast in self.contrasts)

    def likeness(self, groups: Ints, *, beside: Sequence[Ints] = (), units: Ints | None = None) -> Likeness:
        """Among the means of ``units``, which are the patients unless given. Other groupings may be adjusted for."""
        cells = crossing(self.cohort.groups if units is None else units, self.outcomes)
        design = np.column_stack([self.design, *map(indicators, beside)])
        firsts = np.unique(cells, return_index=True)[1]
        means = group_means(self.rows.profiles, cells), group_means(design, cells)
        return likeness_of(pd.factorize(groups[firsts])[0], *means, self.classes[firsts])

    def likeness_of_patients(self, groups: Ints, units: Ints | None = None) -> Likeness:
        """Beyond the two strongest factors, unless those leave nothing to test. More would take up the patients."""
        plain = self.likeness(groups, units=units)
        if not (plain.matters and self.telling_factors):
            return plain
        adjusted = self.likeness(groups, beside=self.telling_factors[:2], units=units)
        return plain if adjusted == Likeness() else adjusted

    @cached_property
    def telling_factors(self) -> list[Ints]:
        """The groups of the factors whose samples are alike, the strongest first."""
        likenesses = [(self.likeness(groups), groups) for groups in (as_batch(each).numbers for each in self.factors)]
        return [groups for alike, groups in sorted(likenesses, key=lambda each: -each[0].z) if alike.matters]

    def is_crossed(self, groups: Ints) -> bool:
        """Whether some of the groups hold several outcomes."""
        return count_groups(crossing(groups, self.outcomes)) > count_groups(groups)

    def is_factor(self, labelling: Labelling) -> bool:
        """Whether it has few large groups that cut across the outcome, as a site or a day does."""
        levels = len(set(labelling.labels) - {""})
        cell_size = len(self.outcomes) / count_groups(crossing(labelling.numbers, self.outcomes))
        if self.cohort.outcome.kind != "classes":
            cell_size = len(self.outcomes) / levels / 2  # Such an outcome has a high and a low side.
        could_be_patients = cell_size <= 1 or (levels > likeness.MOST_CONDITIONS and cell_size < levels)
        return self.is_crossed(labelling.numbers) and not could_be_patients and levels <= MAX_BATCHES

    @cached_property
    def factors(self) -> list[Labelling]:
        return [each for each in self.cohort.labellings if self.is_factor(each)]

    def is_covariate(self, labelling: Labelling) -> bool:
        return any(each.name == labelling.column for each in self.cohort.covariates)

    def are_conditions(self, groups: Ints) -> bool:
        """Whether the groups are just the combinations of the outcome with factors, as ``WT_d0`` and ``KO_d3`` are."""
        factors = [each.numbers for each in self.factors if not each.is_numbering or self.is_covariate(each)]
        factors += [each.numbers for each in self.cohort.batches]
        factors = [each for each in factors if count_groups(crossing(groups, each)) == count_groups(groups)]
        crossed, combinations = self.outcomes, [count_groups(self.outcomes)]
        for each in sorted(factors, key=count_groups):
            if count_groups(crossing(self.outcomes, each)) == count_groups(groups):
                return True
            if count_groups(crossing(crossed, each)) > count_groups(crossed):
                crossed = crossing(crossed, each)
                combinations.append(count_groups(each))
        return count_groups(crossed) == count_groups(groups) == prod(combinations)

    def fewest_patients(self, groups: Ints) -> int:
        """In any class; or in all, for a number or a time."""
        known = self.cohort.outcome.known
        return int(pd.Series(groups[known]).groupby(self.classes[known]).nunique().min())

    @property
    def patients_needed(self) -> int:
        return LEAST_PER_CLASS if self.cohort.outcome.kind == "classes" else LEAST_PATIENTS

    def with_changes(self, **changes: Any) -> "Measured":
        return replace(self, cohort=replace(self.cohort, **changes))

    def with_batch(self, labelling: Labelling) -> "Measured":
        return self.with_changes(batches=(*self.cohort.batches, as_batch(labelling)))
