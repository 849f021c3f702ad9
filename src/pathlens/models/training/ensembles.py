"""Train an ensemble on each fold, and predict the samples that the fold left out."""

import numpy as np

from pathlens.models.training.learner import Predictor
from pathlens.models.training.objective import predictions, residuals
from pathlens.models.training.split import Split
from pathlens.progress import task
from pathlens.values.arrays import Floats
from pathlens.values.fitted import Weights


def cross_validate(name: str, learner: Predictor, split: Split, *, final: bool) -> tuple[Floats, list[Weights], Floats]:
    """Each sample's prediction by the fold that left it out, the folds' ensembles, and their losses."""
    size, folds = split.settings.ensemble, range(split.final + (final or split.samples.tested > 0))
    jobs = [job for fold in folds for job in split.jobs(fold, size)]
    with task(f"Training {len(jobs)} models: {name}", len(jobs)) as advance:
        weights, losses = learner.fit(split.views, jobs, advance)
    ensembles = [weights[fold * size : (fold + 1) * size] for fold in folds]
    predicted = np.empty((len(split.folds), split.samples.outputs))
    for fold, rows in zip(folds, split.left_out, strict=False):
        if len(rows):
            centre, sd = split.number_scale(fold)
            predicted[rows] = centre + sd * predictions(
                learner.loss, learner.of_view(fold).outputs(ensembles[fold], split.views[fold][rows])
            )
    epochs = np.isfinite(losses[..., 0]).sum(1).max()
    return predicted, ensembles, losses[:, :epochs].reshape(len(folds), size, epochs, 2)


def contrasts(split: Split) -> Floats:
    """The training samples' outcomes less their expectation with no predictor, ``[sample, output]``.

    A sum weighted by these has the sign of the mean in a class less the mean outside it.
    """
    targets = split.targets(split.final)[split.trains[-1]]
    observed = residuals(split.loss, np.zeros((len(targets), split.samples.outputs)), targets)
    return observed - observed.mean(0)
