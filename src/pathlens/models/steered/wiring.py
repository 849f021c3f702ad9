"""A network as the index arrays that the steered kernels walk, and where each parameter lies in a model's vector."""

from typing import NamedTuple

import numpy as np

from pathlens.models.training.learner import Job
from pathlens.values.arrays import Floats, Ints
from pathlens.values.network import Network

CEILING = 2.0
"""The members of one pathway say much the same, so what they add to an output levels off at this times its gain."""


class Circuit(NamedTuple):
    """Pathway h has the edges ``starts[h]:starts[h + 1]``: from molecules up to ``splits[h]``, then from its parts.

    The molecules ``outside`` all pathways, and the ``roots``, feed the output. Two classes share one channel, and any
    other output has its own. A model's parameters are one vector: ``weights[channel, input]``,
    ``gains[channel, pathway]``, ``biases[output]`` and ``slopes[covariate, output]``.
    """

    starts: Ints
    splits: Ints
    sources: Ints
    outside: Ints
    roots: Ints
    inputs: int
    hidden: int
    channels: int
    outputs: int
    covariates: int
    gains_at: int
    biases_at: int
    slopes_at: int
    size: int


def connect(network: Network, outputs: int, covariates: int) -> Circuit:
    inputs, units = len(network.inputs), len(network.ids)
    hidden, channels = units - inputs, 1 if outputs == 2 else outputs
    starts = np.searchsorted(network.targets, np.arange(inputs, units + 1))
    splits = starts[:-1] + np.bincount(network.targets[network.sources < inputs] - inputs, minlength=hidden)
    ends = np.setdiff1d(np.arange(units), network.sources)
    indexes = starts, splits, network.sources, ends[ends < inputs], ends[ends >= inputs] - inputs
    places = np.cumsum([channels * inputs, channels * hidden, outputs, covariates * outputs]).tolist()
    return Circuit._make(
        [*(each.astype(np.uint32) for each in indexes), inputs, hidden, channels, outputs, covariates, *places]
    )


def to_outputs(outputs: int) -> Floats:
    """``[channel, output]``. Of two classes, each takes half of their one channel."""
    return np.array([[-0.5, 0.5]] if outputs == 2 else np.eye(outputs), np.float32)


def first_parameters(circuit: Circuit, job: Job) -> Floats:
    """The network begins as the job's linear model. A molecule's parameter is its weight over its budget."""
    gains = np.ones(circuit.biases_at - circuit.gains_at)
    return np.concatenate([(job.weights / job.budgets).ravel(), gains, job.start.ravel()])
