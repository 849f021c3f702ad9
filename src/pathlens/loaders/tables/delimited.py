"""Read CSV, TSV and their like into a table of text."""

import csv
import io
from collections import Counter
from itertools import islice, takewhile
from pathlib import Path

import pyarrow as pa
import pyarrow.csv as arrow_csv

from pathlens.errors import InputError
from pathlens.loaders.files import read_bytes
from pathlens.loaders.tables.table import Table, canonical

SEPARATORS = "\t;,| "
MAX_COLUMNS = 200_000
MAX_CELLS = 200_000_000
_HEAD_ROWS = 60
_HEAD_BYTES = 1 << 23

_Head = list[tuple[int, list[str]]]
"""The first rows that hold anything, each with the number of its last line."""


def read_delimited(path: Path, column: str | None = None) -> Table:
    return parse_delimited(read_bytes(path), str(path), column)


def parse_delimited(content: bytes, path: str, column: str | None = None) -> Table:
    """A table, without the titles above its header. A ``column`` that it must have helps to find that header."""
    lines = content[:_HEAD_BYTES].splitlines(keepends=True)
    if len(content) > _HEAD_BYTES:
        lines.pop()
    try:
        # A wide table is slow to try with every separator, and tabs all the way down leave no doubt.
        tabs = {line.count(b"\t") for line in lines[:_HEAD_ROWS]}
        heads = {
            separator: _head(lines, separator) for separator in ("\t" if len(tabs) == 1 and min(tabs) else SEPARATORS)
        }
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as 'CSV UTF-8' or as TSV.") from None
    separator = max(heads, key=lambda candidate: _regularity(heads[candidate]))
    if not _regularity(heads[separator]):
        raise InputError(f"{path} holds no table: expected a header and rows with at least two columns.")
    first, widest = heads[separator][0][1], max(len(cells) for _, cells in heads[separator])
    if separator == "\t" and first[-1] and len(first) == widest > _width(heads[separator]) + 1 and b'"' not in content:
        # Some tools leave off the empty cells at the end of each row.
        padded = (line + b"\t" * (widest - 1 - line.count(b"\t")) for line in content.splitlines())
        return parse_delimited(b"\n".join(padded), path, column)
    last_line, header = _header(path, heads[separator], column)
    if len(header) > MAX_COLUMNS:
        raise InputError(f"{path} has {len(header):,} columns; the limit is {MAX_COLUMNS:,}.")
    if len(header) * content.count(b"\n") > MAX_CELLS:
        raise InputError(f"{path} has more than {MAX_CELLS:,} cells, which is the limit.")
    body = pa.py_buffer(content)[sum(map(len, lines[:last_line])) :]
    return Table.tidy(path, header, _columns(path, body, separator, len(header), last_line))


def _head(lines: list[bytes], separator: str) -> _Head:
    reader = csv.reader((line.decode("utf-8-sig") for line in lines), delimiter=separator)
    rows = ((reader.line_num, [cell.strip() for cell in row]) for row in reader)
    try:
        return list(islice((row for row in rows if any(row[1])), _HEAD_ROWS))
    except csv.Error:  # With the wrong separator, a whole line may be one overlong field.
        return []


def _width(head: _Head) -> int:
    """The commonest number of fields; of equally common ones, the one that comes last."""
    return Counter(len(cells) for _, cells in reversed(head)).most_common(1)[0][0]


def _regularity(head: _Head) -> int:
    """How many rows a separator cuts into the same number of fields."""
    width = _width(head) if len(head) > 1 else 0
    return sum(len(cells) == width for _, cells in head) if width > 1 else 0


def _header(path: str, head: _Head, column: str | None) -> tuple[int, list[str]]:
    # cBioPortal describes its columns in several lines of comments; a single one may be the header itself.
    comments = len(list(takewhile(lambda row: row[1][0].startswith("#"), head)))
    head = head[comments:] if 1 < comments < len(head) - 1 else head
    width = _width(head)
    used = max(max(i for i, cell in enumerate(cells) if cell) + 1 for _, cells in head if len(cells) == width)
    candidates = [(line, cells) for line, cells in head[:-1] if width - 1 <= len(cells) <= width + 1]
    named = [row for row in candidates if column is not None and canonical(column) in map(canonical, row[1])]
    # A spreadsheet pads a title to the table's width, but fills few of its cells.
    full = [row for row in candidates if any(row[1][1:]) and 2 * sum(map(bool, row[1])) >= used]
    if not named and not full:
        raise InputError(f"{path} has no header: expected a line that names its {used} columns.")
    line, cells = (named or full)[0]
    if any(cells[width:]):
        raise InputError(f"{path}: the header on line {line} has {len(cells)} fields, but rows have {width}.")
    if len(cells) == width - 1 and used == width:
        return line, ["", *cells]  # R writes no name above its row names.
    return line, [*cells, ""][:width]


def _columns(path: str, body: pa.Buffer, separator: str, width: int, skipped: int) -> list[pa.ChunkedArray]:
    ragged = []

    def on_ragged_row(row: arrow_csv.InvalidRow) -> str:
        if not row.text.replace(separator, "").strip():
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
            raise InputError(f"{path} could not be read as a UTF-8 table: {error}") from None
        row = ragged[0]
        before = body.to_pybytes().partition(row.text.encode())[0]
        line = skipped + len(io.BytesIO(before).readlines()) + 1
        raise InputError(
            f"{path}, line {line} ({row.text[:40]!r}): expected {width} fields, found {row.actual_columns}. "
            "Complete or remove that line."
        ) from None
