"""Does the evidence stay quiet when there is nothing, and speak when there is? Name parts to run only those."""

import sys

import numpy as np
import pandas as pd

import pathlens
from benchmarks.harness import cohort, header, load_topologies, row, scores_of, scratch_workspace, train
from pathlens.models.explanation.importance import degrees, members_of
from pathlens.models.statistics.evidence import MODELS

LABELLINGS = 40
PLANTINGS = 20
EVIDENCE_ONLY = {"baselines": "none", "ensemble": MODELS, "background": 32}
"""The evidence is a default run's; only what it does not read is left out."""


def read(name):
    matrix, sheet = cohort(name)
    return pd.read_csv(matrix, sep="," if name == "aki" else "\t", index_col=0), pd.read_csv(sheet, sep="\t")


def coin_per_patient(sheet, random):
    patients = pd.factorize(sheet["patient" if "patient" in sheet else "sample"])[0]
    return random.permutation(np.arange(patients.max() + 1) % 2)[patients]


def from_age_and_stage(sheet, random):
    stage = sheet["stage"].map({"I": 1, "II": 2, "III": 3, "IV": 4})
    risk = sum(((values - values.mean()) / values.std()).fillna(0) for values in (sheet["age"], stage))
    return (random.random(len(sheet)) < 1 / (1 + np.exp(-risk))).astype(int)


def count_false_findings(title, name, simulate, trials, **options):
    (matrix, sheet), found = read(name), []
    for seed in range(trials):
        labelled = sheet.assign(simulated=simulate(sheet, np.random.default_rng(seed)))
        run = train(matrix[:600], labelled, target="simulated", seed=seed, **EVIDENCE_ONLY | options)
        hits = (run.biomarkers["de_q"] < 0.05).any(), (run.units["ora_q"] < 0.05).any()
        found.append((np.mean(np.array(run.info.supported) > 0), *hits, scores_of(run.info.cv)[run.info.model]))
    *shares, area = np.mean(found, axis=0)
    row(title, trials, *(f"{share:.1%}" for share in shares), area)


def null_header():
    shares = "(Run, layer) pairs with q < 0.05", "Runs with a DE hit", "Runs with an ORA hit"
    header("Outcome", "Runs", *shares, "Mean ROC-AUC")


def nulls():
    null_header()
    count_false_findings("aki, random", "aki", coin_per_patient, LABELLINGS)
    count_false_findings("covid_charite, random by patient", "covid_charite", coin_per_patient, LABELLINGS)
    count_false_findings(
        "tcga_luad's first 600 genes, from age and stage",
        "tcga_luad",
        from_age_and_stage,
        LABELLINGS // 2,
        covariates="age,stage",
    )


def pathgnn_nulls():
    load_topologies()
    null_header()
    count_false_findings(
        "PathGNN (ensemble 1), aki, random", "aki", coin_per_patient, LABELLINGS // 2, model="pathgnn", ensemble=1
    )


def power():
    matrix, sheet = read("aki")
    header("Measure", "Value")
    runs = [train(matrix, sheet, target="group", seed=seed, name=f"seed {seed}", baselines="none") for seed in (0, 1)]
    network, inputs = runs[0].network, runs[0].units.query("layer == 0")
    row("Proteins with q < 0.05", runs[0].info.supported[0])
    row("CD14's q", f"{inputs.set_index('name')['q']['CD14']:.1g}")
    for name in ("z", "importance"):
        row(f"Spearman's r of {name} with degree", inputs[name].corr(pd.Series(degrees(network)), "spearman"))
    tops = [pathlens.top(run) for run in runs]
    for name, layers in (("proteins", "layer == 0"), ("pathways", "layer > 0")):
        row(
            f"Top 20 {name} shared by two seeds",
            len(set.intersection(*(set(top.query(layers).nlargest(20, "importance")["id"]) for top in tops))),
        )

    members, outcomes = members_of(network), []
    candidates = np.flatnonzero(runs[0].units["shown"] & (members.sum(1) >= 8) & (members.sum(1) <= 12))
    for seed in range(PLANTINGS):
        random, shifted = np.random.default_rng(seed), matrix.copy()
        unit, labels = random.choice(candidates), coin_per_patient(sheet, random)
        rows = [network.ids[member] for member in members[[unit]].indices]
        shifted.loc[rows, sheet["sample"][labels == 1]] += 0.8 * matrix.loc[rows].std(axis=1).to_numpy()[:, None]
        run = train(shifted, sheet.assign(simulated=labels), target="simulated", seed=seed, **EVIDENCE_ONLY)
        planted = run.units.query("shown").set_index("id").loc[network.ids[unit]]
        outcomes.append((planted["q"] < 0.05, planted["q"] < 0.05 and planted["group"] <= 3))
    for name, count in zip(
        ("is supported", "is supported and in the top 3 groups"), np.sum(outcomes, axis=0), strict=True
    ):
        row(f"A planted pathway {name}", f"{count} of {PLANTINGS}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (power, nulls, pathgnn_nulls)}
    with scratch_workspace():
        for chosen in sys.argv[1:] or parts:
            parts[chosen]()
