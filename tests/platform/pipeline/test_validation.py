"""Whether a result holds: for a rare class, at each site, in a second cohort, and as a panel."""

import numpy as np
import pandas as pd
import pytest

import pathlens
from examples import GENES, PLANTED, QUICK, planted_cohort, score, survival_cohort
from pathlens.errors import InputError, NotFoundError

LEARNT = QUICK | {"epochs": 200, "ensemble": 5, "folds": 4, "target": "state"}
MATRIX, SHEET = planted_cohort()
NEW, NEW_SHEET = planted_cohort(60, seed=1)


def accuracy(table):
    return (table["prediction"] == NEW_SHEET["state"]).mean()


def test_a_rare_class_is_called_and_its_probabilities_stay_calibrated(reactome):
    def rare(seed):
        matrix, sheet = planted_cohort(284, seed)
        return matrix, sheet[(sheet["state"] == "healthy") | (sheet.index < 16)]

    run = pathlens.train(*rare(0), **LEARNT, source=reactome.id)
    assert run.info.cv.confusion[1][1] >= 7
    assert score(run, "cv", "sensitivity") == run.info.cv.confusion[1][1] / 8
    assert score(run, "cv", "specificity") == run.info.cv.confusion[0][0] / 142 > 0.85
    matrix, sheet = rare(1)
    predicted = run.predict(matrix[sheet["sample"]])
    assert (predicted["prediction"][(sheet["state"] == "ill").to_numpy()] == "ill").sum() >= 7
    assert predicted["p_ill"].mean() == pytest.approx(8 / 150, abs=0.03)


def test_a_cohort_that_lies_lower_is_predicted_rightly_or_refused(planted, reactome):
    pd.testing.assert_frame_equal(planted.predict(NEW - 2), planted.predict(NEW), atol=1e-4)
    as_given = pathlens.train(MATRIX, SHEET, **LEARNT, normalisation="none", source=reactome.id)
    assert accuracy(as_given.predict(NEW)) > 0.85
    for lower in (NEW - 2, NEW.iloc[:, :1] - 2):
        with pytest.raises(InputError, match=r"lower throughout.*--align"):
            as_given.predict(lower)
    with pytest.raises(InputError, match="lower throughout"):
        pathlens.train(MATRIX, SHEET, **LEARNT, normalisation="none", test=(NEW - 2, NEW_SHEET), source=reactome.id)
    other_laboratory = NEW.add(np.random.default_rng(0).normal(-2, 3, len(NEW)), axis=0)
    for run in (as_given, planted):
        assert accuracy(run.predict(other_laboratory, align=True)) > 0.85
    with pytest.raises(InputError, match="needs 10 samples"):
        planted.predict(NEW.iloc[:, :3], align=True)


def at_sites(with_signal):
    matrix, sheet = planted_cohort(180)
    sheet["site"] = np.repeat(["Aarhus", "Bern", "Cork"], 60)
    blind = (~sheet["site"].isin(with_signal) & (sheet["state"] == "ill")).to_numpy()
    matrix.loc[PLANTED, blind] -= 2
    return matrix, sheet


def by_site(run, metric):
    return run.sites.query("model == 'binn' and metric == @metric").set_index("site")["value"]


def test_a_site_where_the_model_fails_is_named(reactome):
    run = pathlens.train(*at_sites(["Aarhus", "Cork"]), **LEARNT, site="Site", source=reactome.id)
    assert by_site(run, "roc_auc").drop("Bern").min() > 0.9 > 0.7 > by_site(run, "roc_auc")["Bern"]
    caught = round(30 * by_site(run, "sensitivity")["Bern"])
    assert "The worst is 'Bern'" in run.info.cv.verdict
    assert f"{caught} of 30 'ill'" in run.info.cv.verdict
    assert run.samples.groupby("site")["fold"].agg(set).tolist() == [{0}, {1}, {2}]


def test_a_signal_of_one_site_alone_is_exposed_and_a_sites_own_level_is_no_finding(reactome):
    matrix, sheet = at_sites(["Cork"])
    sheet = sheet[(sheet["site"] != "Bern") | (sheet["state"] == "ill") | (sheet.index % 10 == 0)]
    matrix.loc["CD14", matrix.columns[60:120]] += 5
    run = pathlens.train(matrix, sheet, **LEARNT | {"permutations": 50}, site="site", source=reactome.id)
    assert by_site(run, "roc_auc").max() < 0.72
    assert run.biomarkers.set_index("name")["q"]["CD14"] > 0.2


@pytest.mark.parametrize(
    ("sites", "said"),
    [
        (["a"] * 90, "needs two sites"),
        (["a", "a", "b", "a"] * 22 + ["a", "a"], "Nearly all patients with 'ill'"),
        (["a", "a", "b", "b"] * 22 + ["", ""], "2 samples have no 'site'"),
    ],
)
def test_sites_that_cannot_be_left_out_are_refused(sites, said):
    with pytest.raises(InputError, match=said):
        pathlens.train(MATRIX, SHEET.assign(site=sites), target="state", site="site")


