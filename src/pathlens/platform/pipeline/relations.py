"""Infer which samples are not independent: those of one patient, and those of one batch.

Names cannot settle that. So every column of the sheet and every part of the samples' names is a candidate, and the
measurements say whether its samples are alike.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import prod

import numpy as np
import pandas as pd

from pathlens.errors import InputError, listing
from pathlens.loaders.cohort.patients import MAX_BATCHES
from pathlens.loaders.tables.table import canonical
from pathlens.models.statistics import likeness
from pathlens.models.statistics.contrasts import Contrast, contrast_values
from pathlens.models.statistics.dependence import ALIKE, Likeness, group_means, likeness_of, residuals, span
from pathlens.models.training.preprocessing import plain_logs
from pathlens.platform.pipeline.inputs import scale_of
from pathlens.platform.pipeline.read import Study
from pathlens.values.arrays import Floats, Ints
from pathlens.values.cohort import LEAST_PATIENTS, LEAST_PER_CLASS, Batch, Cohort, Labelling
from pathlens.values.design import Design

_BEYOND_DOUBT = 7.0
"""A z. Real samples differ in their noise, which lets a few pairs reach 5 or 6 by chance."""
_MANY_PAIRS = 15
"""From so many on, false pairs cost next to no power, and a stated column is believed."""
_NOTABLE_BIAS = 0.25
"""A column that is not adjusted for is named if it adds this much to the variance of z, which is 1 by chance."""


@dataclass(frozen=True)
class Related:
    """A cohort with the patients and batches that were inferred, and sentences on what else was seen."""

    cohort: Cohort
    remarks: tuple[str, ...] = ()


def _crossing(*groupings: Ints) -> Ints:
    """A number for each combination, in the order of their first samples."""
    combined = np.zeros(len(groupings[0]), int)
    for each in groupings:
        combined = pd.factorize(combined * (each.max() + 1) + each)[0]
    return combined


def _count(groups: Ints) -> int:
    return len(np.unique(groups))


def _indicators(groups: Ints) -> Floats:
    return (groups[:, None] == np.unique(groups)).astype(float)


@dataclass(frozen=True)
class _Measured:
    """A cohort with ``profiles[sample, row]`` of its first matrix."""

    cohort: Cohort
    profiles: Floats

    @cached_property
    def outcomes(self) -> Ints:
        """Samples with equal outcomes share a number."""
        return pd.factorize(self.cohort.outcome.values, use_na_sentinel=False)[0]

    @cached_property
    def design(self) -> Floats:
        """``[sample, column]``: the outcome, and what is adjusted for already."""
        design = Design.of(self.cohort)
        if design.outcome.kind == "classes":
            outcome = _indicators(self.outcomes)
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
        cells = _crossing(self.cohort.groups if units is None else units, self.outcomes)
        design = np.column_stack([self.design, *map(_indicators, beside)])
        of_cells = pd.factorize(groups[np.unique(cells, return_index=True)[1]])[0]
        return likeness_of(of_cells, group_means(self.profiles, cells), group_means(design, cells))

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
        likenesses = [(self.likeness(groups), groups) for groups in (_as_batch(each).numbers for each in self.factors)]
        return [groups for alike, groups in sorted(likenesses, key=lambda each: -each[0].z) if alike.matters]

    def is_crossed(self, groups: Ints) -> bool:
        """Whether some of the groups hold several outcomes."""
        return _count(_crossing(groups, self.outcomes)) > _count(groups)

    def is_factor(self, labelling: Labelling) -> bool:
        """Whether it has few large groups that cut across the outcome, as a site or a day does."""
        levels = len(set(labelling.labels) - {""})
        cell_size = len(self.outcomes) / _count(_crossing(labelling.numbers, self.outcomes))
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
        factors = [each for each in factors if _count(_crossing(groups, each)) == _count(groups)]
        crossed, combinations = self.outcomes, [_count(self.outcomes)]
        for each in sorted(factors, key=_count):
            if _count(_crossing(self.outcomes, each)) == _count(groups):
                return True
            if _count(_crossing(crossed, each)) > _count(crossed):
                crossed = _crossing(crossed, each)
                combinations.append(_count(each))
        return _count(crossed) == _count(groups) == prod(combinations)

    def fewest_patients(self, groups: Ints) -> int:
        """In any class; or in all, for a number or a time."""
        outcome = self.cohort.outcome
        classes = self.outcomes if outcome.kind == "classes" else np.zeros(len(groups), int)
        return int(pd.Series(groups[outcome.known]).groupby(classes[outcome.known]).nunique().min())

    @property
    def patients_needed(self) -> int:
        return LEAST_PER_CLASS if self.cohort.outcome.kind == "classes" else LEAST_PATIENTS

    def with_changes(self, **changes: object) -> "_Measured":
        return replace(self, cohort=replace(self.cohort, **changes))  # type: ignore[arg-type]


def infer_relations(cohort: Cohort, study: Study) -> Related:
    """Patients unless --group is given, then batches unless --batch is. The papers' presets infer only named groups."""
    question, matrix = study.question, cohort.matrices[0]
    logs = plain_logs(matrix.values, scale_of(matrix, study.settings))
    measured, remarks = _Measured(cohort, likeness.typical_profiles(logs)), list[str]()
    is_default = study.settings.preparation != "paper"
    if question.group is None and cohort.group_column:
        measured = _without_false_pairs(measured, remarks)
    elif question.group is None:
        measured = _with_patients(measured, remarks)
        is_open = not (measured.cohort.group_column or measured.is_crossed(measured.cohort.groups))
        if is_default and is_open and len(logs) >= likeness.LEAST_ROWS:
            measured = _with_alike_samples(measured, logs)
    if is_default and question.batch is None:
        measured = _with_batches(measured, remarks)
    return Related(measured.cohort, tuple(remarks))


