"""Adam with an L2 penalty, as torch.optim.Adam computes it."""

import math

from pathlens.models.compute.jit import lean
from pathlens.values.arrays import Floats

NEGLIGIBLE = 1e-15
"""A smaller gradient counts as none."""


@lean
def adam_step(
    parameters: Floats, gradients: Floats, first: Floats, second: Floats, step: int, rate: float, decay: float
) -> None:
    """Update ``parameters`` and the two moments in place. ``step`` counts from 1."""
    real = parameters.dtype.type
    size, correction = real(rate / (1 - 0.9**step)), real(1 / math.sqrt(1 - 0.999**step))
    penalty, zero, tiny = real(decay), real(0), real(1e-18)
    for i in range(len(parameters)):
        gradient = gradients[i] + penalty * parameters[i]
        # Weights that get no gradient decay toward subnormal numbers, on which processors crawl.
        gradient = gradient if abs(gradient) > real(NEGLIGIBLE) else zero
        mean = real(0.9) * first[i] + real(0.1) * gradient
        first[i] = mean if abs(mean) > tiny else zero
        second[i] = max(real(0.999) * second[i] + real(0.001) * gradient * gradient, tiny * tiny)
        parameters[i] -= size * mean / (math.sqrt(second[i]) * correction + real(1e-8))
