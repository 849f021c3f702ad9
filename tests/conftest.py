"""Every test runs in a throwaway workspace with its own real Neo4j, whatever the environment names."""

import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import pathlens
from examples import planted_cohort, survival_cohort, write_topologies
from pathlens.platform.knowledge.sources import shipped_reactome
from pathlens.platform.store.workspace import current

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def workspace(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("NEO4J_")] + ["PATHLENS_QUIET"]:
            patch.delenv(name, raising=False)
        patch.setenv("PATHLENS_HOME", str(tmp_path_factory.mktemp("work space")))
        opened = current()
        yield opened
        opened.close()
        opened.server.stop()


@pytest.fixture
def graph(workspace):
    return workspace.graph


@pytest.fixture(scope="session")
def reactome():
    return shipped_reactome()


@pytest.fixture(scope="session")
def data():
    folder = Path(os.environ.get("PATHLENS_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        absent = f"{folder} is absent: PATHLENS_TEST_DATA names the folder of real cohorts, which may not be shipped"
        (pytest.fail if os.environ.get("CI", "").lower() == "true" else pytest.skip)(absent)
    return folder


@pytest.fixture(scope="session")
def planted(reactome):
    """A run on simulated data in which three apolipoproteins carry the outcome."""
    return pathlens.train(*planted_cohort(), target="state", name="planted", source=reactome.id)


@pytest.fixture(scope="session")
def aki(data, reactome):
    folder = data / "cohorts" / "aki"
    matrix = folder / "matrix.csv"
    test = (matrix, folder / "samples_test.tsv")
    return pathlens.train(
        matrix,
        folder / "samples_train.tsv",
        target="group",
        name="aki",
        folds=3,
        test=test,
        write_report=False,
        source=reactome.id,
    )


@pytest.fixture(scope="session")
def topologies(tmp_path_factory, reactome):
    return pathlens.load("graphite", write_topologies(tmp_path_factory.mktemp("graphs") / "edges.tsv"))


@pytest.fixture(scope="session")
def gnn(topologies):
    """A PathGNN run on simulated survival, with covariates."""
    outcome = {"time": "days", "event": "dead", "horizon": "2y", "covariates": "age,stage"}
    sizes = {"min_genes": 5, "folds": 3, "ensemble": 2, "learning_rate": 0.005}
    return pathlens.train(*survival_cohort(), model="pathgnn", name="gnn", source=topologies.id, **outcome, **sizes)