def _without_false_pairs(measured: _Measured, remarks: list[str]) -> _Measured:
    """Mouse 1 of one genotype is not mouse 1 of the other, unless the two are alike."""
    cohort = measured.cohort
    named = Labelling(cohort.group_column, cohort.owners)
    can_tell = cohort.outcome.kind == "classes" and len(cohort.matrices[0].features) >= likeness.LEAST_ROWS
    if not (can_tell and named.is_numbering and _count(cohort.groups) < _MANY_PAIRS and measured.is_paired):
        return measured
    alike = measured.likeness(cohort.groups)
    if alike.is_real or alike.correlation >= ALIKE / 2:
        return measured
    remarks.append(
        f"Inferred: {named.column!r} numbers the samples within each class and makes no pairs, since samples of one "
        f"number are not alike. `--group '{named.column}'` pairs them."
    )
    return measured.with_changes(groups=_crossing(cohort.groups, measured.outcomes))


def _readings(measured: _Measured, labelling: Labelling) -> list[tuple[Likeness, Ints]]:
    """The groupings into patients that a labelling may stand for, each with how alike its samples are."""
    numbers, readings = labelling.numbers, []
    cells = _crossing(numbers, measured.outcomes)
    if not measured.is_crossed(labelling.numbers):
        return [] if measured.are_conditions(cells) else [(measured.likeness_of_patients(cells), cells)]
    is_factor = measured.is_factor(labelling)
    if not is_factor:
        # One patient on several sides. Repeats on one side are averaged, so that they cannot vouch for that.
        readings.append((measured.likeness_of_patients(numbers, cells), numbers))
    if (labelling.is_numbering or not is_factor) and not measured.are_conditions(cells):
        # The numbers start anew in each class.
        alike = measured.likeness(cells, beside=[numbers]) if is_factor else measured.likeness_of_patients(cells)
        readings.append((alike, cells))
    return readings


def _with_patients(measured: _Measured, remarks: list[str]) -> _Measured:
    """Join the most alike groups, and look again among their means: injections make a sample, and samples a patient."""
    while not measured.is_crossed(measured.cohort.groups):
        cohort = measured.cohort
        found = [
            (alike, likeness.joined(cohort.groups, groups), labelling)
            for labelling in cohort.labellings
            for alike, groups in _readings(measured, labelling)
            if alike.matters and _is_credible(measured, labelling, alike, groups)
        ]
        found = sorted((each for each in found if _count(each[1]) < _count(cohort.groups)), key=lambda each: -each[0].z)
        usable = [each for each in found if measured.fewest_patients(each[1]) >= measured.patients_needed]
        if not usable:
            remarks += [_too_few(measured, groups, labelling) for _, groups, labelling in found[:1]]
            break
        _, groups, labelling = usable[0]
        measured = measured.with_changes(
            groups=groups,
            group_column=labelling.column,
            grouped_by=labelling.source,
            is_grouping_inferred=True,
            owners=cohort.owners if labelling.is_numbering and not labelling.column else labelling.labels,
        )
    return measured


def _is_credible(measured: _Measured, labelling: Labelling, alike: Likeness, groups: Ints) -> bool:
    """Ages and parts of names coincide in a few samples by chance. Such rare repeats must be beyond all doubt."""
    are_usual = np.mean(np.bincount(groups)[groups] > 1) >= 0.5
    return not measured.is_covariate(labelling) and (alike.is_real if are_usual else alike.z > _BEYOND_DOUBT)


