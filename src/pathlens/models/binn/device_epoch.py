"""`run_epoch` in plain torch, for a GPU. With the kernel's batches and dropout masks, it trains the same models."""

from functools import partial

import numpy as np
import torch
from torch import Tensor
from torch.func import functional_call, vmap
from torch.nn.functional import hardshrink

from pathlens.models.binn.epoch import Stack, Steps, begin_epoch, begin_step
from pathlens.models.binn.kernel import Batch
from pathlens.models.binn.module import Binn
from pathlens.models.binn.wiring import Wiring
from pathlens.models.compute.lanes import scalars
from pathlens.models.training.adam import NEGLIGIBLE
from pathlens.models.training.objective import Loss, measure
from pathlens.values.arrays import Bools, Floats, Ints
from pathlens.values.fitted import Weights


class DeviceEpoch:
    """Models with equally many samples step together, as one vectorised call of a `Binn`."""

    def __init__(self, wiring: Wiring, stack: Stack, views: Floats, steps: Steps, device: str) -> None:
        self.stack, self.steps, self.tensor = stack, steps, partial(torch.as_tensor, device=device)
        used, self.view_of = np.unique(stack.views, return_inverse=True)
        self.views = self.tensor(views[used])
        # Loaded with their own places, the module's tensors say where they lie in a model's vectors.
        self.module = Binn(wiring).to(device, torch.float64)
        self.module.load(Weights(*(np.arange(n, dtype=float)[None] for n in (wiring.size, *[wiring.hidden] * 2))), 0)
        state = self.module.state_dict()
        self.places = [
            {name: state[name].long() for name in names}
            for names in (
                dict(self.module.named_parameters()),
                *([name for name in state if name.endswith(end)] for end in ("_mean", "_var")),
            )
        ]

    def __call__(self, rates: Floats, active: Bools, batch: Batch, losses: Floats) -> None:
        sizes = np.column_stack([self.stack.fitted, self.stack.validation_sizes, self.stack.steps])
        for size in np.unique(sizes[active], axis=0):
            models = np.flatnonzero(active & (sizes == size).all(1))
            losses[models] = self._train(models, rates[models], batch)

    def _train(self, models: Ints, rates: Floats, batch: Batch) -> Floats:
        stack, losses = self.stack, np.zeros((len(models), 2))
        arrays = (stack.parameters, stack.means, stack.variances, stack.first_moments, stack.second_moments)
        held = [self.tensor(array[models]) for array in arrays]
        parameters, statistics, moments = held[0].requires_grad_(), held[1:3], held[3:]
        count, validated = stack.fitted[models[0]], stack.validation_sizes[models[0]]
        batches = max(begin_epoch.py_func(stack, model, self.steps) for model in models)
        self.module.train()
        for index in range(batches):
            rows = stack.rows[models, index * count // batches : (index + 1) * count // batches]
            gates = np.empty((len(models), len(batch.gates), rows.shape[1]), stack.parameters.dtype)
            for drawn, model in zip(gates, models, strict=True):
                momentum = begin_step.py_func(stack, model, self.steps, batch)
                drawn[:] = scalars(batch.gates)[:, : rows.shape[1]]
            for layer in self.module.pathway_layers():
                layer.norm.momentum = momentum
            outputs = self._outputs(parameters, statistics, models, rows, self.tensor(gates).mT)
            loss, slopes = self._measure(outputs, models, rows)
            (gradients,) = torch.autograd.grad(outputs, parameters, self.tensor(slopes).to(outputs))
            self._adam(parameters, gradients, moments, stack.steps[models[0]], rates)
            losses += loss[:, None] / batches
        if validated:
            self.module.eval()
            rows = stack.rows[models, count : count + validated]
            with torch.no_grad():
                parts = np.array_split(rows, -(-validated // self.steps.batch_size), axis=1)
                outputs = torch.cat([self._outputs(parameters, statistics, models, part) for part in parts], 1)
            losses[:, 1] = self._measure(outputs, models, rows)[0]
        for array, tensor in zip(arrays, held, strict=True):
            array[models] = tensor.detach().cpu().numpy()
        return losses

    def _outputs(
        self, parameters: Tensor, statistics: list[Tensor], models: Ints, rows: Ints, *gates: Tensor
    ) -> Tensor:
        """f, ``[model, sample, output]``. In training the running ``statistics`` move."""
        vectors = list(zip([parameters, *statistics], self.places, strict=True))
        state = {name: vector[:, place] for vector, places in vectors for name, place in places.items()}
        x = self.views[self.tensor(self.view_of[models, None]), self.tensor(rows)]
        outputs = vmap(partial(functional_call, self.module))(state, (x, *gates))
        for vector, places in vectors[1:]:
            for name, place in places.items():
                vector[:, place] = state[name]
        return outputs

    def _measure(self, outputs: Tensor, models: Ints, rows: Ints) -> tuple[Floats, Floats]:
        pairs = zip(outputs.detach().cpu().numpy(), self.stack.targets[models[:, None], rows], strict=True)
        losses, slopes = zip(*(measure(Loss(self.steps.loss), *pair) for pair in pairs), strict=True)
        return np.array(losses), np.array(slopes)

    @torch.no_grad()
    def _adam(self, parameters: Tensor, gradients: Tensor, moments: list[Tensor], step: int, rates: Floats) -> None:
        """torch's own has one rate for all of a tensor, and each model has its own."""
        gradients = hardshrink(gradients + self.steps.weight_decay * parameters, NEGLIGIBLE)
        first, second = moments[0].lerp_(gradients, 0.1), moments[1].lerp_(gradients**2, 0.001)
        sizes = self.tensor(rates[:, None] / (1 - 0.9**step)).to(parameters)
        parameters -= sizes * first / ((second / (1 - 0.999**step)).sqrt() + 1e-8)
