"""Read sample sheets, and find each sample of a matrix in them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

import pandas as pd
import pyarrow as pa

from pathlens.errors import InputError, listing
from pathlens.loaders.cohort.own_sheet import as_sheet
from pathlens.loaders.cohort.sample_names import Matches, match_parts, match_samples
from pathlens.loaders.tables import axes
from pathlens.loaders.tables.formats import Sheets, read_table
from pathlens.loaders.tables.table import Table, canonical
from pathlens.progress import note
from pathlens.values.reading import Reading

_MOST_COLUMNS = 8
_FEWEST = 0.05
"""The share of samples that must match. Fewer may do so by chance, as ages match Entrez ids."""


def read_sheet(given: Sheets, reading: Reading, column: str | None = None) -> Table:
    """One sheet, or several joined on a column that they share, as cBioPortal's patients and samples are."""
    parts = given if isinstance(given, list | tuple) else [given]
    tables = [read_table(part, sheet=True, column=column, reading=reading) for part in parts]
    return reduce(_joined, [as_sheet(table, reading, column) for table in tables])


def _joined(one: Table, other: Table) -> Table:
    pairs = [
        (index, position)
        for index, name in enumerate(one.header)
        if (position := other.first_of(canonical(name))) is not None
        and name != axes.ROW
        and not _are_row_numbers(one, index)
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
        return replace(left, origin=f"{one.origin} with {other.origin}").with_text(
            (*left.header, *(right.header[index] for index in added)),
            (*left.columns, *(right.columns[index].take(pa.array(rows, mask=rows < 0)) for index in added)),
        )
    raise InputError(f"{one.origin} and {other.origin} share no column of ids on which to join them.")


def name_columns(sheet: Table, reading: Reading) -> dict[int, list[str]]:
    """The columns that may name samples, the likeliest first."""
    if reading.sample_column is not None and (index := sheet.first_of(canonical(reading.sample_column))) is not None:
        return {index: sheet.text(index)}
    own = axes.name_column(sheet, replace(reading, id_column=None))
    indexes = range(len(sheet.header)) if len(sheet.header) <= 1000 else axes.edges(sheet)
    texts = {index: sheet.text(index) for index in sorted({own or 0, *indexes})}
    ranked = sorted(texts, key=lambda index: (index != own, -len(set(texts[index]))))
    return {index: texts[index] for index in ranked[:_MOST_COLUMNS]}


def _count(matches: Matches) -> int:
    return sum(map(bool, matches))


def _matched(samples: Sequence[str], columns: dict[int, list[str]]) -> tuple[dict[int, Matches], bool]:
    """The matches of each column that has enough, and whether those are only by parts of the names."""
    found = {}
    for match in (match_samples, match_parts):
        for index, names in columns.items():
            if _count(matches := match(samples, names)) >= max(1, int(_FEWEST * min(len(samples), len(names)))):
                found[index] = matches
            # Only numbers match a second column by chance.
            if all(matches) and not samples[0].lstrip("X").isdecimal():
                break
        if found:
            break
    return found, match is match_parts


def share_named(samples: Sequence[str], columns: dict[int, list[str]]) -> float:
    """The share of some samples that the best column names, or 0 if that may be chance."""
    some = samples[:: max(1, len(samples) // 100)]
    share = max(map(_count, _matched(some, columns)[0].values()), default=0) / len(some)
    return share if share >= _FEWEST else 0


def _chosen(sheet: Table, found: dict[int, Matches], reading: Reading) -> int:
    """The column that names the samples. Numbered samples match several, and only their titles tell those apart."""

    def standing(index: int) -> int:
        return axes.is_sample_name(sheet.header[index]) - axes.is_counter(sheet.header[index])

    def disagree(one: int, other: int) -> bool:
        return any(
            own and more and not set(own) & set(more) for own, more in zip(found[one], found[other], strict=True)
        )

    most = max(found, key=lambda index: (_count(found[index]), standing(index)))
    rivals = [
        index
        for index, matches in found.items()
        if index == most or (2 * _count(matches) >= _count(found[most]) and disagree(most, index))
    ]
    rivals = [index for index in rivals if standing(index) == max(map(standing, rivals))]
    # Ages match numbered samples too, but they repeat.
    rivals = [index for index in rivals if max(map(len, found[index])) == 1] or rivals[:1]
    if reading.sample_column is None and _are_row_numbers(sheet, rivals[0]):
        titled = (index for index in range(len(sheet.header)) if standing(index) > 0)
        rivals += [index for index in titled if index not in found or disagree(rivals[0], index)]
    if len(rivals) > 1:
        raise InputError(
            f"{sheet.origin}: the samples may be named by {' or by '.join(_title(sheet, index) for index in rivals)}, "
            "which differ. Name the right column with --sample-column."
        )
    if most != rivals[0] or _are_row_numbers(sheet, most):
        note(f"{sheet.origin}: the samples are named by {_title(sheet, rivals[0])} (--sample-column).")
    return rivals[0]


def _are_row_numbers(sheet: Table, index: int) -> bool:
    """R keeps them when rows are sorted or left out."""
    small = (cell.isdecimal() and float(cell) <= 3 * sheet.height for cell in sheet.text(index))
    return axes.is_counter(sheet.header[index]) and all(small)


def _title(sheet: Table, index: int) -> str:
    return f"the column {sheet.header[index]!r} ({listing(sheet.text(index)[:3])}, ...)"


def locate(samples: Sequence[str], origin: str, sheet: Table, reading: Reading) -> Matches:
    """Each sample's rows in the sheet. Says what did not match."""
    columns = name_columns(sheet, reading)
    found, by_parts = _matched(samples, columns)
    if not found:
        raise InputError(
            f"{origin} shares no sample with {sheet.origin}. The matrix has {listing(samples, 3)}; the sheet has "
            f"{listing(next(iter(columns.values())), 3)}. If it names them in another column, pass --sample-column."
        )
    index = _chosen(sheet, found, reading)
    names, matches = columns[index], found[index]
    if sheet.header[index] == axes.ROW and len(samples) != len(names):
        raise InputError(
            f"{origin} and {sheet.origin} name no samples, and have {len(samples):,} and {len(names):,} rows. Add a "
            "column of names to each."
        )
    if by_parts:
        sample, rows = next(pair for pair in zip(samples, matches, strict=True) if pair[1])
        note(f"Samples are matched to {sheet.origin} by a part of their names: {sample!r} is {names[rows[0]]!r}.")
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
