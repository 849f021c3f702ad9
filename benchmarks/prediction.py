"""How well the networks predict beside their controls, on small cohorts and at full size. Name parts to run those."""

import sys

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.harness import (
    KNOWN,
    OUTCOMES,
    cohort,
    header,
    load_topologies,
    prepared,
    read,
    roc_auc,
    row,
    scores_of,
    scratch_workspace,
    train,
)
from pathlens.models.training.ensembles import cross_validate
from pathlens.models.validation.controls import control_predictions, ridge_on
from pathlens.models.validation.metrics import score_models

SMALL = ["breast_er_protein", "endometrium_ctnnb1_protein", "endometrium_grade_protein", "p53_nci60", "tb_blood"]
CONTROLS = ["ridge", "elastic_net", "forest", "shuffled"]
CANCERS = {"tcga_luad_full": "0.752", "tcga_lgg": "0.862", "tcga_skcm": "0.702"}
"""With the ROC-AUC that Liang et al. (2022) give."""


def chances_of_change(z):
    """Each molecule's posterior probability of being changed, with their share fitted by expectation-maximisation."""
    variances, share = 1 + np.array([[4], [9], [16]]), 0.01
    ratios = (np.exp(np.minimum(z**2 / 2 * (1 - 1 / variances), 60)) / np.sqrt(variances)).mean(0)
    for _ in range(20):
        chances = share * ratios / (share * ratios + 1 - share)
        share = (chances.sum() + 1) / (len(z) + 10)
    return chances


def ridge_with_prior(learner, split):
    """A molecule's prior variance is its chance of being changed, by the fold's own tests."""
    predicted, covariates = np.zeros((len(split.folds), split.samples.outputs)), split.samples.covariates
    for fold in range(split.final):
        prior = np.mean([chances_of_change(np.nan_to_num(each.input_z)) for each in learner.guidance.accounts[fold]], 0)
        x = split.views[fold] * np.append(np.sqrt(prior / prior.mean()), np.ones(covariates)).astype(np.float32)
        predicted[split.left_out[fold]] = ridge_on(split, fold, x, covariates)
    return predicted


def ridge_area(split):
    predicted = np.zeros((len(split.folds), split.samples.outputs))
    for fold, rows in enumerate(split.left_out[:-1]):
        predicted[rows] = ridge_on(split, fold, split.views[fold], split.samples.covariates)
    return roc_auc(split, predicted)


def held_out(learner, split):
    """Each model's predictions, the network's first."""
    with threadpool_limits(1, "blas"):
        networks = {split.settings.model: learner} | learner.control_networks()
        predicted = {name: cross_validate(name, each, split, final=False).predicted for name, each in networks.items()}
        return predicted | control_predictions(split, np.empty((len(split.folds), 0)))


def small():
    models, means = ["binn", *CONTROLS, "ridge with prior"], []
    header("Cohort", *models)
    for name in SMALL:
        (matrix, sheet), areas = read(name), []
        for seed in range(10):
            drawn = sheet.groupby("label").sample(frac=min(1, 50 / len(sheet)), random_state=seed)
            learner, split = prepared(matrix[drawn["sample"]], drawn, target="label", seed=seed, permutations=0)
            predicted = held_out(learner, split) | {models[-1]: ridge_with_prior(learner, split)}
            areas.append([roc_auc(split, predicted[model]) for model in models])
        means.append(np.mean(areas, 0))
        row(name, *means[-1])
    errors = 1 - np.mean(means, 0)
    row("Mean", *(1 - errors))
    row("Error below ridge's", *(f"{1 - error / errors[1]:.0%}" for error in errors))


def _row_beside_controls(name, learner, split, predicted, models, *more):
    """It ends with the paired interval of the difference from the best control."""
    rows = split.trains[-1]
    about = split.samples.outcome.of_samples(rows), split.folds[rows], split.samples.groups[rows]
    verdict = score_models({model: each[rows] for model, each in predicted.items()}, *about, 0, split.priors[rows])[1]
    predicted = predicted | {"ridge with prior": ridge_with_prior(learner, split)}
    areas = [roc_auc(split, predicted[model]) if model in predicted else np.nan for model in models]
    row(name, *("" if np.isnan(each) else each for each in areas), verdict.rpartition("difference ")[2][:-2], *more)
    return areas


