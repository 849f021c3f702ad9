"""The matrix in a tool's export, or in a long table."""

import re

import numpy as np
import pandas as pd

from pathlens.errors import InputError, listing
from pathlens.loaders.cohort import columns
from pathlens.loaders.tables.exports import EXPORTS, LONG, RUN_NUMBER, Export, header_pattern, is_long
from pathlens.loaders.tables.numbers import read_numbers
from pathlens.loaders.tables.rodent_labels import with_rodent_symbols
from pathlens.loaders.tables.table import Table, bare, canonical
from pathlens.progress import note
from pathlens.values.arrays import Bools, Floats
from pathlens.values.cohort import Matrix, Scale, qualified
from pathlens.values.reading import Reading

_FEW = 0.2


def read_export(table: Table, export: Export, reading: Reading) -> Matrix:
    ids = _column(table, reading.id_column, export.ids, "--id-column")
    labels = with_rodent_symbols(table, ids).series(ids)
    if export is EXPORTS["olink"]:
        labels = labels.str.replace(r"[_,]\s*", ";", regex=True)
    samples = sample_column(table, export, reading)
    long = samples is not None
    qualifier = table.first_of(*export.qualifiers)
    # A protein's quantity in a long report is one number, however many precursors repeat it.
    if qualifier is not None and not (long and export.wide):
        pairs = zip(labels, table.text(qualifier), strict=True)
        labels = pd.Series([qualified(label, own) if own else label for label, own in pairs])

    reasons = _reasons(table, export, reading, ids)
    kept = (reasons == "").to_numpy()
    dropped = pd.DataFrame({"label": labels, "why": reasons})[~labels.isin(labels[kept]) if long else ~kept]
    gaps = reasons[~kept].drop(dropped.index).value_counts()
    dropped = dropped.drop_duplicates("label") if long else dropped

    if samples is None:
        frame, quantity = _spread(table, export, reading, labels, kept)
    else:
        frame, quantity = _pivoted(table, export, reading, labels, table.series(samples), kept)
    values = frame.to_numpy(float, copy=True)
    scale = _scale(export, quantity, values)
    if export.wide and scale != "log":
        values[values == 0] = np.nan
    counts = "".join(f"; dropped {count:,} as {why}" for why, count in dropped["why"].value_counts().items())
    counts += "".join(f"; left out {count:,} values as {why}" for why, count in gaps.items())
    note(f"{table.origin}: read as {export.name}, {quantity!r} by {table.header[ids]!r}{counts}.")
    return Matrix(
        table.origin, tuple(frame.index), tuple(frame.columns), values, tuple(map(tuple, dropped.to_numpy())), scale
    )


def sample_column(table: Table, export: Export, reading: Reading) -> int | None:
    """That of a long table, and ``None`` for a wide one. ``--sample-column`` may mean the sheet's."""
    named = reading.sample_column and table.first_of(canonical(reading.sample_column)) is not None
    if export.wide and not is_long(table, export):
        return None
    return _column(table, reading.sample_column if named else None, export.samples, "--sample-column")


def _column(table: Table, asked: str | None, candidates: tuple[str, ...], option: str) -> int:
    index = table.first_of(*candidates) if asked is None else table.find(asked)
    if index is None:
        raise InputError(f"{table.origin} has none of the columns {listing(candidates)}. Name one with {option}.")
    return index


def _reasons(table: Table, export: Export, reading: Reading, ids: int) -> pd.Series:
    """Why each row is left out, or an empty string."""
    reasons = pd.Series("", index=range(table.height))
    for name, limit in export.q_values:
        if (index := table.first_of(name)) is not None:
            reasons[columns.numbers(table, index) > limit] = f"over {limit} in {table.header[index]}"
    for name, pattern, why in () if reading.keep_flagged else reversed(export.flags):
        if (index := table.first_of(name) if name else ids) is not None:
            reasons[_cells_match(table, index, pattern)] = why
    return reasons


def _cells_match(table: Table, index: int, pattern: str) -> Bools:
    codes, cells = pd.factorize(table.series(index))
    return np.asarray(cells.str.fullmatch(pattern, case=False), bool)[codes]


def _scale(export: Export, quantity: str, values: Floats) -> Scale:
    if export is EXPORTS["olink"]:
        return "log" if "npx" in quantity.lower() else "linear" if "quantified" in quantity.lower() else "auto"
    if export is EXPORTS["fragpipe tmt"]:
        # Unlogged, its ratios lie around 1 and its abundances in the thousands. Logged, they lie around 0 and 20.
        return "log" if (values < 0).any() or 4 < np.median(values[values > 0]) < 50 else "linear"
    return "auto"


