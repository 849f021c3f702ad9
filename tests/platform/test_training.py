import numpy as np
import pandas as pd
import pytest
import torch

import pathlens
from examples import PLANTED, QUICK, planted_cohort
from pathlens.errors import InputError
from pathlens.loaders.identifiers import describe_molecule


def score(run, split, metric, model="binn"):
    return run.scores.set_index(["split", "model", "metric"])["value"][split, model, metric]


def test_planted_genes_and_their_pathways_lead(planted):
    assert score(planted, "cv", "roc_auc") > 0.9
    assert set(pathlens.top(planted, layer=0, first=3)["name"]) == set(PLANTED)
    assert pathlens.upstream(planted, "Plasma lipoprotein remodeling").nodes["name"].isin(PLANTED).sum() == 3


def test_aki_reaches_the_papers_scores(aki):
    assert (aki.info.samples, aki.info.settings.folds) == (141, 3)
    assert score(aki, "cv", "roc_auc") >= 0.99
    assert score(aki, "test", "accuracy") >= 0.93


def test_a_run_depends_on_neither_row_order_nor_sample_order_nor_identifiers(planted, reactome):
    matrix, sheet = planted_cohort()
    entrez = {
        feature.label: molecule.entrez[0]
        for feature in planted.network.inputs
        if len((molecule := describe_molecule(*feature.molecules[0].split(":"))).entrez) == 1
    }
    other = pathlens.train(matrix.rename(entrez).iloc[::-1, ::-1].T, sheet[::-1], target="STATE", source=reactome.id)
    np.testing.assert_array_equal(other.importances.importance, planted.importances.importance)
    assert other.info.cv == planted.info.cv


def test_a_fold_knows_nothing_of_its_held_out_samples(reactome):
    matrix, sheet = planted_cohort()
    first = pathlens.train(matrix, sheet, target="state", source=reactome.id, **QUICK).samples
    spoiled, *others = first["sample"][first["fold"] == 0]
    matrix[spoiled] += 9
    second = pathlens.train(matrix, sheet, target="state", source=reactome.id, **QUICK).samples
    same = first["p_ill"] == second["p_ill"]
    assert set(first["sample"][same]) == set(others)


def test_the_papers_preset_with_three_classes(reactome):
    matrix, sheet = planted_cohort()
    sheet.loc[::6, "state"] = "other"
    run = pathlens.train(matrix, sheet, target="state", preset="paper", source=reactome.id, epochs=20)
    assert (run.info.settings.layering, run.info.settings.heads, run.info.settings.folds) == ("paper", "sigmoid", 3)
    np.testing.assert_allclose(run.samples.filter(like="p_").sum(axis=1), 1)
    node = pathlens.top(run, layer=0, class_name="ill").iloc[0]
    assert (node["name"] in PLANTED, node["contrast"], node["spread"]) == (True, "ill vs the rest", None)


def test_a_stored_run_explains_a_sample_and_opens_in_torch(planted):
    run = pathlens.open_run("planted")
    x = torch.tensor(run.fitted.inputs)
    f = torch.stack([run.to_torch(model)(x) for model in range(10)]).mean(0).detach().numpy()
    np.testing.assert_allclose(run.explain("S0-004")[0].sum(axis=1), f[4] - f.mean(0), atol=1e-4)
    importance = run.explain().abs().groupby("class").mean()
    np.testing.assert_allclose(importance, run.importances.importance, atol=1e-5)


def test_every_row_is_accounted_for(reactome):
    matrix, sheet = planted_cohort()
    matrix.loc["NOSUCHGENE"], matrix.loc["ALB"], matrix.loc["TP53"] = matrix.iloc[9], np.nan, 20.0
    table = pathlens.train(matrix, sheet, target="state", source=reactome.id, **QUICK).features.set_index("id")
    assert table["status"][["CD14", "NOSUCHGENE", "ALB", "TP53"]].tolist() == [
        "used",
        "in no pathway",
        "empty",
        "constant",
    ]
    assert len(table) == len(matrix)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "sample"}, "Expected 2 to 50 classes"),
        ({"target": "rare"}, r"too few have 'typo' \(1\)"),
        ({"folds": 1}, "folds must lie between 2"),
        ({"epoch": 3}, "no setting epoch"),
        ({"layering": "odd"}, "layering cannot be 'odd'"),
        ({"name": "../up"}, "cannot name a run"),
        ({"name": "planted"}, "There is a run 'planted' already"),
        ({"test": planted_cohort()}, "90 test samples are training samples too"),
    ],
)
def test_what_cannot_be_trained_is_refused(planted, options, message):
    matrix, sheet = planted_cohort()
    sheet["rare"] = pd.concat([pd.Series(["typo"]), sheet["state"][1:]])
    with pytest.raises(InputError, match=message):
        pathlens.train(matrix, sheet, **{"target": "state"} | options)
