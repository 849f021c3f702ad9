"""Keep batches that go with the outcome from earning a score or a place in a panel.

``batches[sample, column]`` are indicators of each sample's batches.
"""

import numpy as np

from pathlens.models.statistics.dependence import residuals, span
from pathlens.values.arrays import Floats


def within_batches(values: Floats, batches: Floats) -> Floats:
    """``values[sample, ...]`` less what their batches explain. Their mean stays."""
    return residuals(values, span(np.column_stack([np.ones(len(batches)), batches]))) + values.mean(0)


def overlap_weights(labels: Floats, batches: Floats) -> Floats:
    """Weights under which a sample's batch says nothing of its label (Li, Morgan and Zaslavsky 2018).

    A sample counts by the share of its batch that has another label, so a batch of one label counts for nothing.
    Each label keeps its total weight.
    """
    inside = (labels[:, None] == np.unique(labels)).astype(float)
    weights = np.clip((within_batches(inside, batches) - inside.mean(0)) * inside, 0, 1).round(9)
    return (weights * inside.sum(0) / np.maximum(weights.sum(0), 1e-9)).sum(1)


def batch_effects(values: Floats, outcomes: Floats, batches: Floats) -> Floats:
    """What the batches add to ``values[sample, row]`` beside ``outcomes[sample, column]``, about their mean."""
    batches = batches - batches.mean(0)
    design = np.column_stack([batches, outcomes, np.ones(len(batches))])
    return batches @ (np.linalg.pinv(design)[: batches.shape[1]] @ values)