def test_findings_are_checked_in_a_test_cohort_as_compare_checks_them(reactome):
    options, ill = (
        LEARNT | {"permutations": 50, "epochs": 2, "source": reactome.id},
        SHEET["state"].eq("ill").to_numpy(),
    )
    first, second = MATRIX.copy(), NEW.drop("AIM2").rename({"APOB": "P04114"})
    first.loc[["CD14", "KIT", "AIM2"], ill] += 2
    second.loc["KIT", ill[:60]] -= 2
    run = pathlens.train(first, SHEET, **options, test=(second, NEW_SHEET))
    table = run.replication.set_index("name")
    assert table["replicates"][[*PLANTED, "CD14", "KIT", "AIM2"]].tolist() == [True] * 3 + [False, False, pd.NA]
    assert (table["second_effect"]["KIT"], table["second_q"]["KIT"] < 0.001) == (-1, True)
    assert table[table["finding"]].filter(like="ipoprotein", axis=0)["replicates"].all()
    assert run.info.replication.findings_replicated >= 1
    assert f"3 of {run.info.replication.molecules} supported molecules" in run.info.replication.verdict
    pd.testing.assert_frame_equal(pathlens.compare(run, pathlens.train(second, NEW_SHEET, **options)), run.replication)


def test_a_run_says_what_it_lacks(planted):
    with pytest.raises(NotFoundError, match="--test"):
        planted.replication  # noqa: B018
    with pytest.raises(InputError, match="1 to 100 molecules"):
        pathlens.panel(planted, 101)
    assert planted.risk_curves is None


def test_a_panel_is_stored_and_predicts_from_its_rows_by_its_formula(reactome):
    run = pathlens.train(2**MATRIX, SHEET, **LEARNT, panel=3, test=(2**NEW, NEW_SHEET), source=reactome.id)
    panel = pathlens.panel(run.name)
    assert {(term.name, term.chosen) for term in panel.molecules} == {(name, 1) for name in PLANTED}
    assert 0.85 < panel.by_size[0].value < panel.by_size[2].value == panel.cv.scores[0].value
    assert pathlens.panel(run, 4).by_size[:3] == panel.by_size
    predicted = run.predict(2 ** NEW.loc[PLANTED])
    pd.testing.assert_frame_equal(predicted, run.predict(2**NEW, panel=3))
    assert accuracy(predicted) == next(each.value for each in panel.test.scores if each.metric == "accuracy") > 0.85
    levels = {term.name: 2 ** NEW.loc[term.name].clip(term.low, term.high).to_numpy() for term in panel.molecules}
    odds = np.exp(pd.eval(panel.formula.partition("=")[2].replace("log2(", "1.442695 * log("), local_dict=levels))
    np.testing.assert_allclose(predicted["p_ill"], odds / (1 + odds), atol=0.002)
    with pytest.raises(InputError, match="lacks APOB of the panel"):
        run.predict(2 ** NEW.drop("APOB"), panel=3)
    with pytest.raises(InputError, match="--align"):
        run.predict(2 ** (NEW.loc[PLANTED] - 2))


def test_a_panel_is_chosen_within_folds_and_not_for_a_difference_in_loading(reactome):
    noise = MATRIX.copy()
    noise.loc[PLANTED, SHEET["state"].eq("ill").to_numpy()] -= 2
    run = pathlens.train(
        noise + SHEET["state"].eq("ill").to_numpy(), SHEET, **QUICK, target="state", source=reactome.id
    )
    panel = pathlens.panel(run)
    assert np.mean([term.chosen for term in panel.molecules]) < 0.7
    plain = pathlens.train(noise, SHEET, **QUICK, target="state", source=reactome.id)
    assert pathlens.panel(plain).by_size[-1].value < 0.65
    assert pathlens.panel(plain).molecules[0].id == panel.molecules[0].id


def test_a_panel_takes_in_a_reference_where_loading_varies(reactome):
    loaded, new = (each + np.random.default_rng(5).normal(0, 2, each.shape[1]) for each in (MATRIX, NEW))
    run = pathlens.train(loaded, SHEET, **QUICK, target="state", panel=6, source=reactome.id)
    assert abs(sum(term.weights[0] for term in run.info.panel.molecules)) < 0.2
    assert accuracy(run.predict(new.loc[[term.id for term in run.info.panel.molecules]])) > 0.8


def test_few_markers_among_many_molecules_are_learnt_better_than_by_ridge(reactome):
    matrix, sheet = planted_cohort(40)
    noise = pd.DataFrame(np.random.default_rng(7).normal(20, 1, (1500, 40)), columns=matrix.columns).add_prefix(
        "X", axis=0
    )
    run = pathlens.train(pd.concat([matrix, noise]), sheet, **LEARNT | {"baselines": "default"}, source=reactome.id)
    errors = {model: 1 - score(run, "cv", "roc_auc", model) for model in ("binn", "elastic_net", "ridge")}
    assert max(errors["binn"], errors["elastic_net"]) < 0.5 * errors["ridge"]
    assert "best control, ridge" not in run.info.cv.verdict


def test_hazard_ratios_follow_the_measured_level(reactome):
    matrix, sheet = survival_cohort()
    matrix.loc[PLANTED] = 44 - matrix.loc[PLANTED]
    matrix.loc[GENES[-1], sheet["state"].eq("ill").to_numpy()] += 3
    options = QUICK | {"permutations": 50, "epochs": 50, "panel": 2, "covariates": "age"}
    run = pathlens.train(matrix, sheet, time="days", event="dead", **options, source=reactome.id)
    units = run.units.query("shown").set_index("name")
    assert (units["hazard_high"][[*PLANTED, pathlens.groups(run)["name"][0]]] < 1).all()
    assert units["hazard_low"][GENES[-1]] > 1
    assert run.risk_curves.low > 1.5
    names = [term.name for term in run.info.panel.molecules]
    risks = run.predict(matrix.loc[names], sheet)["prediction"]
    assert np.corrcoef(risks, 1.5 * sheet["state"].eq("ill") + sheet["age"] / 25)[0, 1] > 0.8
