"""Pathways planted in noise, on Reactome: what is found, and whether the network follows it."""

import re

import numpy as np
import pandas as pd
import pytest
import torch

import pathlens
from examples import QUICK, command, planted_cohort, score
from pathlens.models.explanation.importance import members_of

# The sixth level of its root, so deeper than the four layers reach.
DEEP = "R-HSA-629594"


@pytest.fixture(scope="module")
def members(reactome):
    network = pathlens.masks(pathlens.demo_cohort()[0], source=reactome.id).network
    inside = members_of(network)
    return {network.ids[unit]: [network.ids[at] for at in inside[[unit]].indices] for unit in range(len(network.ids))}


def cohort(members, changes, samples=80, seed=0):
    """600 other genes, and those that change by so many SD."""
    random = np.random.default_rng(seed)
    others = random.choice(
        [id_ for id_ in members if not id_.startswith("R-HSA") and id_ not in changes], 600, replace=False
    )
    sheet = pd.DataFrame(
        {"sample": [f"S{seed}-{number:03}" for number in range(samples)], "state": ["healthy", "ill"] * (samples // 2)}
    )
    shifts = np.outer([*changes.values(), *[0] * 600], sheet["state"] == "ill")
    return pd.DataFrame(random.normal(10 + shifts), [*changes, *others], sheet["sample"]), sheet


def train(reactome, matrix, sheet, **options):
    usual = QUICK | {"target": "state", "source": reactome.id, "permutations": 200}
    return pathlens.train(matrix, sheet, **usual | options)


@pytest.fixture(scope="module")
def deep(members, reactome):
    planted = members[DEEP][:10]
    study = cohort(members, dict.fromkeys(planted, 1.2))
    return train(reactome, *study, name="deep", folds=5, ensemble=5, epochs=200), planted, study[0]


def test_a_deep_pathway_is_the_finding_and_is_learnt(deep):
    run, planted, _ = deep
    leaders = pathlens.groups(run).dropna(subset="rank")
    assert leaders[["id", "change", "layer"]].to_numpy().tolist() == [[DEEP, "up in ill", 1]]
    assert (set(leaders["carriers"][0]) <= set(planted), set(leaders["carrier_effects"][0])) == (True, {1})
    assert "Signal Transduction" not in set(leaders["name"])
    assert score(run, "cv", "roc_auc") > 0.95
    assert run.biomarkers.nlargest(10, "importance")["id"].isin(planted).sum() >= 8


def test_a_pathway_has_one_set_of_values_wherever_it_is_shown(deep):
    run, planted, _ = deep
    views = pathlens.groups(run), pathlens.top(run, layer=1), pathlens.downstream(run, planted[0]).nodes, run.units
    assert len({tuple(view.set_index("id").loc[DEEP, ["importance", "z", "q", "group"]]) for view in views}) == 1
    assert run.units["shown"].all()
    assert run.units["importance"].min() > 0


def test_flow_goes_to_the_pathway_that_accounts_for_it_and_the_model_needs_that_unit(deep):
    run, planted, _ = deep
    assert min(pathlens.downstream(run, gene).nodes.set_index("id")["share"][DEEP] for gene in planted) > 0.7
    module, x, inputs = run.to_torch(), torch.tensor(run.fitted.inputs), len(run.network.inputs)
    sizes, unit = members_of(run.network).sum(1)[inputs:], run.network.ids.index(DEEP) - inputs

    def change(masked):
        return (module(x) - module(x, (torch.arange(len(sizes)) != masked).float())).abs().mean()

    alike = [other for other in np.flatnonzero(abs(sizes - sizes[unit]) <= 2) if other != unit]
    assert change(unit) > 20 * np.median(list(map(change, alike[:15])))


def test_each_sample_has_an_activity_new_ones_too(deep, tmp_path):
    run, _, matrix = deep
    activity = run.activities["Highly calcium permeable postsynaptic nicotinic acetylcholine receptors"]
    assert activity[1::2].mean() - activity[::2].mean() == pytest.approx(1, abs=0.25)
    np.testing.assert_allclose(run.activities_of(matrix.iloc[:, [5]]).iloc[0], activity.iloc[5], atol=1e-5)
    (asked,) = pathlens.query('{ run(name: "deep") { activities { id samples values } } }')["data"]["run"]["activities"]
    assert asked == {"id": DEEP, "samples": activity.index.tolist(), "values": activity.tolist()}
    matrix.to_csv(tmp_path / "new.csv")
    command("predict", "deep", tmp_path / "new.csv", "--activities", tmp_path / "activities.csv")
    np.testing.assert_allclose(pd.read_csv(tmp_path / "activities.csv").iloc[:, 1], activity, atol=1e-5)


def test_weak_shifts_of_many_members_and_members_that_go_both_ways_count(members, reactome):
    many, both = members["R-HSA-69620"], members["R-HSA-977606"]
    changes = dict.fromkeys(many, -0.3) | {gene: (-1) ** at for at, gene in enumerate(both)}
    groups = pathlens.groups(train(reactome, *cohort(members, changes)))
    effects = groups.dropna(subset="rank").set_index("group")["effect"]
    assert effects[groups.set_index("id")["group"][["R-HSA-69620", "R-HSA-977606"]]].tolist() == [-1, 0]


def test_one_gene_is_no_finding_however_many_rows_it_has(members, reactome):
    matrix, sheet = cohort(members, {"EGFR": 5})
    for site in range(8):
        matrix.loc[f"EGFR [Y{site}]"] = matrix.loc["EGFR"] + np.random.default_rng(site).normal(size=80)
    run = train(reactome, matrix, sheet)
    assert (run.info.supported[0] >= 9, run.info.findings, len(pathlens.groups(run))) == (True, (0,), 0)
    assert "no pathway stands out" in run.info.finding


def test_a_marker_outside_every_pathway_counts_in_the_prediction(members, reactome):
    run = train(reactome, *cohort(members, {"MKI67": 3}), epochs=50)
    assert (score(run, "cv", "roc_auc") > 0.95, pathlens.top(run)["id"][0]) == (True, "MKI67")
    assert run.features.set_index("id").loc["MKI67", ["status", "outside"]].tolist() == ["used", "in no pathway"]


def test_nothing_that_steers_a_fold_comes_from_the_samples_that_it_holds_out(members, reactome):
    areas = [
        score(train(reactome, *cohort(members, {}, 40, seed), folds=5, epochs=60, permutations=0), "cv", "roc_auc")
        for seed in range(8)
    ]
    assert np.mean(areas) == pytest.approx(0.5, abs=0.1)


def test_each_class_has_its_own_findings(members, reactome):
    matrix, sheet = cohort(members, dict.fromkeys(members[DEEP], 1.2) | dict.fromkeys(members["R-HSA-977606"], 0), 120)
    sheet.loc[::4, "state"] = "other"
    matrix.loc[members["R-HSA-977606"], sheet["sample"][::4]] -= 1.5
    run = train(reactome, matrix, sheet, name="trio")
    for name, inside, change in (("ill", DEEP, "up in ill"), ("other", "R-HSA-977606", "down in other")):
        first = pathlens.groups(run, class_name=name, first=1)
        assert pathlens.groups(run, class_name=name).set_index("id")["change"][inside] == change
        asked = pathlens.query(f'{{ run(name: "trio") {{ groups(class: "{name}", first: 1) {{ id }} }} }}')
        assert [node["id"] for node in asked["data"]["run"]["groups"][0]] == first["id"].tolist()
    printed = command("top", "trio", "--groups", "--class", "other").stdout
    assert ("down in other" in printed, " in ill" in printed) == (True, False)
    printed = command("top", "trio").stdout
    assert printed.index("Findings: ill") < printed.index("Molecules")


def test_findings_are_named_before_the_networks_train(reactome, capsys):
    pathlens.train(*planted_cohort(), target="state", source=reactome.id, **QUICK | {"permutations": 40})
    assert re.search(r"Found in ill vs healthy: .+ \(up\)", capsys.readouterr().err.partition("Training")[0])
