"""Studies whose design misleads: nothing is found where nothing is, and what is planted in them is."""

import re

import numpy as np
import pandas as pd
import pytest

import pathlens
from examples import QUICK, score
from pathlens.errors import InputError

GENES = pd.read_csv(pathlens.demo_cohort()[0], sep="\t", usecols=["gene"])["gene"].tolist()[3::15]
PLANTED = GENES[20:30]


def noise(samples, seed=0, names=None):
    random = np.random.default_rng(5 + seed)
    names = names or [f"S{number:02}" for number in range(samples)]
    values = random.normal(random.uniform(8, 16, (len(GENES), 1)), 0.6, (len(GENES), samples))
    sheet = pd.DataFrame({"sample": names, "state": np.where(np.arange(samples) % 2, "case", "control")})
    return pd.DataFrame(values, GENES, names), sheet, random


def cases(sheet):
    return (sheet["state"] == "case").to_numpy()


def plant(logs, sheet, size):
    return logs + size * np.outer(logs.index.isin(PLANTED), cases(sheet))


def few_samples(size, count=3):
    logs, sheet, _ = noise(2 * count)
    return plant(logs, sheet, 2 * size), sheet, {}


def whole_counts(size):
    logs, sheet, random = noise(60)
    means = 2 ** plant(logs.sub(np.where(logs.index.isin(PLANTED), 7, 10.5), axis=0), sheet, size)
    return pd.DataFrame(random.poisson(means * (1 + 2 * cases(sheet))), logs.index, logs.columns), sheet, {}


def fractional_counts(size):
    logs, sheet, random = noise(24)
    counts = random.poisson(2 ** plant(logs - 6, sheet, size) * (1 + cases(sheet)))
    return pd.DataFrame(counts * random.uniform(0.9, 1, counts.shape), logs.index, logs.columns), sheet, {}


def unequal_loading(size):
    logs, sheet, _ = noise(60)
    return plant(logs, sheet, size) + 0.5 * cases(sheet), sheet, {}


def unequal_loading_at_a_limit_of_detection(size):
    logs, sheet, _ = noise(120)
    logs = plant(logs.add(4 * logs.index.isin(PLANTED), axis=0), sheet, size) + cases(sheet)
    return logs.where(logs > 10.5), sheet, {}


def unequal_gaps(size):
    logs, sheet, random = noise(60)
    return plant(logs, sheet, size).mask(random.random(logs.shape) < np.where(cases(sheet), 0.3, 0.05)), sheet, {}


