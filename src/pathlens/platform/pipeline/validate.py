"""Validate: the network's held-out predictions beside those of its controls."""

from dataclasses import dataclass, replace

import numpy as np

from pathlens.models.training.ensembles import cross_validate
from pathlens.models.training.learner import Learner
from pathlens.models.training.split import Split
from pathlens.models.validation.controls import control_predictions
from pathlens.models.validation.evaluation import evaluate, evaluate_sites, worst_site
from pathlens.platform.pipeline.build import Built
from pathlens.platform.pipeline.design import LEAST_TO_SCORE, Plan, site_folds
from pathlens.platform.pipeline.find import Findings
from pathlens.platform.pipeline.learn import Learnt, prepare
from pathlens.values.arrays import Floats
from pathlens.values.validation import Evaluation, Site


@dataclass(frozen=True)
class Validation:
    """``predicted`` has each model's ``[sample, output]``: the network's, then the controls'."""

    predicted: dict[str, Floats]
    cv: Evaluation
    test: Evaluation | None
    sites: tuple[Site, ...]


def validate(plan: Plan, built: Built, findings: Findings, learnt: Learnt) -> Validation:
    learner, split, name = learnt.learner, learnt.split, learnt.split.settings.model
    if split.samples is built.samples:
        predicted = {name: learnt.predicted} | _controls(plan, learner, split)
    else:
        learner, split, _ = prepare(plan, built, findings, built.samples)
        predicted = {name: cross_validate(name, learner, split, final=False).predicted} | _controls(
            plan, learner, split
        )
        predicted[f"{name}_without_covariates"] = learnt.predicted
    cv = evaluate(split, predicted, split.trains[-1])
    sites: tuple[Site, ...] = ()
    if not plan.can_be_scored:
        verdict = (
            f"With {cv.patients} patients, the cohort is too small to score a network: that takes {LEAST_TO_SCORE} in "
            "each of two classes. The tests of molecules and pathways hold."
        )
        cv = replace(cv, scores=(), verdict=verdict)
    elif plan.study.question.site is not None:
        sites = evaluate_sites(split, predicted, site_folds(plan.study.cohort)[1])
        cv = replace(cv, verdict=f"{cv.verdict} {worst_site(sites, split.samples.outcome)}")
    test = evaluate(split, predicted, split.left_out[-1]) if split.samples.tested else None
    return Validation(predicted, cv, test, sites)


def _controls(plan: Plan, learner: Learner, split: Split) -> dict[str, Floats]:
    if split.settings.baselines == "none" or not (plan.can_be_scored or split.samples.tested):
        return {}
    networks = learner.control_networks().items()
    predicted = {name: cross_validate(name, network, split, final=False).predicted for name, network in networks}
    batches = np.nan_to_num(plan.design.nuisance[:, len(plan.study.cohort.clinical) :])
    return control_predictions(split, batches) | predicted
