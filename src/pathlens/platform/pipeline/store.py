"""Store: the stages' values as a run's folder, which the workspace then writes to the graph."""

import uuid
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd

from pathlens.platform.pipeline.associate import Associations
from pathlens.platform.pipeline.build import Built
from pathlens.platform.pipeline.explain import Explained
from pathlens.platform.pipeline.find import Findings
from pathlens.platform.pipeline.kinds import KINDS
from pathlens.platform.pipeline.learn import Learnt
from pathlens.platform.pipeline.read import Study
from pathlens.platform.pipeline.validate import Validation
from pathlens.platform.runs.run import Run, prediction_table
from pathlens.platform.store.run_folder import save_run
from pathlens.platform.store.run_store import store_run
from pathlens.values.fitted import HeldOut, Levels
from pathlens.values.network import SUPPORTED
from pathlens.values.run import RunInfo, layers_of


@dataclass(frozen=True)
class Results:
    study: Study
    built: Built
    learnt: Learnt
    associations: Associations
    explained: Explained
    findings: Findings
    validation: Validation


def store(results: Results) -> Run:
    study, naming = results.study, results.study.naming
    wanted = naming.name or f"{study.stem}-{study.cohort.outcome.name}"
    return Run(store_run(wanted, partial(_save, results), replace=naming.replace and naming.name is not None))


def _save(results: Results, folder: Path, name: str) -> None:
    structure, learnt, explained = results.built.structure, results.learnt, results.explained
    tables = {
        "features": results.built.features,
        "samples": _samples(results),
        "details": results.findings.details,
        "biomarkers": results.findings.markers,
        **KINDS[results.study.settings.model].own_tables(structure, explained.importances.flow),
    }
    predicted = np.array(list(results.validation.predicted.values()))
    arrays = {
        **{f"preprocessing_{block}": each for block, each in enumerate(learnt.fitted.preprocessings)},
        "weights": learnt.fitted.weights,
        "inputs": learnt.fitted,
        "levels": Levels(results.associations.levels),
        "held_out": HeldOut(learnt.split.folds, predicted, explained.held_out, learnt.losses),
        "importances": explained.importances,
        "evidence": explained.evidence,
        "topology": structure.topology,
    }
    save_run(folder, _info(results, name), structure.network, tables, arrays)


def _samples(results: Results) -> pd.DataFrame:
    study, split = results.study, results.learnt.split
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
    predicted = prediction_table(outcome.kind, outcome.classes, results.validation.predicted[study.settings.model])
    return pd.concat([pd.DataFrame(described).dropna(axis=1, how="all"), predicted], axis=1)


def _info(results: Results, name: str) -> RunInfo:
    study, samples, explained = results.study, results.learnt.split.samples, results.explained
    network, evidence, outcome = results.built.structure.network, explained.evidence, study.cohort.outcome
    importance = explained.importances.importance.mean(0)[: len(network.inputs)]
    absent = np.flatnonzero([] if samples.absent is None else samples.absent)
    shown = network.shown == np.arange(len(network.ids))
    supported = [] if evidence is None else np.bincount(network.layers, shown & (evidence.q[-1] < SUPPORTED)).tolist()
    return RunInfo(
        name=name,
        uid=uuid.uuid4().hex,
        created=datetime.now(UTC).isoformat(timespec="milliseconds"),
        version=version("pathlens"),
        target=outcome.name,
        kind=outcome.kind,
        classes=outcome.classes,
        covariates=study.cohort.covariates if samples.covariates else (),
        matrices=study.further,
        censored=int((~outcome.known).sum()),
        group_column=study.cohort.group_column,
        features_given=len(results.built.features),
        features_used=len(network.inputs),
        sources=results.built.structure.sources,
        question=study.question,
        reading=study.reading,
        settings=study.settings,
        layers=layers_of(network),
        models=tuple(results.validation.predicted),
        cv=results.validation.cv,
        test=results.validation.test,
        absent=tuple(network.names[index] for index in absent[np.argsort(-importance[absent])]),
        absent_share=float(importance[absent].sum() / (importance.sum() or 1)),
        supported=tuple(map(int, supported)),
        head_flow=tuple(map(tuple, explained.importances.head_flow.tolist())),
        rand_by_importance=results.findings.rand_by_importance,
        rand_by_de_score=results.findings.rand_by_de_score,
    )
