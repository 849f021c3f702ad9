"""Cross-validate a model, then fit the ensemble that is explained and stored."""

import numpy as np

from pathlens.models.folds import assign_folds, hold_out
from pathlens.models.importance import class_contrasts, summarise
from pathlens.models.learner import Job, Learner
from pathlens.models.objective import probabilities
from pathlens.models.preprocessing import fit_preprocessing, prepare
from pathlens.progress import task
from pathlens.values.arrays import Floats, Ints
from pathlens.values.fitted import Fitted, HeldOut
from pathlens.values.network import Importances
from pathlens.values.settings import Settings


def study(
    learner: Learner, values: Floats, labels: Ints, groups: Ints, settings: Settings
) -> tuple[Fitted, HeldOut, Importances]:
    """``values[input, sample]`` are the measurements as they were read."""
    folds = assign_folds(labels, groups, settings.folds, (settings.seed,))
    # The final ensemble is one more fold, which leaves nobody out.
    trains = [np.flatnonzero(folds != fold) for fold in range(settings.folds + 1)]
    preprocessings = [fit_preprocessing(values[:, rows], settings, labels[rows]) for rows in trains]
    views = np.array([prepare(preprocessing, values) for preprocessing in preprocessings])
    targets = np.column_stack([labels, np.ones(len(labels))])
    jobs = []
    for fold, rows in enumerate(trains):
        share = settings.validation if fold < settings.folds or settings.final_validation else 0
        for repeat in range(settings.ensemble):
            fit, watch = hold_out(rows, labels, groups, share, (settings.seed, fold), repeat)
            jobs.append(Job(fold, fit, watch, targets, (settings.seed, fold, repeat, 0)))
    with task(f"Training {len(jobs)} models", len(jobs)) as advance:
        weights, losses = learner.fit(views, jobs, advance)
    ensembles = [weights[first : first + settings.ensemble] for first in range(0, len(jobs), settings.ensemble)]
    backgrounds = [_background(rows, settings) for rows in trains]

    outputs = int(labels.max()) + 1
    predictions = np.empty((len(labels), outputs))
    attributions = np.empty((len(labels), outputs, len(learner.network.ids)), np.float32)
    with task("Explaining", settings.folds + 1) as advance:
        for fold in range(settings.folds):
            x, left_out = views[fold], folds == fold
            predictions[left_out] = probabilities(learner.loss, learner.outputs(ensembles[fold], x[left_out]))
            blocks = learner.explain(ensembles[fold], x[left_out], x[backgrounds[fold]])
            attributions[left_out] = np.concatenate([block.attributions for block in blocks])
            advance(1)
        blocks = learner.explain(ensembles[-1], views[-1], views[-1][backgrounds[-1]])
        importances = summarise(learner.network, blocks, class_contrasts(labels, outputs), settings.adjustment)
    epochs = np.isfinite(losses[..., 0]).sum(1).max()
    curves = losses[:, :epochs].reshape(len(trains), settings.ensemble, epochs, 2)
    fitted = Fitted(preprocessings[-1], ensembles[-1], views[-1], backgrounds[-1])
    return fitted, HeldOut(folds, predictions, attributions, curves), importances


def _background(rows: Ints, settings: Settings) -> Ints:
    """All rows, or a seeded draw of them, so that explaining does not grow with the square of the cohort."""
    return np.sort(np.random.default_rng(settings.seed).permutation(rows)[: settings.background])
