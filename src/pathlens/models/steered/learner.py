"""A steered BINN as a `Learner`."""

from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np

from pathlens.models.binn.epoch import Stack, Steps
from pathlens.models.binn.training import Epoch, fit_stacks, new_stack
from pathlens.models.steered.deep_shap import deep_shap
from pathlens.models.steered.guidance import Guidance
from pathlens.models.steered.kernel import evaluate, new_batch, run_epoch
from pathlens.models.steered.wiring import Circuit, connect, first_parameters
from pathlens.models.training.learner import Explanation, Job, Predictor
from pathlens.models.training.objective import Loss
from pathlens.progress import Advance
from pathlens.values.arrays import Floats
from pathlens.values.fitted import Weights
from pathlens.values.network import Network
from pathlens.values.settings import Settings

if TYPE_CHECKING:
    from pathlens.models.training.torch_training import TorchPredictor


def _begin(circuit: Circuit, shares: Floats, steps: Steps, views: Floats, jobs: Sequence[Job]) -> tuple[Stack, Epoch]:
    stack = new_stack(jobs, lambda job, random: first_parameters(circuit, job), 0, views.dtype)
    stack = stack._replace(means=np.array([job.budgets.ravel() for job in jobs], views.dtype))
    batch = new_batch(circuit, steps.batch_size, views.dtype)
    return stack, lambda rates, active, losses: run_epoch(
        circuit, stack, views, shares, steps, rates, active, batch, losses
    )


class SteeredLearner:
    """It trains on every view of its ``guidance``. It predicts and explains along the routes that it is ``given``."""

    def __init__(
        self,
        network: Network,
        covariates: int,
        outputs: int,
        loss: Loss,
        settings: Settings,
        guidance: Guidance | None = None,
        given: Floats | None = None,
    ) -> None:
        self.network, self.loss, self.settings, self.guidance, self._given = network, loss, settings, guidance, given
        self.circuit, self._shape = connect(network, outputs, covariates), (covariates, outputs, loss, settings)

    @property
    def routes(self) -> Floats:
        """``[channel, edge]``."""
        return self._routes[-1] if self._given is None else self._given

    @cached_property
    def _routes(self) -> Floats:
        assert self.guidance is not None
        return self.guidance.routes()

    def of_view(self, view: int) -> "SteeredLearner":
        return SteeredLearner(self.network, *self._shape, given=self._routes[view])

    def fit(self, views: Floats, jobs: Sequence[Job], advance: Advance = lambda steps: None) -> tuple[Weights, Floats]:
        assert self.guidance is not None
        circuit, settings, jobs = self.circuit, self.settings, self.guidance.started(self.loss, views, jobs)
        if settings.device == "cpu":
            steps = Steps(int(self.loss), settings.batch_size, settings.dropout, settings.weight_decay)
            begin = partial(_begin, circuit, self._routes, steps)
            trained, losses = fit_stacks(begin, circuit.size, views, jobs, settings, advance)
        else:
            trained, losses = self.in_torch().fit(views, jobs, advance)
        for parameters, job in zip(trained.parameters, jobs, strict=True):
            parameters[: circuit.gains_at] *= job.budgets.ravel()
        nothing = np.empty((len(jobs), 0), trained.parameters.dtype)
        return Weights(trained.parameters, nothing, nothing), losses

    def in_torch(self) -> "TorchPredictor":
        from pathlens.models.steered.module import SteeredBinn
        from pathlens.models.training.torch_training import TorchPredictor

        of_views = self._routes if self._given is None else self._given[None]
        return TorchPredictor(
            partial(SteeredBinn, self.circuit, of_views, self.settings.dropout), self.loss, self.settings
        )

    def weight_shapes(self) -> list[tuple[int, ...]]:
        return [(self.circuit.size,), (0,), (0,)]

    def outputs(self, weights: Weights, x: Floats) -> Floats:
        batch, rows, each = new_batch(self.circuit, 32, x.dtype), np.arange(len(x)), []
        for parameters in weights.parameters:
            batch.weights[:] = parameters[: self.circuit.gains_at]
            each.append(evaluate(self.circuit, parameters, self.routes, x, rows, batch))
        return np.mean(each, axis=0)

    def control_networks(self) -> dict[str, Predictor]:
        """Shuffling deals the inputs out anew among the same pathways, which must then account for them afresh."""
        assert self.guidance is not None
        network = self.network.shuffled(self.settings.seed)
        networks: dict[str, Predictor] = {
            "shuffled": SteeredLearner(network, *self._shape, self.guidance.over(network))
        }
        if self.settings.baselines == "all":
            from pathlens.models.validation.dense import dense_controls

            networks |= dense_controls(self.network, *self._shape)
        return networks

    def explain(self, weights: Weights, x: Floats, background: Floats) -> Iterator[Explanation]:
        return deep_shap(self.circuit, weights.parameters, self.routes, x, background)
