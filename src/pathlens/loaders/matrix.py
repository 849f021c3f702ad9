"""Read a matrix of measurements."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from pathlens.errors import InputError, listing
from pathlens.loaders.formats import Tabular, read_table
from pathlens.loaders.numbers import read_numbers
from pathlens.loaders.table import MISSING, Table, fold
from pathlens.progress import note
from pathlens.values.cohort import Matrix

MAX_CELLS = 500_000_000
_COUNTERS = {"", "x", "index", "unnamed: 0", "#", "no", "row"}
_NUMBER = re.compile(r"[-+.,\d ]+([eE][-+]?\d+)?")
_WHOLE = re.compile(r"\d+(\.0)?")


def read_matrix(given: Tabular) -> Matrix:
    """Read a table with labels in its first column and numbers in the others, as it lies."""
    table = read_table(given, "matrix")
    first = _label_column(table)
    labels = table.text(first)
    if len(labels) * len(table.header) > MAX_CELLS:
        raise InputError(f"{table.origin} has more than {MAX_CELLS:,} cells, which is the limit.")
    # Only a column of row numbers is passed over in silence.
    others = [
        i
        for i in range(len(table.header))
        if i != first and (i or first != 1 or fold(table.header[0]) not in _COUNTERS)
    ]
    numeric, values = read_numbers(table, others, labels)
    if np.isnan(values).all():
        raise InputError(f"{table.origin} holds no numbers: expected identifiers, then a column per sample.")
    if text := sorted(set(others) - set(numeric)):
        note(f"{table.origin}: passed over columns of text: {listing(table.header[i] for i in text)}.")
    return Matrix(table.origin, tuple(labels), tuple(table.header[index] for index in numeric), values.T)


def _label_column(table: Table) -> int:
    """The first column, unless it holds measurements or only numbers the rows, which looks like Entrez ids."""

    def is_text(index: int) -> bool:
        cells = {cell for cell in table.text(index) if fold(cell) not in MISSING}
        return sum(not _NUMBER.fullmatch(cell) for cell in cells) > len(table.columns[0]) / 2

    if len(table.header) < 3 or is_text(0):
        return 0
    first = table.text(0)
    whole = all(_WHOLE.fullmatch(cell) for cell in first if cell)
    if whole and fold(table.header[0]) not in _COUNTERS:
        return 0
    counts = first in ([str(row + start) for row in range(len(first))] for start in (0, 1))
    if whole:
        return int(is_text(1) or (counts and all(cell.isdigit() for cell in table.text(1))))
    return next(filter(is_text, range(len(table.header))), 0)


def overlap(names: Collection[str], known: Collection[str]) -> int:
    """How many distinct names are among the known ones."""
    return len(set(map(fold, names)) & set(map(fold, known)))


def settled(matrix: Matrix) -> Matrix:
    """Refuse samples that share a name, and average the rows that share a label.

    Such rows cannot be told apart in another file, so as separate inputs they would depend on row order.
    """
    if repeated := [name for name, count in Counter(map(fold, matrix.samples)).items() if count > 1]:
        twice = dict.fromkeys(name or "(no name)" for name in matrix.samples if fold(name) in repeated)
        raise InputError(f"{matrix.origin} has several samples named {listing(twice)}. Give each its own name.")
    rows, labels = pd.factorize(np.array([fold(label) for label in matrix.features], object))
    if len(labels) == len(rows):
        return matrix
    first = np.unique(rows, return_index=True)[1]
    shared = [matrix.features[row] for row in first[np.bincount(rows) > 1]]
    if any(shared):
        note(f"{matrix.origin}: averaged rows that share a label: {listing(filter(None, shared))}.")
    values = pd.DataFrame(matrix.values).groupby(rows).mean().to_numpy()
    return replace(matrix, features=tuple(matrix.features[row] for row in first), values=values)
