"""Apply a run's ensemble to new samples."""

import numpy as np
import pandas as pd

from pathlens.errors import InputError, listing
from pathlens.loaders.identifiers import describe_feature
from pathlens.loaders.matrix import settled
from pathlens.loaders.table import fold
from pathlens.models.preprocessing import prepare
from pathlens.models.scales import on_scale
from pathlens.progress import note
from pathlens.values.arrays import Floats, Ints
from pathlens.values.cohort import Matrix
from pathlens.values.fitted import Preprocessing
from pathlens.values.knowledge import Source
from pathlens.values.network import Network

LEAST_PRESENT = 0.5


def match_rows(network: Network, source: Source, labels: tuple[str, ...]) -> Ints:
    """For each input, the row with its label, or else the only row for the same molecules, or else -1."""
    by_label = {fold(label): row for row, label in enumerate(labels)}
    rows = np.array([by_label.get(fold(feature.label), -1) for feature in network.inputs])
    if rows.min() < 0:
        by_molecules: dict[tuple[str, ...], list[int]] = {}
        for row in sorted(set(range(len(labels))) - set(rows.tolist())):
            by_molecules.setdefault(describe_feature(labels[row], source.namespaces).molecules, []).append(row)
        inputs = pd.Series([feature.molecules for feature in network.inputs])
        for index in np.flatnonzero((rows < 0) & ~inputs.duplicated(keep=False)):
            if len(found := by_molecules.get(inputs[index], [])) == 1:
                rows[index] = found[0]
    return rows


def facing(network: Network, source: Source, matrix: Matrix) -> Matrix:
    """The matrix turned so that the network's inputs are its rows."""
    turns = (matrix, matrix.transposed())
    return settled(max(turns, key=lambda turned: (match_rows(network, source, turned.features) >= 0).sum()))


def scaled_inputs(network: Network, source: Source, preprocessing: Preprocessing, matrix: Matrix) -> Floats:
    """``[sample, input]``. An input that the matrix lacks takes its training mean, and so argues for no class."""
    rows = match_rows(network, source, matrix.features)
    absent = [feature.name for feature, row in zip(network.inputs, rows, strict=True) if row < 0]
    if len(absent) > (1 - LEAST_PRESENT) * len(rows):
        raise InputError(
            f"{matrix.origin} has {len(rows) - len(absent):,} of the run's {len(rows):,} features, and at least "
            f"{LEAST_PRESENT:.0%} are needed. It lacks {listing(absent, 5)}."
        )
    if absent:
        note(f"{matrix.origin} lacks {len(absent):,} of the run's {len(rows):,} features: {listing(absent, 5)}.")
    values = np.where(rows[:, None] < 0, np.nan, matrix.values[rows])
    if empty := [matrix.samples[column] for column in np.flatnonzero(np.isnan(values).all(0))]:
        raise InputError(f"{matrix.origin}: none of the run's features is measured in {listing(empty)}. Remove them.")
    x = prepare(preprocessing, on_scale(preprocessing, values, matrix.samples, matrix.origin))
    x[:, rows < 0] = 0
    return x
