"""Cross-validate a model beside its controls, then explain the final ensemble."""

from dataclasses import dataclass

import numpy as np

from pathlens.models.controls import control_predictions
from pathlens.models.evidence import weigh_evidence
from pathlens.models.importance import summarise
from pathlens.models.learner import Learner, Predictor
from pathlens.models.linear import sharpness
from pathlens.models.objective import Loss, predictions, residuals
from pathlens.models.split import Split
from pathlens.progress import task
from pathlens.values.arrays import Floats
from pathlens.values.fitted import Fitted, HeldOut, Weights
from pathlens.values.network import Evidence, Importances


@dataclass(frozen=True)
class Study:
    """``models`` name the first axis of the held-out predictions: the pathway model, then its controls."""

    models: tuple[str, ...]
    fitted: Fitted
    held_out: HeldOut
    importances: Importances
    evidence: Evidence | None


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
            centre, spread = split.number_scale(fold)
            predicted[rows] = centre + spread * predictions(
                learner.loss, learner.outputs(ensembles[fold], split.views[fold][rows])
            )
    epochs = np.isfinite(losses[..., 0]).sum(1).max()
    return predicted, ensembles, losses[:, :epochs].reshape(len(folds), size, epochs, 2)


def _controls(learner: Learner, split: Split) -> dict[str, Floats]:
    if split.settings.baselines == "none":
        return {}
    rivals = {name: cross_validate(name, rival, split, final=False)[0] for name, rival in learner.rivals().items()}
    return control_predictions(split) | rivals


def predictions_of(learner: Learner, split: Split) -> dict[str, Floats]:
    """The held-out predictions of a model that is only scored, and of its controls."""
    name = split.settings.model
    return {name: cross_validate(name, learner, split, final=False)[0]} | _controls(learner, split)


def study(learner: Learner, split: Split) -> Study:
    samples, settings, trained = split.samples, split.settings, split.trains[-1]
    predicted, ensembles, losses = cross_validate(settings.model, learner, split, final=True)
    # Cross-validated scores stay uncalibrated, since the factor is fitted on them.
    factor = sharpness(predicted[trained], samples.strata[trained]) if split.loss == Loss.SOFTMAX else 1.0
    if split.loss == Loss.SOFTMAX:
        predicted[split.left_out[-1]] = predictions(Loss.SHARES, predicted[split.left_out[-1]], factor)
    found = {settings.model: predicted} | _controls(learner, split)
    attributions, evidence = weigh_evidence(learner, split, ensembles)

    # A seeded draw of the background keeps explaining from growing with the square of the cohort.
    background = np.sort(np.random.default_rng(settings.seed).permutation(trained)[: settings.background])
    x = split.views[-1][: len(attributions)].copy()
    with task("Explaining the final ensemble", len(trained)) as advance:
        blocks = learner.explain(ensembles[-1], x[trained], x[background])
        importances = summarise(learner.network, blocks, x[trained], contrasts(split), settings.adjustment, advance)
    fitted = Fitted(
        split.preprocessings[-1], samples.blocks, ensembles[-1], x, background, factor, *split.number_scale(split.final)
    )
    held_out = HeldOut(split.folds, np.array(list(found.values())), attributions, losses)
    return Study(tuple(found), fitted, held_out, importances, evidence)


def contrasts(split: Split) -> Floats:
    """The training samples' outcomes less their expectation with no predictor, ``[sample, output]``.

    A sum weighted by these has the sign of the mean in a class less the mean outside it.
    """
    targets = split.targets(split.final)[split.trains[-1]]
    observed = residuals(split.loss, np.zeros((len(targets), split.samples.outputs)), targets)
    return observed - observed.mean(0)
