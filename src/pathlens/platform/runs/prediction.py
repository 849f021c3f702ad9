"""Bring new samples to a run's inputs."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from pathlens.errors import InputError, listing
from pathlens.loaders.cohort.columns import class_key
from pathlens.loaders.cohort.patients import fingerprints
from pathlens.loaders.genes.identifiers import describe_feature
from pathlens.loaders.tables.rodent_labels import without_symbol
from pathlens.loaders.tables.table import canonical
from pathlens.models.statistics import likeness
from pathlens.models.training.preprocessing import CLINICAL, fit_blocks, logged, prepare_blocks
from pathlens.models.training.scales import check_level, on_scale
from pathlens.models.training.split import Samples
from pathlens.progress import note
from pathlens.values.arrays import Bools, Floats, Ints
from pathlens.values.cohort import Cohort, Matrix, Outcome
from pathlens.values.fitted import Preprocessing
from pathlens.values.knowledge import Feature, Source
from pathlens.values.network import Network
from pathlens.values.settings import Settings

LEAST_PRESENT = 0.5


def match_rows(inputs: Sequence[Feature], source: Source, labels: Sequence[str]) -> Ints:
    """For each input, the row with its label, or else the only row for the same molecules and site, or else -1."""
    by_label = {canonical(spelled(label)): row for spelled in (without_symbol, str) for row, label in enumerate(labels)}
    rows = np.array([by_label.get(canonical(feature.label), -1) for feature in inputs])

    def meaning(feature: Feature) -> object:
        return feature.molecules, canonical(feature.name.partition(" [")[2])

    if rows.min() < 0:
        others = sorted(set(range(len(labels))) - set(rows.tolist()))
        given = pd.Series(others, [meaning(describe_feature(labels[row], source.namespaces)) for row in others], object)
        unique = dict(given[~given.index.duplicated(keep=False)].items())
        wanted = pd.Series([meaning(feature) for feature in inputs])
        for index in np.flatnonzero((rows < 0) & ~wanted.duplicated(keep=False)):
            rows[index] = unique.get(wanted[index], -1)
    return rows


def input_values(
    network: Network,
    source: Source,
    fitted: Sequence[Preprocessing],
    blocks: Ints,
    matrices: Sequence[Matrix],
    clinical: Floats,
    *,
    align: bool,
) -> tuple[Floats, Bools]:
    """``values[input + covariate, sample]`` on the run's scale, and which rows the matrices lack."""
    if len(matrices) != len(fitted) - 1:
        raise InputError(
            f"The run takes {len(fitted) - 1} matrices, not {len(matrices)}. Give the others as in training."
        )
    values, absent = np.empty((len(blocks), len(matrices[0].samples))), np.zeros(len(blocks), bool)
    values[blocks == CLINICAL] = clinical
    for block, matrix in enumerate(matrices):
        inputs = [network.inputs[index] for index in np.flatnonzero(blocks == block)]
        rows = match_rows(inputs, source, matrix.features)
        lacking = [feature.name for feature, row in zip(inputs, rows, strict=True) if row < 0]
        if len(lacking) > (1 - LEAST_PRESENT) * len(rows):
            raise InputError(
                f"{matrix.origin} has {len(rows) - len(lacking):,} of the run's {len(rows):,} features, and at least "
                f"{LEAST_PRESENT:.0%} are needed. It lacks {listing(lacking, 5)}."
            )
        if lacking:
            note(f"{matrix.origin} lacks {len(lacking):,} of the run's {len(rows):,} features: {listing(lacking, 5)}.")
        given = np.where(rows[:, None] < 0, np.nan, matrix.values[rows])
        if empty := [matrix.samples[column] for column in np.flatnonzero(np.isnan(given).all(0))]:
            raise InputError(
                f"{matrix.origin}: none of the run's features is measured in {listing(empty)}. Remove them."
            )
        values[blocks == block], absent[blocks == block] = (
            on_scale(fitted[block], given, matrix, align=align),
            rows < 0,
        )
    return values, absent


