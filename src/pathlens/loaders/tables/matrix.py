"""Read a matrix of measurements, whatever its format and layout."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from pathlens.errors import InputError, listing
from pathlens.loaders.genes.identifiers import recognised
from pathlens.loaders.tables.exports import recognise_export
from pathlens.loaders.tables.formats import Tabular, read_table
from pathlens.loaders.tables.numbers import read_numbers
from pathlens.loaders.tables.table import MISSING, Table, canonical
from pathlens.loaders.tables.tool_matrix import read_export
from pathlens.progress import note
from pathlens.values.cohort import Matrix, qualified
from pathlens.values.reading import Reading

_COUNTERS = {"", "x", "index", "unnamed: 0", "#", "no", "row"}
_NOT_SAMPLES = re.compile(r"entrez[ _]?(gene)?[ _]?id|gene[ _]?id|(effective[ _])?length|start|end|chr(om(osome)?)?")
_NUMBER = re.compile(r"[-+.,\d ]+([eE][-+]?\d+)?")
_WHOLE = re.compile(r"\d+(\.0)?")


def read_matrix(
    given: Tabular, reading: Reading = Reading(), *, fit: Callable[[Matrix], float] | None = None, name: str = ""
) -> Matrix:
    """The matrix with features in its rows, each label once. ``name`` qualifies the labels of a second matrix.

    ``fit`` scores the two ways round of a wide table; without it, the way whose rows name more genes is taken.
    """
    table = read_table(given, sheet=False, worksheet=reading.worksheet)
    if export := recognise_export(table, reading.layout):
        matrix = read_export(table, export, reading)
    else:
        matrix, score = _wide(table, reading), fit or (lambda turned: max(recognised(turned.features), 0.3))
        if reading.rows == "samples" or (reading.rows == "auto" and score(matrix.transposed()) > score(matrix)):
            note(f"{table.origin}: its rows are samples (--rows).")
            matrix = matrix.transposed()
    if reading.zeros == "missing":
        matrix = replace(matrix, values=np.where(matrix.values == 0, np.nan, matrix.values))
    matrix = _settled(matrix, reading.duplicates)
    return replace(matrix, features=tuple(qualified(label, name) for label in matrix.features)) if name else matrix


def _wide(table: Table, reading: Reading) -> Matrix:
    first = _label_column(table) if reading.id_column is None else table.find(reading.id_column)
    labels = table.text(first)
    if (entrez := table.first_of("entrez_gene_id")) is not None:
        labels = [label or number for label, number in zip(labels, table.text(entrez), strict=True)]
    others = [
        i for i, name in enumerate(table.header) if i != first and (i or first != 1 or canonical(name) not in _COUNTERS)
    ]
    controls = set() if reading.keep_flagged else table.control_samples
    wanted = [
        i for i in others if table.header[i] not in controls and not _NOT_SAMPLES.fullmatch(canonical(table.header[i]))
    ]
    numeric, values = read_numbers(table, wanted, labels)
    if np.isnan(values).all():
        raise InputError(f"{table.origin} holds no numbers: expected identifiers, then a column per sample.")
    if passed := sorted(set(others) - set(numeric)):
        note(
            f"{table.origin}: passed over text, annotations or control wells: "
            f"{listing((table.header[i] for i in passed), 5)}."
        )
    matrix = Matrix(table.origin, tuple(labels), tuple(table.header[index] for index in numeric), values.T)
    if reading.keep_flagged or not any(table.flagged_rows):
        return matrix
    kept = [row for row, why in enumerate(table.flagged_rows) if not why]
    dropped = tuple((label, why) for label, why in zip(labels, table.flagged_rows, strict=True) if why)
    return replace(matrix, features=tuple(labels[row] for row in kept), values=matrix.values[kept], dropped=dropped)


def _label_column(table: Table) -> int:
    """The first column, unless it holds measurements or only numbers the rows, which looks like Entrez ids."""

    def is_text(index: int) -> bool:
        cells = {cell for cell in table.text(index) if cell.lower() not in MISSING}
        return sum(not _NUMBER.fullmatch(cell) for cell in cells) > len(table.columns[0]) / 2

    first = table.text(0)
    if len(table.header) < 3 or any(map(str.isalpha, "".join(first[:50]).lower().replace("e", "").replace("na", ""))):
        return 0
    if not all(_WHOLE.fullmatch(cell) for cell in first if cell):
        return next(filter(is_text, range(len(table.header))), 0)
    if canonical(table.header[0]) not in _COUNTERS:
        return 0
    counts = first in ([str(row + start) for row in range(len(first))] for start in (0, 1))
    return int(is_text(1) or (counts and all(cell.isdigit() for cell in table.text(1))))


def _settled(matrix: Matrix, rule: str) -> Matrix:
    """Refuse samples that share a name, and merge the rows that share a label.

    Such rows cannot be told apart in another file, so as separate inputs they would depend on row order.
    """
    if repeated := {name for name, count in Counter(map(canonical, matrix.samples)).items() if count > 1}:
        twice = dict.fromkeys(name or "(no name)" for name in matrix.samples if canonical(name) in repeated)
        raise InputError(f"{matrix.origin} has several samples named {listing(twice)}. Give each its own name.")
    rows, labels = pd.factorize(np.array([canonical(label) for label in matrix.features], object))
    if len(labels) < len(rows):
        # A label with no value in any of its rows has nothing to merge: those rows are later dropped as unmeasured.
        empty = np.bincount(rows, ~np.isnan(matrix.values).all(axis=1))[rows] == 0
        rows, labels = pd.factorize(np.where(empty, -1 - np.arange(len(rows)), rows))
    if len(labels) == len(rows):
        return matrix
    first = np.unique(rows, return_index=True)[1]
    merged: Sequence[str] = np.delete(np.array(matrix.features, object), first).tolist()
    if any(merged):
        note(
            f"{matrix.origin}: took the {rule} of rows that share a label (--duplicates): "
            f"{listing(dict.fromkeys(filter(None, merged)), 5)}."
        )
    grouped = pd.DataFrame(matrix.values).groupby(rows)
    return replace(
        matrix,
        features=tuple(matrix.features[row] for row in first),
        values=grouped.agg(rule).where(grouped.count() > 0).to_numpy(),
        dropped=(*matrix.dropped, *((label, "merged with a row of its label") for label in merged)),
    )
