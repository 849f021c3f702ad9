"""Join matrices to their sample sheet."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from pathlens.errors import InputError, listing
from pathlens.loaders.cohort import columns
from pathlens.loaders.cohort.covariates import describe_covariates, encode_covariates
from pathlens.loaders.cohort.outcome import meets, read_outcome
from pathlens.loaders.cohort.sheets import locate, match_samples, name_columns, read_sheet, share_named, tcga_patient
from pathlens.loaders.tables.formats import Sheets, Tabular
from pathlens.loaders.tables.matrix import read_matrix
from pathlens.loaders.tables.table import Table, canonical
from pathlens.progress import note
from pathlens.values.arrays import Floats, Ints
from pathlens.values.cohort import Cohort, Covariate, Matrix
from pathlens.values.question import Question
from pathlens.values.reading import Reading

NO_GROUPS = "none"
MAX_SAMPLES = 20_000
_PATIENT = re.compile(
    r"(_|bcr_|characteristics\[)?(patient|subject|donor|participant|individual)"
    r"[ ._-]?(id|no|nr|number|code|barcode)?\]?"
)


def read_cohort(
    matrix: Tabular,
    samples: Sheets,
    question: Question,
    reading: Reading = Reading(),
    *,
    also: Mapping[str, Tabular] | None = None,
    covariates: tuple[Covariate, ...] | None = None,
    lenient: bool = False,
) -> Cohort:
    """The samples that all tables have and whose outcome is given, sorted by name.

    ``also`` are further matrices by name. Given ``covariates`` are encoded as an earlier cohort's were. A
    ``lenient`` reading, for a test cohort, does without a column of patients that the sheet lacks.
    """
    sheet = read_sheet(samples, reading, question.target or question.time)
    if lenient and question.group and sheet.first_of(canonical(question.group)) is None:
        question = replace(question, group=None)
    kept = meets(sheet, question.where)
    outcome, has_outcome = read_outcome(sheet, question)
    covariates = describe_covariates(sheet, question.covariates) if covariates is None else covariates
    if leaks := {each.name for each in covariates} & {
        sheet.header[sheet.find(name)] for name in (question.target, question.time, question.event) if name
    }:
        raise InputError(f"{listing(leaks)} is part of the outcome, so it cannot be a covariate.")
    clinical = encode_covariates(sheet, covariates)
    patient_column = _patient_column(sheet, question.group)
    patients = [""] * len(kept) if patient_column is None else columns.categories(sheet, patient_column)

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
    matrices = [each.of_samples(usable) for each in matrices]
    owners = [patients[row] for row in order]
    groups = np.arange(len(order)) if canonical(question.group or "") == NO_GROUPS else _groups(matrices[0], owners)
    repeats = len(set(filter(None, owners))) < sum(map(bool, owners))
    column_name = sheet.header[patient_column] if patient_column is not None and repeats else None
    return Cohort(tuple(matrices), outcome.of_samples(order), covariates, clinical[:, order], groups, column_name)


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


def fingerprints(values: Floats) -> list[str]:
    """Equal for samples with the same values, in any order. Empty if they are so few that they may agree by chance."""
    distinct = (np.sort(column[~np.isnan(column)].astype(np.float32)) for column in values.T)
    return [
        hashlib.sha1(column.tobytes()).hexdigest() if len(np.unique(column[:: max(1, len(column) // 200)])) > 10 else ""
        for column in distinct
    ]


def _groups(matrix: Matrix, owners: list[str]) -> Ints:
    """Samples belong together if they share a patient, a TCGA barcode's patient, or all their measurements."""
    # Row by row too, since quantile normalisation gives all samples the same values in another order.
    twins = [
        f"{mark}{hash(column.tobytes())}" if mark else ""
        for mark, column in zip(fingerprints(matrix.values), matrix.values.T, strict=True)
    ]
    repeated = pd.Series(twins).duplicated(keep=False) & (pd.Series(twins) != "")
    if repeated.any():
        names = listing(np.array(matrix.samples)[repeated])
        note(f"Some samples are identical under several names, and count as one patient: {names}.")
    keys = np.array([owners, [tcga_patient(name) for name in matrix.samples], twins], object)
    kinds, samples = np.nonzero(keys != "")
    marks = (
        len(owners)
        + pd.factorize(
            np.array([f"{kind} {key}" for kind, key in zip(kinds, keys[kinds, samples], strict=True)], object)
        )[0]
    )
    size = len(owners) + len(marks)
    links = sparse.coo_array((np.ones(len(marks)), (samples, marks)), (size, size))
    return pd.factorize(connected_components(links, directed=False)[1][: len(owners)])[0]


def _patient_column(sheet: Table, group: str | None) -> int | None:
    if group is not None:
        return None if canonical(group) == NO_GROUPS else sheet.find(group)
    named = [index for index, name in enumerate(sheet.header) if _PATIENT.fullmatch(canonical(name))]
    # Two or three values, as in a column that says patient or control, are no patients' ids.
    distinct = {index: len(set(columns.categories(sheet, index)) - {""}) for index in named}
    return min(
        (index for index in named if distinct[index] > min(3, len(sheet.columns[0]) // 8)),
        key=distinct.__getitem__,
        default=None,
    )
