"""A steered BINN as a `Learner`."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np

from pathlens.models.binn.epoch import Stack, Steps
from pathlens.models.binn.training import Epoch, fit_stacks, new_stack
from pathlens.models.statistics.pathways import Account, Membership
from pathlens.models.steered.deep_shap import deep_shap
from pathlens.models.steered.kernel import evaluate, new_batch, run_epoch
from pathlens.models.steered.steering import budgets, routes
from pathlens.models.steered.wiring import Circuit, connect
from pathlens.models.training.learner import Explanation, Job, Predictor
from pathlens.models.training.linear import apply_linear
from pathlens.models.training.objective import Loss, residuals
from pathlens.progress import Advance
from pathlens.values.arrays import Floats
from pathlens.values.fitted import Weights
from pathlens.values.network import Network
from pathlens.values.settings import Settings

if TYPE_CHECKING:
    from pathlens.models.training.torch_training import TorchPredictor


@dataclass(frozen=True)
class Guidance:
    """For each view, an account of each contrast that comes from that view's training samples alone."""

    membership: Membership
    accounts: Sequence[Sequence[Account]]


def _job_budgets(circuit: Circuit, loss: Loss, z: Floats, x: Floats, job: Job) -> Floats:
    """``[channel, input]``, from the fold's z less what the job's validation samples put into it.

    Otherwise those samples would confirm the chance differences that they helped to select, and never stop the job.
    """
    if len(job.validation):
        rows = np.concatenate([job.fit, job.validation])
        left = residuals(loss, apply_linear(job.start, x[rows, circuit.inputs :]), job.targets[rows])
        left, share = left[:, -circuit.channels :], len(job.fit) / len(rows)
        left /= np.sqrt((left**2).sum(0) * share) + 1e-12
        factors = np.zeros((len(x), circuit.channels), x.dtype)
        factors[rows] = left * ((np.arange(len(rows)) < len(job.fit)) - share)[:, None]
        z = np.nan_to_num(z) * np.sqrt(share) + (factors.T @ x)[:, : circuit.inputs]
    return np.array(list(map(budgets, z)), x.dtype)


def _first_parameters(circuit: Circuit, job: Job) -> Floats:
    """The network begins as the job's linear model of the covariates."""
    return np.concatenate(
        [np.zeros(circuit.gains_at), np.ones(circuit.biases_at - circuit.gains_at), job.start.ravel()]
    )


def _begin(
    circuit: Circuit, shares: Floats, z: Floats, steps: Steps, views: Floats, jobs: Sequence[Job]
) -> tuple[Stack, Epoch]:
    own = np.array([_job_budgets(circuit, Loss(steps.loss), z[job.view], views[job.view], job).ravel() for job in jobs])
    stack = new_stack(jobs, lambda job, random: _first_parameters(circuit, job), 0, views.dtype)._replace(means=own)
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
        self.network, self.loss, self.settings, self._guidance, self._given = network, loss, settings, guidance, given
        self.circuit, self._shape = connect(network, outputs, covariates), (covariates, outputs, loss, settings)

    @property
    def routes(self) -> Floats:
        """``[channel, edge]``."""
        return self._routes[-1] if self._given is None else self._given

    @cached_property
    def _routes(self) -> Floats:
        assert self._guidance is not None
        membership, accounts = self._guidance.membership, self._guidance.accounts
        return np.array([[routes(self.network, membership, each) for each in view] for view in accounts], np.float32)

    def of_view(self, view: int) -> "SteeredLearner":
        return SteeredLearner(self.network, *self._shape, given=self._routes[view])

    def fit(self, views: Floats, jobs: Sequence[Job], advance: Advance = lambda steps: None) -> tuple[Weights, Floats]:
        assert self._guidance is not None
        circuit, settings, shares = self.circuit, self.settings, self._routes
        z = np.array([[each.input_z for each in view] for view in self._guidance.accounts])
        if settings.device == "cpu":
            steps = Steps(int(self.loss), settings.batch_size, settings.dropout, settings.weight_decay)
            begin = partial(_begin, circuit, shares, z, steps)
            trained, losses = fit_stacks(begin, circuit.size, views, jobs, settings, advance)
            own = trained.means
        else:
            by_job = {job.seed: _job_budgets(circuit, self.loss, z[job.view], views[job.view], job) for job in jobs}
            predictor = self.in_torch(lambda job: (shares[job.view], by_job[job.seed], _first_parameters(circuit, job)))
            (trained, losses), own = (
                predictor.fit(views, jobs, advance),
                np.reshape(list(by_job.values()), (len(jobs), -1)),
            )
        trained.parameters[:, : circuit.gains_at] *= own
        return Weights(trained.parameters, own[:, :0].copy(), own[:, :0].copy()), losses

    def in_torch(self, steering: Callable[[Job], tuple[Floats, Floats, Floats]] | None = None) -> "TorchPredictor":
        from pathlens.models.steered.module import SteeredBinn
        from pathlens.models.training.torch_training import TorchPredictor

        build = partial(SteeredBinn, self.circuit, self.routes, self.settings.dropout, steering)
        return TorchPredictor(build, self.loss, self.settings)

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
        assert self._guidance is not None
        network = self.network.shuffled(self.settings.seed)
        membership = self._guidance.membership.over(network)
        accounts = [
            [membership.account(each.input_z, each.input_changes) for each in view] for view in self._guidance.accounts
        ]
        networks: dict[str, Predictor] = {
            "shuffled": SteeredLearner(network, *self._shape, Guidance(membership, accounts))
        }
        if self.settings.baselines == "all":
            from pathlens.models.validation.dense import dense_controls

            networks |= dense_controls(self.network, *self._shape)
        return networks

    def explain(self, weights: Weights, x: Floats, background: Floats) -> Iterator[Explanation]:
        return deep_shap(self.circuit, weights.parameters, self.routes, x, background)
