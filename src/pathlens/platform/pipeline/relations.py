"""Infer which samples are not independent: those of one patient, and those of one batch.

Names cannot settle that. So every column of the sheet and every part of the samples' names is a candidate, and the
measurements say whether its samples are alike.
"""

import re
from dataclasses import dataclass, replace

import numpy as np

from pathlens.errors import InputError, listing
from pathlens.loaders.tables.table import canonical
from pathlens.models.statistics import likeness
from pathlens.models.statistics.dependence import ALIKE, Likeness, residuals, span
from pathlens.platform.pipeline.groupings import Measured, Profiled, as_batch, count_groups, crossing, indicators
from pathlens.platform.pipeline.inputs import scale_of
from pathlens.platform.pipeline.read import Study
from pathlens.values.arrays import Ints
from pathlens.values.cohort import LEAST_PER_CLASS, Cohort, Labelling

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


def infer_relations(cohort: Cohort, study: Study) -> Related:
    """Patients unless --group is given, then batches unless --batch is. The papers' presets infer only named groups."""
    question, matrix = study.question, cohort.matrices[0]
    measured, remarks = Measured(cohort, Profiled(matrix.values, scale_of(matrix, study.settings))), list[str]()
    is_default = study.settings.preparation != "paper"
    if question.group is None and cohort.group_column:
        measured = _without_false_pairs(measured, remarks)
    elif question.group is None:
        measured = _with_patients(measured, remarks)
        is_open = not (measured.cohort.group_column or measured.is_crossed(measured.cohort.groups))
        if is_default and is_open and len(matrix.features) >= likeness.LEAST_ROWS:
            measured = _with_alike_samples(measured)
    if is_default and question.batch is None:
        measured = _with_batches(measured, remarks)
    return Related(measured.cohort, tuple(remarks))


def with_patients_as_in(tested: Cohort, trained: Cohort) -> Cohort:
    """A test cohort whose patients are told by the column that was inferred to hold them in training."""
    same = [each for each in tested.labellings if trained.is_grouping_inferred and each.column == trained.group_column]
    if not (same and same[0].column) or same[0].is_numbering:
        return tested
    return replace(tested, groups=likeness.joined(tested.groups, same[0].numbers), owners=same[0].labels)


def _without_false_pairs(measured: Measured, remarks: list[str]) -> Measured:
    """Mouse 1 of one genotype is not mouse 1 of the other, unless the two are alike."""
    cohort = measured.cohort
    named = Labelling(cohort.group_column, cohort.owners)
    can_tell = cohort.outcome.kind == "classes" and len(cohort.matrices[0].features) >= likeness.LEAST_ROWS
    if not (can_tell and named.is_numbering and count_groups(cohort.groups) < _MANY_PAIRS and measured.is_paired):
        return measured
    alike = measured.likeness(cohort.groups)
    if alike.is_real or alike.correlation >= ALIKE / 2:
        return measured
    remarks.append(
        f"Inferred: {named.column!r} numbers the samples within each class and makes no pairs, since samples of one "
        f"number are not alike. `--group '{named.column}'` pairs them."
    )
    return measured.with_changes(groups=crossing(cohort.groups, measured.outcomes))


def _readings(measured: Measured, labelling: Labelling) -> list[tuple[Likeness, Ints]]:
    """The groupings into patients that a labelling may stand for, each with how alike its samples are."""
    numbers, readings = labelling.numbers, []
    cells = crossing(numbers, measured.outcomes)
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


def _with_patients(measured: Measured, remarks: list[str]) -> Measured:
    """Join the most alike groups, and look again among their means: injections make a sample, and samples a patient."""
    while not measured.is_crossed(measured.cohort.groups):
        cohort = measured.cohort
        found = [
            (alike, likeness.joined(cohort.groups, groups), labelling)
            for labelling in cohort.labellings
            for alike, groups in _readings(measured, labelling)
            if alike.matters and _is_credible(measured, labelling, alike, groups)
        ]
        found = sorted(
            (each for each in found if count_groups(each[1]) < count_groups(cohort.groups)), key=lambda each: -each[0].z
        )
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
            owners=labelling.labels if labelling.column else cohort.owners,
        )
    return measured


