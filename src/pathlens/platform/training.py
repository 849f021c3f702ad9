"""The main job: from a matrix and an outcome to a stored, explained run."""

import uuid
from dataclasses import replace as changed
from datetime import UTC, datetime
from importlib.metadata import version
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from pathlens.errors import InputError, listing
from pathlens.loaders.cohort import class_key, read_cohort
from pathlens.loaders.formats import Tabular
from pathlens.models.binn.learner import BinnLearner
from pathlens.models.metrics import class_metrics
from pathlens.models.objective import probabilities
from pathlens.models.preprocessing import (
    PAPER_MINIMUM,
    detected,
    fit_preprocessing,
    is_linear,
    quantified_in_each_class,
    unusable_rows,
)
from pathlens.models.study import study
from pathlens.platform import run_folder
from pathlens.platform.masking import build_network
from pathlens.platform.prediction import scaled_inputs
from pathlens.platform.run import Run, prediction_table
from pathlens.platform.run_store import check_name, store_run
from pathlens.progress import note
from pathlens.values.arrays import Ints
from pathlens.values.cohort import Cohort
from pathlens.values.network import Network
from pathlens.values.run import RunInfo, Score, layers_of
from pathlens.values.settings import Settings, choose_settings

MAX_CLASSES = 50
LEAST_PER_CLASS = 3


def train(
    matrix: Tabular,
    samples: Tabular,
    *,
    target: str,
    name: str | None = None,
    group: str | None = None,
    test: tuple[Tabular, Tabular] | None = None,
    source: str | None = None,
    preset: str = "default",
    replace: bool = False,
    **settings: object,
) -> Run:
    """Cross-validate a BINN (Hartman et al. 2023), then fit, explain and store an ensemble on all samples.

    ``matrix`` has measurements and ``samples`` a row per sample, with its class in the column ``target``. Each is
    a path, a DataFrame or AnnData. ``group`` names the column of patients, and ``test`` a second matrix and sheet
    on which the final ensemble is scored. Further keywords are fields of `Settings`.
    """
    chosen = choose_settings(preset, **settings)
    cohort = read_cohort(matrix, samples, target, group)
    chosen = _fit_to_cohort(chosen, cohort)
    tested = None if test is None else read_cohort(*test, target, group)
    test_labels = None if tested is None else _test_labels(cohort, tested)
    if name is not None:
        check_name(name, replace=replace)

    reasons = _reasons(cohort, chosen)
    labels = [label for label, reason in zip(cohort.matrix.features, reasons, strict=True) if not reason]
    network, used = build_network(labels, source, chosen)
    features = _feature_table(cohort, reasons, network)
    left_out = ", ".join(
        f"{count:,} {why}" for why, count in features["status"].value_counts().items() if why != "used"
    )
    note(f"{used} takes {len(network.inputs):,} of {cohort.rows_given:,} rows. Left out: {left_out or 'none'}.")
    values = cohort.matrix.values[pd.Index(cohort.matrix.features).get_indexer(network.ids[: len(network.inputs)])]
    if is_linear(values, chosen):
        note("The values are linear, so their log2 is used, and zeros count as missing.")
    # A test cohort that cannot be used is refused before the training, not after it.
    preprocessing = fit_preprocessing(values, chosen, cohort.labels)
    test_x = None if tested is None else scaled_inputs(network, used, preprocessing, tested.matrix)

    learner = BinnLearner(network, len(cohort.classes), chosen)
    fitted, held_out, importances = study(learner, values, cohort.labels, cohort.groups, chosen)
    scores = {"cv": class_metrics(cohort.labels, held_out.predictions, held_out.folds), "test": {}}
    if test_x is not None and test_labels is not None:
        chances = probabilities(learner.loss, learner.outputs(fitted.weights, test_x))
        scores["test"] = class_metrics(test_labels, chances, np.zeros_like(test_labels))
    described = {
        "sample": cohort.matrix.samples,
        "class": np.array(cohort.classes)[cohort.labels],
        "patient": cohort.groups,
        "fold": held_out.folds,
    }
    sample_table = pd.concat([pd.DataFrame(described), prediction_table(cohort.classes, held_out.predictions)], axis=1)

    def save(folder: Path, name: str) -> None:
        info = RunInfo(
            name=name,
            uid=uuid.uuid4().hex,
            created=datetime.now(UTC).isoformat(timespec="milliseconds"),
            version=version("pathlens"),
            model="binn",
            target=cohort.target,
            classes=cohort.classes,
            samples=len(cohort.labels),
            patients=len(set(cohort.groups)),
            group_column=cohort.group_column,
            features_given=cohort.rows_given,
            features_used=len(network.inputs),
            sources=(used,),
            settings=chosen,
            layers=layers_of(network),
            cv=tuple(Score("binn", *score) for score in scores["cv"].items()),
            test=tuple(Score("binn", *score) for score in scores["test"].items()),
            head_flow=tuple(map(tuple, importances.head_flow.tolist())),
        )
        run_folder.save_info(folder, info)
        run_folder.save_network(folder, network)
        run_folder.save_tables(folder, features=features, samples=sample_table)
        parts = {"preprocessing": fitted.preprocessing, "weights": fitted.weights, "inputs": fitted}
        run_folder.save_arrays(folder, **parts, held_out=held_out, importances=importances)

    stem = Path(matrix).name.partition(".")[0] if isinstance(matrix, str | PathLike) else "run"
    return Run(store_run(name or f"{stem}-{cohort.target}", save, replace=replace and name is not None))


