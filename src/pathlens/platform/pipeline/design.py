"""Design: who the patients are, what is compared and what is adjusted for. What cannot be learned is refused here."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pathlens.errors import InputError, listing
from pathlens.models.statistics.contrasts import Contrast
from pathlens.models.statistics.wild_values import wild_values
from pathlens.platform.pipeline.kinds import KINDS
from pathlens.platform.pipeline.read import Study
from pathlens.platform.pipeline.relations import infer_relations, with_patients_as_in
from pathlens.platform.store.run_store import check_name
from pathlens.progress import note
from pathlens.values.arrays import Ints
from pathlens.values.cohort import LEAST_PATIENTS, LEAST_PER_CLASS, Cohort
from pathlens.values.design import Design
from pathlens.values.run import INFERRED_GROUPS

MAX_CLASSES = 50
LEAST_TO_SCORE = 7
"""Patients in each of two classes. With fewer, a perfect score is too easily luck."""


@dataclass(frozen=True)
class Plan:
    """A study with the patients that can be used, and settings that fit them. ``statement`` says it in words."""

    study: Study
    design: Design
    statement: tuple[str, ...]
    paired: bool
    can_be_scored: bool


def design(study: Study) -> Plan:
    cohort = _present_classes(KINDS[study.settings.model].eligible(study.cohort, study.settings))
    cohort, wild = _without_wild_values(cohort)
    _count_patients(replace(cohort, groups=np.arange(len(cohort.samples))))
    related = infer_relations(cohort, study)
    cohort, planned = related.cohort, Design.of(related.cohort)
    patients = _count_patients(cohort)
    _refuse_gaps(cohort, planned)
    contrasts = [Contrast.of(planned.testable(), output) for output in planned.outputs]
    _refuse_confounding(cohort, contrasts)
    if study.naming.name is not None:
        check_name(study.naming.name, replace=study.naming.replace)
    paired = all(contrast.paired for contrast in contrasts)
    statement = (*_statement(cohort, planned, paired), *wild, *related.remarks)
    for line in statement:
        note(line)
    if cohort.sites is not None and study.question.site is not None:
        folds = len(_check_sites(cohort))
    elif (folds := min(study.settings.folds, *patients)) < study.settings.folds:
        note(f"The smallest class has {folds} patients, so there are {folds} folds.")
    tested = study.tested and with_patients_as_in(_present_classes(study.tested), cohort)
    settings = replace(study.settings, folds=folds)
    can_be_scored = sorted(patients)[-2:][0] >= LEAST_TO_SCORE
    return Plan(
        replace(study, cohort=cohort, tested=tested, settings=settings), planned, statement, paired, can_be_scored
    )


def _present_classes(cohort: Cohort) -> Cohort:
    """Without the classes that no sample is left in."""
    outcome = cohort.outcome
    if outcome.kind != "classes":
        return cohort
    present = np.unique(outcome.values[outcome.known]).astype(int)
    values = np.where(outcome.known, np.searchsorted(present, outcome.values), np.nan)
    return replace(
        cohort, outcome=replace(outcome, classes=tuple(outcome.classes[index] for index in present), values=values)
    )


def _without_wild_values(cohort: Cohort) -> tuple[Cohort, list[str]]:
    """Without the samples whose outcome is wild, and with gaps for wild covariates; and sentences on those."""
    rows = [row for each in cohort.covariates for row in each.rows]
    columns = dict(zip(rows, cohort.clinical, strict=True))
    if cohort.outcome.kind == "number":
        columns[cohort.outcome.name] = cohort.outcome.values
    wild = {name: wild_values(values) for name, values in columns.items()}
    said = []
    for name, marked in wild.items():
        if marked.any():
            named = (f"{cohort.samples[at]} ({columns[name][at]:g})" for at in np.flatnonzero(marked))
            note(f"Far outside all other values of {name!r}: {listing(named)}.")
            # The design goes into the report, which names no sample.
            said.append(f"Inferred to be missing: {marked.sum():,} of the values of {name!r}, far outside all others.")
    if rows:
        cohort = replace(cohort, clinical=np.where([wild[row] for row in rows], np.nan, cohort.clinical))
    if cohort.outcome.kind == "number" and wild[cohort.outcome.name].any():
        cohort = cohort.of_samples(np.flatnonzero(~wild[cohort.outcome.name]))
    return cohort, said


def _count_patients(cohort: Cohort) -> list[int]:
    """In each class; or those that inform on a number or a time."""
    outcome, groups = cohort.outcome, cohort.groups
    grouped = f" Samples were joined into patients by {cohort.grouped_by}; --group none keeps them apart."
    hint = grouped if len(set(groups)) < len(groups) else ""
    if outcome.kind != "classes":
        count = len(set(groups[outcome.events == 1] if outcome.kind == "time" else groups))
        what = "patients with an event" if outcome.kind == "time" else "patients"
        if count < LEAST_PATIENTS or np.ptp(outcome.values) == 0:
            raise InputError(f"{outcome.name!r} must vary, and needs {LEAST_PATIENTS} {what}; found {count}.{hint}")
        return [count]
    origin, names = f"{outcome.name!r} among the samples of {cohort.matrices[0].origin}", outcome.classes
    if not 2 <= len(names) <= MAX_CLASSES:
        raise InputError(f"Expected 2 to {MAX_CLASSES} classes in {origin}, found {len(names):,}: {listing(names)}.")
    counts = [len(set(groups[outcome.values == index])) for index in range(len(names))]
    if rare := [f"{name!r} ({count})" for name, count in zip(names, counts, strict=True) if count < LEAST_PER_CLASS]:
        raise InputError(
            f"Each class of {origin} needs {LEAST_PER_CLASS} patients; too few have {listing(rare)}. "
            f"Correct those labels, or leave them out with --where or --contrast.{hint}"
        )
    return counts


def site_folds(cohort: Cohort) -> tuple[Ints, tuple[str, ...]]:
    """Each sample's fold, which is the site of its patient's first sample; and the folds' names."""
    assert cohort.sites is not None
    of_patients = pd.Series(cohort.sites.numbers).groupby(cohort.groups).transform("first")
    folds, present = pd.factorize(of_patients, sort=True)
    return folds, tuple(cohort.sites.levels[site] for site in present)


