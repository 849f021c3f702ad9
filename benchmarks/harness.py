"""What the benchmarks share: the real cohorts, a throwaway workspace and a table."""

import os
import platform
import tempfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np

import pathlens
from pathlens.models.compute.parallel import workers
from pathlens.models.validation.metrics import metrics
from pathlens.platform.pipeline.build import build
from pathlens.platform.pipeline.design import design
from pathlens.platform.pipeline.learn import prepare
from pathlens.platform.pipeline.read import Training, read
from pathlens.platform.store.workspace import current

DATA = Path(os.environ.get("PATHLENS_TEST_DATA", "../shared/data"))
THREE_YEARS = {"time": "time_days", "event": "event", "horizon": "3y"}
OUTCOMES = {
    "aki": {"target": "group"},
    "covid_charite": {"target": "label"},
    "tcga_brca": {"target": "label"},
    "tcga_luad": THREE_YEARS | {"covariates": "age,stage"},
    "tcga_lgg": THREE_YEARS | {"covariates": "age,grade"},
    "tcga_skcm": THREE_YEARS | {"covariates": "age,stage"},
}


def cohort(name):
    """The paths of a real cohort's matrix and sheet."""
    folder = DATA / "cohorts" / name
    if not folder.is_dir():
        raise SystemExit(f"{folder} is absent. PATHLENS_TEST_DATA names the folder of real cohorts.")
    return next(folder.glob("matrix.*")), folder / "samples.tsv"


def machine():
    return f"{platform.machine()}, {workers()} cores, Python {platform.python_version()}"


@contextmanager
def scratch_workspace():
    """A new workspace with a server of its own, so that no benchmark touches the user's."""
    with tempfile.TemporaryDirectory() as home:
        os.environ.pop("NEO4J_URI", None)
        os.environ.update(PATHLENS_HOME=home, PATHLENS_QUIET="1")
        workspace = current()
        try:
            yield workspace
        finally:
            workspace.close()
            workspace.server.stop()


def load_topologies():
    return pathlens.load("graphite", DATA / "graphite" / "reactome_2021_855.tsv.gz")


def train(matrix, sheet, **options):
    return pathlens.train(matrix, sheet, **{"name": "benchmark", "replace": True, "write_report": False} | options)


def scores_of(evaluation, metric="roc_auc"):
    return {score.model: score.value for score in evaluation.scores if score.metric == metric}


def prepared(matrix, sheet, **options):
    """A learner and its folds, for measuring one step of a run."""
    request = Training(matrix, sheet)
    request.given.update(options)
    study = design(read(request))
    built = build(study)
    return prepare(built.structure, built.samples, study.settings)


def roc_auc(split, predicted):
    rows = split.trains[-1]
    outcome = split.samples.outcome.of_samples(rows)
    return float(metrics(outcome, predicted[rows], split.folds[rows], np.ones((1, len(rows))))["roc_auc"][0])


def header(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))


def row(*cells):
    print(
        "| " + " | ".join(f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells) + " |", flush=True
    )
