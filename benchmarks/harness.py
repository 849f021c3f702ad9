"""What the benchmarks share: the real cohorts, a throwaway workspace and a table."""

import os
import platform
import tempfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import pathlens
from pathlens.loaders.tables.matrix import read_matrix
from pathlens.models.compute.parallel import workers
from pathlens.models.validation.metrics import leading_metric
from pathlens.platform.pipeline.associate import associate
from pathlens.platform.pipeline.build import build
from pathlens.platform.pipeline.design import design
from pathlens.platform.pipeline.find import find
from pathlens.platform.pipeline.learn import prepare
from pathlens.platform.pipeline.read import Training, read as read_study
from pathlens.platform.store.workspace import current

DATA = Path(os.environ.get("PATHLENS_TEST_DATA", "../shared/data"))
_INDEX = DATA / "known/index.tsv"
KNOWN = pd.read_csv(_INDEX, sep="\t", index_col=0) if _INDEX.exists() else pd.DataFrame()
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
    folder = DATA / ("known" if name in KNOWN.index else "cohorts") / name
    if not folder.is_dir():
        raise SystemExit(f"{folder} is absent. PATHLENS_TEST_DATA names the folder of real cohorts.")
    return next(folder.glob("matrix.*")), folder / "samples.tsv"


def read(name):
    """A real cohort as tables, with its classes in the column label."""
    matrix, sheet = cohort(name)
    values = read_matrix(matrix)
    about = pd.read_csv(sheet, sep="\t", dtype={"sample": str}).rename(columns={"group": "label"})
    return pd.DataFrame(values.values, values.features, values.samples), about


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


def _up_to_findings(matrix, sheet, options):
    request = Training(matrix, sheet)
    request.given.update(options)
    with threadpool_limits(1, "blas"):
        plan = design(read_study(request))
        associations = associate(plan)
        built = build(plan, associations)
        return plan, associations, built, find(plan, built, associations)


def found_in(matrix, sheet, **options):
    """A run's q of each row and its leaders, for one contrast, without the training that follows them."""
    plan, associations, built, findings = _up_to_findings(matrix, sheet, options)
    ids, units = built.structure.network.ids, findings.membership.units
    leaders = [(ids[units[each.pathway]], each.supported) for each in findings.accounts[0].leaders]
    q = pd.Series(associations.q[0], plan.study.cohort.matrices[0].features)
    return q, pd.DataFrame(leaders, columns=["id", "supported"]).astype({"supported": bool})


def prepared(matrix, sheet, **options):
    """A learner and its folds, for measuring one step of a run."""
    plan, _, built, findings = _up_to_findings(matrix, sheet, options)
    return prepare(plan, built, findings, built.samples)[:2]


def roc_auc(split, predicted):
    rows = split.trains[-1]
    outcome = split.samples.outcome.of_samples(rows)
    return float(leading_metric(outcome, predicted[rows], split.folds[rows], np.ones((1, len(rows))))[0])


def header(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))


def row(*cells):
    print(
        "| " + " | ".join(f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells) + " |", flush=True
    )
