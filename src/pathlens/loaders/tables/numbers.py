"""Turn a table's columns into numbers, whichever way they are spelled."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pathlens.errors import InputError
from pathlens.loaders.tables.table import MISSING, Table
from pathlens.values.arrays import Floats

_MISSING = pa.array(sorted(MISSING | {"filtered", "none", "#num!", "#div/0!", "#value!"}))
_POINT = r"^[+-]?((\d+|[1-9]\d{0,2}(,\d{3})+)(\.\d*)?|\.\d+)(e[+-]?\d+)?$"
_COMMA = r"^[+-]?((\d+|[1-9]\d{0,2}(\.\d{3})+)(,\d*)?|,\d+)(e[+-]?\d+)?$"


def read_numbers(table: Table, columns: Sequence[int], rows: Sequence[str]) -> tuple[list[int], Floats]:
    """The columns that hold numbers, and their ``values[column, row]``. ``rows`` name the rows in messages.

    A column with text alone is passed over. Text among numbers is an error, since it may hide a shifted cell.
    """
    values = np.full((len(columns), len(rows)), np.nan)
    spelled: dict[int, pa.ChunkedArray] = {}
    wordy = set()
    for at, index in enumerate(columns):
        cells = table.columns[index]
        numbers = _cast(cells)
        if numbers is None:
            cells = _cleaned(cells)
            numbers = _cast(cells)
        if numbers is not None:
            values[at] = numbers
        elif _matches(cells, _POINT).sum() + _matches(cells, _COMMA).sum() < (len(cells) - cells.null_count) / 2:
            wordy.add(at)
        else:
            spelled[at] = cells
    if spelled:
        kept = [_cleaned(table.columns[index]) for at, index in enumerate(columns) if at not in wordy]
        comma = any(_has(cells, ",") for cells in spelled.values()) and _decimal_comma(table.origin, kept)
        for at, index in enumerate(columns):
            if at in spelled or (comma and at not in wordy and _has(table.columns[index], ".")):
                values[at] = _respelled(table, index, rows, comma)
    for at, row in np.argwhere(np.isinf(values))[:1]:
        raise InputError(
            f"{table.origin}, row {rows[row]!r}, column {table.header[columns[at]]!r}: expected a number, found "
            f"{values[at, row]}. Leave such cells empty; the logarithm of 0 is a missing value."
        )
    numeric = [at for at in range(len(columns)) if at not in wordy]
    return [columns[at] for at in numeric], values[numeric] if wordy else values


def _cast(cells: pa.ChunkedArray) -> Floats | None:
    if cells.type == pa.string():
        # Arrow is slow to refuse a column, so the common gaps go first.
        cells = pc.if_else(pc.is_in(cells, pa.array(["", "NA"])), None, cells)
    try:
        return cells.cast(pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        return None


def _cleaned(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    text = pc.utf8_lower(pc.utf8_trim_whitespace(cells.cast(pa.string())))
    text = pc.if_else(pc.is_in(text, _MISSING), None, pc.replace_substring(text, "\N{MINUS SIGN}", "-"))
    return pc.replace_substring_regex(text, r"(\d)[ '\x{a0}\x{202f}\x{2019}](\d\d\d)", r"\1\2")


def _has(cells: pa.ChunkedArray, mark: str) -> bool:
    return cells.type == pa.string() and bool(pc.any(pc.match_substring(cells, mark)).as_py())


def _matches(cells: pa.ChunkedArray, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(cells, pattern).fill_null(False).to_numpy()


def _decimal_comma(origin: str, columns: list[pa.ChunkedArray]) -> bool:
    """Whether commas are decimal marks: decided by the cells that can be read one way only."""
    only_point = only_comma = 0
    for cells in columns:
        point, comma = _matches(cells, _POINT), _matches(cells, _COMMA)
        only_point += (point & ~comma).sum()
        only_comma += (comma & ~point).sum()
    if not only_point and not only_comma:
        raise InputError(
            f"{origin}: in numbers such as 1,234 the comma may mark decimals or thousands. "
            "Save the file with decimal points and no thousands separators."
        )
    return only_comma > only_point


def _respelled(table: Table, index: int, rows: Sequence[str], comma: bool) -> Floats:
    cells = _cleaned(table.columns[index])
    wrong = np.flatnonzero(~_matches(cells, _COMMA if comma else _POINT) & cells.is_valid().to_numpy())
    if len(wrong):
        raise InputError(
            f"{table.origin}, row {rows[wrong[0]]!r}, column {table.header[index]!r}: expected a number with a "
            f"decimal {'comma' if comma else 'point'}, found {table.text(index)[wrong[0]]!r}. "
            "Correct the cell, or leave it empty."
        )
    cells = pc.replace_substring(cells, "." if comma else ",", "")
    return pc.replace_substring(cells, ",", ".").cast(pa.float64()).to_numpy()
