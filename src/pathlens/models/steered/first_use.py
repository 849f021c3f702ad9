"""Compile a default run's kernels on a toy, so that a first run can do that while it waits for Neo4j."""

import numpy as np

from pathlens.models.statistics.pathways import Membership
from pathlens.models.steered.guidance import Guidance
from pathlens.models.steered.learner import SteeredLearner
from pathlens.models.training.elastic_net import elastic_net_path
from pathlens.models.training.learner import Job
from pathlens.models.training.objective import Loss
from pathlens.models.validation.forest import forest
from pathlens.values.knowledge import Feature
from pathlens.values.network import Network
from pathlens.values.settings import Settings


def compile_kernels() -> None:
    ids, rows, layers = tuple("abcdP"), np.arange(8), np.array([0, 0, 0, 0, 1])
    inputs = tuple(Feature(id_, id_, (), ()) for id_ in ids[:4])
    network = Network(inputs, ids, ids, ((),) * 5, layers, layers, np.arange(4), np.full(4, 4))
    x, targets = np.sin(np.arange(32, dtype=np.float32)).reshape(8, 4), np.column_stack([rows % 2.0, np.ones(8)])
    membership, z = Membership(network, (), np.array([4.0])), np.arange(1.0, 5)
    guidance = Guidance(membership, [[membership.account(z)]])
    learner = SteeredLearner(network, 0, 2, Loss.SOFTMAX, Settings(epochs=1), guidance)
    weights = learner.fit(x[None], [Job(0, rows[:6], rows[6:], targets, np.zeros((1, 2)), (0,))])[0]
    learner.outputs(weights, x)
    next(learner.explain(weights, x, x))
    next(elastic_net_path(Loss.SOFTMAX, x, targets, rows, outputs=2, covariates=0))
    forest(x, rows[:6], targets[:6, :1], rows[6:], 0)
