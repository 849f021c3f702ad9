"""Read CSV, TSV and their like into a table of text."""

import csv
import re
from collections import Counter
from dataclasses import replace
from itertools import islice, takewhile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from pathlens.errors import InputError
from pathlens.loaders.files import as_utf8, read_bytes
from pathlens.loaders.tables.table import NO_NUMBER, NUMBER, SUMMARY, Table, bare
from pathlens.progress import note

SEPARATORS = "\t;,|"
MAX_COLUMNS = 200_000
MAX_CELLS = 200_000_000
_HEAD_ROWS = 60
_HEAD_BYTES = 1 << 23
_FOOT_BYTES = 2000
_REMARK = re.compile(rb'"?(#|//)|[\s,;]*$')

_Head = list[tuple[int, list[str]]]
"""The first rows that hold anything, each with the number of its last line."""


def read_delimited(path: Path, column: str | None = None) -> Table:
    return parse_delimited(read_bytes(path), str(path), column)


def parse_delimited(content: bytes, path: str, column: str | None = None) -> Table:
    return parse_utf8(as_utf8(content, path), path, column)


def parse_utf8(content: bytes, path: str, column: str | None = None) -> Table:
    """A table, without the titles above its header. A ``column`` that it must have helps to find that header."""
    lines = content[:_HEAD_BYTES].splitlines(keepends=True)
    if len(content) > _HEAD_BYTES:
        lines.pop()
    remarks = len(list(takewhile(_REMARK.match, lines)))
    separator, head = _separated(lines, remarks, column)
    if len(head) < 2 or not _regularity(head):
        raise InputError(f"{path} holds no table: expected a header and rows with at least two columns.")
    first, widest = head[0][1], max(len(cells) for _, cells in head)
    if widest > MAX_COLUMNS:
        raise InputError(f"{path} has {widest:,} columns; the limit is {MAX_COLUMNS:,}.")
    # Some tools leave off the empty cells at the end of each row.
    cut_short = separator == "\t" and first[-1] and len(first) == widest > _width(head) + 1 and b'"' not in content
    if (cut_short or len(content) > MAX_CELLS) and widest * max(map(content.count, b"\n\r")) > MAX_CELLS:
        raise InputError(f"{path} has more than {MAX_CELLS:,} cells, which is the limit.")
    if cut_short:
        rows = content.splitlines()[head[0][0] - 1 :]
        return parse_utf8(b"\n".join(row + b"\t" * (widest - 1 - row.count(b"\t")) for row in rows), path, column)
    last_line, header = _header(path, head, column)
    body = pa.py_buffer(content)[sum(map(len, lines[:last_line])) :]
    table = Table.tidy(path, header, _columns(path, body, separator, len(header), last_line))
    return replace(_without_summaries(table), separator=separator)


def _without_summaries(table: Table) -> Table:
    """Without a last row of totals, and the headers that come again where files were put end to end."""
    dropped = np.zeros(table.height, bool)
    if len(table.header) > 1 and table.header[1] and not NUMBER.fullmatch(table.header[1]):
        dropped |= np.logical_and(*(pc.equal(table.columns[at], table.header[at]).to_numpy() for at in (0, 1)))
    if SUMMARY.fullmatch(last := table.columns[0][-1].as_py().strip()):
        note(f"{table.origin}: passed over the last row, {last!r}.")
        dropped[-1] = True
    return table.of_rows(np.flatnonzero(~dropped)) if dropped.any() and not dropped.all() else table


def _separated(lines: list[bytes], remarks: int, column: str | None) -> tuple[str, _Head]:
    """The separator, and the first rows below the lines of comments. The last of those may be the header itself."""
    # A wide table is slow to try with every separator, and tabs all the way down leave no doubt.
    tabs = {line.count(b"\t") for line in lines[remarks : remarks + _HEAD_ROWS]}
    heads = {each: _head(lines, each, remarks) for each in ("\t" if len(tabs) == 1 and min(tabs) else SEPARATORS)}
    separator = max(heads, key=lambda candidate: _regularity(heads[candidate]))
    # Descriptions and titles have spaces too, so those come last.
    if 2 * _regularity(heads[separator]) <= len(heads[separator]):
        spaced = _head(lines, " ", remarks)
        if _regularity(spaced) > _regularity(heads[separator]):
            return " ", spaced
    head = heads[separator]
    if not remarks or not head:
        return separator, head
    # cBioPortal describes its columns in several comments as wide as the table: none of those is its header.
    above = _head(lines[:remarks], separator, max(0, remarks - _HEAD_ROWS))
    wide = [row for row in above if len(row[1]) == _width(head) and all(row[1][1:2]) and _is_full(row[1], _used(head))]
    is_prose = bool(wide) and wide[-1][1][0].startswith("# ") and not any(map(NUMBER.fullmatch, head[0][1]))
    return separator, wide + head if wide == above[-1:] and (column or not is_prose) else head


