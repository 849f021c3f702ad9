"""Read the files of new samples as a stored run needs them."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass

import numpy as np

from pathlens.errors import InputError, listing
from pathlens.loaders.cohort.covariates import encode_covariates
from pathlens.loaders.cohort.join import aligned
from pathlens.loaders.cohort.sheets import locate, read_sheet
from pathlens.loaders.tables.formats import Sheets, Tabular
from pathlens.loaders.tables.matrix import read_matrix
from pathlens.models.training.preprocessing import prepare_blocks
from pathlens.platform.runs.prediction import input_values, match_rows
from pathlens.platform.store.run_folder import RunFolder
from pathlens.values.arrays import Floats
from pathlens.values.cohort import Matrix
from pathlens.values.options import Arguments, take
from pathlens.values.prepared import Prepared
from pathlens.values.reading import Reading


@dataclass(frozen=True)
class NewSamples(Reading, Arguments):
    matrix: Tabular | Prepared
    samples: Sheets | None = None
    _: KW_ONLY
    also: Mapping[str, Tabular] | None = None


def read_new(run: RunFolder, matrix: Tabular, new: NewSamples) -> Prepared:
    also, info, fitted = new.also, run.info, run.fitted
    # The choices that give a number its meaning carry over; those about one file's layout do not.
    kept = {name: getattr(info.reading, name) for name in ("zeros", "duplicates", "keep_flagged", "quantity")}
    reading = take(Reading, new.given, kept)
    if set(also or ()) != set(info.matrices):
        raise InputError(
            f"Run {run.info.name!r} takes these further matrices: {listing(info.matrices)}. Give each with --also."
        )

    def fit(turned: Matrix) -> float:
        return float((match_rows(run.network.inputs, info.sources[0], turned.features) >= 0).sum())

    others = [read_matrix((also or {})[name], reading, name=name) for name in info.matrices]
    matrices = aligned([read_matrix(matrix, reading, fit=fit), *others])
    clinical = _clinical(run, matrices[0], new.samples, reading)
    values, absent = input_values(
        run.network, info.sources[0], fitted.preprocessings, fitted.blocks, matrices, clinical
    )
    x = np.where(absent, 0, prepare_blocks(fitted.preprocessings, fitted.blocks, values))
    return Prepared(info.uid, matrices[0].samples, x)


def _clinical(run: RunFolder, matrix: Matrix, samples: Sheets | None, reading: Reading) -> Floats:
    names = [covariate.name for covariate in run.info.covariates]
    if not names:
        return np.empty((0, len(matrix.samples)))
    if samples is None:
        raise InputError(
            f"Run {run.info.name!r} uses the covariates {listing(names)}. Give a sample sheet that has them."
        )
    sheet = read_sheet(samples, reading, names[0])
    listed = locate(matrix.samples, matrix.origin, sheet, reading)
    if unlisted := [name for name, rows in zip(matrix.samples, listed, strict=True) if not rows]:
        raise InputError(
            f"{sheet.origin} does not list {listing(unlisted, 3)}. Add them; their covariates may be empty."
        )
    return encode_covariates(sheet, run.info.covariates)[:, [rows[0] for rows in listed]]
