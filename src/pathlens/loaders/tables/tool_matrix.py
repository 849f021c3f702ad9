"""The matrix in a tool's export, or in a long table."""

import re

import numpy as np
import pandas as pd

from pathlens.errors import InputError, listing
from pathlens.loaders.cohort import columns
from pathlens.loaders.tables.exports import Export, is_long
from pathlens.loaders.tables.numbers import read_numbers
from pathlens.loaders.tables.table import Table, canonical
from pathlens.progress import note
from pathlens.values.cohort import Matrix, qualified
from pathlens.values.reading import Reading

FALSE_DISCOVERY = 0.01


def read_export(table: Table, export: Export, reading: Reading) -> Matrix:
    ids = _column(table, reading.id_column, export.ids, "--id-column")
    labels = table.series(ids)
    if export.name == "Olink":
        labels = labels.str.replace(r"[_,]\s*", ";", regex=True)
    long = not export.wide or is_long(table, export)
    qualifier = table.first_of(*export.qualifiers)
    # A protein's quantity in a long report is one number, however many precursors repeat it.
    if qualifier is not None and not (long and export.wide):
        labels = pd.Series(map(qualified, labels, table.text(qualifier)))

    reasons = pd.Series("", index=labels.index)
    for name, pattern, why in () if reading.keep_flagged else reversed(export.flags):
        if (index := table.first_of(name) if name else ids) is not None:
            reasons[table.series(index).str.fullmatch(pattern, case=False)] = why
    kept = (reasons == "").to_numpy()
    dropped = pd.DataFrame({"label": labels, "why": reasons})[~labels.isin(labels[kept]) if long else ~kept]
    dropped = dropped.drop_duplicates("label") if long else dropped

    frame, quantity = (_pivoted if long else _spread)(table, export, reading, labels, kept)
    values = frame.to_numpy(float, copy=True)
    if export.wide and export.scale != "log":
        values[values == 0] = np.nan
    counts = "".join(f"; dropped {count:,} as {why}" for why, count in dropped["why"].value_counts().items())
    note(f"{table.origin}: read as {export.name}, {quantity!r} by {table.header[ids]!r}{counts}.")
    return Matrix(
        table.origin,
        tuple(frame.index),
        tuple(frame.columns),
        values,
        tuple(map(tuple, dropped.to_numpy())),
        export.scale,
    )


def _column(table: Table, asked: str | None, candidates: tuple[str, ...], option: str) -> int:
    index = table.first_of(*candidates) if asked is None else table.find(asked)
    if index is None:
        raise InputError(f"{table.origin} has none of the columns {listing(candidates)}. Name one with {option}.")
    return index


def _spread(
    table: Table, export: Export, reading: Reading, labels: pd.Series, kept: np.ndarray
) -> tuple[pd.DataFrame, str]:
    """The first of the tool's quantities that the table has for its samples."""
    asked = re.escape(reading.quantity or "")
    patterns = (rf"{asked}:? (.+)", rf"(?:\[\d+\] )?(.+)[ .]{asked}") if asked else export.wide
    for pattern in patterns:
        matches = {
            index: match
            for index, name in enumerate(table.header)
            if name and (match := re.fullmatch(pattern, name, re.IGNORECASE))
        }
        # 'X Intensity' is also the end of 'X MaxLFQ Intensity', and 'iBAQ peptides' is no sample.
        names = {match[1] for match in matches.values()}
        longer = {name for name in names if asked and name.rpartition(" ")[0] in names} | {"peptides"}
        numeric, values = read_numbers(
            table, [i for i, match in matches.items() if match[1] not in longer], labels.tolist()
        )
        if numeric and np.nan_to_num(values).any():
            first = matches[numeric[0]]
            quantity = re.sub(r"^\[\d+\]", "", first[0].replace(first[1], "")).strip(" .:") or "quantities"
            return pd.DataFrame(values.T[kept], labels[kept], [matches[index][1] for index in numeric]), quantity
    raise InputError(
        f"{table.origin} has no filled {reading.quantity or export.name} quantity for each sample. Name one with "
        f"--quantity. Its columns: {listing(table.header, 30)}."
    )


def _pivoted(
    table: Table, export: Export, reading: Reading, labels: pd.Series, kept: np.ndarray
) -> tuple[pd.DataFrame, str]:
    quantity = _column(table, reading.quantity, export.values, "--quantity")
    named = (
        reading.sample_column
        if reading.sample_column and table.first_of(canonical(reading.sample_column)) is not None
        else None
    )
    samples = table.series(_column(table, named, export.samples, "--sample-column"))
    cells = pd.DataFrame({"label": labels, "sample": samples, "value": columns.numbers(table, quantity)})
    if (q_value := table.first_of(*export.q_values)) is not None:
        cells.loc[columns.numbers(table, q_value) > FALSE_DISCOVERY, "value"] = np.nan
    for name, pattern in () if reading.keep_flagged else export.controls:
        if (index := table.first_of(name)) is not None and (
            control := table.series(index).str.fullmatch(pattern, case=False)
        ).any():
            note(f"{table.origin}: dropped the control wells {listing(samples[control].unique(), 3)} (--keep-flagged).")
            kept = kept & ~control.to_numpy()
    cells = cells[kept]
    if cells.empty:
        raise InputError(f"{table.origin} holds only controls, decoys and contaminants.")
    measured = cells.dropna().drop_duplicates()
    if len(twice := measured[measured.duplicated(["label", "sample"])]):
        label, sample, _ = twice.iloc[0]
        raise InputError(
            f"{table.origin} has several values of {table.header[quantity]!r} for {label!r} in sample {sample!r}. "
            "Expected one: sum up to proteins or genes first, or give repeated samples their own names."
        )
    frame = measured.pivot(index="label", columns="sample", values="value")
    return frame.reindex(index=cells["label"].unique(), columns=cells["sample"].unique()), table.header[quantity]
