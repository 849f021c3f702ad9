"""Clinical covariates as rows of numbers. Gaps stay NaN: they are imputed within folds."""

from collections.abc import Sequence

import numpy as np

from pathlens.errors import InputError, listing
from pathlens.loaders.cohort import columns
from pathlens.loaders.cohort.patients import is_batch_name
from pathlens.loaders.tables.table import Table
from pathlens.progress import note
from pathlens.values.arrays import Floats
from pathlens.values.cohort import Covariate

MAX_LEVELS = 30
_FEW = 6


def describe_covariates(sheet: Table, asked: Sequence[str]) -> tuple[Covariate, ...]:
    """``asked`` are column names, or lists of them joined by commas."""
    names = [part.strip() for name in asked for part in ([name] if name in sheet.header else name.split(","))]
    return tuple(_describe(sheet, index) for index in dict.fromkeys(sheet.find(name) for name in names if name))


def _describe(sheet: Table, index: int) -> Covariate:
    name, levels = sheet.header[index], set(columns.categories(sheet, index)) - {""}
    if not levels:
        raise InputError(f"The covariate {name!r} has no value in {sheet.origin}. Leave it out.")
    if not all(level.isdecimal() for level in levels) and columns.stages(sheet, index) is not None:
        return Covariate(name, "stage")
    if columns.is_numeric(sheet, index) and not _are_codes(name, levels, len(sheet.columns[0])):
        return Covariate(name, "number")
    if len(levels) > MAX_LEVELS:
        raise InputError(f"The covariate {name!r} has {len(levels):,} categories, and the limit is {MAX_LEVELS}.")
    return Covariate(name, "category", tuple(columns.ordered(levels)))


def _are_codes(name: str, levels: set[str], samples: int) -> bool:
    """Whether numbers only name categories, as a batch's do. A few whole values lose little by being taken so."""
    is_ordered = {"stage", "grade", "age", "dose", "score"} & set(columns.words(name))
    few = 2 < len(levels) <= min(_FEW, samples // 3) and all(level.isdecimal() for level in levels)
    return (is_batch_name(name) and 2 < len(levels) <= samples // 2) or (few and not is_ordered)


def encode_covariates(sheet: Table, covariates: Sequence[Covariate]) -> Floats:
    """``[row, sample]``. A sheet of new samples is encoded as the training sheet was."""
    rows: list[Floats] = [np.empty((0, len(sheet.columns[0])))]
    for covariate in covariates:
        index = sheet.find(covariate.name)
        if covariate.kind == "category":
            known = [columns.class_key(level) for level in covariate.levels]
            cells = np.array([columns.class_key(cell) for cell in columns.categories(sheet, index)])
            if new := set(cells.tolist()) - {"", *known}:
                note(f"{covariate.name!r} has values that training lacked, taken as missing: {listing(sorted(new))}.")
            rows.append(np.where(np.isin(cells, known), np.array(known)[1:, None] == cells, np.nan))
        else:
            staged = columns.stages(sheet, index) if covariate.kind == "stage" else None
            rows.append((columns.numbers(sheet, index) if staged is None else staged)[None])
    return np.concatenate(rows)