def check_levels(
    fitted: Sequence[Preprocessing],
    blocks: Ints,
    absent: Bools,
    matrices: Sequence[Matrix],
    trained: Floats,
    new: Floats,
) -> None:
    """Of each matrix that the run does not normalise. ``trained`` and ``new`` are prepared inputs."""
    for block, matrix in enumerate(matrices):
        if not fitted[block].normalisation:
            inputs = (blocks == block) & ~absent
            check_level(trained[:, inputs], new[:, inputs], matrix.origin)


def with_test_cohort(
    samples: Samples, owners: Sequence[str] | None, tested: Cohort, network: Network, source: Source, settings: Settings
) -> Samples:
    """The training samples, then the test cohort's. With their ``owners``, no patient may be in both."""
    fitted = fit_blocks(samples.values, np.flatnonzero(samples.outcome.known), samples.blocks, samples.scales, settings)
    values, absent = input_values(
        network, source, fitted, samples.blocks, tested.matrices, tested.clinical, align=settings.align
    )
    if not all(each.normalisation for each in fitted[:-1]):
        both = (prepare_blocks(fitted, samples.blocks, each) for each in (samples.values, values))
        check_levels(fitted, samples.blocks, absent, tested.matrices, *both)
    shared = ~absent & (samples.blocks != CLINICAL)
    seen = dict(zip(fingerprints(samples.values[shared]), samples.values[shared].T, strict=True))
    twice = [
        name
        for name, mark, column in zip(tested.samples, fingerprints(values[shared]), values[shared].T, strict=True)
        if mark and mark in seen and np.allclose(seen[mark], column, equal_nan=True)
    ]
    if twice:
        raise InputError(
            f"{len(twice):,} test samples are identical to training samples: {listing(twice, 3)}. Remove them."
        )
    if owners is not None:
        first = shared & (samples.blocks == 0)
        logs = logged(fitted[0], np.column_stack([samples.values, values])[samples.blocks == 0])[
            first[samples.blocks == 0]
        ]
        _refuse_shared_patients(logs, owners, tested)
    return replace(
        samples,
        values=np.column_stack([samples.values, values]),
        outcome=_joined(samples.outcome, tested.outcome),
        groups=np.append(samples.groups, tested.groups + samples.groups.max() + 1),
        tested=len(tested.samples),
        absent=absent,
    )


def _refuse_shared_patients(logs: Floats, owners: Sequence[str], tested: Cohort) -> None:
    """Two hospitals may both number their patients from 1, so a shared number counts only if the samples are alike."""
    x = likeness.profiles(likeness.levelled(logs))
    old, new = x[: len(owners)], x[len(owners) :]
    ids = [
        pd.DataFrame({"id": list(map(canonical, each))}).query("id != ''").reset_index()
        for each in (tested.owners, owners)
    ]
    pairs = ids[0].merge(ids[1], on="id")
    same = sparse.coo_array((np.ones(len(pairs)), (pairs["index_x"], pairs["index_y"])), (len(new), len(old)))
    if len(pairs) and (
        not pairs["id"].str.isdecimal().all() or likeness.are_related(new - new.mean(0), old - old.mean(0), same)
    ):
        names = dict.fromkeys(tested.owners[row] for row in pairs["index_x"])
        cause = f"{len(names):,} patients of the test cohort are also in training: {listing(names, 3)}"
    elif (
        len(logs) >= likeness.LEAST_ROWS
        and len(rows := likeness.near_copies(new, old, likeness.usual_distance(old) / 2)[0]) > len(new) / 10
    ):
        names = dict.fromkeys(tested.samples[row] for row in rows)
        cause = f"{len(names):,} test samples are near-copies of training samples: {listing(names, 3)}"
    else:
        return
    raise InputError(f"{cause}. Remove them from one cohort; or, if they are other people, pass --group none.")


def _joined(own: Outcome, tested: Outcome) -> Outcome:
    values, keys = tested.values, [class_key(name) for name in own.classes]
    if own.kind == "classes":
        if unknown := [name for name in tested.classes if class_key(name) not in keys]:
            raise InputError(f"The test sheet has classes that training lacks: {listing(unknown)}.")
        values = np.array([keys.index(class_key(name)) for name in tested.classes], float)[values.astype(int)]
    parts = zip((own.values, own.times, own.events), (values, tested.times, tested.events), strict=True)
    return Outcome(own.kind, own.name, own.classes, *map(np.concatenate, parts))