def _check_sites(cohort: Cohort) -> tuple[str, ...]:
    """Whichever site is left out, the rest must have something of every class to learn from."""
    (folds, names), outcome = site_folds(cohort), cohort.outcome
    kinds = {repr(name): outcome.values == at for at, name in enumerate(outcome.classes)}
    for what, inside in kinds.items() if outcome.kind == "classes" else [("the outcome", outcome.events != 0)]:
        sites = pd.Series(cohort.groups[inside]).groupby(folds[inside]).nunique()
        if sites.sum() - sites.max() < 2:
            raise InputError(
                f"Nearly all patients with {what} are of the site {names[sites.idxmax()]!r}, so nothing can be learnt "
                "without it. To adjust for sites and leave none out, name the column with --batch in place of --site."
            )
    return names


def _adjusted_for(cohort: Cohort) -> list[str]:
    names = [f"{each.name} ({len(each.levels)} categories)" if each.levels else each.name for each in cohort.covariates]
    for each in cohort.batches:
        count = len({each.levels[number] for number in each.numbers} - {""})
        kind = (
            "sites" if each.is_site else f"batches{', inferred from their alike samples' * each.is_inferred}; --batch"
        )
        names.append(f"{each.name} ({count} {kind})")
    return names


def _with_gaps(cohort: Cohort) -> str:
    """The covariates and batches that some samples lack."""
    owners = [each.name for each in cohort.covariates for _ in each.rows]
    names = [name for name, values in zip(owners, cohort.clinical, strict=True) if np.isnan(values).any()]
    names += [each.name for each in cohort.batches if "" in each.levels]
    return " or ".join(map(repr, dict.fromkeys(names)))


def _refuse_gaps(cohort: Cohort, planned: Design) -> None:
    """The samples that have every covariate and batch must be enough by themselves."""
    if (planned.is_complete == cohort.outcome.known).all():
        return
    try:
        _count_patients(replace(cohort, outcome=planned.testable().outcome, groups=planned.testable().patients))
    except InputError:
        raise InputError(
            f"Only {planned.is_complete.sum():,} samples lack no {_with_gaps(cohort)}, which is too few to test "
            f"{cohort.outcome.name!r}. Fill in the gaps, or do not adjust for that."
        ) from None


def _refuse_confounding(cohort: Cohort, contrasts: list[Contrast]) -> None:
    for contrast in contrasts:
        if not contrast.can_be_tested():
            is_spent = contrast.residual_df < 1
            fault = "leaves too few patients to test it" if is_spent else "is wholly confounded with it"
            way_out = "pass --batch none" if cohort.batches else "leave that covariate out"
            way_out = "leave out --site" if cohort.sites else way_out
            raise InputError(
                f"What {cohort.outcome.name!r} is adjusted for {fault}: {listing(_adjusted_for(cohort))}. No analysis "
                f"can tell the two apart. If you know that it has no effect, {way_out}."
            )


def _statement(cohort: Cohort, planned: Design, paired: bool) -> tuple[str, ...]:
    outcome, samples, patients = cohort.outcome, len(cohort.samples), len(set(cohort.groups))
    if outcome.kind == "classes":
        sizes = [f"{name!r} ({(outcome.values == index).sum():,})" for index, name in enumerate(outcome.classes)]
        compared = (
            f"{sizes[1]} against {sizes[0]} (--positive)"
            if len(sizes) == 2
            else f"each of {listing(sizes, 12)} against the rest"
        )
    else:
        events = f"a censored time with {np.nansum(outcome.events):,.0f} events"
        compared = events if outcome.kind == "time" else "a number (--outcome)"
    lines = [f"Design: {outcome.name!r} in {outcome.known.sum():,} samples, as {compared}."]
    if cohort.event:
        lines.append(f"The event is where {cohort.event} (--event COLUMN=VALUE).")
    if censored := (~outcome.known).sum():
        lines.append(f"{censored:,} patients censored before the horizon are left out, but kept in survival curves.")
    if patients < samples:
        origin = f"They come from {patients:,} patients, by {cohort.grouped_by}"
        if cohort.is_grouping_inferred:
            origin = (
                f"{INFERRED_GROUPS} {patients:,} groups of alike samples, by {cohort.grouped_by}, and each counts as "
                "one patient"
            )
        use = (
            "The design is paired: each is compared within itself."
            if paired
            else "Their repeated samples are averaged."
        )
        lines.append(f"{origin} (--group). {use}")
    if names := _adjusted_for(cohort):
        lines.append(f"Adjusted for {listing(names, 12)}.")
    if lacking := (outcome.known & ~planned.is_complete).sum():
        lines.append(f"{lacking:,} samples lack {_with_gaps(cohort)}. The tests leave them out; the network has them.")
    return tuple(lines)
