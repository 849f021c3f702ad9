"""The sample sheet within a table that also holds the measurements, or that has its samples in columns."""

import numpy as np

from pathlens.loaders.tables import axes
from pathlens.loaders.tables.described import from_perseus, outer_rows, repeats, text_rows, with_distinct_header
from pathlens.loaders.tables.exports import recognise_export
from pathlens.loaders.tables.olink_wide import from_olink_wide
from pathlens.loaders.tables.table import Table, bare
from pathlens.loaders.tables.tool_matrix import sample_column
from pathlens.values.reading import Reading


def as_sheet(table: Table, reading: Reading, column: str | None) -> Table:
    """With a row for each sample. ``column`` is one that the sheet is to have."""
    table, described = from_perseus(from_olink_wide(table))
    if described is not None:
        return described
    export = recognise_export(table, "auto")
    if export and (samples := sample_column(table, export, reading)) is not None:
        return _per_sample(table, samples)
    if column and (repeats(table.header) or not table.named(column)) and (turned := _turned(table, reading, column)):
        return turned
    if axes.name_column(table, Reading(sample_column=reading.sample_column)) is None:
        return table.with_text((*table.header, axes.ROW), (*table.columns, axes.row_names(table, None)))
    return table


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
