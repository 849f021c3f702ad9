import numpy as np
import pandas as pd
import pytest
import torch

import pathlens
from examples import PLANTED, QUICK, planted_cohort, score, survival_cohort
from pathlens.errors import InputError
from pathlens.loaders.genes.identifiers import describe_molecule


def test_planted_genes_and_their_pathways_lead(planted):
    assert score(planted, "cv", "roc_auc") > 0.9
    assert set(pathlens.top(planted, layer=0, first=3)["name"]) == set(PLANTED)
    assert (
        pathlens.upstream(planted, "Plasma lipoprotein remodeling", min_share=0).nodes["name"].isin(PLANTED).sum() == 3
    )


def test_aki_reaches_the_papers_scores(data, reactome):
    matrix, sheet, tested = (
        data / "cohorts/aki" / name for name in ("matrix.csv", "samples_train.tsv", "samples_test.tsv")
    )
    options = {"preset": "paper", "baselines": "none", "write_report": False, "source": reactome.id}
    run = pathlens.train(matrix, sheet, target="group", test=(matrix, tested), **options)
    assert (run.info.cv.patients, run.info.settings.folds) == (141, 3)
    assert score(run, "cv", "roc_auc") >= 0.99
    assert score(run, "test", "accuracy") >= 0.93


def test_aki_is_learnt_with_its_repeated_samples_kept_together(aki):
    assert (20 < aki.info.cv.patients < 35, aki.info.cv.samples) == (True, 141)
    # Folds by sample reach 0.99, by meeting each patient on both sides.
    assert 0.8 <= score(aki, "cv", "roc_auc") < 0.97 <= score(aki, "test", "roc_auc")


def test_a_run_depends_on_neither_row_order_nor_sample_order_nor_identifiers(planted, reactome):
    matrix, sheet = planted_cohort()
    entrez = {
        feature.label: molecule.entrez[0]
        for feature in planted.network.inputs
        if len((molecule := describe_molecule(*feature.molecules[0].split(":"))).entrez) == 1
    }
    other = pathlens.train(
        matrix.rename(entrez).iloc[::-1, ::-1].T, sheet[::-1], target="STATE", write_report=False, source=reactome.id
    )
    np.testing.assert_allclose(other.importances.importance, planted.importances.importance, atol=1e-5)
    pd.testing.assert_frame_equal(other.scores, planted.scores, atol=1e-5)
    np.testing.assert_allclose(other.units["q"], planted.units["q"], rtol=1e-4)


def test_a_fold_knows_nothing_of_its_held_out_samples(reactome):
    matrix, sheet = planted_cohort()
    first = pathlens.train(matrix, sheet, target="state", source=reactome.id, **QUICK).samples
    spoiled, *others = first["sample"][first["fold"] == 0]
    matrix[spoiled] += np.arange(len(matrix)) % 3
    second = pathlens.train(matrix, sheet, target="state", source=reactome.id, **QUICK).samples
    same = first["p_ill"] == second["p_ill"]
    assert set(first["sample"][same]) == set(others)


def test_the_papers_preset_with_three_classes(reactome):
    matrix, sheet = planted_cohort()
    sheet.loc[::6, "state"] = "other"
    run = pathlens.train(
        matrix, sheet, target="state", preset="paper", source=reactome.id, epochs=20, permutations=2, write_report=False
    )
    assert (run.info.settings.layering, run.info.settings.heads, run.info.settings.folds) == ("paper", "sigmoid", 3)
    np.testing.assert_allclose(run.samples.filter(like="p_").sum(axis=1), 1)
    node = pathlens.top(run, layer=0, class_name="ill").iloc[0]
    assert (node["name"] in PLANTED, node["contrast"], node["spread"]) == (True, "ill vs the rest", None)


def test_a_stored_run_explains_a_sample_and_opens_in_torch(planted):
    run = pathlens.open_run("planted")
    x = torch.tensor(run.fitted.inputs)
    f = torch.stack([run.to_torch(model)(x) for model in range(len(run.fitted.weights))]).mean(0).detach().numpy()
    np.testing.assert_allclose(run.explain("S0-004")[0].sum(axis=1), f[4] - f.mean(0), atol=1e-4)
    importance = run.explain().abs().groupby("class").mean()
    np.testing.assert_allclose(importance, run.importances.importance, atol=1e-5)


