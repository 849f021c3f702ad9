"""Train an ensemble on each fold, and predict the samples that the fold left out."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pathlens.models.training.calibration import calibrated, fit_calibration
from pathlens.models.training.learner import Job, Predictor
from pathlens.models.training.objective import Loss, predictions, residuals
from pathlens.models.training.split import Split
from pathlens.progress import task
from pathlens.values.arrays import Floats
from pathlens.values.fitted import Weights


@dataclass(frozen=True)
class Ensembles:
    """``predicted[sample, output]`` comes from the fold that left the sample out. Losses are by fold, then model.

    ``weights`` are the last fold's, and ``factor`` and ``offsets`` calibrate its probabilities.
    """

    predicted: Floats
    losses: Floats
    weights: Weights
    factor: float
    offsets: Floats


def cross_validate(name: str, learner: Predictor, split: Split, *, final: bool) -> Ensembles:
    size, folds = split.settings.ensemble, range(split.final + (final or split.samples.tested > 0))
    jobs = [job for fold in folds for job in split.jobs(fold, size)]
    with task(f"Training {len(jobs)} models: {name}", len(jobs)) as advance:
        weights, losses = learner.fit(split.views, jobs, advance)
    predicted = np.empty((len(split.folds), split.samples.outputs))
    for fold, rows in zip(folds, split.left_out, strict=False):
        own, predictor = slice(fold * size, (fold + 1) * size), learner.of_view(fold)
        calibration = _calibration(predictor, weights[own], jobs[own], split)
        if len(rows):
            centre, sd = split.number_scale(fold)
            values = predictions(learner.loss, predictor.outputs(weights[own], split.views[fold][rows]))
            predicted[rows] = calibrated(values, *calibration) if split.loss == Loss.SOFTMAX else centre + sd * values
    epochs = np.isfinite(losses[..., 0]).sum(1).max()
    return Ensembles(predicted, losses[:, :epochs].reshape(len(folds), size, epochs, 2), weights[own], *calibration)


def _calibration(predictor: Predictor, weights: Weights, jobs: Sequence[Job], split: Split) -> tuple[float, Floats]:
    """Fitted on the fold's own patients, each as predicted by the models that validated on them."""
    x, classes = split.views[jobs[0].view], split.samples.outputs
    counts = np.bincount(np.concatenate([job.validation for job in jobs]), minlength=len(x))
    labels = split.samples.strata[counts > 0]
    if not split.decides or len(set(labels)) < classes:
        return 1.0, np.zeros(classes)
    sums = np.zeros((len(x), classes))
    for model, job in enumerate(jobs):
        sums[job.validation] += predictor.outputs(weights[model : model + 1], x[job.validation])
    chances = predictions(predictor.loss, sums[counts > 0] / counts[counts > 0, None])
    return fit_calibration(chances, labels, with_offsets=True)


def contrasts(split: Split) -> Floats:
    """The training samples' outcomes less their expectation with no predictor, ``[sample, output]``.

    A sum weighted by these has the sign of the mean in a class less the mean outside it.
    """
    targets = split.targets(split.final)[split.trains[-1]]
    observed = residuals(split.loss, np.zeros((len(targets), split.samples.outputs)), targets)
    return observed - observed.mean(0)
