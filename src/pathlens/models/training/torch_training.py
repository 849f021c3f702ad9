"""Train a torch module on any device, one job at a time: PathGNN and the dense controls."""

import copy
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from threading import Lock

import numpy as np
import torch
from torch import Tensor, nn

from pathlens.models.compute.cluster import on_cluster
from pathlens.models.compute.device import exactly_on
from pathlens.models.training.learner import Job
from pathlens.models.training.objective import Loss, measure
from pathlens.models.training.schedule import Plateau
from pathlens.progress import Advance
from pathlens.values.arrays import Floats
from pathlens.values.fitted import Weights
from pathlens.values.settings import Settings

_RANDOM = Lock()
"""torch has one random generator for a process, so jobs in its threads take turns."""


class PortableDropout(nn.Dropout):
    """Its masks are drawn on the CPU, since a GPU's generator makes other numbers of the same seed."""

    def forward(self, input: Tensor) -> Tensor:
        return input * super().forward(torch.ones(input.shape)).to(input) if self.training else input


class Model(nn.Module):
    """A module that a `TorchPredictor` trains. It takes ``[sample, input + covariate]`` and gives f."""

    def begin(self, job: Job) -> None:
        """Take what the job says of its start."""

    def settle(self, x: Tensor) -> None:
        """After an epoch, measure on the training samples whatever it normalises by."""

    def parts(self) -> list[Tensor]:
        """The parameters, in the order of a model's vector."""
        return list(self.parameters())

    def _arrays(self) -> list[list[Tensor]]:
        buffers = dict(self.named_buffers())
        return [self.parts(), *([buffers[key] for key in buffers if key.endswith(end)] for end in ("_mean", "_var"))]

    def weights(self) -> Weights:
        flat = (
            torch.cat([torch.zeros(0), *(part.detach().flatten().cpu() for part in parts)]) for parts in self._arrays()
        )
        return Weights(*(values.numpy()[None] for values in flat))

    @torch.no_grad()
    def load(self, weights: Weights, model: int) -> None:
        for parts, values in zip(self._arrays(), vars(weights).values(), strict=True):
            chunks = torch.tensor(values[model]).split([part.numel() for part in parts]) if parts else ()
            for part, chunk in zip(parts, chunks, strict=True):
                part.copy_(chunk.reshape(part.shape))


@contextmanager
def threads(count: int | None) -> Iterator[None]:
    """Between small operations torch's idle threads spin, and take the cores from our kernels."""
    before = torch.get_num_threads()
    torch.set_num_threads(count or before)
    try:
        yield
    finally:
        torch.set_num_threads(before)


@torch.no_grad()
def in_batches(function: Callable[[Tensor], Tensor], x: Tensor) -> Tensor:
    return torch.cat([function(part) for part in x.split(64)])


@dataclass(frozen=True)
class TorchPredictor:
    build: Callable[[], Model]
    loss: Loss
    settings: Settings
    threads: int | None = None

    def of_view(self, view: int) -> "TorchPredictor":
        return self

    def tensor(self, x: Floats) -> Tensor:
        return torch.tensor(x, device=self.settings.device)

    def models(self, weights: Weights) -> Iterator[Model]:
        """Each model of an ensemble in turn, ready to predict. It is one module, loaded anew."""
        with torch.random.fork_rng([]):
            module = self.build().to(self.settings.device).eval().requires_grad_(False)
        for model in range(len(weights)):
            module.load(weights, model)
            yield module

    def outputs(self, weights: Weights, x: Floats) -> Floats:
        with threads(self.threads):
            return (
                torch.stack([in_batches(module, self.tensor(x)) for module in self.models(weights)])
                .mean(0)
                .cpu()
                .numpy()
            )

    def fit(self, views: Floats, jobs: Sequence[Job], advance: Advance) -> tuple[Weights, Floats]:
        address, trained, losses = self.settings.scheduler, [], []
        results = (
            (self._fit_job(views, job) for job in jobs)
            if address is None
            else on_cluster(address, self._fit_job, views, jobs)
        )
        for weights, history in results:
            trained.append(weights)
            losses.append(history)
            advance(1)
        return Weights.joined(trained), np.array(losses)

    def _fit_job(self, views: Floats, job: Job) -> tuple[Weights, Floats]:
        """The weights at its best epoch, and its losses."""
        settings, random, x = self.settings, np.random.default_rng(job.seed), self.tensor(views[job.view])
        with (
            _RANDOM,
            threads(self.threads),
            exactly_on(settings.device),
            torch.random.fork_rng([] if x.is_cpu else [x.device]),
        ):
            torch.manual_seed(random.integers(1 << 62))
            module = self.build().to(x.device)
            module.begin(job)
            optimiser = torch.optim.Adam(module.parameters(), weight_decay=settings.weight_decay, fused=True)
            schedule = Plateau(1, settings, start_fitted=job.weights.size > 0)
            losses, best = np.full((settings.epochs, 2), np.nan), None
            for epoch in range(settings.epochs):
                optimiser.param_groups[0]["lr"] = float(schedule.rates[0])
                batches = np.array_split(random.permutation(job.fit), -(-len(job.fit) // settings.batch_size))
                module.train()
                losses[epoch] = np.mean([self._step(module, optimiser, x[rows], job.targets[rows]) for rows in batches])
                module.eval()
                if len(job.validation):
                    module.settle(x[job.fit])
                    losses[epoch, 1] = measure(
                        self.loss, in_batches(module, x[job.validation]).cpu().numpy(), job.targets[job.validation]
                    )[0]
                if schedule.update(losses[epoch, 1:])[0] and settings.patience:
                    best = copy.deepcopy(module.state_dict())
                if not schedule.active[0]:
                    break
            if best is not None:
                module.load_state_dict(best)
            if not len(job.validation):
                module.settle(x[job.fit])
        return module.weights(), losses

    def _step(self, module: Model, optimiser: torch.optim.Optimizer, x: Tensor, targets: Floats) -> float:
        outputs = module(x)
        loss, gradients = measure(self.loss, outputs.detach().cpu().numpy(), targets)
        optimiser.zero_grad()
        outputs.backward(torch.from_numpy(gradients).to(outputs))
        optimiser.step()
        return loss
