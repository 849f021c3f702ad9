"""A BINN as a `Learner`."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from pathlens.models.binn import training
from pathlens.models.binn.deep_shap import deep_shap
from pathlens.models.binn.wiring import wire
from pathlens.models.training.learner import Explanation, Job, Predictor
from pathlens.models.training.objective import Loss
from pathlens.progress import Advance
from pathlens.values.arrays import Floats
from pathlens.values.fitted import Weights
from pathlens.values.network import Network
from pathlens.values.settings import Settings

if TYPE_CHECKING:
    from pathlens.models.training.torch_training import TorchPredictor


class BinnLearner:
    routes = None

    def __init__(self, network: Network, covariates: int, outputs: int, loss: Loss, settings: Settings) -> None:
        sigmoid = settings.heads == "sigmoid" and loss == Loss.SOFTMAX
        self.network, self.settings = network, settings
        self.wiring = wire(network, outputs, covariates=covariates, sigmoid_heads=sigmoid)
        self.loss, self._plain_loss = Loss.SHARES if sigmoid else loss, loss

    def fit(self, views: Floats, jobs: Sequence[Job], advance: Advance = lambda steps: None) -> tuple[Weights, Floats]:
        weights, losses = training.fit(self.wiring, self.loss, views, jobs, self.settings, advance)
        if self.loss == Loss.SOFTMAX:
            # Softmax ignores what all classes share, so that part would be attribution without effect.
            heads = weights.parameters[:, self.wiring.heads_at :]
            heads -= heads.reshape(len(jobs), -1, self.wiring.outputs).mean(2).repeat(self.wiring.outputs, axis=1)
        return weights, losses

    def of_view(self, view: int) -> "BinnLearner":
        return self

    def in_torch(self) -> "TorchPredictor":
        from pathlens.models.binn.module import Binn
        from pathlens.models.training.torch_training import TorchPredictor

        return TorchPredictor(partial(Binn, self.wiring, self.settings.dropout), self.loss, self.settings)

    def weight_shapes(self) -> list[tuple[int, ...]]:
        return [(self.wiring.size,), (self.wiring.hidden,), (self.wiring.hidden,)]

    def outputs(self, weights: Weights, x: Floats) -> Floats:
        return training.outputs(self.wiring, weights, x)

    def control_networks(self) -> dict[str, Predictor]:
        """Shuffling deals the inputs out anew among the same pathways, so sizes and degrees stay as they are."""
        shape = self.wiring.covariates, self.wiring.outputs, self._plain_loss, self.settings
        networks: dict[str, Predictor] = {"shuffled": BinnLearner(self.network.shuffled(self.settings.seed), *shape)}
        if self.settings.baselines == "all":
            from pathlens.models.validation.dense import dense_controls

            networks |= dense_controls(self.network, *shape)
        return networks

    def explain(self, weights: Weights, x: Floats, background: Floats) -> Iterator[Explanation]:
        if self.settings.device == "cpu":
            return deep_shap(self.wiring, weights, x, background)
        from pathlens.models.binn import device_shap

        return device_shap.deep_shap(self.wiring, weights, x, background, self.settings.device)
