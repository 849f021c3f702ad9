"""Tell sheet from matrix in a table that holds both, and turn a sheet that has its samples in columns."""

import numpy as np

from pathlens.errors import InputError, listing
from pathlens.loaders.cohort import columns
from pathlens.loaders.genes.identifiers import UNKNOWN, why_unmatched
from pathlens.loaders.tables import axes
from pathlens.loaders.tables.described import from_perseus, outer_rows, repeats, text_rows, with_distinct_header
from pathlens.loaders.tables.exports import recognise_export
from pathlens.loaders.tables.olink_wide import from_olink_wide
from pathlens.loaders.tables.table import NUMBER, Table, bare, canonical
from pathlens.loaders.tables.tool_matrix import sample_column
from pathlens.values.arrays import Floats, Ints
from pathlens.values.cohort import Matrix
from pathlens.values.reading import Reading

_CLINICAL = {"os", "dss", "ttp", "sex", "race", "type", "rin", "pmi", "sbp", "alt", "ast"}
"""Titles of clinical columns that some gene also has as an alias."""


def as_sheet(table: Table, reading: Reading, column: str | None) -> Table:
    """With a row for each sample. ``column`` is one that the sheet is to have."""
    table, described = from_perseus(from_olink_wide(table))
    if described is not None:
        return described
    export = recognise_export(table, "auto")
    if export and (samples := sample_column(table, export, reading)) is not None:
        own = _per_sample(table, samples)
        # A sheet with columns such as patient and assay only looks like a long table.
        if not column or own.named(column) or not table.named(column):
            return own
    if column and (repeats(table.header) or not table.named(column)) and (turned := _turned(table, reading, column)):
        return turned
    names = axes.name_column(table, Reading(sample_column=reading.sample_column))
    if names is None:
        return table.with_text((*table.header, axes.ROW), (*table.columns, axes.row_names(table, None)))
    is_units = table.height > 1 and not table.text(names)[0] and not any(map(NUMBER.fullmatch, table.row(0)))
    return table.of_rows(range(1, table.height)) if is_units else table


def _per_sample(table: Table, samples: int) -> Table:
    """Of a long table, the columns that have one value for each sample."""
    _, first, owners = np.unique(table.series(samples).factorize()[0], return_index=True, return_inverse=True)
    same = [index for index, cells in enumerate(table.columns) if cells.take(first[owners]).equals(cells)]
    return table.of_columns(same).of_rows(first)


def _turned(table: Table, reading: Reading, column: str) -> Table | None:
    """The rows that name no molecule as columns, if ``column`` is among them."""
    table, said = with_distinct_header(table, text_rows(table))
    ids = axes.id_column(table, reading) if len(table.header) > 2 else 0
    labels = table.text(ids)
    wanted = [row for row, label in enumerate(labels) if bare(label) == bare(column)][:1]
    rows = {*wanted, *(row for row in outer_rows(table) if not axes.names_molecules(labels[row : row + 1]))}
    facts = [list(table.header), *said, *map(table.row, sorted(rows))]
    titles = ["sample", *(cells[ids] or cells[0] for cells in facts[1:])]
    samples = [index for index in range(1, len(table.header)) if index != ids]
    turned = table.with_text(titles, [[cells[index] for index in samples] for cells in facts])
    return turned if samples and turned.named(column) else None


def without_facts(matrix: Matrix, sheet: Table, rows: Ints, named: set[str]) -> Matrix:
    """A table that is both matrix and sheet has the outcome and other facts among its rows, where they must not be.

    ``rows`` are the samples' in the sheet, and ``named`` are the columns of the design.
    """
    titles, keys = set(sheet.header), {canonical(name): name for name in named}
    is_sheet, left_out = set(matrix.features) <= titles, {}
    some = range(0, len(matrix.features), max(1, len(matrix.features) // 50))
    whole = [_is_whole(matrix.values[row]) for row in some if axes.names_molecules([matrix.features[row]])]
    are_counts = 5 * sum(whole) >= len(whole)
    for row, label in enumerate(matrix.features):
        name, values = keys.get(canonical(label)), matrix.values[row]
        if name and (is_sheet or _holds(sheet, name, rows, values)):
            left_out[row] = "a column of the design"
        elif (
            label in titles and _is_fact(label, values, are_counts) and (is_sheet or _holds(sheet, label, rows, values))
        ):
            left_out[row] = "a column of the sheet that names no molecule"
    if len(left_out) == len(matrix.features):
        raise InputError(f"No column of {matrix.origin} names a molecule: {listing(matrix.features)}.")
    return matrix.without(left_out)


def _is_fact(label: str, values: Floats, are_counts: bool) -> bool:
    """HER2, HR and DBP are also names of genes. Whole numbers among measurements give them away."""
    return label.lower() in _CLINICAL or why_unmatched(label) == UNKNOWN or (not are_counts and _is_whole(values))


def _is_whole(values: Floats) -> bool:
    return not (values % 1 > 0).any() and bool((values > 0).any())


def _holds(sheet: Table, name: str, rows: Ints, values: Floats) -> bool:
    index = sheet.find(name)
    return columns.is_numeric(sheet, index) and np.allclose(columns.numbers(sheet, index)[rows], values, equal_nan=True)
