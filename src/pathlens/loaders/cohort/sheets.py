"""Read sample sheets, and find each sample of a matrix in them."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import reduce

import numpy as np
import pandas as pd
import pyarrow as pa

from pathlens.errors import InputError, listing
from pathlens.loaders.tables.formats import Sheets, read_table
from pathlens.loaders.tables.table import MISSING, Table, canonical
from pathlens.progress import note
from pathlens.values.reading import Reading

_BARCODE = re.compile(r"(tcga[-._]\w\w[-._]\w{4})(?:[-._](\d\d)[a-z]?(?:[-._].*)?)?")
_TOOL_PREFIX = re.compile(r"\[\d+\] |(lfq )?intensity |ibaq ")
_EXTENSIONS = re.compile(r"(\.(raw|d|mzml|mzxml|wiff2?|dia|htrms|mgf|bam|cel|fastq|gz))+$")


def read_sheet(given: Sheets, reading: Reading, column: str | None = None) -> Table:
    """One sheet, or several joined on a column that they share, as cBioPortal's patients and samples are."""
    parts = given if isinstance(given, list | tuple) else [given]
    return reduce(_joined, [read_table(part, sheet=True, column=column, worksheet=reading.worksheet) for part in parts])


def _joined(one: Table, other: Table) -> Table:
    pairs = [
        (index, position)
        for index, name in enumerate(one.header)
        if (position := other.first_of(canonical(name))) is not None
    ]
    for indexes in pairs:
        keys = [pd.Index(map(canonical, table.text(index))) for table, index in zip((one, other), indexes, strict=True)]
        if not any(key.is_unique for key in keys) or not keys[0].isin(keys[1]).any():
            continue
        # The sheet of samples leads; the sheet of patients adds columns to it.
        lead = max(
            (0, 1), key=lambda side: (not keys[side].is_unique, (one, other)[side].first_of("sample_id") is not None)
        )
        left, right = (one, other)[lead], (one, other)[1 - lead]
        rows = keys[1 - lead].get_indexer(keys[lead])
        added = [index for index, name in enumerate(right.header) if left.first_of(canonical(name)) is None]
        note(f"Joined {right.origin} to {left.origin} on {one.header[indexes[0]]!r}: {(rows >= 0).sum():,} rows match.")
        return Table(
            f"{one.origin} with {other.origin}",
            (*left.header, *(right.header[index] for index in added)),
            (*left.columns, *(right.columns[index].take(pa.array(rows, mask=rows < 0)) for index in added)),
        )
    raise InputError(f"{one.origin} and {other.origin} share no column of ids on which to join them.")


def _run_name(name: str) -> str:
    """Without the folder, extension and prefix that a tool adds, and with punctuation as R rewrites it."""
    name = _EXTENSIONS.sub("", re.split(r"[\\/]", _TOOL_PREFIX.sub("", canonical(name), 1).rstrip("\\/"))[-1])
    return re.sub(r"^x(?=\d)", "", re.sub(r"[-. ]", ".", name))


def _tcga_sample(name: str) -> str:
    match = _BARCODE.fullmatch(canonical(name))
    return re.sub(r"\W|_", "-", f"{match[1]}-{match[2]}") if match and match[2] else ""


def tcga_patient(name: str, *, tumours_only: bool = False) -> str:
    """The patient in a TCGA barcode. Sample types from 10 up are normal tissue."""
    match = _BARCODE.fullmatch(canonical(name))
    return re.sub(r"\W|_", "-", match[1]) if match and not (tumours_only and int(match[2] or 0) >= 10) else ""


def _tcga_row(name: str) -> str:
    return "" if _tcga_sample(name) else tcga_patient(name)


_Key = Callable[[str], str]
_LEVELS: tuple[tuple[_Key, _Key, bool], ...] = (
    (canonical, canonical, False),
    (_run_name, _run_name, False),
    (_tcga_sample, _tcga_sample, True),
    (lambda name: tcga_patient(name, tumours_only=True), _tcga_row, True),
    (_tcga_row, lambda name: tcga_patient(name, tumours_only=True), True),
)
"""A sample's key, a sheet row's key, and whether samples may share a row: from the surest match down."""


def match_samples(samples: Sequence[str], names: Sequence[str]) -> list[list[int]]:
    """For each sample, the rows among ``names`` that surely mean it."""
    matches: list[list[int]] = [[] for _ in samples]
    barcodes = any(name[:4].lower() == "tcga" for name in samples)
    for of_sample, of_row, shared in _LEVELS if barcodes else _LEVELS[:2]:
        if all(matches):
            break
        rows: dict[str, list[int]] = {}
        for row, name in enumerate(names):
            if name.lower() not in MISSING:
                rows.setdefault(of_row(name), []).append(row)
        keys = list(map(of_sample, samples))
        counts = Counter(keys)
        for index, key in enumerate(keys):
            if key and not matches[index] and (shared or counts[key] == 1):
                matches[index] = rows.get(key, [])
    return matches


def name_columns(sheet: Table, reading: Reading) -> list[list[str]]:
    """The columns that may name samples, those with fewer repeats first."""
    if reading.sample_column is not None and (index := sheet.first_of(canonical(reading.sample_column))) is not None:
        return [sheet.text(index)]
    texts = [sheet.text(index) for index in range(len(sheet.header))]
    return sorted(texts, key=lambda names: -len(set(names)))[:8]


def share_named(samples: Sequence[str], columns: list[list[str]]) -> float:
    """The share of some samples that the best column names. Not a count: ages in a sheet also match Entrez ids."""
    some = samples[:: max(1, len(samples) // 300)]
    return max(float(np.mean(list(map(bool, match_samples(some, names))))) for names in columns)


def locate(samples: Sequence[str], origin: str, sheet: Table, reading: Reading) -> list[list[int]]:
    """Each sample's rows in the sheet, by the column that names the most. Says what did not match."""
    columns = name_columns(sheet, reading)
    names, matches = max(
        ((names, match_samples(samples, names)) for names in columns), key=lambda pair: sum(map(bool, pair[1]))
    )
    if sum(map(bool, matches)) < max(1, min(len(samples), len(names)) // 20):
        raise InputError(
            f"{origin} shares no sample with {sheet.origin}. The matrix has {listing(samples, 3)}; "
            f"the sheet has {listing(names, 3)}."
        )
    # An SDRF file has a row for each fraction of a sample.
    if sheet.first_of("source name") is None:
        for rows in matches:
            if len(rows) > len({canonical(names[row]) for row in rows}):
                raise InputError(
                    f"{sheet.origin} lists the sample {names[rows[0]]!r} twice, "
                    f"in rows {listing(row + 1 for row in rows)} below its header. Keep one."
                )
    used = {row for rows in matches for row in rows}
    if absent := [name for row, name in enumerate(names) if name and row not in used]:
        note(f"{len(absent):,} samples of {sheet.origin} are not in {origin}: {listing(absent, 3)}.")
    return matches
