"""Wide tables in which some rows describe the samples: Perseus's, and any with a row of classes or a second header."""

import re
from collections.abc import Sequence
from dataclasses import replace

from pathlens.loaders.tables.table import NO_NUMBER, NUMBER, Table

_PERSEUS_ROW = re.compile(r"#!\{(?:[CN]:)?(.*?)\}(.*)", re.DOTALL)
_PERSEUS_COLUMN = re.compile(r"(?:([TCNM]): )?(.*)", re.DOTALL)
_TOP, _BOTTOM = 40, 10


def outer_rows(table: Table) -> list[int]:
    """The first and last rows, where what is said of samples stands."""
    return sorted({*range(min(_TOP, table.height)), *range(max(0, table.height - _BOTTOM), table.height)})


def from_perseus(table: Table) -> tuple[Table, Table | None]:
    """Without the rows that start with ``#!{...}`` and the numbers that are no samples; and those rows as a sheet."""
    said = {}
    for row, cell in enumerate(table.columns[0][:_TOP].to_pylist()):
        if not (match := _PERSEUS_ROW.fullmatch(str(cell))):
            break
        said[match[1]] = [match[2], *table.row(row)[1:]]
    if not said and not any(name.startswith("T: ") for name in table.header):
        return table, None
    typed = [match for name in table.header if (match := _PERSEUS_COLUMN.fullmatch(name))]
    kinds = said.get("Type") or [match[1] or "E" for match in typed]
    table = replace(table, header=tuple(match[2] for match in typed)).of_rows(range(len(said), table.height))
    main = [index for index, kind in enumerate(kinds) if kind.upper() == "E"]
    facts = {"sample": table.header} | said
    sheet = table.with_text(list(facts), [[cells[index] for index in main] for cells in facts.values()])
    return table.of_columns([index for index, kind in enumerate(kinds) if kind.upper() not in ("N", "M")]), sheet


def text_rows(table: Table) -> list[int]:
    """The outer rows that have text where the others have numbers. One such cell is a mistake, and no description."""
    rows, middle = outer_rows(table), len(table.header) // 2
    probe = table.of_columns(range(max(1, middle - 10), min(len(table.header), middle + 10)))
    numeric = [index for index in range(len(probe.header)) if not probe.holds_text(index)]
    if len(numeric) < 2:
        return []
    probe = probe.of_columns(numeric).of_rows(rows)
    filled = ([cell for cell in probe.row(at) if cell.lower() not in NO_NUMBER] for at in range(len(rows)))
    return [
        row
        for row, cells in zip(rows, filled, strict=True)
        if len(cells) > 1 and 4 * sum(not NUMBER.fullmatch(cell) for cell in cells) > 3 * len(cells)
    ]


def repeats(cells: Sequence[str]) -> bool:
    """Whether a row has classes, and not names."""
    return 4 * len(set(cells)) <= 3 * len(cells)


def with_distinct_header(table: Table, rows: list[int]) -> tuple[Table, list[list[str]]]:
    """Without those ``rows``, and their cells. One that names each sample is the header, if that repeats a class."""
    if not rows:
        return table, []
    header, said = list(table.header), [table.row(row) for row in rows]
    best = max([header, *said], key=lambda cells: len(set(cells)))
    if repeats(header) and not repeats(best):
        header, said = best, [header if cells is best else cells for cells in said]
    kept = sorted(set(range(table.height)) - set(rows))
    return replace(table.of_rows(kept), header=tuple(header)), said
