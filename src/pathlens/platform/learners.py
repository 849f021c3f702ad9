"""The learner for a network. PathGNN, and with it torch, is imported only when it is asked for."""

from typing import TYPE_CHECKING

from pathlens.models.binn.learner import BinnLearner
from pathlens.models.objective import LOSS_OF
from pathlens.values.cohort import Kind
from pathlens.values.graphs import Topology
from pathlens.values.network import Network
from pathlens.values.settings import Settings

if TYPE_CHECKING:
    from pathlens.models.pathgnn.learner import PathGnnLearner


def make_learner(
    network: Network, topology: Topology | None, covariates: int, kind: Kind, outputs: int, settings: Settings
) -> "BinnLearner | PathGnnLearner":
    if topology is None:
        return BinnLearner(network, covariates, outputs, LOSS_OF[kind], settings)
    from pathlens.models.pathgnn.learner import PathGnnLearner

    return PathGnnLearner(network, topology, covariates, outputs, LOSS_OF[kind], settings)
