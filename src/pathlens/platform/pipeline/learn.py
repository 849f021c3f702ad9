"""Learn: an ensemble for each fold, and the final one on all training samples."""

from dataclasses import dataclass

import numpy as np

from pathlens.models.training.ensembles import cross_validate
from pathlens.models.training.learner import Learner
from pathlens.models.training.linear import fit_inverse_temperature
from pathlens.models.training.objective import Loss, predictions
from pathlens.models.training.preprocessing import NORMALISATIONS
from pathlens.models.training.split import Samples, Split
from pathlens.platform.pipeline.build import Built
from pathlens.platform.pipeline.kinds import KINDS, Structure
from pathlens.platform.pipeline.read import Study
from pathlens.progress import note
from pathlens.values.arrays import Floats
from pathlens.values.fitted import Fitted, Weights
from pathlens.values.settings import Settings


@dataclass(frozen=True)
class Learnt:
    """``predicted[sample, output]`` comes from the fold that left the sample out."""

    split: Split
    learner: Learner
    ensembles: list[Weights]
    losses: Floats
    predicted: Floats
    fitted: Fitted


def prepare(structure: Structure, samples: Samples, settings: Settings) -> tuple[Learner, Split]:
    split = Split(samples, settings)
    return KINDS[settings.model].learner(structure, samples.covariates, samples.outputs, split.loss, settings), split


def learn(study: Study, built: Built) -> Learnt:
    settings, samples = study.settings, built.samples
    if not KINDS[settings.model].explains_covariates(settings):
        samples = samples.without_covariates()
    learner, split = prepare(built.structure, samples, settings)
    _say_preparation(study, split)
    predicted, ensembles, losses = cross_validate(settings.model, learner, split, final=True)
    trained, tested, factor = split.trains[-1], split.left_out[-1], 1.0
    if split.loss == Loss.SOFTMAX:
        # Cross-validated scores stay uncalibrated, since the factor is fitted on them.
        factor = fit_inverse_temperature(predicted[trained], samples.strata[trained])
        predicted[tested] = predictions(Loss.SHARES, predicted[tested], factor)
    # A seeded draw of the background keeps explaining from growing with the square of the cohort.
    background = np.sort(np.random.default_rng(settings.seed).permutation(trained)[: settings.background])
    x, scale = split.views[-1][: len(samples.groups) - samples.tested], split.number_scale(split.final)
    fitted = Fitted(split.preprocessings[-1], samples.blocks, ensembles[-1], x, background, factor, *scale)
    return Learnt(split, learner, ensembles, losses, predicted, fitted)


def _say_preparation(study: Study, split: Split) -> None:
    for matrix, fitted in zip(study.cohort.matrices, split.preprocessings[-1], strict=False):
        scale = "linear, so log2 was taken and zeros count as missing" if fitted.linear else "logarithms or z-scores"
        level = (
            f"; samples were brought to one {NORMALISATIONS[fitted.normalisation]} (--normalisation)"
            if fitted.normalisation
            else ""
        )
        note(f"{matrix.origin}: the values are {scale} (--scale){level}.")
