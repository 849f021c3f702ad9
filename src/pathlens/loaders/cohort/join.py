"""Join matrices to their sample sheet."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from pathlens.errors import InputError, listing
from pathlens.loaders.cohort import columns
from pathlens.loaders.cohort.covariates import describe_covariates, encode_covariates
from pathlens.loaders.cohort.labellings import read_labellings
from pathlens.loaders.cohort.outcome import describe_event, meets, outcome_columns, read_outcome
from pathlens.loaders.cohort.own_sheet import without_facts
from pathlens.loaders.cohort.patients import NONE, group_samples, patient_column, read_batches, read_sites
from pathlens.loaders.cohort.sample_names import match_samples, tcga_patient
from pathlens.loaders.cohort.sheets import locate, name_columns, read_sheet, share_named
from pathlens.loaders.tables.formats import Sheets, Tabular
from pathlens.loaders.tables.matrix import read_matrix
from pathlens.loaders.tables.table import Table, canonical
from pathlens.progress import note
from pathlens.values.arrays import Ints
from pathlens.values.cohort import Cohort, Covariate, Matrix
from pathlens.values.question import Question
from pathlens.values.reading import Reading

MAX_SAMPLES = 20_000


def read_cohort(
    matrix: Tabular,
    samples: Sheets | None,
    question: Question,
    reading: Reading = Reading(),
    *,
    also: Mapping[str, Tabular] | None = None,
    covariates: tuple[Covariate, ...] | None = None,
    lenient: bool = False,
) -> Cohort:
    """The samples that all tables have and whose outcome is given, sorted by name.

    Without ``samples``, the matrix is its own sheet. ``also`` are further matrices by name. Given ``covariates`` are
    encoded as an earlier cohort's were. A ``lenient`` reading, for a test cohort, does without the columns of patients,
    batches and sites that the sheet lacks.
    """
    title = question.target or (question.time or "").partition(",")[0]
    sheet = read_sheet(matrix if samples is None else samples, reading, title)
    if samples is None and title and not sheet.named(title):
        raise InputError(
            f"{sheet.origin} has no column or row {title!r}, and no sample sheet is given. Name one after the matrix. "
            f"The columns are {listing(sheet.header)}."
        )
    question = _as_far_as_given(question, sheet) if lenient else question
    kept = meets(sheet, question.where)
    outcome, has_outcome = read_outcome(sheet, question)
    covariates = describe_covariates(sheet, question.covariates) if covariates is None else covariates
    of_outcome = outcome_columns(sheet, question)
    if leaks := {each.name for each in covariates} & of_outcome:
        raise InputError(f"{listing(leaks)} is part of the outcome, so it cannot be a covariate.")
    clinical = encode_covariates(sheet, covariates)
    patient_index = patient_column(sheet, question.group, outcome)
    patients = [""] * len(kept) if patient_index is None else columns.categories(sheet, patient_index)

    candidates = name_columns(sheet, reading)
    given = {"": matrix, **(also or {})}
    matrices = aligned(
        [
            read_matrix(each, reading, fit=lambda turned: share_named(turned.samples, candidates), name=name)
            for name, each in given.items()
        ]
    )
    names = matrices[0].samples
    sheet_rows = locate(names, matrices[0].origin, sheet, reading)
    facts = pd.DataFrame(np.column_stack([kept, outcome.values, outcome.times, clinical.T]))
    measured = np.all([(~np.isnan(each.values)).any(0) for each in matrices], axis=0)

    left_out: dict[str, list[str]] = {}
    usable = []
    for column in sorted(range(len(names)), key=lambda column: canonical(names[column])):
        rows = sheet_rows[column]
        checks = (
            (not rows, f"that {sheet.origin} does not list"),
            (len(rows) > 1 and len(facts.iloc[rows].drop_duplicates()) > 1, "that match several rows which disagree"),
            (not kept[rows].all(), "by --where"),
            (
                not has_outcome[rows].all(),
                f"with no {outcome.name}" + (" in the contrast" if question.contrast else ""),
            ),
            (not measured[column], "with no measurement"),
        )
        if reason := next((reason for failed, reason in checks if failed), None):
            left_out.setdefault(reason, []).append(names[column])
        else:
            usable.append(column)
    for reason, some in left_out.items():
        note(f"Left out {len(some):,} samples {reason}: {listing(some, 3)}.")
    if not 0 < len(usable) <= MAX_SAMPLES:
        raise InputError(
            f"{len(usable):,} samples have both measurements in {matrices[0].origin} and {outcome.name!r} in "
            f"{sheet.origin}. Expected some, and at most {MAX_SAMPLES:,}."
        )
    order = np.array([sheet_rows[column][0] for column in usable])
    outcome, named = outcome.of_samples(order), of_outcome | {each.name for each in covariates}
    batches = read_batches(sheet, question.batch, named, order)
    if question.site is not None:
        sites = read_sites(sheet, question.site, order, lenient)
        if sites.name in named:
            raise InputError(f"{sites.name!r} is the outcome or a covariate. With --site, it must be neither.")
        batches = (sites, *(each for each in batches if each.name != sites.name))
    column_name = None if patient_index is None else sheet.header[patient_index]
    named |= {column_name or "", *(each.name for each in batches)} - {""}
    matrices = [without_facts(each.of_samples(usable), sheet, order, named) for each in matrices]
    owners = [patients[row] for row in order]
    if len(set(filter(None, owners))) == sum(map(bool, owners)):
        column_name = None
    groups: Ints = np.arange(len(order))
    if canonical(question.group or "") != NONE:
        groups = group_samples(matrices[0], owners)
        owners = [tcga_patient(name) or owner for name, owner in zip(matrices[0].samples, owners, strict=True)]
    taken = {*named, *matrices[0].features} - {each.name for each in covariates}
    grouped_by = (
        f"the column {column_name!r}" if column_name else "their names" if any(owners) else "their equal measurements"
    )
    return Cohort(
        tuple(matrices),
        outcome,
        covariates,
        clinical[:, order],
        groups,
        column_name,
        grouped_by,
        tuple(owners),
        batches,
        read_labellings(
            sheet, order, matrices[0].samples, taken, question.target if outcome.kind == "classes" else None
        ),
        describe_event(sheet, question),
    )


def _as_far_as_given(question: Question, sheet: Table) -> Question:
    def given(name: str | None) -> str | None:
        return name if name and (canonical(name) == NONE or sheet.named(name.strip())) else None

    batch = given(question.batch) or (question.batch and (",".join(filter(given, question.batch.split(","))) or NONE))
    return replace(question, group=given(question.group), batch=batch, site=given(question.site))


def aligned(matrices: list[Matrix]) -> list[Matrix]:
    """The matrices on the samples that all of them have, in the first one's order."""
    if len(matrices) == 1:
        return matrices
    sheet_rows = [match_samples(matrices[0].samples, other.samples) for other in matrices]
    shared = [
        column for column, rows in enumerate(zip(*sheet_rows, strict=True)) if all(len(each) == 1 for each in rows)
    ]
    if not shared:
        raise InputError(f"No sample is in each of {listing(matrix.origin for matrix in matrices)}.")
    note(f"{len(shared):,} samples are in all {len(matrices)} matrices; the others are left out.")
    names = tuple(matrices[0].samples[column] for column in shared)
    return [
        replace(each.of_samples([rows[column][0] for column in shared]), samples=names)
        for each, rows in zip(matrices, sheet_rows, strict=True)
    ]