def test_every_row_is_accounted_for(reactome):
    matrix, sheet = planted_cohort()
    matrix.loc["NOSUCHGENE"], matrix.loc["ALB"], matrix.loc["TP53"] = matrix.iloc[9], np.nan, 20.0
    table = pathlens.train(matrix, sheet, target="state", source=reactome.id, **QUICK).features.set_index("id")
    assert table["status"][["CD14", "NOSUCHGENE", "ALB", "TP53"]].tolist() == [
        "used",
        "used",
        "empty",
        "constant",
    ]
    assert (len(table), table["outside"]["NOSUCHGENE"]) == (len(matrix), "unknown identifier")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "sample"}, "Expected 2 to 50 classes"),
        ({"target": "rare"}, r"too few have 'typo' \(1\)"),
        ({"where": "state=ill"}, "found 1: ill"),
        ({"covariates": "state"}, "part of the outcome"),
        ({"device": "nonsense"}, "cannot use the device"),
        ({"device": "mps"}, "cannot use the device"),
        ({"folds": 1}, "folds must lie between 2"),
        ({"epoch": 3}, "no option epoch. Did you mean epochs"),
        ({"layering": "odd"}, "layering cannot be 'odd'"),
        ({"name": " padded"}, "cannot name a run"),
        ({"name": "planted"}, "There is a run 'planted' already"),
        ({"test": planted_cohort()}, "90 test samples are identical to training samples"),
    ],
)
def test_what_cannot_be_trained_is_refused(planted, options, message):
    matrix, sheet = planted_cohort()
    sheet["rare"] = pd.concat([pd.Series(["typo"]), sheet["state"][1:]])
    with pytest.raises(InputError, match=message):
        pathlens.train(matrix, sheet, **{"target": "state"} | options)


def test_the_evidence_finds_what_was_planted_and_groups_it(planted):
    supported = pathlens.top(planted, layer=0).query("q < 0.05")
    assert set(PLANTED) <= set(supported["name"])
    assert len(supported) <= 4
    assert (supported["effect"][:3] == 1).all()
    groups = pathlens.groups(planted, first=1)
    assert len(groups) > 3
    assert set(groups["carriers"][0]) >= set(PLANTED[:2])
    markers = planted.biomarkers.set_index("name")
    assert markers["fold_change"][PLANTED].between(1.3, 2.7).all()
    assert planted.info.models == ("binn", "ridge", "elastic_net", "forest", "shuffled")


def test_random_labels_of_repeated_patients_give_no_findings_and_no_skill(reactome):
    matrix, sheet = planted_cohort(120)
    patients, hits, areas = np.arange(120) // 4, [], []
    # A patient's samples are nearly alike, which would pass for skill if they were split or counted singly.
    matrix = matrix.iloc[:, 4 * patients].set_axis(matrix.columns, axis=1) + 0.2 * matrix
    for seed in range(6):
        labelled = sheet.assign(
            patient=patients, state=np.random.default_rng(seed).permutation(np.arange(30) % 2)[patients]
        )
        run = pathlens.train(
            matrix, labelled, target="state", source=reactome.id, **QUICK | {"permutations": 200, "folds": 5}
        )
        hits += [*run.info.supported, (run.biomarkers["de_q"] < 0.05).sum()]
        areas.append(score(run, "cv", "roc_auc"))
    assert run.samples.groupby("patient")["fold"].nunique().eq(1).all()
    assert np.mean(np.array(hits) > 0) <= 0.1
    assert abs(np.mean(areas) - 0.5) < 0.12
    assert run.info.finding.startswith("Nothing is supported")