def injections(size, names=None, column=None):
    logs, sheet, random = noise(12)
    names = names or [f"run{number:03}" for number in range(100, 136)]
    # Where the sheet or the names tell, the injections differ too much to be known by their likeness.
    values = plant(logs, sheet, size).to_numpy().repeat(3, 1) + random.normal(
        0, 0.5 if column or "rep" in names[0] else 0.15, (len(logs), 36)
    )
    sheet = pd.DataFrame({"sample": names, "state": sheet["state"].to_numpy().repeat(3)})
    return pd.DataFrame(values, logs.index, names), sheet.assign(**{column: np.arange(36) // 3} if column else {}), {}


def injections_by_name(size):
    return injections(size, [f"P{number // 3:02}_rep{number % 3 + 1}" for number in range(36)])


def injections_by_bioreplicate(size):
    return injections(size, column="BioReplicate")


def injections_by_case_id(size):
    return injections(size, column="case_id")


def unnamed_batch(size):
    logs, sheet, random = noise(60)
    batch = np.where(np.arange(60) < 36, 1 + cases(sheet), np.where(np.arange(60) < 48, 2 - cases(sheet), 3))
    return plant(logs, sheet, size) + random.normal(0, 1.2, (len(logs), 4))[:, batch], sheet.assign(batch=batch), {}


def numbered_batch(size):
    return *unnamed_batch(size)[:2], {"covariates": "batch"}


def one_table(size):
    logs, sheet, _ = noise(24)
    table = plant(logs, sheet, size).T.assign(HER2=cases(sheet) * 1, age=np.arange(50, 74))
    return table, table, {"target": "HER2"}


def pairs(size):
    logs, sheet, random = noise(12)
    return (
        plant(logs, sheet, size) + random.normal(0, 3, (len(logs), 6)).repeat(2, 1),
        sheet.assign(donor=np.arange(12) // 2),
        {},
    )


STUDIES = [
    *(few_samples, whole_counts, fractional_counts),
    *(unequal_loading, unequal_loading_at_a_limit_of_detection, unequal_gaps),
    *(injections, injections_by_name, injections_by_bioreplicate, injections_by_case_id),
    *(unnamed_batch, numbered_batch, one_table, pairs),
]


@pytest.fixture
def train(reactome):
    def run(matrix, sheet, options=None, **more):
        usual = QUICK | {
            "target": "state",
            "source": reactome.id,
            "permutations": 200,
            "name": "design",
            "replace": True,
        }
        return pathlens.train(matrix, sheet, **usual | (options or {}) | more)

    return run


def supported(run):
    return run.biomarkers.query("q < 0.05").set_index("id")


@pytest.mark.parametrize("study", STUDIES)
def test_a_design_makes_no_finding_and_hides_none(train, study):
    assert train(*study(0)).info.finding.startswith("Nothing is supported")
    effects = supported(train(*study(2.5)))["effect"]
    assert effects.reindex(PLANTED).tolist() == [1] * 10
    assert len(effects) <= 12


@pytest.mark.parametrize("size", [5, 6])
def test_random_splits_of_one_class_support_next_to_nothing(train, size):
    # A hidden factor and heavy tails, as real cohorts have.
    runs = []
    for seed in range(8):
        logs, sheet, random = noise(2 * size, seed)
        logs += random.normal(size=(len(logs), 1)) * random.normal(size=2 * size) + 0.3 * random.standard_t(
            2, logs.shape
        )
        runs.append(any(train(logs, sheet).info.supported))
    assert sum(runs) <= 1


def test_the_design_is_stated_with_the_shift_and_the_way_to_keep_it(train):
    stated = " ".join(train(*unequal_loading(0)).info.design)
    assert "'case' (30) against 'control' (30)" in stated
    assert float(re.search(r"'case' lay ([\d.]+)", stated)[1]) == pytest.approx(0.5, abs=0.03)
    assert "--normalisation none" in stated
    assert len(supported(train(*unequal_loading(0), normalisation="none"))) > 100
    assert "6 patients, by the column 'donor' (--group). The design is paired" in " ".join(train(*pairs(0)).info.design)


def test_new_samples_are_normalised_by_the_stored_reference_each_alone(train):
    logs, sheet, _ = unequal_loading(2)
    run = train(logs, sheet, epochs=50)
    expected = pathlens.predict(run, logs)["p_case"]
    np.testing.assert_allclose(pathlens.predict(run, logs - 2)["p_case"], expected, atol=1e-4)
    np.testing.assert_allclose(pathlens.predict(run, 2 ** logs.iloc[:, [7]])["p_case"], expected[7], atol=1e-4)


def test_replicates_of_a_condition_are_not_taken_for_one_patient(train):
    logs, sheet, _ = noise(6, names=[f"{kind}_rep{number}" for number in (1, 2, 3) for kind in ("WT", "KO")])
    run = train(logs + 4 * np.outer(np.resize([1, 0, 0, -1, 0, 0], len(logs)), cases(sheet)), sheet, write_report=True)
    assert (run.info.cv.patients, run.info.supported[0] > 80) == (6, True)
    assert (len(run.scores), "too small to score a network" in run.info.cv.verdict) == (0, True)


def test_a_perfect_score_has_an_interval(train):
    perfect = train(*few_samples(3, 8), epochs=50).scores.query("metric == 'roc_auc'").iloc[0]
    assert (perfect["value"], 0.7 < perfect["low"] < 0.9) == (1, True)


def test_a_batch_that_goes_with_the_outcome_is_a_control_too(train):
    assert score(train(*unnamed_batch(0), baselines="default"), "cv", "roc_auc", "batch") > 0.6


@pytest.mark.parametrize("options", [{}, {"covariates": "batch"}])
def test_a_wholly_confounded_batch_is_refused(train, options):
    logs, sheet, _ = noise(24)
    with pytest.raises(InputError, match="wholly confounded with it: batch"):
        train(logs, sheet.assign(batch=1 + cases(sheet) + 2 * (np.arange(24) > 11)), options)


def test_test_patients_that_are_also_in_training_are_refused(train):
    (logs, sheet, random), (others, _, _) = noise(30), noise(30, 1)
    others = others.sub(others.mean(axis=1) - logs.mean(axis=1), axis=0)
    again, lettered, numbered = logs + random.normal(0, 0.6, logs.shape), "P" + sheet["sample"], np.arange(30)
    for matrix, ids, message in (
        (others, lettered, "30 patients"),
        (again, numbered, "30 patients"),
        (0.9 * logs + 0.1 * others, None, "near-copies"),
    ):
        with pytest.raises(InputError, match=message):
            train(logs, sheet.assign(patient=ids), test=(matrix, sheet.assign(patient=ids)))
    assert (
        train(logs, sheet.assign(patient=numbered), test=(others, sheet.assign(patient=numbered))).info.test.samples
        == 30
    )


def test_a_protein_that_differs_by_being_detected_is_found_and_marked(train):
    logs, sheet, random = noise(24)
    logs = logs.mask(random.random(logs.shape) < 0.05)
    logs.loc[PLANTED, ~cases(sheet)] = np.nan
    best = pathlens.top(train(logs, sheet), layer=0, first=10, by="z")
    assert set(best["id"]) == set(PLANTED)
    assert best[["by_detection", "change"]].drop_duplicates().to_numpy().tolist() == [[True, "up in case"]]
    assert best["q"].max() < 0.05


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_every_measured_row_is_tested_and_listed(train, preset):
    logs, sheet, random = noise(24)
    for name in ("MKI67", "no such gene"):
        logs.loc[name] = random.normal(12, 0.6, 24) - 4.8 * cases(sheet)
    run = train(logs, sheet, preset=preset)
    listed = pathlens.top(run, layer=0, first=1000)
    assert set(listed["id"]) == set(logs.index)
    assert set(listed["id"][:2]) == {"MKI67", "no such gene"} <= set(supported(run).index)
    assert pathlens.downstream(run, "mki67", sample="S01").nodes["change"].tolist() == ["down in case"]
    assert pathlens.top(run, layer=0, class_name="control")["change"][0] == "up in control"


def test_effects_follow_the_level_for_a_number_and_for_survival(train):
    logs, sheet, random = noise(80)
    level = logs.loc[PLANTED[0]].to_numpy() - logs.loc[PLANTED[0]].mean()
    sheet = sheet.assign(
        dose=-level + random.normal(0, 0.3, 80), days=random.exponential(900 * np.exp(-3 * level)), alive="no"
    )
    for options, change in (
        ({"target": "dose"}, "down with dose"),
        ({"target": None, "time": "days", "event": "alive"}, "up with shorter survival"),
    ):
        best = pathlens.top(train(logs, sheet, options), layer=0).iloc[0]
        assert (best["id"], best["change"], best["q"] < 0.01) == (PLANTED[0], change, True)


def test_real_markers_go_the_right_way(data, train):
    folder = data / "cohorts/covid_charite"
    markers = train(next(folder.glob("matrix.*")), folder / "samples.tsv", target="label").biomarkers.query("q < 0.05")
    assert markers.set_index("name")["effect"][["CRP", "ALB"]].tolist() == [1, -1]
    assert (markers["effect"] == np.sign(markers["fold_change"]))[~markers["by_detection"]].all()
    known, folder = pd.read_csv(data / "known/index.tsv", sep="\t", index_col=0), data / "known/flu_challenge"
    run = train(folder / "matrix.tsv.gz", folder / "samples.tsv", target="label")
    assert (supported(run)["effect"][known["expected_genes"]["flu_challenge"].split(";")] == 1).all()
    assert pathlens.groups(run).loc[0, ["name", "change"]].tolist() == ["Interferon alpha/beta signaling", "up in day3"]
