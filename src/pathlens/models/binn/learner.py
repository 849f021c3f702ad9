"""A BINN as a `Learner`."""

from collections.abc import Iterator, Sequence

from pathlens.models.binn import training
from pathlens.models.binn.deep_shap import deep_shap
from pathlens.models.binn.wiring import wire
from pathlens.models.learner import Explanation, Job
from pathlens.progress import Advance
from pathlens.values.arrays import Floats
from pathlens.values.fitted import Weights
from pathlens.values.network import Network
from pathlens.values.settings import Settings


class BinnLearner:
    def __init__(self, network: Network, outputs: int, settings: Settings) -> None:
        self.network = network
        self.wiring = wire(network, outputs, sigmoid_heads=settings.heads == "sigmoid")
        self.loss = training.loss_of(self.wiring)
        self._settings = settings

    def fit(self, views: Floats, jobs: Sequence[Job], advance: Advance) -> tuple[Weights, Floats]:
        return training.fit(self.wiring, views, jobs, self._settings, advance)

    def outputs(self, weights: Weights, x: Floats) -> Floats:
        return training.outputs(self.wiring, weights, x)

    def explain(self, weights: Weights, x: Floats, background: Floats) -> Iterator[Explanation]:
        return deep_shap(self.wiring, weights, x, background)
