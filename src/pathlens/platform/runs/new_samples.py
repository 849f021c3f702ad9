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
from pathlens.models.training.preprocessing import prepare_blocks, with_zeros_as_gaps
from pathlens.platform.runs.prediction import check_levels, input_values, match_rows
from pathlens.platform.store.run_folder import RunFolder
from pathlens.values.arrays import Floats
from pathlens.values.cohort import Matrix
from pathlens.values.options import Arguments, same_as, take
from pathlens.values.prepared import Prepared
from pathlens.values.reading import Reading
from pathlens.values.settings import Settings


@dataclass(frozen=True)
class NewSamples(Reading, Arguments):
    matrix: Tabular | Prepared
    samples: Sheets | None = None
    _: KW_ONLY
    also: Mapping[str, Tabular] | None = None
    align: bool = same_as(Settings, "align")


@dataclass(frozen=True)
class Given:
    """New samples as they were read, with their covariates' ``clinical[row, sample]``."""

    matrices: list[Matrix]
    clinical: Floats
    align: bool

    @property
    def rows(self) -> int:
        return sum(len(matrix.features) for matrix in self.matrices)


def read_new(run: RunFolder, matrix: Tabular, new: NewSamples) -> Given:
    also, info = new.also, run.info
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
    if info.method > 2:  # An older run predicts as it did.
        matrices = [with_zeros_as_gaps(each, info.settings.scale) for each in matrices]
    return Given(matrices, _clinical(run, matrices[0], new.samples, reading), bool(new.align))


def as_inputs(run: RunFolder, given: Given) -> Prepared:
    info, fitted, matrices = run.info, run.fitted, given.matrices
    values, absent = input_values(
        run.network, info.sources[0], fitted.preprocessings, fitted.blocks, matrices, given.clinical, align=given.align
    )
    x = np.where(absent, 0, prepare_blocks(fitted.preprocessings, fitted.blocks, values))
    if info.method > 1:  # An older run predicts all that it did.
        check_levels(fitted.preprocessings, fitted.blocks, absent, matrices, fitted.inputs, x)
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
