"""The papers' own experiments on the real cohorts. Name parts to run only those."""

import sys

from benchmarks.harness import (
    OUTCOMES,
    cohort,
    header,
    load_topologies,
    prepared,
    roc_auc,
    row,
    scores_of,
    scratch_workspace,
    train,
)
from pathlens.models.training.ensembles import cross_validate

ABLATIONS = {
    "default": {},
    "GAT": {"convolution": "gat"},
    "GCN": {"convolution": "gcn"},
    "1 block": {"blocks": 1},
    "5 blocks": {"blocks": 5},
    "add readout": {"readout": "add"},
    "mean readout": {"readout": "mean"},
}


def binn_paper():
    header(
        "Cohort",
        "Preset",
        "CV ROC-AUC",
        "CV PR-AUC",
        "Test ROC-AUC",
        "Test accuracy",
        "Ridge, test ROC-AUC",
        "Rand: importance",
        "Rand: DE",
    )
    matrix, sheet = cohort("aki")
    covid = {"target": "label", "test": cohort("covid_innsbruck")}
    cases = {
        "AKI": (
            matrix,
            sheet.with_name("samples_train.tsv"),
            {"target": "group", "test": (matrix, sheet.with_name("samples_test.tsv"))},
        ),
        "COVID, by sample": (*cohort("covid_charite"), covid | {"group": "none"}),
        "COVID, by patient": (*cohort("covid_charite"), covid),
    }
    for name, (*files, options) in cases.items():
        for preset in ("default", "paper"):
            info = train(*files, **options, preset=preset, folds=3, permutations=0).info
            wanted = [(info.cv, "roc_auc"), (info.cv, "pr_auc"), (info.test, "roc_auc"), (info.test, "accuracy")]
            ours = [scores_of(*each)["binn"] for each in wanted]
            row(name, preset, *ours, scores_of(info.test)["ridge"], info.rand_by_importance, info.rand_by_de_score)


def ablations():
    load_topologies()
    header("Variant", "tcga_gbm_full, survival past 1 year", "tcga_brca, subtype")
    cases = {
        "tcga_gbm_full": {"time": "time_days", "event": "event", "horizon": "1y"},
        "tcga_brca": OUTCOMES["tcga_brca"],
    }
    for variant, options in ABLATIONS.items():
        pairs = (
            prepared(*cohort(name), **outcome, **options, model="pathgnn", ensemble=1)
            for name, outcome in cases.items()
        )
        row(
            variant,
            *(
                roc_auc(split, cross_validate(variant, learner, split, final=False).predicted)
                for learner, split in pairs
            ),
        )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (binn_paper, ablations)}
    with scratch_workspace():
        for chosen in sys.argv[1:] or parts:
            parts[chosen]()
