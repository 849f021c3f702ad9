"""All that a finished training leaves in its folder."""

import uuid
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd

from pathlens.models.metrics import confusion, score_models
from pathlens.models.pathgnn.assembly import signal_flows
from pathlens.models.split import Split
from pathlens.models.study import Study
from pathlens.platform import run_folder
from pathlens.platform.findings import Findings
from pathlens.platform.run import prediction_table
from pathlens.values.arrays import Ints
from pathlens.values.cohort import Cohort
from pathlens.values.fitted import Levels
from pathlens.values.graphs import Topology
from pathlens.values.knowledge import Source
from pathlens.values.network import SUPPORTED, Network
from pathlens.values.question import Question
from pathlens.values.reading import Reading
from pathlens.values.run import Evaluation, RunInfo, layers_of


@dataclass(frozen=True)
class Record:
    cohort: Cohort
    tested: Cohort | None
    question: Question
    reading: Reading
    matrices: tuple[str, ...]
    sources: tuple[Source, ...]
    features: pd.DataFrame
    network: Network
    topology: Topology | None
    split: Split
    study: Study
    findings: Findings

    def save(self, folder: Path, name: str) -> None:
        study, findings = self.study, self.findings
        run_folder.save_info(folder, self._info(name))
        run_folder.save_network(folder, self.network)
        tables = {
            "features": self.features,
            "samples": self._samples,
            "details": findings.details,
            "biomarkers": findings.markers,
        }
        if self.topology is not None:
            tables["signals"] = signal_flows(self.network, self.topology, study.importances.flow)
        run_folder.save_tables(folder, **tables)
        run_folder.save_arrays(
            folder,
            **{f"preprocessing_{block}": each for block, each in enumerate(study.fitted.preprocessings)},
            weights=study.fitted.weights,
            inputs=study.fitted,
            levels=Levels(findings.levels),
            held_out=study.held_out,
            importances=study.importances,
            evidence=study.evidence,
            topology=self.topology,
        )

    @cached_property
    def _samples(self) -> pd.DataFrame:
        samples, folds = self.split.samples, self.split.folds
        outcome = samples.outcome
        named = (
            pd.Series(outcome.values).map(dict(enumerate(outcome.classes)))
            if outcome.kind == "classes"
            else outcome.values
        )
        described = {
            "sample": (*self.cohort.samples, *(self.tested.samples if self.tested else ())),
            "split": np.where(folds == self.split.final, "test", np.where(outcome.known, "cv", "censored")),
            "patient": samples.groups,
            "fold": folds,
            "outcome": named,
            "time": outcome.times,
            "event": outcome.events,
        }
        predicted = prediction_table(outcome.kind, outcome.classes, self.study.held_out.predictions[0])
        return pd.concat([pd.DataFrame(described).dropna(axis=1, how="all"), predicted], axis=1)

    def _evaluation(self, rows: Ints) -> Evaluation:
        samples, predictions = self.split.samples, self.study.held_out.predictions[:, rows]
        outcome, groups = samples.outcome.of_samples(rows), samples.groups[rows]
        predicted = dict(zip(self.study.models, predictions, strict=True))
        scores, verdict = score_models(predicted, outcome, self.split.folds[rows], groups, self.split.settings.seed)
        return Evaluation(len(rows), len(set(groups)), scores, verdict, confusion(outcome, predictions[0]))

    def _info(self, name: str) -> RunInfo:
        split, network, evidence, outcome = self.split, self.network, self.study.evidence, self.cohort.outcome
        importance = self.study.importances.importance.mean(0)[: len(network.inputs)]
        absent = np.flatnonzero([] if split.samples.absent is None else split.samples.absent)
        shown = network.shown == np.arange(len(network.ids))
        supported = (
            [] if evidence is None else np.bincount(network.layers, shown & (evidence.q[-1] < SUPPORTED)).tolist()
        )
        return RunInfo(
            name=name,
            uid=uuid.uuid4().hex,
            created=datetime.now(UTC).isoformat(timespec="milliseconds"),
            version=version("pathlens"),
            target=outcome.name,
            kind=outcome.kind,
            classes=outcome.classes,
            covariates=self.cohort.covariates if split.samples.covariates else (),
            matrices=self.matrices,
            censored=int((~outcome.known).sum()),
            group_column=self.cohort.group_column,
            features_given=len(self.features),
            features_used=len(network.inputs),
            sources=self.sources,
            question=self.question,
            reading=self.reading,
            settings=split.settings,
            layers=layers_of(network),
            models=self.study.models,
            cv=self._evaluation(split.trains[-1]),
            test=self._evaluation(split.left_out[-1]) if self.tested else None,
            absent=tuple(network.names[index] for index in absent[np.argsort(-importance[absent])]),
            absent_share=float(importance[absent].sum() / (importance.sum() or 1)),
            supported=tuple(map(int, supported)),
            head_flow=tuple(map(tuple, self.study.importances.head_flow.tolist())),
            rand_by_importance=self.findings.rand_by_importance,
            rand_by_de_score=self.findings.rand_by_de_score,
        )