def _fit_to_cohort(settings: Settings, cohort: Cohort) -> Settings:
    """Refuse an outcome that cannot be learned, and make no more folds than the smallest class has patients."""
    patients = {name: len(set(cohort.groups[cohort.labels == index])) for index, name in enumerate(cohort.classes)}
    if not 2 <= len(patients) <= MAX_CLASSES:
        raise InputError(
            f"Expected 2 to {MAX_CLASSES} classes in {cohort.target!r}, found {len(patients):,}: {listing(patients)}."
        )
    if rare := [f"{name!r} ({count})" for name, count in patients.items() if count < LEAST_PER_CLASS]:
        raise InputError(
            f"Each class of {cohort.target!r} needs {LEAST_PER_CLASS} patients; too few have {listing(rare)}. "
            "Correct those labels, or leave them empty."
        )
    counts = zip(cohort.classes, np.bincount(cohort.labels), strict=True)
    note(f"{len(cohort.labels):,} samples: {listing((f'{count:,} {name!r}' for name, count in counts), 12)}.")
    if cohort.group_column:
        note(f"Samples of one {cohort.group_column!r} ({len(set(cohort.groups)):,} in all) stay in one fold.")
    if (least := min(patients.values())) < settings.folds:
        note(f"The smallest class has {least} patients, so there are {least} folds.")
    return changed(settings, folds=min(settings.folds, least))


def _test_labels(cohort: Cohort, tested: Cohort) -> Ints:
    """The test samples' classes in the run's numbering."""
    known = [class_key(name) for name in cohort.classes]
    if unknown := [name for name in tested.classes if class_key(name) not in known]:
        raise InputError(f"The test sheet has classes that training lacks: {listing(unknown)}.")
    columns = {name: column for column, name in enumerate(cohort.matrix.samples)}
    if twice := [
        name
        for column, name in enumerate(tested.matrix.samples)
        if name in columns
        and np.array_equal(
            np.sort(tested.matrix.values[:, column]), np.sort(cohort.matrix.values[:, columns[name]]), True
        )
    ]:
        raise InputError(f"{len(twice):,} test samples are training samples too: {listing(twice, 3)}.")
    return np.array([known.index(class_key(name)) for name in tested.classes])[tested.labels]


def _reasons(cohort: Cohort, settings: Settings) -> list[str]:
    """Why each row's values rule it out, or an empty string."""
    values = cohort.matrix.values
    reasons = np.array(unusable_rows(values, settings), object)
    if settings.preparation == "paper":
        enough = quantified_in_each_class(detected(values, is_linear(values, settings)), cohort.labels)
        reasons[~enough & (reasons == "")] = f"in fewer than {PAPER_MINIMUM} samples of a class"
    if reasons.all():
        raise InputError(f"Every row of {cohort.matrix.origin} is {listing(set(reasons))}.")
    return reasons.tolist()


def _feature_table(cohort: Cohort, reasons: list[str], network: Network) -> pd.DataFrame:
    inputs = {feature.label: feature for feature in network.inputs}
    rows = [
        (label, inputs[label].name, ";".join(inputs[label].molecules), "used")
        if label in inputs
        else (label, "", "", reason or "in no pathway")
        for label, reason in zip(cohort.matrix.features, reasons, strict=True)
    ]
    return pd.DataFrame(rows, columns=["id", "name", "molecules", "status"])