def _is_credible(measured: Measured, labelling: Labelling, alike: Likeness, groups: Ints) -> bool:
    """Ages and parts of names coincide in a few samples by chance. Such rare repeats must be beyond all doubt.

    Names offer many accidental groupings, so a clean separation is not enough for those.
    """
    if measured.is_covariate(labelling):
        return False
    if np.mean(np.bincount(groups)[groups] > 1) < 0.5:
        return alike.z > _BEYOND_DOUBT
    return alike.is_real or labelling.column is not None


def _too_few(measured: Measured, groups: Ints, labelling: Labelling) -> str:
    """A remark on alike groups that are too few to be tested as patients; or a question, if each class has several."""
    seen = f"The samples fall into {count_groups(groups)} groups of alike ones by {labelling.source}"
    if measured.cohort.outcome.kind == "classes" and measured.fewest_patients(groups) > 1:
        raise InputError(
            f"{seen}: {listing(sorted(set(labelling.labels) - {''}))}. If each is one patient, culture or batch, a "
            f"class has fewer than the {LEAST_PER_CLASS} that a test needs. If the samples are independent all the "
            "same, pass --group none."
        )
    return f"{seen}, which cannot be told from the outcome. If those are batches or patients, distrust what differs."


def _with_alike_samples(measured: Measured) -> Measured:
    """Where no label shows repeats, the measurements may: as near-copies, or as runs of consecutive names."""
    cohort, design = measured.cohort, measured.design
    if factors := measured.telling_factors[:2]:
        design = np.column_stack([design, indicators(crossing(measured.classes, *factors))])
    basis = span(design)
    # The more of a sample the design fits, the smaller its residual. Two small residuals are no sign of one patient.
    left = np.sqrt(np.maximum(1 - (basis**2).sum(1), 1e-6))[:, None]
    order = np.array(sorted(range(len(cohort.samples)), key=lambda at: _natural_key(cohort.samples[at])))
    runs = likeness.consecutive_runs(residuals(measured.rows.profiles, basis), order, measured.outcomes)
    classes = np.where(left[:, 0] > 0.01, measured.classes, len(order) + np.arange(len(order)))
    copies = likeness.replicates(
        (residuals(likeness.profiles(measured.rows.levelled), basis) / left).astype(np.float32), classes
    )
    # Copies of one sample have one outcome.
    groups = likeness.joined(cohort.groups, runs, crossing(copies, measured.outcomes))
    # Two clusters in a class are likelier two kinds of sample than two patients.
    if (
        count_groups(groups) == count_groups(cohort.groups)
        or measured.fewest_patients(groups) < measured.patients_needed
    ):
        return measured
    by = "their consecutive names" if count_groups(runs) < len(runs) else "their nearly equal measurements"
    return measured.with_changes(groups=groups, grouped_by=by, is_grouping_inferred=True)


def _natural_key(name: str) -> list[tuple[int, str]]:
    """It puts S9 before S10."""
    return [(len(part) if part.isdecimal() else 0, part) for part in re.split(r"(\d+)", canonical(name))]


def _with_batches(measured: Measured, remarks: list[str]) -> Measured:
    """Adjust for the factor whose samples are most alike, and look again. Pairs need none: each is its own batch."""
    waiting = [each for each in measured.factors if not measured.is_covariate(each)]
    while waiting and not measured.is_paired:
        likenesses = {each: measured.likeness(as_batch(each).numbers) for each in waiting}
        best = max(waiting, key=lambda each: (likenesses[each].matters, likenesses[each].z))
        waiting.remove(best)
        if not likenesses[best].matters:
            remarks += _unadjusted(measured, likenesses)
            break
        adjusted = measured.with_batch(best)
        if all(contrast.can_be_tested() for contrast in adjusted.contrasts):
            measured = adjusted
    return measured


def _unadjusted(measured: Measured, likenesses: dict[Labelling, Likeness]) -> list[str]:
    """A remark on the columns that show in few rows, as traits do, but go with the outcome enough to explain some."""
    names = []
    for labelling, alike in likenesses.items():
        if labelling.column and alike.is_real:
            adjusted = measured.with_batch(labelling)
            explained = max(
                (before.unexplained() - after.unexplained()) * len(before.x)
                for before, after in zip(measured.contrasts, adjusted.contrasts, strict=True)
            )
            if alike.correlation * explained / count_groups(labelling.numbers) > _NOTABLE_BIAS:
                names.append(repr(labelling.column))
    if not names:
        return []
    return [
        f"Not adjusted for {listing(names)}, which may explain part of what differs. Name a trait with --covariates, "
        "and a technical column with --batch."
    ]
