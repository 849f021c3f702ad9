"""Train a torch module on any device, one job at a time: PathGNN and the dense controls."""

import copy
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from threading import Event, Lock

import numpy as np
import torch
from torch import Tensor, nn

from pathlens.models.compute.cluster import on_cluster
from pathlens.models.compute.device import exactly_on
from pathlens.models.compute.parallel import in_threads, workers
from pathlens.models.training.learner import Job
from pathlens.models.training.objective import Loss, measure
from pathlens.models.training.schedule import Plateau
from pathlens.progress import Advance
from pathlens.values.arrays import Floats, Ints
from pathlens.values.fitted import Weights
from pathlens.values.settings import Settings

_RANDOM = Lock()
"""torch has one random generator for a process, so jobs take turns to build their modules."""


class PortableDropout(nn.Dropout):
    """Its masks are drawn on the CPU, since a GPU's generator makes other numbers of the same seed."""

    generator: torch.Generator | None = None

    def forward(self, input: Tensor) -> Tensor:
        if not (self.training and self.p):
            return input
        return input * torch.empty(input.shape).bernoulli_(1 - self.p, generator=self.generator).div_(1 - self.p).to(
            input
        )


class Model(nn.Module):
    """A module that a `TorchPredictor` trains. It takes ``[sample, input + covariate]`` and gives f."""

    def begin(self, job: Job) -> None:
        """Take what the job says of its start."""

    def settle(self, batches: Iterable[Tensor]) -> None:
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
def in_batches(function: Callable[[Tensor], Tensor], batches: Iterable[Tensor]) -> Tensor:
    return torch.cat(list(map(function, batches)))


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
        with _RANDOM, torch.random.fork_rng([]):
            module = self.build().to(self.settings.device).eval().requires_grad_(False)
        for model in range(len(weights)):
            module.load(weights, model)
            yield module

    def outputs(self, weights: Weights, x: Floats) -> Floats:
        with threads(self.threads):
            each = [in_batches(module, self._batches(x, np.arange(len(x)))) for module in self.models(weights)]
        return torch.stack(each).mean(0).cpu().numpy()

    def fit(self, views: Floats, jobs: Sequence[Job], advance: Advance) -> tuple[Weights, Floats]:
        address, stop, trained, losses = self.settings.scheduler, Event(), [], []
        if address is not None:
            results = on_cluster(address, self._fit_job, views, jobs)
        elif self.settings.device == "cpu" and self.threads == 1 and len(jobs) >= 4 * workers():
            # One job's small steps in torch then leave no core idle. Fewer jobs share the cores by their kernels.
            results = in_threads(lambda job: self._fit_job(views, job, stop), jobs, stop)
        else:
            results = (self._fit_job(views, job) for job in jobs)
        with threads(self.threads):
            for weights, history in results:
                trained.append(weights)
                losses.append(history)
                advance(1)
        return Weights.joined(trained), np.array(losses)

    def _seeded(self, seed: int) -> Model:
        """A new module, whose dropout goes on with the random numbers that made it."""
        with _RANDOM, torch.random.fork_rng([]):
            torch.default_generator.manual_seed(seed)
            module, generator = self.build(), torch.default_generator.clone_state()
        for part in module.modules():
            if isinstance(part, PortableDropout):
                part.generator = generator
        return module.to(self.settings.device)

    def _fit_job(self, views: Floats, job: Job, stop: Event | None = None) -> tuple[Weights, Floats]:
        """The weights at its best epoch, and its losses."""
        settings, random, view = self.settings, np.random.default_rng(job.seed), views[job.view]
        with threads(self.threads), exactly_on(settings.device):
            module = self._seeded(int(random.integers(1 << 62)))
            module.begin(job)
            optimiser = torch.optim.Adam(module.parameters(), weight_decay=settings.weight_decay, fused=True)
            schedule = Plateau(1, settings, start_fitted=job.weights.size > 0)
            losses, best = np.full((settings.epochs, 2), np.nan), None
            for epoch in range(settings.epochs):
                optimiser.param_groups[0]["lr"] = float(schedule.rates[0])
                batches = np.array_split(random.permutation(job.fit), -(-len(job.fit) // settings.batch_size))
                module.train()
                losses[epoch] = np.mean(
                    [self._step(module, optimiser, self.tensor(view[rows]), job.targets[rows]) for rows in batches]
                )
                module.eval()
                if len(job.validation):
                    module.settle(self._batches(view, job.fit))
                    outputs = in_batches(module, self._batches(view, job.validation)).cpu().numpy()
                    losses[epoch, 1] = measure(self.loss, outputs, job.targets[job.validation])[0]
                if schedule.update(losses[epoch, 1:])[0] and settings.patience:
                    best = copy.deepcopy(module.state_dict())
                if not schedule.active[0] or (stop and stop.is_set()):
                    break
            if best is not None:
                module.load_state_dict(best)
            if not len(job.validation):
                module.settle(self._batches(view, job.fit))
        return module.weights(), losses

    def _batches(self, x: Floats, rows: Ints) -> Iterator[Tensor]:
        return (self.tensor(x[rows[first : first + 64]]) for first in range(0, len(rows), 64))

    def _step(self, module: Model, optimiser: torch.optim.Optimizer, x: Tensor, targets: Floats) -> float:
        outputs = module(x)
        loss, gradients = measure(self.loss, outputs.detach().cpu().numpy(), targets)
        optimiser.zero_grad()
        outputs.backward(torch.from_numpy(gradients).to(outputs))
        optimiser.step()
        return loss