def _too_few(measured: _Measured, groups: Ints, labelling: Labelling) -> str:
    """A remark on alike groups that are too few to be tested as patients; or a question, if each class has several."""
    seen = f"The samples fall into {_count(groups)} groups of alike ones by {labelling.source}"
    if measured.cohort.outcome.kind == "classes" and measured.fewest_patients(groups) > 1:
        raise InputError(
            f"{seen}: {listing(sorted(set(labelling.labels) - {''}))}. If each is one patient, culture or batch, a "
            f"class has fewer than the {LEAST_PER_CLASS} that a test needs. If the samples are independent all the "
            "same, pass --group none."
        )
    return f"{seen}, which cannot be told from the outcome. If those are batches or patients, distrust what differs."


def _with_alike_samples(measured: _Measured, logs: Floats) -> _Measured:
    """Where no label shows repeats, the measurements may: as near-copies, or as runs of consecutive names."""
    cohort, design = measured.cohort, measured.design
    if factors := measured.telling_factors[:2]:
        sides = [measured.outcomes] if cohort.outcome.kind == "classes" else []
        design = np.column_stack([design, _indicators(_crossing(*sides, *factors))])
    basis = span(design)
    # The more of a sample the design fits, the smaller its residual. Two small residuals are no sign of one patient.
    left = np.sqrt(np.maximum(1 - (basis**2).sum(1), 1e-6))[:, None]
    order = np.array(sorted(range(len(cohort.samples)), key=lambda at: _natural_key(cohort.samples[at])))
    runs = likeness.consecutive_runs(residuals(measured.profiles, basis), order, measured.outcomes)
    classes = measured.outcomes if cohort.outcome.kind == "classes" else np.zeros(len(order), int)
    classes = np.where(left[:, 0] > 0.01, classes, classes.max() + 1 + np.arange(len(order)))
    copies = likeness.replicates((residuals(likeness.profiles(logs), basis) / left).astype(np.float32), classes)
    # Copies of one sample have one outcome.
    groups = likeness.joined(cohort.groups, runs, _crossing(copies, measured.outcomes))
    # Two clusters in a class are likelier two kinds of sample than two patients.
    if _count(groups) == _count(cohort.groups) or measured.fewest_patients(groups) < measured.patients_needed:
        return measured
    by = "their consecutive names" if _count(runs) < len(runs) else "their nearly equal measurements"
    return measured.with_changes(groups=groups, grouped_by=by, is_grouping_inferred=True)


def _natural_key(name: str) -> list[tuple[int, str]]:
    """It puts S9 before S10."""
    return [(len(part) if part.isdecimal() else 0, part) for part in re.split(r"(\d+)", canonical(name))]


def _with_batches(measured: _Measured, remarks: list[str]) -> _Measured:
    """Adjust for the factor whose samples are most alike, and look again. Pairs need none: each is its own batch."""
    waiting = [each for each in measured.factors if not measured.is_covariate(each)]
    while waiting and not measured.is_paired:
        likenesses = {each: measured.likeness(_as_batch(each).numbers) for each in waiting}
        best = max(waiting, key=lambda each: (likenesses[each].matters, likenesses[each].z))
        waiting.remove(best)
        if not likenesses[best].matters:
            remarks += _unadjusted(measured, likenesses)
            break
        adjusted = measured.with_changes(batches=(*measured.cohort.batches, _as_batch(best)))
        if all(contrast.can_be_tested() for contrast in adjusted.contrasts):
            measured = adjusted
    return measured


def _as_batch(labelling: Labelling) -> Batch:
    numbers, levels = pd.factorize(np.array(labelling.labels, object), sort=True)
    name = labelling.column or f"{listing(filter(None, levels), 3)} in the names"
    return Batch(name, numbers, tuple(levels), is_inferred=True)


def _unadjusted(measured: _Measured, likenesses: dict[Labelling, Likeness]) -> list[str]:
    """A remark on the columns that show in few rows, as traits do, but go with the outcome enough to explain some."""
    names = []
    for labelling, alike in likenesses.items():
        if labelling.column and alike.is_real:
            adjusted = measured.with_changes(batches=(*measured.cohort.batches, _as_batch(labelling)))
            explained = max(
                (before.unexplained() - after.unexplained()) * len(before.x)
                for before, after in zip(measured.contrasts, adjusted.contrasts, strict=True)
            )
            names += [repr(labelling.column)] * (
                alike.correlation * explained / _count(labelling.numbers) > _NOTABLE_BIAS
            )
    if not names:
        return []
    return [
        f"Not adjusted for {listing(names)}, which may explain part of what differs. Name a trait with --covariates, "
        "and a technical column with --batch."
    ]
