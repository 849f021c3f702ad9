"""Regulators planted in noise: what a signed source finds, in training and when a stored run is asked."""

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import pathlens
from examples import GENES, QUICK
from pathlens.api.cli.app import app

RAISED, LOWERED = GENES[10:18], GENES[18:26]
OPTIONS = QUICK | {"target": "state", "permutations": 100}


@pytest.fixture(scope="module")
def study():
    """In the ill, what KIT raises is lower and what it lowers is higher."""
    sheet = pd.DataFrame({"sample": [f"S{number}" for number in range(40)], "state": ["healthy", "ill"] * 20})
    shifts = np.outer([(gene in LOWERED) - (gene in RAISED) for gene in GENES], sheet["state"] == "ill")
    return pd.DataFrame(np.random.default_rng(0).normal(10 + 1.5 * shifts), GENES, sheet["sample"]), sheet


@pytest.fixture(scope="module")
def signed(study, tmp_path_factory):
    """A run on KIT's targets, on the same genes all with one sign, and on sets of others."""
    rows = [("KIT", gene, 1 if gene in RAISED else -2) for gene in RAISED + LOWERED]
    rows += [("one sign", gene, 1) for gene in RAISED[:4] + LOWERED[:4] + GENES[30:42]]
    rows += [(f"other {at // 15}", gene, (-1) ** at) for at, gene in enumerate(GENES[45:135])]
    path = tmp_path_factory.mktemp("signed") / "signs.csv"
    pd.DataFrame(rows, columns=["source", "target", "weight"]).to_csv(path, index=False)
    source = pathlens.load("tables", path)
    yield (run := pathlens.train(*study, **OPTIONS, source=source.id, name="signed"))
    pathlens.delete_run(run.name)
    pathlens.remove_source(source.id)


@pytest.fixture(scope="module")
def of_mice(study, reactome):
    matrix, sheet = study
    yield (run := pathlens.train(matrix.rename(str.capitalize), sheet, **OPTIONS, source=reactome.id, name="mice"))
    pathlens.delete_run(run.name)


def test_a_regulator_is_found_by_the_signs_of_its_targets(signed):
    (found,) = pathlens.groups(signed).to_dict("records")
    assert (found["id"], found["name"], found["change"]) == ("set:KIT", "KIT", "down in ill")
    assert found["carrier_effects"] == [1 if gene in LOWERED else -1 for gene in found["carriers"]]
    assert set(found["carrier_effects"]) == {1, -1}
    levels = signed.activities["KIT"].groupby(signed.samples["outcome"].to_numpy())
    assert levels.max()["ill"] < levels.min()["healthy"]


def test_a_regulator_lies_upstream_of_its_targets(signed):
    walked = pathlens.upstream(signed, LOWERED[0], min_share=0)
    assert walked.edges[["source", "target"]].to_numpy().tolist() == [["set:KIT", LOWERED[0]], ["one sign", LOWERED[0]]]
    assert set(pathlens.downstream(signed, "set:KIT", min_share=0).nodes["id"][1:]) == {*RAISED, *LOWERED}


def test_a_stored_run_gives_what_training_on_the_source_gives(signed, of_mice):
    source = signed.info.sources[0].id
    asked, trained = pathlens.ask(of_mice, source).iloc[0], pathlens.groups(signed).iloc[0]
    shared = ["id", "change", "q", "z", "measured_genes", "total_genes"]
    assert pathlens.ask(signed, source).iloc[0][shared].tolist() == pytest.approx(trained[shared].tolist())
    # Not all of these genes have an orthologue of their name, so the mice get other shuffles.
    assert asked[shared].drop(["q", "z"]).tolist() == trained[shared].drop(["q", "z"]).tolist()
    assert asked["z"] == pytest.approx(trained["z"], rel=0.1)
    assert asked["carrier_effects"] == trained["carrier_effects"]
    assert asked["carriers"] == [gene.capitalize() for gene in trained["carriers"]]
    assert pathlens.ask(of_mice, source, class_name="healthy")["change"].tolist() == ["up in healthy"]
    assert "down in ill" in CliRunner().invoke(app, ["ask", "mice", source]).stdout


def test_a_run_says_how_its_rows_met_the_source(signed, of_mice):
    def says(run):
        return [words in " ".join(run.info.design) for words in ("is signed", "Mus musculus", "orthologues")]

    assert (says(signed), says(of_mice)) == ([True, False, False], [False, True, True])