def test_a_gene_that_only_repeats_a_covariate_is_not_supported(reactome):
    matrix, sheet = planted_cohort(200)
    sheet["marker"] = matrix.loc[PLANTED].mean().to_numpy()
    sheet["state"] = np.random.default_rng(0).random(200) < 1 / (
        1 + np.exp(2 * (sheet["marker"].mean() - sheet["marker"]))
    )
    options = QUICK | {"target": "state", "source": reactome.id, "permutations": 200, "epochs": 50, "folds": 5}
    assert pathlens.train(matrix, sheet, **options).info.supported[0] >= 3
    assert pathlens.train(matrix, sheet, covariates="marker", **options).info.supported[0] == 0


def test_a_number_is_predicted_in_its_own_units(reactome):
    matrix, sheet = planted_cohort(150)
    sheet["level"] = 1000 + 50 * matrix.loc[PLANTED].mean().to_numpy()
    run = pathlens.train(matrix[:40], sheet, target="level", source=reactome.id, folds=3, ensemble=3, permutations=3)
    assert min(score(run, "cv", "r2"), score(run, "cv", "r2", "ridge")) > 0.8
    assert pathlens.predict(run, matrix)["prediction"].sub(sheet["level"]).abs().mean() < 20


def test_censored_times_use_every_patient(reactome):
    options = {"time": "days", "event": "dead", "covariates": ["age", "stage"], "folds": 3, "ensemble": 3}
    matrix, sheet = survival_cohort()
    run = pathlens.train(matrix[:40], sheet, source=reactome.id, **options)
    assert (run.info.kind, run.info.cv.samples) == ("time", 160)
    assert score(run, "cv", "c_index") > score(run, "cv", "c_index", "covariates") + 0.04 > 0.58
    assert run.units.query("rank == 1")["hazard_ratio"].item() > 1.5
    with pytest.raises(InputError, match="uses the covariates age, stage"):
        pathlens.predict(run, matrix)
    older = [pathlens.predict(run, matrix, sheet.assign(age=age))["prediction"] for age in (50, 70)]
    assert (older[1] > older[0]).all()


def test_several_matrices_and_a_test_cohort_with_all_baselines(reactome):
    (matrix, sheet), (new, new_sheet) = planted_cohort(), planted_cohort(seed=1)
    options = {"folds": 2, "ensemble": 1, "permutations": 0, "baselines": "all", "write_report": False}
    further = {"also": {"protein": 2 ** matrix[:10]}, "test_also": {"protein": 2 ** new[1:10]}}
    run = pathlens.train(
        matrix[3:40], sheet, target="state", test=(new[3:40], new_sheet), source=reactome.id, **further, **options
    )
    assert pathlens.top(run, layer=0)["name"][0].endswith(" [protein]")
    assert {"svm", "knn", "lightgbm", "xgboost", "dnn", "pathway_dnn"} <= set(run.info.models)
    assert all(score(run, "test", "roc_auc", model) > 0.8 for model in ("binn", "ridge", "svm", "xgboost"))
    assert (run.info.absent, run.info.test.prevalence) == (("APOB [protein]",), (0.5, 0.5))
    assert run.info.absent_share > 0.05
    predicted = pathlens.predict(run, new[3:40], also=further["test_also"])
    np.testing.assert_allclose(predicted["p_ill"], run.samples.query("split == 'test'")["p_ill"], atol=1e-6)


def test_the_torch_path_that_a_gpu_takes_trains_as_well(reactome):
    run = pathlens.train(
        *planted_cohort(), target="state", source=reactome.id, device="cpu:0", **QUICK | {"epochs": 30}
    )
    assert score(run, "cv", "roc_auc") > 0.85
    assert len(set(pathlens.top(run, layer=0, first=3)["name"]) & set(PLANTED)) >= 2


def test_the_torch_path_that_a_gpu_takes_gives_the_same_run_of_the_papers_network(reactome):
    options = QUICK | {"target": "state", "source": reactome.id, "epochs": 12, "layering": "paper"}
    kernel, in_torch = (pathlens.train(*planted_cohort(), device=device, **options) for device in ("cpu", "cpu:0"))
    assert score(kernel, "cv", "roc_auc") > 0.8
    np.testing.assert_allclose(in_torch.samples["p_ill"], kernel.samples["p_ill"], atol=1e-3)
    np.testing.assert_allclose(in_torch.importances.importance, kernel.importances.importance, atol=1e-3)