def full_size():
    models, areas, easy = ["binn", *CONTROLS, "covariates", "ridge with prior"], [], []
    header("Cohort", *models, "Less the best control")
    labelled = {name: {"target": "label"} for name in ("covid_innsbruck", "mouse_mammary", *KNOWN.index)}
    for name, outcome in (OUTCOMES | {"tcga_luad_full": OUTCOMES["tcga_luad"]} | labelled).items():
        learner, split = prepared(*cohort(name), **outcome, permutations=0)
        if ridge_area(split) < 0.98:
            areas.append(_row_beside_controls(name, learner, split, held_out(learner, split), models))
        else:
            easy.append(name)
    row("Mean", *("" if np.isnan(each) else each for each in np.mean(areas, 0)), "")
    print(f"\nRidge reaches 0.98 on {len(easy)} others.")


def pathgnn():
    source, areas, again = load_topologies().id, [], []
    models = ["pathgnn", *CONTROLS, "no_edges", "covariates"]
    header("Cohort", *models, "Less the best control", "Published")
    for name, published in CANCERS.items():
        options = OUTCOMES[name.removesuffix("_full")] | {"model": "pathgnn", "source": source, "permutations": 0}
        learner, split = prepared(*cohort(name), **options)
        areas.append(_row_beside_controls(name, learner, split, held_out(learner, split), models, published))
        for seed in (3, 4):
            learner, split = prepared(*cohort(name), **options, seed=seed)
            predicted = cross_validate("pathgnn", learner, split, final=False).predicted
            again.append((roc_auc(split, predicted), ridge_area(split)))
    row("Mean", *np.mean(areas, 0), "", "")
    row("Mean of two more seeds", *np.mean(again, 0), *[""] * len(models))


def pathgnn_paper():
    """On FPKM, as the paper has it."""
    matrix, sheet = read("tcga_luad_full")
    options = {"model": "pathgnn", "preset": "paper", "source": load_topologies().id, "permutations": 0}
    learner, split = prepared(np.exp2(matrix) - 1, sheet, **OUTCOMES["tcga_luad"], **options)
    header("Cohort", "pathgnn, paper's preset")
    row("tcga_luad_full", roc_auc(split, cross_validate("pathgnn", learner, split, final=False).predicted))


def panel():
    info = train(*cohort("covid_charite"), target="label", test=cohort("covid_innsbruck"), panel=10).info
    wanted = ["roc_auc", "sensitivity", "specificity"]
    header("Model", "CV ROC-AUC", *wanted)
    for model in ("panel", "binn"):
        scores = [(info.panel.cv, "roc_auc"), *((info.panel.test, metric) for metric in wanted)]
        own = (
            next(each for each in part.scores if (each.model, each.metric) == (model, name)) for part, name in scores
        )
        row(model, *(f"{each.value:.3f} ({each.low:.2f}-{each.high:.2f})" for each in own))
    print(f"\n{', '.join(term.name for term in info.panel.molecules)}. {info.replication.verdict}")


def shuffled_labels():
    """Samples are dealt at random to three sites."""
    source, areas = load_topologies().id, []
    options = {"target": "y", "ensemble": 5, "baselines": "none", "permutations": 0, "group": "none"}
    for name in ("aki", "breast_er_protein", "p53_nci60"):
        matrix, sheet = read(name)
        for seed in range(10):
            random = np.random.default_rng(seed)
            made_up = sheet[["sample"]].assign(y=random.permutation(sheet["label"]))
            made_up["site"] = made_up.sample(frac=1, random_state=seed).groupby("y").cumcount() % 3
            plain = train(matrix, made_up, **options, seed=seed, panel=10).info
            sites = train(matrix, made_up, **options, seed=seed, site="site").info.sites
            graphs = prepared(matrix, made_up, **options | {"ensemble": 1}, seed=seed, model="pathgnn", source=source)
            areas.append(
                {
                    "BINN": scores_of(plain.cv)["binn"],
                    "PathGNN": roc_auc(graphs[1], cross_validate("pathgnn", *graphs, final=False).predicted),
                    "Panel of ten": scores_of(plain.panel.cv)["panel"],
                    "A site": np.mean([scores_of(site.evaluation)["binn"] for site in sites]),
                }
            )
    table = pd.DataFrame(areas)
    header(*table)
    row(*(f"{each.mean():.3f} (SE {each.sem():.3f})" for _, each in table.items()))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (small, full_size, pathgnn, pathgnn_paper, panel, shuffled_labels)}
    with scratch_workspace():
        for chosen in sys.argv[1:] or parts:
            parts[chosen]()
