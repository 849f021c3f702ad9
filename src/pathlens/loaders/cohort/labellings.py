"""The ways in which a sheet and the samples' names sort samples into groups. The measurements say which matter."""

import re
from collections.abc import Container, Iterator, Sequence

import numpy as np
import pandas as pd

from pathlens.loaders.cohort import columns
from pathlens.loaders.cohort.sample_names import tcga_patient
from pathlens.loaders.tables.table import Table
from pathlens.values.arrays import Ints
from pathlens.values.cohort import Labelling

MOST_COLUMNS = 1000
"""Of a sheet, so many are looked at."""
_MOST_PARTS = 12
"""Of a name."""
_PART = re.compile(r"[^\W\d_]+\d*|\d+")
_FRACTION = re.compile(r"[+-]?\d*[.,]\d+(e[+-]?\d+)?")


def read_labellings(
    sheet: Table, rows: Ints, samples: Sequence[str], taken: Container[str], target: str | None
) -> tuple[Labelling, ...]:
    """Each distinct one of the sheet's ``rows``, but for the columns that are ``taken``; then those in the names.

    The classes of the ``target`` are none of them, even where a contrast has merged some.
    """
    distinct: dict[bytes, Labelling] = {}
    for each in (*_of_columns(sheet, rows, taken), *_of_names(samples)):
        filled = [label for label in each.labels if label]
        if 2 * len(filled) > len(samples) and 1 < len(set(filled)) < len(filled):
            distinct.setdefault(each.numbers.tobytes(), each)
    if target is not None:
        distinct.pop(Labelling(target, _labels(sheet, sheet.find(target), rows)).numbers.tobytes(), None)
    return tuple(distinct.values())


def _labels(sheet: Table, index: int, rows: Ints) -> tuple[str, ...]:
    return tuple(np.array(columns.categories(sheet, index), object)[rows])


def _of_columns(sheet: Table, rows: Ints, taken: Container[str]) -> Iterator[Labelling]:
    """A column of fractions holds measurements, and not labels."""
    indexes = [index for index, name in enumerate(sheet.header) if name not in taken]
    for index in indexes[:MOST_COLUMNS]:
        labels = _labels(sheet, index, rows)
        if not any(map(_FRACTION.fullmatch, set(labels))):
            yield Labelling(sheet.header[index], labels)


def _of_names(samples: Sequence[str]) -> Iterator[Labelling]:
    """Each part of the names, such as ``P01`` and ``V2`` of ``P01_V2``; and the names without their last parts."""
    if all(map(tcga_patient, samples)):
        return  # A barcode states its patient.
    parts = [_PART.findall(name.casefold())[:_MOST_PARTS] for name in samples]
    for _, column in pd.DataFrame(parts).fillna("").items():
        yield Labelling(None, tuple(column))
    for dropped in (1, 2):
        yield Labelling(None, tuple("_".join(each[:-dropped]) for each in parts))
    yield Labelling(None, tuple("_".join(each[1:]) for each in parts))
    # A replicate's number may follow a word with nothing between them, as in liverA1.
    yield Labelling(None, tuple("_".join(each).rstrip("0123456789") for each in parts))
