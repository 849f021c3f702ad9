"""Join a matrix to its sample sheet."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from pathlens.errors import InputError, listing
from pathlens.loaders.formats import Tabular, read_table
from pathlens.loaders.matrix import overlap, read_matrix, settled
from pathlens.loaders.table import MISSING, Table, fold
from pathlens.progress import note
from pathlens.values.cohort import Cohort, Matrix

NO_GROUPS = "none"
_PATIENT = re.compile(r"(patient|subject|donor|participant|individual)[ ._-]?(id|no|nr|number|code|barcode)?")
_WHOLE = re.compile(r"([+-]?\d+)[.,]0+")


def read_cohort(matrix: Tabular, samples: Tabular, target: str, group: str | None = None) -> Cohort:
    """The samples that both tables have and whose ``target`` is known, sorted by name.

    ``group`` names the column of patients. Without it, a column that is named like one is used if it has
    repeats; ``"none"`` turns that off.
    """
    sheet = read_table(samples, "sample sheet", target)
    outcome = _categories(sheet, sheet.find(target))
    given, names = _oriented(read_matrix(matrix), sheet)
    measured = settled(given)
    patient_column = _patient_column(sheet, group)
    patients = [""] * len(names) if patient_column is None else _categories(sheet, patient_column)

    described: dict[str, tuple[str, str]] = {}
    for name, facts in zip(names, zip(outcome, patients, strict=True), strict=True):
        if name and described.setdefault(fold(name), facts) != facts:
            raise InputError(f"{sheet.origin} lists {name!r} twice, with different values. Keep one of the rows.")
    columns = _usable(measured, described, sheet.origin, target)
    facts_used = [described[fold(measured.samples[column])] for column in columns]

    classes = _ordered({label for label, _ in facts_used})
    # A sample whose patient is not given counts as a patient of its own.
    owners = [patient or f"\0{row}" for row, (_, patient) in enumerate(facts_used)]
    groups = pd.factorize(np.array(owners, object))[0]
    grouped = patient_column is not None and groups.max() + 1 < len(groups)
    return Cohort(
        matrix=replace(
            measured,
            samples=tuple(measured.samples[column] for column in columns),
            values=measured.values[:, columns],
        ),
        rows_given=len(given.features),
        target=sheet.header[sheet.find(target)],
        classes=classes,
        labels=pd.Index(classes).get_indexer([label for label, _ in facts_used]),
        groups=groups,
        group_column=sheet.header[patient_column] if grouped and patient_column is not None else None,
    )


def class_key(label: str) -> str:
    """The form in which class labels are compared: ``Severe`` is ``severe``, and ``1.0`` is ``1``."""
    whole = _WHOLE.fullmatch(label.strip())
    return whole[1] if whole else fold(label)


def _categories(sheet: Table, index: int) -> list[str]:
    """A column's values, each in its commonest spelling, and empty where missing."""
    cells = sheet.text(index)
    spelling: dict[str, str] = {}
    for cell, _ in sorted(Counter(cells).items(), key=lambda item: (-item[1], item[0])):
        spelling.setdefault(class_key(cell), class_key(cell) if _WHOLE.fullmatch(cell) else cell)
    # Beside "+", a dash is a result and not a gap.
    missing = MISSING - {"-"} if "+" in spelling else MISSING
    return ["" if fold(cell) in missing else spelling[class_key(cell)] for cell in cells]


def _ordered(labels: set[str]) -> tuple[str, ...]:
    if all(label.isdecimal() for label in labels):
        return tuple(sorted(labels, key=int))
    return tuple(sorted(labels, key=fold))


def _oriented(matrix: Matrix, sheet: Table) -> tuple[Matrix, list[str]]:
    """The matrix with its samples in columns, and the sheet's column that names them."""
    columns = [sheet.text(index) for index in range(len(sheet.header))]
    options = [(turned, names) for turned in (matrix, matrix.transposed()) for names in columns]
    # By the share of an axis that is named, since ages or counts in a sheet also match some Entrez ids.
    best, names = max(options, key=lambda option: overlap(option[0].samples, option[1]) / len(option[0].samples))
    if overlap(best.samples, names) < max(1, min(len(best.samples), len(names)) // 20):
        raise InputError(
            f"No column of {sheet.origin} names the samples of {matrix.origin}. The matrix has "
            f"{listing(matrix.samples, 3)}; the sheet's first column has {listing(columns[0], 3)}."
        )
    return best, names


def _patient_column(sheet: Table, group: str | None) -> int | None:
    if group is not None:
        return None if fold(group) == NO_GROUPS else sheet.find(group)
    named = [index for index, name in enumerate(sheet.header) if _PATIENT.fullmatch(fold(name))]
    return min(named, key=lambda index: len(set(sheet.text(index))), default=None)


def _usable(matrix: Matrix, described: dict[str, tuple[str, str]], sheet: str, target: str) -> list[int]:
    """The columns of the matrix that can be used, in order of name; says which cannot."""
    position = {fold(name): column for column, name in enumerate(matrix.samples)}
    empty = np.isnan(matrix.values).sum(0) == len(matrix.features)
    if absent := [name for name in described if name not in position]:
        note(f"Left out {len(absent):,} samples of {sheet} that the matrix lacks: {listing(absent, 3)}.")
    usable = []
    left_out: dict[str, list[str]] = {}
    for name, column in sorted(position.items()):
        if name not in described:
            reason = f"that {sheet} does not list"
        elif not described[name][0]:
            reason = f"with no {target}"
        elif empty[column]:
            reason = "with no measurement"
        else:
            usable.append(column)
            continue
        left_out.setdefault(reason, []).append(matrix.samples[column])
    for reason, names in left_out.items():
        note(f"Left out {len(names):,} samples {reason}: {listing(names, 3)}.")
    if not usable:
        raise InputError(f"No sample has both measurements in {matrix.origin} and a {target!r} in {sheet}.")
    return usable
