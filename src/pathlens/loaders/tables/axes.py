"""What labels the rows of a wide table: its column of identifiers, or of sample names."""

import re
from collections.abc import Sequence

from pathlens.loaders.genes.identifiers import recognised
from pathlens.loaders.tables.table import MISSING, Table, bare
from pathlens.values.reading import Reading

_COUNTER = re.compile(r"x?\d?|index|unnamed\d+|#|n[or]?|row(names?|number)?|rn|column1|v1|sno")
_SAMPLE = re.compile(r"(bio)?(sample|specimen)s?(id|name|no|nr|number|code|label)?|id|name")
_ENTREZ = re.compile(r"entrez(gene)?(id)?|(ncbi)?gene(id)?")
_MEASURE = re.compile(r"time|day|week|month|year|surv|^(age|os|pfs)$")
_WHOLE = re.compile(r"\d+([.,]0)?")
ROW = "sample (by its row)"
"""The title of the names that a table without any gets."""
_EDGE = 30
"""Labels stand among so many columns at either side."""
_SURE = 0.5


def is_counter(name: str) -> bool:
    """Whether a column has one of the names that R, pandas and spreadsheets give to row numbers."""
    return bool(_COUNTER.fullmatch(bare(name))) and not name.isdecimal()


def is_sample_name(name: str) -> bool:
    return bool(_SAMPLE.fullmatch(bare(name)))


def names_molecules(labels: Sequence[str]) -> bool:
    return recognised(labels) >= _SURE


def edges(table: Table) -> list[int]:
    width = len(table.header)
    return sorted({*range(min(_EDGE, width)), *range(max(0, width - _EDGE), width)})


def _is_whole(table: Table, index: int) -> bool:
    return all(_WHOLE.fullmatch(cell) for cell in table.some(index) if cell.lower() not in MISSING)


def gene_column(table: Table) -> int | None:
    """The first column that mostly names molecules, or else the one that names most, if a fair share."""
    shares = {}
    for index in edges(table):
        if table.holds_text(index):
            shares[index] = recognised(table.some(index))
        elif _ENTREZ.fullmatch(bare(table.header[index])) and any(table.some(index)):
            return index
        if shares.get(index, 0) >= _SURE:
            return index
    return max((index for index, share in shares.items() if share > 0.3), key=shares.__getitem__, default=None)


def id_column(table: Table, reading: Reading) -> int:
    """That of molecules; or else the first, unless it holds measurements or row numbers, which look like Entrez ids."""
    if reading.id_column is not None:
        return table.find(reading.id_column)
    if (genes := gene_column(table)) is not None:
        return genes
    if len(table.header) < 3 or table.holds_text(0):
        return 0
    if not _is_whole(table, 0):
        return next(filter(table.holds_text, edges(table)), 0)
    if not is_counter(table.header[0]):
        return 0
    counts = table.text(0) in ([str(row + start) for row in range(table.height)] for start in (0, 1))
    is_prose = any(" " in cell for cell in table.some(1))
    return int(
        (table.holds_text(1) and (counts or not is_prose))
        or (counts and _is_whole(table, 1) and _is_distinct(table, 1))
    )


def _is_distinct(table: Table, index: int) -> bool:
    return table.series(index).is_unique


def name_column(table: Table, reading: Reading) -> int | None:
    """The column that names the rows, if those are samples. ``None`` if none tells them apart."""
    for name in (reading.id_column, reading.sample_column):
        if name is not None and table.named(name):
            return table.find(name)
    titled = [index for index in edges(table) if is_sample_name(table.header[index])]
    if titled:
        return next((index for index in titled if _is_distinct(table, index)), titled[0])
    for index in filter(table.holds_text, edges(table)):
        # A name that comes twice is a mistake to point out; one that comes often is a class or a patient.
        if len(set(table.text(index))) > 0.9 * table.height:
            return index
    for index in (1, 0) if is_counter(table.header[0]) and len(table.header) > 1 else (0,):
        title = table.header[index]
        is_measured = title.isdecimal() or _MEASURE.search(bare(title)) or names_molecules([title])
        if not is_measured and _is_whole(table, index) and _is_distinct(table, index):
            return index
    return None


def has_named_rows(table: Table) -> bool:
    """Whether some column of text tells all rows apart, as none of a long table does."""
    return any(table.holds_text(index) and _is_distinct(table, index) for index in edges(table))


def row_names(table: Table, column: int | None) -> list[str]:
    return [f"row {row + 1}" for row in range(table.height)] if column is None else table.text(column)
