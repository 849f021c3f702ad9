"""The losses. A network hands over its outputs and gets their gradients back, and knows nothing else of them."""

import math
from enum import IntEnum

import numpy as np

from pathlens.models.compute.jit import inner, kernel
from pathlens.values.arrays import Floats, Ints
from pathlens.values.cohort import Kind


class Loss(IntEnum):
    SOFTMAX = 0
    """Cross-entropy; the outputs are logits."""
    SHARES = 1
    """Cross-entropy; the outputs are positive, and their shares are the probabilities."""
    SQUARES = 2
    """Half the squared error."""
    COX = 3
    """Cox's partial likelihood among the samples given, with Breslow's rule for ties; the output is a log hazard."""


LOSS_OF: dict[Kind, Loss] = {"classes": Loss.SOFTMAX, "number": Loss.SQUARES, "time": Loss.COX}


@kernel
def loss_and_gradient(loss: int, outputs: Floats, targets: Floats, gradients: Floats) -> float:
    """The mean loss of ``outputs[sample, output]``; sets ``gradients`` of the same shape.

    ``targets[sample]`` holds the class or the number and the sample's weight; for Cox, the time and the event.
    """
    if loss == Loss.COX:
        return _cox(outputs, targets, gradients)
    weight_sum = mean = 0.0
    for sample in range(len(targets)):
        weight_sum += targets[sample, 1]
    for sample in range(len(targets)):
        weight = targets[sample, 1] / weight_sum
        if loss == Loss.SQUARES:
            error = outputs[sample, 0] - targets[sample, 0]
            gradients[sample, 0] = weight * error
            mean += weight * error * error / 2
        else:
            mean += weight * _cross_entropy(loss, outputs[sample], int(targets[sample, 0]), weight, gradients[sample])
    return mean


@inner
def _cross_entropy(loss: int, scores: Floats, label: int, weight: float, slopes: Floats) -> float:
    top, norm = scores[0], 0.0
    for score in scores:
        top = max(top, score)
    for output in range(len(scores)):
        slopes[output] = math.exp(max(scores[output] - top, -30.0)) if loss == Loss.SOFTMAX else scores[output]
        norm += slopes[output]
    entropy = -math.log(slopes[label] / norm)
    for output in range(len(scores)):
        slopes[output] = weight * (slopes[output] / norm - (output == label))
        if loss == Loss.SHARES:
            slopes[output] /= scores[output]
    return entropy


@inner
def _by_time(targets: Floats) -> Ints:
    """A Shell sort: numba takes seconds to compile its own, which every first run would wait for."""
    order, gap = np.empty(len(targets), np.int64), len(targets)
    for place in range(len(order)):
        order[place] = place
    while gap > 1:
        gap = gap // 3 + 1 if gap > 2 else 1
        for place in range(gap, len(order)):
            while place >= gap and targets[order[place - gap], 0] > targets[order[place], 0]:
                order[place - gap], order[place] = order[place], order[place - gap]
                place -= gap
    return order


@inner
def _cox(outputs: Floats, targets: Floats, gradients: Floats) -> float:
    count, mean = len(targets), 0.0
    hazards, at_risk, order = np.empty(count), np.empty(count), _by_time(targets)
    running = 0.0
    for place in range(count - 1, -1, -1):
        hazards[order[place]] = math.exp(min(max(outputs[order[place], 0], -50.0), 50.0))
        running += hazards[order[place]]
        at_risk[place] = running
    first, exposure = 0, 0.0
    while first < count:
        # All who share a time have one set at risk.
        last = first + 1
        while last < count and targets[order[last], 0] == targets[order[first], 0]:
            last += 1
        for sample in order[first:last]:
            exposure += targets[sample, 1] / at_risk[first]
            mean -= targets[sample, 1] * math.log(hazards[sample] / at_risk[first]) / count
        for sample in order[first:last]:
            gradients[sample, 0] = (hazards[sample] * exposure - targets[sample, 1]) / count
        first = last
    return mean


def measure(loss: Loss, outputs: Floats, targets: Floats) -> tuple[float, Floats]:
    """The mean loss, and its gradient."""
    outputs = np.ascontiguousarray(outputs, np.float64)
    gradients = np.empty_like(outputs)
    return loss_and_gradient(int(loss), outputs, np.ascontiguousarray(targets, np.float64), gradients), gradients


def residuals(loss: Loss, outputs: Floats, targets: Floats) -> Floats:
    """Observed less expected, ``[sample, output]``: for Cox, martingale residuals. Class weights play no part."""
    plain = targets if loss == Loss.COX else np.column_stack([targets[:, 0], np.ones(len(targets))])
    return -len(targets) * measure(loss, outputs, plain)[1]


def predictions(loss: Loss, outputs: Floats) -> Floats:
    """Class probabilities from ``outputs[sample, output]``; a number or a log hazard stays as it is."""
    outputs = outputs.astype(np.float64)
    if loss in (Loss.SQUARES, Loss.COX):
        return outputs
    logits = np.log(np.maximum(outputs, 1e-30)) if loss == Loss.SHARES else outputs
    odds = np.exp(logits - logits.max(-1, keepdims=True))
    return odds / odds.sum(-1, keepdims=True)
