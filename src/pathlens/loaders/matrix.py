"""Read a matrix of measurements."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from pathlens.errors import InputError, listing
from pathlens.loaders.formats import Tabular, read_table
from pathlens.loaders.numbers import read_numbers
from pathlens.loaders.table import Table, fold
from pathlens.progress import note
from pathlens.values.cohort import Matrix

MAX_CELLS = 500_000_000


def read_matrix(given: Tabular) -> Matrix:
    """Read a table with labels in its first column and numbers in the others, as it lies."""
    table = read_table(given, "matrix")
    first = _label_column(table)
    labels = table.text(first)
    if len(labels) * len(table.header) > MAX_CELLS:
        raise InputError(f"{table.origin} has more than {MAX_CELLS:,} cells, which is the limit.")
    numeric, values = read_numbers(table, range(first + 1, len(table.header)), labels)
    if np.isnan(values).all():
        raise InputError(f"{table.origin} holds no numbers: expected identifiers, then a column per sample.")
    if text := sorted(set(range(first + 1, len(table.header))) - set(numeric)):
        note(f"{table.origin}: passed over columns of text: {listing(table.header[i] for i in text)}.")
    return Matrix(table.origin, tuple(labels), tuple(table.header[index] for index in numeric), values.T)


def _label_column(table: Table) -> int:
    """The first column, unless it only numbers the rows: pandas and R write those, and they look like Entrez ids."""
    if len(table.header) < 3 or fold(table.header[0]) not in {
        "",
        "x",
        "index",
        "unnamed: 0",
        "#",
        "no",
        "row",
    }:
        return 0
    numbered = all(cell.isdigit() for cell in table.text(0))
    second = table.text(1)
    counts = table.text(0) in ([str(row + start) for row in range(len(second))] for start in (0, 1))
    named = pd.to_numeric(pd.Series(second), errors="coerce").isna().all() and len(set(second)) > len(second) / 2
    return int(numbered and (named or (counts and all(cell.isdigit() for cell in second))))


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
