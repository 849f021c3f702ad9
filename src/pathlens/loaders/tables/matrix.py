"""Read a matrix of measurements, whatever its format and layout."""

import re
from collections import Counter
from collections.abc import Callable, Container, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from pathlens.errors import InputError, listing
from pathlens.loaders.genes.identifiers import recognised
from pathlens.loaders.tables import axes
from pathlens.loaders.tables.described import from_perseus, text_rows, with_distinct_header
from pathlens.loaders.tables.exports import recognise_export, refuse_unfit
from pathlens.loaders.tables.formats import Tabular, read_table
from pathlens.loaders.tables.numbers import read_numbers
from pathlens.loaders.tables.olink_wide import from_olink_wide
from pathlens.loaders.tables.rodent_labels import with_rodent_symbols
from pathlens.loaders.tables.table import NO_NUMBER, NUMBER, SUMMARY, Table, bare, canonical
from pathlens.loaders.tables.tool_matrix import read_export
from pathlens.progress import note
from pathlens.values.cohort import Matrix, qualified
from pathlens.values.reading import Reading

_NOT_SAMPLES = re.compile(
    r"(entrez(gene)?|gene|probe|feature)?id|idref|entrez|(effective|gene)?length|start|end|chr(om(osome)?)?|"
    + SUMMARY.pattern
)
_TALLY = re.compile(r"__[a-z_]+|N_(unmapped|multimapping|noFeature|ambiguous)")
"""HTSeq's and STAR's rows for the reads that they gave to no gene."""

Fit = Callable[[Matrix], float]


def read_matrix(given: Tabular, reading: Reading = Reading(), *, fit: Fit | None = None, name: str = "") -> Matrix:
    """The matrix with features in its rows, each label once. ``name`` qualifies the labels of a second matrix.

    ``fit`` scores the two ways round of a wide table, by their names alone. Without it, or where it finds no
    difference, the way whose rows name more genes is taken.
    """
    table, _ = from_perseus(from_olink_wide(read_table(given, sheet=False, reading=reading)))
    export = recognise_export(table, reading.layout)
    refuse_unfit(table, export, reading)
    matrix = read_export(table, export, reading) if export else _wide(table, reading, fit)
    if reading.zeros == "missing":
        matrix = replace(matrix, values=np.where(matrix.values == 0, np.nan, matrix.values))
    matrix = _settled(matrix, reading.duplicates)
    return replace(matrix, features=tuple(qualified(label, name) for label in matrix.features)) if name else matrix


def _wide(table: Table, reading: Reading, fit: Fit | None) -> Matrix:
    if (
        len(table.header) > 1
        and all(map(NUMBER.fullmatch, table.header[1:]))
        and axes.names_molecules(table.header[:1])
    ):
        raise InputError(
            f"{table.origin} has no header: its first line is that of {table.header[0]}. Add one with the samples' "
            "names; or, if each sample has such a file, give their folder."
        )
    table, said = with_distinct_header(table, text_rows(table))
    if said:
        titles = (next(filter(None, cells)) for cells in said)
        note(f"{table.origin}: passed over rows of text, which start with {listing(titles, 5)}.")
    ids, names = axes.id_column(table, reading), axes.name_column(table, reading)
    labels = with_rodent_symbols(table, ids).text(ids)
    if (entrez := table.first_of("entrez_gene_id")) is not None:
        labels = [label or number for label, number in zip(labels, table.text(entrez), strict=True)]
    upright, turned = _outline(table, ids, labels), _outline(table, names, axes.row_names(table, names)).transposed()
    if reading.rows == "features" or (reading.rows == "auto" and not _fits_better(turned, upright, fit)):
        if ids and reading.id_column is None:
            note(f"{table.origin}: the identifiers are in {table.header[ids]!r} (--id-column).")
        if reading.keep_flagged:
            return _measured(table, ids, labels, set())
        return _without_flagged(_measured(table, ids, labels, table.control_samples), table)
    note(f"{table.origin}: its rows are samples (--rows).")
    remarks = _remarks(table) if axes.names_molecules(turned.features) else set()
    return _measured(table, names, turned.samples, remarks).transposed()


def _remarks(table: Table) -> set[str]:
    """Beside columns of molecules, a clinical one may mix numbers and text, as stages 2 and 3a do."""
    return {
        table.header[index]
        for index in axes.edges(table)
        if not axes.names_molecules([table.header[index]])
        and not all(cell.lower() in NO_NUMBER or NUMBER.fullmatch(cell) for cell in table.text(index))
    }


def _outline(table: Table, index: int | None, labels: Sequence[str]) -> Matrix:
    """The names of a matrix whose rows are labelled by that column, with no values."""
    others = tuple(name for at, name in enumerate(table.header) if at != index)
    return Matrix(table.origin, tuple(labels), others, np.broadcast_to(np.nan, (len(labels), len(others))))


def _fits_better(turned: Matrix, upright: Matrix, fit: Fit | None) -> bool:
    if not turned.features or not upright.samples:
        return False
    if fit is not None and (gain := fit(turned) - fit(upright)):
        return gain > 0
    return recognised(turned.features) > max(recognised(upright.features), 0.3)


def _measured(table: Table, index: int | None, labels: Sequence[str], unwanted: Container[str]) -> Matrix:
    """The columns of numbers, with ``labels`` from the column at ``index``."""
    others = [i for i, name in enumerate(table.header) if i != index and (i or not axes.is_counter(name))]
    wanted = [
        i for i in others if table.header[i] not in unwanted and not _NOT_SAMPLES.fullmatch(bare(table.header[i]))
    ]
    numeric, values = read_numbers(table, wanted, labels)
    if np.isnan(values).all():
        raise InputError(f"{table.origin} holds no numbers: expected identifiers, then a column per sample.")
    if passed := sorted(set(others) - set(numeric)):
        note(
            f"{table.origin}: passed over text, annotations or control wells: "
            f"{listing((table.header[i] for i in passed), 5)}."
        )
    return Matrix(table.origin, tuple(labels), tuple(table.header[index] for index in numeric), values.T)


def _without_flagged(matrix: Matrix, table: Table) -> Matrix:
    reasons = table.flagged_rows or ["reads of no gene" if _TALLY.fullmatch(label) else "" for label in matrix.features]
    return matrix.without(dict(enumerate(reasons)))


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
