"""Design: refuse, before any training, a cohort from which nothing can be learned; and say what it holds."""

from dataclasses import replace

import numpy as np

from pathlens.errors import InputError, listing
from pathlens.platform.pipeline.kinds import KINDS
from pathlens.platform.pipeline.read import Study
from pathlens.platform.store.run_store import check_name
from pathlens.progress import note
from pathlens.values.cohort import LEAST_PATIENTS, Cohort
from pathlens.values.settings import Settings

MAX_CLASSES = 50
LEAST_PER_CLASS = 3


def design(study: Study) -> Study:
    """The study with the patients and classes that can be used, and with settings that fit them."""
    cohort = present_classes(KINDS[study.settings.model].eligible(study.cohort, study.settings))
    tested, settings = study.tested and present_classes(study.tested), fit_to_cohort(study.settings, cohort)
    if study.naming.name is not None:
        check_name(study.naming.name, replace=study.naming.replace)
    return replace(study, cohort=cohort, tested=tested, settings=settings)


def present_classes(cohort: Cohort) -> Cohort:
    """Without the classes that no sample is left in."""
    outcome = cohort.outcome
    if outcome.kind != "classes":
        return cohort
    present = np.unique(outcome.values[outcome.known]).astype(int)
    values = np.where(outcome.known, np.searchsorted(present, outcome.values), np.nan)
    return replace(
        cohort, outcome=replace(outcome, classes=tuple(outcome.classes[index] for index in present), values=values)
    )


def fit_to_cohort(settings: Settings, cohort: Cohort) -> Settings:
    """The settings, with no more folds than the smallest class has patients."""
    outcome, groups = cohort.outcome, cohort.groups
    if outcome.kind == "classes":
        least = _check_classes(cohort)
    else:
        least = len(set(groups[outcome.events == 1] if outcome.kind == "time" else groups))
        what = "patients with an event" if outcome.kind == "time" else "patients"
        if least < LEAST_PATIENTS or np.ptp(outcome.values) == 0:
            raise InputError(f"{outcome.name!r} must vary, and needs {LEAST_PATIENTS} {what}; found {least}.")
        kind = "a censored time (Cox)" if outcome.kind == "time" else "a number (--outcome)"
        note(f"{len(groups):,} samples, {least:,} {what}; {outcome.name!r} is taken as {kind}.")
    if censored := (~outcome.known).sum():
        note(
            f"{censored:,} patients censored before the horizon are left out of training, but kept in survival curves."
        )
    if len(set(groups)) < len(groups):
        column = f" (column {cohort.group_column!r})" if cohort.group_column else ""
        note(f"The samples come from {len(set(groups)):,} patients{column}. Each stays in one fold and counts once.")
    if least < settings.folds:
        note(f"The smallest class has {least} patients, so there are {least} folds.")
    return replace(settings, folds=min(settings.folds, least))


def _check_classes(cohort: Cohort) -> int:
    outcome, origin = cohort.outcome, f"{cohort.outcome.name!r} among the samples of {cohort.matrices[0].origin}"
    members = {name: outcome.values == index for index, name in enumerate(outcome.classes)}
    if not 2 <= len(members) <= MAX_CLASSES:
        raise InputError(
            f"Expected 2 to {MAX_CLASSES} classes in {origin}, found {len(members):,}: {listing(members)}."
        )
    patients = {name: len(set(cohort.groups[inside])) for name, inside in members.items()}
    if rare := [f"{name!r} ({count})" for name, count in patients.items() if count < LEAST_PER_CLASS]:
        raise InputError(
            f"Each class of {origin} needs {LEAST_PER_CLASS} patients for the folds; too few have {listing(rare)}. "
            "Correct those labels, or leave them out with --where or --contrast."
        )
    counts = listing((f"{inside.sum():,} {name!r}" for name, inside in members.items()), 12)
    positive = f"; the positive class is {outcome.classes[1]!r} (--positive)" if len(members) == 2 else ""
    note(f"{outcome.known.sum():,} samples: {counts}{positive}.")
    return min(patients.values())