def _spread(table: Table, export: Export, reading: Reading, labels: pd.Series, kept: Bools) -> tuple[pd.DataFrame, str]:
    """The first of the tool's quantities that the table has for its samples."""
    asked = " +".join(re.findall(r"[^\W_]+", reading.quantity or ""))
    patterns = (rf"{asked} +(.+)", rf"{RUN_NUMBER}(.+) {asked}") if asked else export.wide
    last = table.first_of(export.last_fact) if export.last_fact else None
    start = 0 if last in (None, len(table.header) - 1) else last or 0
    for pattern in map(header_pattern, patterns):
        matches = {
            index: match
            for index, name in enumerate(table.header)
            if name and index >= start and (match := pattern.fullmatch(name))
        }
        # 'X Intensity' is also the end of 'X MaxLFQ Intensity', and 'iBAQ peptides' is no sample.
        names = {match[1] for match in matches.values()}
        longer = {name for name in names if asked and name.rpartition(" ")[0] in names} | {"peptides"}
        numeric, values = read_numbers(
            table, [i for i, match in matches.items() if match[1] not in longer], labels.tolist()
        )
        if numeric and np.nan_to_num(values).any():
            first, samples = matches[numeric[0]], [matches[index][1] for index in numeric]
            _blank_unsure(table, export, samples, values)
            quantity = re.sub(RUN_NUMBER, "", first[0].replace(first[1], ""), count=1).strip(" .:") or "quantities"
            return pd.DataFrame(values.T[kept], labels[kept], samples), quantity
    raise InputError(
        f"{table.origin} has no filled {reading.quantity or export.name} quantity for each sample. Name one with "
        f"--quantity. Its columns: {listing(table.header, 30)}."
    )


def _blank_unsure(table: Table, export: Export, samples: list[str], values: Floats) -> None:
    """A pivot may have a column of q-values for each sample. ``values[sample, row]`` that fail become gaps."""
    places = {bare(re.sub(f"(?i)^{RUN_NUMBER}", "", name)): index for index, name in enumerate(table.header)}
    count = 0
    for name, limit in export.q_values:
        for sample, own in zip(samples, values, strict=True):
            if (index := places.get(bare(sample + name))) is not None:
                failed = (columns.numbers(table, index) > limit) & ~np.isnan(own)
                own[failed], count = np.nan, count + failed.sum()
    if count:
        note(f"{table.origin}: left out {count:,} values whose q-value in their run is too high.")


def _pivoted(
    table: Table, export: Export, reading: Reading, labels: pd.Series, samples: pd.Series, kept: Bools
) -> tuple[pd.DataFrame, str]:
    quantity = _quantity_column(table, export, reading)
    names = samples.unique()
    for name, pattern in () if reading.keep_flagged else export.controls:
        if (index := table.first_of(name)) is not None and (control := _cells_match(table, index, pattern)).any():
            note(f"{table.origin}: dropped the control wells {listing(samples[control].unique(), 3)} (--keep-flagged).")
            kept, names = kept & ~control, names[~np.isin(names, samples[control].unique())]
    cells = pd.DataFrame({"label": labels, "sample": samples, "value": columns.numbers(table, quantity)})[kept]
    if cells.empty:
        raise InputError(f"{table.origin} holds only controls, decoys, contaminants and rows that fail its checks.")
    for name, what in export.warnings:
        if (index := table.first_of(name)) is not None and (
            warned := _cells_match(table, index, ".*warn.*")[kept]
        ).any():
            note(
                f"{table.origin}: {table.header[index]!r} warns of {warned.sum():,} values, which are kept, as "
                f"{export.name} does. They are of {listing(cells[what][warned].value_counts().index, 5)}."
            )
    measured = cells.dropna().drop_duplicates()
    measured["repeat"] = measured.groupby(["label", "sample"], sort=False).cumcount()
    # A few proteins are on several panels: those become rows that share a label. Many are peptides or repeated samples.
    if (twice := measured[measured["repeat"] > 0])["label"].nunique() > cells["label"].nunique() * _FEW * (
        not export.wide
    ):
        label, sample, *_ = twice.iloc[0]
        raise InputError(
            f"{table.origin} has several values of {table.header[quantity]!r} for {label!r} in sample {sample!r}. "
            "Expected one: sum up to proteins or genes first, or give repeated samples their own names."
        )
    rows = pd.concat(
        [cells[["label"]].drop_duplicates().assign(repeat=0), twice[["label", "repeat"]].drop_duplicates()]
    )
    frame = measured.pivot(index=["label", "repeat"], columns="sample", values="value")
    frame = frame.reindex(index=pd.MultiIndex.from_frame(rows), columns=names)
    return frame.droplevel("repeat"), table.header[quantity]


def _quantity_column(table: Table, export: Export, reading: Reading) -> int:
    """By its name, or as the only column of numbers in a plain long table."""
    if export is LONG and reading.quantity is None and table.first_of(*export.values) is None:
        taken = table.first_of(*export.ids), table.first_of(*export.samples)
        numeric = [i for i, name in enumerate(table.header) if name and i not in taken and not table.holds_text(i)]
        if len(numeric) == 1:
            return numeric[0]
    return _column(table, reading.quantity, export.values, "--quantity")
