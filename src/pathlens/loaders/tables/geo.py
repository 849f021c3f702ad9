"""GEO's series matrix: a table of measurements below lines that describe the series and its samples."""

import csv
import re

from pathlens.errors import InputError
from pathlens.loaders.tables.delimited import parse_utf8
from pathlens.loaders.tables.table import Table

SERIES = re.compile(rb'\s*"?!(series|sample)_', re.IGNORECASE)
_BEGIN = re.compile(rb"!series_matrix_table_begin[^\r\n]*[\r\n]*", re.IGNORECASE)


def read_series(content: bytes, origin: str, sheet: bool) -> Table:
    begin = _BEGIN.search(content)
    if sheet:
        return _samples(content[: begin.start() if begin else None], origin)
    end = content.rfind(b"!series_matrix_table_end")
    body = content[begin.end() : end if end > 0 else None].rstrip(b'"') if begin else b""
    if not re.search(rb"[\r\n]\S", body):
        raise InputError(
            f"{origin} has no measurements, as is usual for sequencing in GEO. Give the series' supplementary file of "
            "counts as the matrix, and this file as its sheet."
        )
    return parse_utf8(body, origin)


def _samples(content: bytes, origin: str) -> Table:
    """A column for each ``!Sample_`` line, and for each key of ``key: value``, on whichever line a sample has it."""
    lines = [line.decode() for line in content.splitlines() if line.lstrip(b'"').startswith(b"!Sample_")]
    if not lines:
        raise InputError(f"{origin} describes no samples: it has no line that starts with !Sample_.")
    traits: dict[str, dict[int, str]] = {}
    others: dict[str, dict[int, str]] = {"geo_accession": {}}
    for label, *cells in csv.reader(lines, delimiter=max("\t,;", key=lines[0].count)):
        for sample, cell in enumerate(cells):
            key, colon, value = cell.partition(":")
            if colon and label.startswith("!Sample_characteristics"):
                traits.setdefault(key.strip(), {}).setdefault(sample, value.strip())
            elif cell:
                others.setdefault(label.removeprefix("!Sample_"), {}).setdefault(sample, cell)
    facts = others | traits
    samples = sorted({sample for cells in facts.values() for sample in cells})
    return Table.of_text(origin, list(facts), [[cells.get(at, "") for at in samples] for cells in facts.values()])
