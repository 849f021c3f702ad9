"""The Deep SHAP of `deep_shap` in plain torch, for a GPU. Tensors are ``[sample, background, output, unit]``."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from pathlens.models.binn.module import Binn
from pathlens.models.binn.wiring import Wiring
from pathlens.models.training.learner import Explanation
from pathlens.values.arrays import Floats
from pathlens.values.fitted import Weights

_CELLS = 1 << 25
"""About the most numbers in one tensor."""


def _secant(here: Tensor, there: Tensor) -> Tensor:
    """The slope of tanh between two arguments, by tanh(a) - tanh(b) = tanh(a - b)(1 - tanh(a) tanh(b)) where near."""
    gap, a, b = here - there, here.tanh(), there.tanh()
    near = (1 - a * b) * torch.where(gap == 0, 1, gap.tanh() / gap)
    return torch.where(gap.abs() < 1, near, (a - b) / gap)


def _compare(module: Binn, x: Tensor, background: Tensor) -> list[Tensor]:
    """One model's attributions, flows and head flows, as sums over the background."""

    def pair(both: Tensor) -> tuple[Tensor, Tensor]:
        return both[: len(x), None, None], both[None, len(x) :, None]

    both, layers, inputs = torch.cat([x, background]), module.pathway_layers(), module.wiring.inputs
    values, arguments = [both[:, :inputs]], []
    for layer in layers:
        arguments.append(layer.norm(layer.sums(values[-1])))
        values.append(arguments[-1].tanh())
    offset, changes = both[:, inputs:] @ module.slopes, [torch.sub(*pair(each)) for each in values]
    units, flows, head_flows = [], [], []
    handed = of_offset = x.new_zeros(())
    for at, (layer, head) in reversed(list(enumerate(zip(layers, module.linear_heads(), strict=True)))):
        # sigmoid(x) = (1 + tanh(x / 2)) / 2
        halves = pair((head(values[at + 1]) + offset) / 2)
        head_slopes = (_secant(*halves).mT / 4 if module.wiring.sigmoid_heads else x.new_ones(())) / len(layers)
        to_head, of_offset = head_slopes * head.weight, of_offset + head_slopes
        head_flows.append((to_head * changes[at + 1]).sum(1))
        units.append(((to_head + handed) * changes[at + 1]).sum(1))
        of_sums = (to_head + handed) * _secant(*pair(arguments[at])) * layer.gains()
        of_edges = of_sums[..., layer.targets] * layer.weight
        flows.append((of_edges * changes[at][..., layer.sources]).sum(1))
        handed = x.new_zeros(*of_edges.shape[:3], values[at].shape[1]).index_add_(3, layer.sources, of_edges)
    units.append((handed * changes[0]).sum(1))
    covariates = (of_offset * module.slopes.T * torch.sub(*pair(both[:, inputs:]))).sum(1)
    return [torch.cat(parts, 2) for parts in ([*units[::-1], covariates], flows[::-1], head_flows[::-1])]


def deep_shap(wiring: Wiring, weights: Weights, x: Floats, background: Floats, device: str) -> Iterator[Explanation]:
    """Explain ``x[sample, input]`` against ``background``, a block of samples at a time, in their order."""
    samples, others = torch.tensor(x, device=device), torch.tensor(background, device=device)
    module = Binn(wiring).to(samples).eval().requires_grad_(False)
    pairs = max(1, _CELLS // (wiring.outputs * max(len(wiring.sources), wiring.inputs)))
    for block in samples.split(max(1, pairs // max(len(background), len(weights)))):
        members, flows = [], [np.zeros((), x.dtype)] * 2
        for model in range(len(weights)):
            module.load(weights, model)
            parts = zip(*(_compare(module, block, part) for part in others.split(pairs)), strict=True)
            units, *own = (torch.stack(each).sum(0).cpu().numpy() / len(background) for each in parts)
            members.append(units)
            flows = [total + each / len(weights) for total, each in zip(flows, own, strict=True)]
        yield Explanation.of(members, *flows)
