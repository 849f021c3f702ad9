"""Turn a table's columns into numbers, whichever way they are spelled."""

from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pathlens.errors import InputError
from pathlens.loaders.tables.table import NO_NUMBER, Table
from pathlens.progress import note
from pathlens.values.arrays import Floats

_MISSING = pa.array(sorted(NO_NUMBER))
_COMMON_GAPS = pa.array(["", "NA"])
_POINT = r"^[+-]?((\d+|[1-9]\d{0,2}(,\d{2,3})*,\d{3})(\.\d*)?|\.\d+)(e[+-]?\d+)?$"
_COMMA = r"^[+-]?((\d+|[1-9]\d{0,2}(\.\d{3})+)(,\d*)?|,\d+)(e[+-]?\d+)?$"
_ENOUGH = 10
_THREAD_CELLS = 1_000_000


def read_numbers(table: Table, columns: Sequence[int], rows: Sequence[str]) -> tuple[list[int], Floats]:
    """The columns that hold numbers, and their ``values[column, row]``. ``rows`` name the rows in messages.

    A column with text alone is passed over. Text among numbers is an error, since it may hide a shifted cell.
    """
    values = np.empty((len(columns), len(rows)))
    spelled, wordy = set[int](), set[int]()

    def convert(places: Iterable[int]) -> None:
        for at in places:
            cells = table.columns[columns[at]]
            numbers = _cast(cells)
            if numbers is None:
                cells = _cleaned(cells)
                numbers = _cast(cells)
            values[at] = np.nan if numbers is None else numbers
            if numbers is None:
                matching = _matches(cells, _POINT).sum() + _matches(cells, _COMMA).sum()
                (wordy if matching < (len(cells) - cells.null_count) / 2 else spelled).add(at)

    with ThreadPoolExecutor(threads := min(pa.cpu_count(), 1 + values.size // _THREAD_CELLS)) as pool:
        list(pool.map(convert, (range(first, len(columns), threads) for first in range(threads))))
    numeric = [at for at in range(len(columns)) if at not in wordy]
    highest, lowest = np.fmax.reduce(values, None, initial=0), np.fmin.reduce(values, None, initial=0)
    # With points between thousands, 1.234 is read above as a small number, and nothing as more than 999.
    if spelled or table.decimal == "comma" or (100 <= highest < 1000 and lowest > -1000 and _may_be_grouped(values)):
        kept = {at: table.columns[columns[at]] for at in numeric if table.columns[columns[at]].type == pa.string()}
        comma = _decimal_comma(table, kept.values())
        for at, cells in kept.items():
            if at in spelled or (comma and _has(cells, ".")):
                values[at] = _respelled(table, columns[at], rows, comma)
    for at, row in np.argwhere(np.isinf(values))[:1] if spelled or np.isinf([highest, lowest]).any() else ():
        raise InputError(
            f"{table.origin}, row {rows[row]!r}, column {table.header[columns[at]]!r}: expected a number, found "
            f"{values[at, row]}. Leave such cells empty; the logarithm of 0 is a missing value."
        )
    return [columns[at] for at in numeric], values[numeric] if wordy else values


def _cast(cells: pa.ChunkedArray) -> Floats | None:
    if cells.type == pa.string():
        # Arrow is slow to refuse a column, so the common gaps go first.
        cells = pc.if_else(pc.is_in(cells, _COMMON_GAPS), None, cells)
    try:
        return cells.cast(pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        return None


def _cleaned(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    text = pc.utf8_lower(pc.utf8_trim_whitespace(cells.cast(pa.string())))
    text = pc.if_else(pc.is_in(text, _MISSING), None, pc.replace_substring(text, "\N{MINUS SIGN}", "-"))
    return pc.replace_substring_regex(text, r"[ '\x{a0}\x{2009}\x{202f}\x{2019}](\d\d\d)", r"\1")


def _has(cells: pa.ChunkedArray, mark: str) -> bool:
    return bool(pc.any(pc.match_substring(cells, mark)).as_py())


def _matches(cells: pa.ChunkedArray, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(cells, pattern).fill_null(False).to_numpy()


def _may_be_grouped(values: Floats) -> bool:
    return not any(((each > 0) & (each < 1)).any() for each in values) and any((each % 1 > 0).any() for each in values)


def _decimal_comma(table: Table, columns: Iterable[pa.ChunkedArray]) -> bool:
    """Whether commas are decimal marks, and points stand between thousands.

    Cells that can be read one way only decide. If there are none, a mark that 1.234 has and 987 beside it lacks stands
    between thousands, since a fixed number of decimals is written in every cell.
    """
    only_point = only_comma = marked = beside = anywhere = 0
    example = ""
    for cells in map(_cleaned, columns):
        point, comma = _matches(cells, _POINT), _matches(cells, _COMMA)
        only_point += (point & ~comma).sum()
        only_comma += (comma & ~point).sum()
        if abs(only_point - only_comma) > _ENOUGH:
            break
        hundreds = _matches(cells, r"^[+-]?[1-9]\d\d$").sum()
        anywhere += hundreds
        if (doubtful := point & comma & _matches(cells, "[.,]")).any():
            example = example or cells[int(doubtful.argmax())].as_py()
            marked += doubtful.sum()
            beside += hundreds
    if only_point or only_comma or not marked:
        return only_comma > only_point
    if table.decimal != "auto":
        return table.decimal == "comma"
    if min(marked, beside) >= _ENOUGH:
        note(f"{table.origin}: the mark in numbers such as {example} is taken to stand between thousands (--decimal).")
        return "." in example
    # A column of whole numbers may be one of days. But semicolons come from where points stand between thousands.
    is_european = table.separator == ";"
    if not beside and (is_european if "," in example else not (is_european and anywhere)):
        return "," in example
    raise InputError(
        f"{table.origin}: in numbers such as {example} the mark may stand for decimals or thousands. "
        "Name the file's decimal mark with --decimal point or --decimal comma."
    )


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
