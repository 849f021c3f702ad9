"""Explain: attributions of the final ensemble, and of each sample by the fold that held it out."""

from dataclasses import dataclass

from pathlens.models.explanation.importance import summarise
from pathlens.models.statistics.evidence import weigh_evidence
from pathlens.models.training.ensembles import contrasts
from pathlens.platform.pipeline.learn import Learnt
from pathlens.progress import task
from pathlens.values.arrays import Floats
from pathlens.values.network import Evidence, Importances


@dataclass(frozen=True)
class Explained:
    """``held_out`` are attributions ``[sample, output, unit]``."""

    importances: Importances
    held_out: Floats
    evidence: Evidence | None


def explain(learnt: Learnt) -> Explained:
    learner, split, fitted = learnt.learner, learnt.split, learnt.fitted
    held_out, evidence = weigh_evidence(learner, split, learnt.ensembles)
    x = fitted.inputs[split.trains[-1]]
    with task("Explaining the final ensemble", len(x)) as advance:
        blocks = learner.explain(fitted.weights, x, fitted.inputs[fitted.background])
        importances = summarise(learner.network, blocks, x, contrasts(split), split.settings.adjustment, advance)
    return Explained(importances, held_out, evidence)