def _head(lines: list[bytes], separator: str, skipped: int) -> _Head:
    reader = csv.reader(map(bytes.decode, islice(lines, skipped, None)), delimiter=separator)
    rows = ((skipped + reader.line_num, [cell.strip() for cell in row]) for row in reader)
    try:
        return list(islice((row for row in rows if any(row[1])), _HEAD_ROWS))
    except csv.Error:  # With the wrong separator, a whole line may be one overlong field.
        return []


def _width(head: _Head) -> int:
    """The commonest number of fields; of equally common ones, the one that comes last."""
    return Counter(len(cells) for _, cells in reversed(head)).most_common(1)[0][0]


def _regularity(head: _Head) -> int:
    """How many rows a separator cuts into the same number of fields."""
    width = _width(head) if head else 0
    return sum(len(cells) == width for _, cells in head) if width > 1 else 0


def _used(head: _Head) -> int:
    """How many columns there are, without the empty ones at the end."""
    width = _width(head)
    return next(at + 1 for at in reversed(range(width)) if any(cells[at] for _, cells in head if len(cells) == width))


def _is_full(cells: list[str], used: int) -> bool:
    """A spreadsheet pads a title to the table's width, but fills few of its cells."""
    return any(cells[1:]) and 2 * sum(map(bool, cells)) >= used


def _are_names(cells: list[str]) -> bool:
    """In a table with samples in its columns, a row that starts with the name of the outcome is no header."""
    filled = list(filter(None, cells))
    return len({cell for cell in filled if not NUMBER.fullmatch(cell)}) > 0.8 * len(filled)


def _is_above_header(rows: list[list[str]], used: int) -> bool:
    """Whether the first row, with gaps as merged cells leave, only groups the names of the second."""
    if len(rows) < 3 or all(rows[0][1:used]):
        return False
    are_words = not any(cell.lower() in NO_NUMBER or NUMBER.fullmatch(cell) for cell in rows[1][1:used])
    return are_words and any(map(NUMBER.fullmatch, rows[2][1:]))


def _header(path: str, head: _Head, column: str | None) -> tuple[int, list[str]]:
    width, used = _width(head), _used(head)
    candidates = [(line, cells) for line, cells in head[:-1] if width - 1 <= len(cells) <= width + 1]
    full = [row for row in candidates if _is_full(row[1], used)]
    wanted = bare(column or "")
    named = next(([row] for row in candidates if wanted and wanted in map(bare, row[1]) and _are_names(row[1])), [])
    if not named and not full:
        raise InputError(f"{path} has no header: expected a line that names its {used} columns.")
    line, cells = (named or full[_is_above_header([cells for _, cells in full[:3]], used) :])[0]
    if any(cells[width:]):
        raise InputError(f"{path}: the header on line {line} has {len(cells)} fields, but rows have {width}.")
    if len(cells) == width - 1 and used == width:
        return line, ["", *cells]  # R writes no name above its row names.
    return line, [*cells, ""][:width]


def _columns(path: str, body: pa.Buffer, separator: str, width: int, skipped: int) -> list[pa.ChunkedArray]:
    ragged, end = [], body[max(0, len(body) - _FOOT_BYTES) :].to_pybytes()

    def on_ragged_row(row: arrow_csv.InvalidRow) -> str:
        is_footnote = row.actual_columns == 1 and " " in row.text and row.text.encode() in end
        if is_footnote or _REMARK.match(row.text.replace(separator, " ").encode()):
            return "skip"
        ragged.append(row)
        return "error"

    names = [str(index) for index in range(width)]
    try:
        return arrow_csv.read_csv(
            pa.BufferReader(body),
            arrow_csv.ReadOptions(column_names=names, block_size=1 << 26, use_threads=False),
            arrow_csv.ParseOptions(delimiter=separator, newlines_in_values=True, invalid_row_handler=on_ragged_row),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        ).columns
    except pa.ArrowInvalid as error:
        if not ragged:
            raise InputError(f"{path} could not be read as a table: {error}") from None
        row = ragged[0]
        before = body.to_pybytes().partition(row.text.encode())[0]
        line = skipped + len(before.splitlines()) + 1
        raise InputError(
            f"{path}, line {line} ({row.text[:40]!r}): expected {width} fields, found {row.actual_columns}. "
            "Complete or remove that line."
        ) from None
