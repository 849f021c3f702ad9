"""Learn: an ensemble for each fold, and the final one on all training samples."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np

from pathlens.models.compute.parallel import in_threads
from pathlens.models.statistics.pathways import Account
from pathlens.models.steered.guidance import Guidance
from pathlens.models.training.calibration import calibrated, fit_calibration
from pathlens.models.training.ensembles import cross_validate
from pathlens.models.training.learner import Learner
from pathlens.models.training.objective import Loss
from pathlens.models.training.split import Folds, Samples, Split
from pathlens.platform.pipeline.associate import associate_within
from pathlens.platform.pipeline.build import Built
from pathlens.platform.pipeline.design import Plan
from pathlens.platform.pipeline.find import Findings
from pathlens.platform.pipeline.kinds import KINDS
from pathlens.platform.runs.panels import check_size
from pathlens.progress import task
from pathlens.values.arrays import Floats, Ints
from pathlens.values.fitted import Fitted


@dataclass(frozen=True)
class Learnt:
    """``predicted[sample, output]`` comes from the fold that left the sample out."""

    split: Split
    guidance: Callable[[], Guidance]
    learner: Learner
    losses: Floats
    predicted: Floats
    fitted: Fitted


def prepare(
    plan: Plan, built: Built, findings: Findings, samples: Samples
) -> tuple[Learner, Split, Callable[[], Guidance]]:
    """A learner and its folds. The folds' guidance is worked out when it is first asked for."""
    settings = plan.study.settings
    folds = Folds(samples, settings)

    def accounts_within(rows: Ints) -> list[Account]:
        tests = (each.of_rows(built.rows) for each in associate_within(plan, rows))
        return [findings.membership.account(each.z) for each in tests]

    @cache
    def guidance() -> Guidance:
        accounts = []
        with task("Weighing the evidence within each fold", folds.final) as advance:
            for each in in_threads(accounts_within, folds.trains[:-1]):
                accounts.append(each)
                advance(1)
        return Guidance(findings.membership, [*accounts, findings.accounts])

    shape = samples.covariates, samples.outputs, folds.loss, settings
    learner = KINDS[settings.model].learner(built.structure, *shape, guidance)
    # The views come last, so that they and the folds' tests do not fill the memory together.
    with task("Preparing each fold's inputs"):
        return learner, Split(samples, settings), guidance


def learn(plan: Plan, built: Built, findings: Findings) -> Learnt:
    settings, samples = plan.study.settings, built.samples
    if settings.panel:
        check_size(settings.panel, len(built.structure.network.inputs))
    if not KINDS[settings.model].explains_covariates(settings):
        samples = samples.without_covariates()
    learner, split, guidance = prepare(plan, built, findings, samples)
    final = cross_validate(settings.model, learner, split, final=True)
    predicted, trained, tested, factor = final.predicted, split.trains[-1], split.left_out[-1], 1.0
    if split.loss == Loss.SOFTMAX:
        # The cross-validated predictions do without this last factor, since it is fitted on them.
        factor = fit_calibration(predicted[trained], samples.strata[trained], with_offsets=False)[0]
        predicted[tested] = calibrated(predicted[tested], factor)
    # A seeded draw of the background keeps explaining from growing with the square of the cohort.
    background = np.sort(np.random.default_rng(settings.seed).permutation(trained)[: settings.background])
    x, scale = split.views[-1][: len(samples.groups) - samples.tested], split.number_scale(split.final)
    calibration = factor * final.factor, factor * final.offsets, split.prior(split.final)
    fitted = Fitted(split.preprocessings[-1], samples.blocks, final.weights, x, background, *calibration, *scale)
    return Learnt(split, guidance, learner, final.losses, predicted, fitted)
