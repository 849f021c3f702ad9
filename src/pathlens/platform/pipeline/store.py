"""Store: the stages' values as a run's folder, which the workspace then writes to the graph."""

import uuid
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd

from pathlens.models.statistics.replication import count_replicated
from pathlens.platform.pipeline.describe import Analysis
from pathlens.platform.pipeline.kinds import KINDS
from pathlens.platform.pipeline.markers import activity_table, marker_table, rand_indices
from pathlens.platform.pipeline.validate import Validation
from pathlens.platform.runs.panels import choose_panel, gives_panel
from pathlens.platform.runs.run import Run
from pathlens.platform.runs.sample_tables import activities_of, batch_table, prediction_table
from pathlens.platform.store.run_folder import save_run
from pathlens.platform.store.run_store import store_run
from pathlens.values.fitted import HeldOut, Routes
from pathlens.values.network import SUPPORTED, Network
from pathlens.values.run import METHOD, RunInfo, layers_of


@dataclass(frozen=True)
class Record:
    """All that a run's folder holds. Once it is made, the cohort's matrices free their memory for the report."""

    info: RunInfo
    network: Network
    tables: dict[str, pd.DataFrame]
    arrays: Mapping[str, object]
    name: str
    replaces: bool


def record(
    analysis: Analysis, details: pd.DataFrame, validation: Validation, replication: pd.DataFrame | None
) -> Record:
    study, built, learnt = analysis.plan.study, analysis.built, analysis.learnt
    weights, markers, structure = activity_table(analysis), marker_table(analysis), built.structure
    held_out = HeldOut(learnt.split.folds, np.array(list(validation.predicted.values())), learnt.losses)
    activities = pd.DataFrame(activities_of(weights, learnt.split.views[-1])).rename(columns=str)
    tables = {
        "features": built.features,
        "samples": _samples(analysis, validation),
        "others": pd.DataFrame(map(vars, built.others), columns=["label", "name", "molecules", "aliases"]),
        "details": details,
        "biomarkers": markers,
        "activity_weights": weights,
        "activities": activities,
        **KINDS[study.settings.model].own_tables(structure, analysis.importances.flow),
    }
    arrays = {
        **{f"preprocessing_{block}": each for block, each in enumerate(learnt.fitted.preprocessings)},
        **{f"tests_{contrast}": each.of_rows(built.rows) for contrast, each in enumerate(analysis.associations.tests)},
        "weights": learnt.fitted.weights,
        "routes": None if learnt.learner.routes is None else Routes(learnt.learner.routes),
        "inputs": learnt.fitted,
        "levels": analysis.levels,
        "held_out": held_out,
        "importances": analysis.importances,
        "topology": structure.topology,
    }
    info = _info(analysis, details, validation, *rand_indices(analysis, markers))
    if replication is not None:
        tables["replication"], info = replication, replace(info, replication=count_replicated(replication))
    samples = learnt.split.samples
    if study.settings.panel and gives_panel(info, samples.batches):
        about = structure.network.inputs, learnt.fitted, analysis.levels, held_out, samples.outcome, samples.groups
        info = replace(info, panel=choose_panel(info, *about, samples.batches, study.settings.panel))
    name = study.naming.name or f"{study.stem}-{study.cohort.outcome.name}"
    return Record(info, structure.network, tables, arrays, name, study.naming.replace and study.naming.name is not None)


def store(run: Record, meanwhile: Callable[[Run], object]) -> Run:
    def save(folder: Path, name: str) -> None:
        save_run(folder, replace(run.info, name=name), run.network, run.tables, run.arrays)

    return Run(store_run(run.name, save, replace=run.replaces, meanwhile=lambda folder: meanwhile(Run(folder))))


def _samples(analysis: Analysis, validation: Validation) -> pd.DataFrame:
    study, split = analysis.plan.study, analysis.learnt.split
    outcome, names = split.samples.outcome, dict(enumerate(split.samples.outcome.classes))
    described = {
        "sample": (*study.cohort.samples, *(study.tested.samples if study.tested else ())),
        "split": np.where(split.folds == split.final, "test", np.where(outcome.known, "cv", "censored")),
        "patient": split.samples.groups,
        "fold": split.folds,
        "outcome": pd.Series(outcome.values).map(names) if outcome.kind == "classes" else outcome.values,
        "time": outcome.times,
        "event": outcome.events,
    }
    of_training = {
        **batch_table(study.cohort),
        "detected": analysis.associations.filled,
        "shift": analysis.levels.shifts[0, : len(study.cohort.samples)],
    }
    predicted = prediction_table(
        outcome.kind, outcome.classes, validation.predicted[study.settings.model], split.priors
    )
    return pd.concat([pd.DataFrame(described).dropna(axis=1, how="all"), predicted, pd.DataFrame(of_training)], axis=1)


def _info(
    analysis: Analysis,
    details: pd.DataFrame,
    validation: Validation,
    rand_by_importance: float | None,
    rand_by_de_score: float | None,
) -> RunInfo:
    study, samples, built = analysis.plan.study, analysis.learnt.split.samples, analysis.built
    network, outcome = built.structure.network, study.cohort.outcome
    importance = analysis.importances.importance.mean(0)[: len(network.inputs)]
    absent = np.flatnonzero([] if samples.absent is None else samples.absent)
    more = 0, len(built.others)
    shown, layers = (
        np.pad(network.shown == np.arange(len(network.ids)), more, constant_values=True),
        np.pad(network.layers, more),
    )
    supported = np.bincount(layers, shown & (details["q"] < SUPPORTED)).tolist() if "q" in details else []
    return RunInfo(
        name="",
        uid=uuid.uuid4().hex,
        created=datetime.now(UTC).isoformat(timespec="milliseconds"),
        version=version("pathlens"),
        method=METHOD,
        design=(*analysis.plan.statement, *analysis.associations.statement, *built.statement),
        paired=analysis.plan.paired,
        adjusted_for=(
            *(each.name for each in study.cohort.covariates),
            *(each.name + " (an inferred batch)" * each.is_inferred for each in study.cohort.batches),
        ),
        rows_tested=len(built.rows),
        findings=tuple(sum(leader.supported for leader in each.leaders) for each in analysis.findings.accounts),
        steered=analysis.learnt.learner.routes is not None,
        target=outcome.name,
        kind=outcome.kind,
        classes=outcome.classes,
        covariates=study.cohort.covariates if samples.covariates else (),
        matrices=study.further,
        censored=int((~outcome.known).sum()),
        group_column=study.cohort.group_column,
        features_given=len(built.features),
        features_used=len(network.inputs),
        sources=built.structure.sources,
        question=study.question,
        reading=study.reading,
        settings=study.settings,
        layers=layers_of(network),
        models=tuple(validation.predicted),
        cv=validation.cv,
        test=validation.test,
        sites=validation.sites,
        replication=None,
        panel=None,
        absent=tuple(network.names[index] for index in absent[np.argsort(-importance[absent])]),
        absent_share=float(importance[absent].sum() / (importance.sum() or 1)),
        supported=tuple(map(int, supported)),
        head_flow=tuple(map(tuple, analysis.importances.head_flow.tolist())),
        rand_by_importance=rand_by_importance,
        rand_by_de_score=rand_by_de_score,
    )
