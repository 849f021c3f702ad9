"""The losses. A network hands over its outputs and gets their gradients back, and knows nothing else of them."""

import math
from enum import IntEnum

import numpy as np

from pathlens.models.lanes import kernel
from pathlens.values.arrays import Floats


class Loss(IntEnum):
    SOFTMAX = 0
    """Cross-entropy; the outputs are logits."""
    SHARES = 1
    """Cross-entropy; the outputs are positive, and their shares are the probabilities."""


@kernel
def loss_and_gradient(loss: int, outputs: Floats, targets: Floats, gradients: Floats) -> float:
    """The mean loss of ``outputs[sample, output]``; sets ``gradients`` of the same shape.

    ``targets[sample]`` holds the class and the sample's weight.
    """
    weight_sum = targets[:, 1].sum()
    mean = 0.0
    for sample in range(len(targets)):
        scores, slopes = outputs[sample], gradients[sample]
        label, weight = int(targets[sample, 0]), targets[sample, 1] / weight_sum
        top, norm = scores.max(), 0.0
        for output in range(len(scores)):
            slopes[output] = math.exp(max(scores[output] - top, -30.0)) if loss == Loss.SOFTMAX else scores[output]
            norm += slopes[output]
        mean -= weight * math.log(slopes[label] / norm)
        for output in range(len(scores)):
            slopes[output] = weight * (slopes[output] / norm - (output == label))
            if loss == Loss.SHARES:
                slopes[output] /= scores[output]
    return mean


def probabilities(loss: Loss, outputs: Floats) -> Floats:
    """Class probabilities from ``outputs[..., class]``."""
    outputs = outputs.astype(np.float64)
    if loss == Loss.SOFTMAX:
        outputs = np.exp(outputs - outputs.max(-1, keepdims=True))
    return outputs / outputs.sum(-1, keepdims=True)
