"""Which samples come from one patient, and which from one batch, as far as titles and TCGA's barcodes tell."""

import hashlib
import re
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from pathlens.errors import InputError, listing
from pathlens.loaders.cohort import columns
from pathlens.loaders.cohort.sample_names import tcga_patient
from pathlens.loaders.tables.table import Table, canonical
from pathlens.progress import note
from pathlens.values.arrays import Floats, Ints
from pathlens.values.cohort import Batch, Matrix, Outcome

NONE = "none"
MAX_BATCHES = 100
_PATIENT = re.compile(
    r"(_|bcr_|characteristics\[)?"
    r"(patient|subject|donor|participant|individual|person|volunteer|case|animal|mouse|pair"
    r"|bio(logical)?[ ._-]?rep(licate)?)"
    r"[ ._-]?((submitter_)?id|no|nr|number|code|barcode)?\]?"
)
_BATCH = {"batch", "batches", "plate", "plex", "flowcell", "lane", "chip", "slide"}


def patient_column(sheet: Table, group: str | None, outcome: Outcome) -> int | None:
    """The column named, or else the one named like patients that has the fewest of them."""
    if group is not None:
        return None if canonical(group) == NONE else sheet.find(group)
    counts = {}
    for index in (index for index, name in enumerate(sheet.header) if _PATIENT.fullmatch(canonical(name))):
        cells = pd.Series(columns.categories(sheet, index))
        count = cells[cells != ""].nunique()
        # A column that says patient or control holds no patients' ids.
        is_outcome = outcome.kind == "classes" and count <= len(outcome.classes) and _nested(cells, outcome.values)
        if count > min(2, len(cells) // 8) and not is_outcome:
            counts[index] = count
    return min(counts, key=counts.__getitem__, default=None)


def _nested(names: pd.Series, values: Floats) -> bool:
    return bool((pd.Series(values).groupby(names.to_numpy()).nunique() <= 1).all())


def fingerprints(values: Floats) -> list[str]:
    """Equal for samples with the same values, in any order. Empty if they are so few that they may agree by chance."""
    distinct = (np.sort(column[~np.isnan(column)].astype(np.float32)) for column in values.T)
    return [
        hashlib.sha1(column.tobytes()).hexdigest() if len(np.unique(column[:: max(1, len(column) // 200)])) > 10 else ""
        for column in distinct
    ]


def group_samples(matrix: Matrix, owners: list[str]) -> Ints:
    """Samples belong together if they share a patient, a TCGA barcode's patient, or all their measurements."""
    # Row by row too, since quantile normalisation gives all samples the same values in another order.
    twins = [
        f"{mark}{hash(column.tobytes())}" if mark else ""
        for mark, column in zip(fingerprints(matrix.values), matrix.values.T, strict=True)
    ]
    repeated = pd.Series(twins).duplicated(keep=False) & (pd.Series(twins) != "")
    if repeated.any():
        names = listing(np.array(matrix.samples)[repeated])
        note(f"Some samples are identical under several names, and count as one patient: {names}.")
    keys = np.array([owners, [tcga_patient(name) for name in matrix.samples], twins], object)
    kinds, samples = np.nonzero(keys != "")
    named = np.array([f"{kind} {key}" for kind, key in zip(kinds, keys[kinds, samples], strict=True)], object)
    marks = len(owners) + pd.factorize(named)[0]
    size = len(owners) + len(marks)
    links = sparse.coo_array((np.ones(len(marks)), (samples, marks)), (size, size))
    return pd.factorize(connected_components(links, directed=False)[1][: len(owners)])[0]


def is_batch_name(name: str) -> bool:
    return bool(_BATCH & set(columns.words(name)))


def read_batches(sheet: Table, asked: str | None, taken: set[str], rows: Ints) -> tuple[Batch, ...]:
    """Of those ``rows``: the columns asked for, or else those named like batches that are not ``taken`` already."""
    if asked is not None and canonical(asked) == NONE:
        return ()
    if asked is None:
        indexes = [index for index, name in enumerate(sheet.header) if is_batch_name(name) and name not in taken]
    else:
        indexes = [sheet.find(name.strip()) for name in ([asked] if asked in sheet.header else asked.split(","))]
    batches = []
    for index in indexes:
        numbers, levels = pd.factorize(np.array(columns.categories(sheet, index), object)[rows], sort=True)
        # A position on a plate, of which most samples have their own, is no batch.
        if asked is not None or 1 < len(levels) <= len(rows) / 2:
            if len(levels) > MAX_BATCHES:
                raise InputError(
                    f"{sheet.header[index]!r} has {len(levels):,} batches, and the limit is {MAX_BATCHES}. Name a "
                    "coarser column with --batch, or pass --batch none."
                )
            batches.append(Batch(sheet.header[index], numbers, tuple(levels)))
    return tuple(batches)


def read_sites(sheet: Table, asked: str, rows: Ints, lenient: bool) -> Batch:
    """Of those ``rows``. Sites are batches that are also left out in turn, unless the reading is ``lenient``."""
    sites = replace(read_batches(sheet, sheet.header[sheet.find(asked)], set(), rows)[0], is_site=True)
    if lenient:
        return replace(sites, is_site=False)
    if "" in sites.levels:
        raise InputError(
            f"{(sites.numbers == sites.levels.index('')).sum():,} samples have no {sites.name!r} in {sheet.origin}. "
            "Fill it in, or leave them out with --where."
        )
    if len(sites.levels) < 2:
        raise InputError(f"--site needs two sites, and all samples have {sites.name!r} {sites.levels[0]!r}.")
    return sites
