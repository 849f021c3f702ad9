"""A network as the index arrays that the kernels walk, and where each parameter lies in a model's vector."""

from typing import NamedTuple

import numpy as np

from pathlens.values.arrays import Ints
from pathlens.values.network import Network

EPSILON = 1e-5
"""Batch norm's guard against a variance of zero."""


class Wiring(NamedTuple):
    """Hidden unit h is unit ``inputs + h``. Its edges are ``starts[h]:starts[h + 1]``, fed by ``sources``.

    A model's parameters are one vector: a weight per edge, then batch norm's scale and shift per hidden unit,
    ``heads[hidden, output]``, ``biases[layer, output]`` and ``slopes[covariate, output]``. The fields that end
    in ``_at`` say where each part starts.
    """

    starts: Ints
    sources: Ints
    layer_of: Ints
    inputs: int
    hidden: int
    layers: int
    outputs: int
    covariates: int
    sigmoid_heads: bool
    scale_at: int
    shift_at: int
    heads_at: int
    biases_at: int
    slopes_at: int
    size: int


def wire(network: Network, outputs: int, *, covariates: int = 0, sigmoid_heads: bool = False) -> Wiring:
    inputs = len(network.inputs)
    hidden, layers = len(network.ids) - inputs, len(network.layer_sizes) - 1
    parts = [len(network.sources), hidden, hidden, hidden * outputs, layers * outputs, covariates * outputs]
    return Wiring(
        np.searchsorted(network.targets, inputs + np.arange(hidden + 1)).astype(np.uint32),
        network.sources.astype(np.uint32),
        (network.layers[inputs:] - 1).astype(np.uint32),
        inputs,
        hidden,
        layers,
        outputs,
        covariates,
        sigmoid_heads,
        *np.cumsum(parts).tolist(),
    )
