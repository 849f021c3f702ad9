"""Explain: the attributions of the final ensemble, summed up as importances and flows."""

from pathlens.models.explanation.importance import Explained, summarise
from pathlens.models.training.ensembles import contrasts
from pathlens.platform.pipeline.learn import Learnt
from pathlens.progress import task


def explain(learnt: Learnt) -> Explained:
    learner, split, fitted = learnt.learner, learnt.split, learnt.fitted
    x = fitted.inputs if len(rows := split.trains[-1]) == len(fitted.inputs) else fitted.inputs[rows]
    with task("Explaining the final ensemble", len(x)) as advance:
        blocks = learner.explain(fitted.weights, x, fitted.inputs[fitted.background])
        return summarise(learner.network, blocks, contrasts(split), split.settings.adjustment, advance)
