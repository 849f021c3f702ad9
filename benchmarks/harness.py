"""What the benchmarks share: the real cohorts, a throwaway workspace and a table."""

import os
import platform
import tempfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np

import pathlens
from pathlens.loaders.cohort import read_cohort
from pathlens.models.metrics import metrics
from pathlens.models.parallel import workers
from pathlens.models.split import Split
from pathlens.platform.graphs import build_topology
from pathlens.platform.inputs import samples_of, screen_rows
from pathlens.platform.learners import make_learner
from pathlens.platform.masking import build_network
from pathlens.platform.workspace import current
from pathlens.values.options import take
from pathlens.values.question import Question
from pathlens.values.settings import choose_settings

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
    question, settings = take(Question, options), choose_settings(**options)
    joined = read_cohort(matrix, sheet, question)
    rows = screen_rows(joined, settings)
    if settings.model == "pathgnn":
        network, topology, *_ = build_topology(rows.usable, None, None, settings)
    else:
        network, topology = build_network(rows.usable, None, settings)[0], None
    samples = samples_of(joined, rows, network, settings)
    learner = make_learner(network, topology, samples.covariates, samples.outcome.kind, samples.outputs, settings)
    return learner, Split(samples, settings)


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
