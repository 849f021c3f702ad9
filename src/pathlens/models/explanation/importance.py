"""From each sample's attributions to one value per unit and class."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy import sparse

from pathlens.models.training.learner import Explanation
from pathlens.progress import Advance
from pathlens.values.arrays import Floats, Ints
from pathlens.values.network import Importances, Network


class Explained(NamedTuple):
    """``means[class, unit]`` are the mean signed attributions."""

    importances: Importances
    means: Floats


def summarise(
    network: Network,
    explanations: Iterable[Explanation],
    contrasts: Floats,
    adjustment: str,
    advance: Advance = lambda steps: None,
) -> Explained:
    """``contrasts[sample, output]`` weigh the attributions into a direction."""
    units, inputs = len(network.ids), len(network.inputs)
    to_layer = np.eye(len(network.layer_sizes) - 1, dtype=np.float32)[network.layers[inputs:] - 1]
    totals, done = [np.zeros(())] * 6, 0
    for block in explanations:
        attributions = block.attributions[..., :units]
        rows = slice(done, done := done + len(attributions))
        parts = [
            np.abs(attributions).sum(0),
            attributions.sum(0),
            block.magnitudes[..., :units],
            np.einsum("sou,so->ou", attributions, contrasts[rows]),
            np.abs(block.flows).sum(0),
            np.abs(block.head_flows @ to_layer).sum(0),
        ]
        totals = [total + part for total, part in zip(totals, parts, strict=True)]
        advance(len(attributions))
    importance, means, by_model, signed, flow, head_flow = (total / done for total in totals)
    adjust = subgraph_adjustment if adjustment == "subgraph" else degree_adjustment
    importances = Importances(
        importance=importance,
        spread=by_model.std(0, ddof=1) if len(by_model) > 1 else np.full_like(importance, np.nan),
        adjusted=importance / adjust(network),
        direction=np.sign(signed).astype(np.int8),
        flow=flow,
        head_flow=head_flow,
    )
    return Explained(importances, means)


def members_of(network: Network) -> sparse.csr_array:
    """``[unit, input]``: true for the inputs that reach a unit, and for an input itself."""
    inputs = len(network.inputs)
    return (reach(network)[:inputs].T + sparse.eye_array(len(network.ids), inputs, dtype=bool)).tocsr()


def reach(network: Network) -> sparse.csr_array:
    """``[unit, unit]``: true where a path leads from the first to the second."""
    count = len(network.ids)
    step = sparse.csr_array((np.ones(len(network.sources), bool), (network.sources, network.targets)), (count, count))
    paths = front = step
    while front.nnz:
        front = front @ step
        paths = paths + front
    return paths


def degrees(network: Network) -> Ints:
    return np.bincount(np.concatenate([network.sources, network.targets]), minlength=len(network.ids))


def subgraph_adjustment(network: Network) -> Floats:
    """Equation 3's divisor: log2 of the units in a unit's complete subgraph, itself included."""
    paths = reach(network)
    return np.log2(np.maximum(1 + paths.sum(0) + paths.sum(1), 2))


def degree_adjustment(network: Network) -> Floats:
    """Equation 2's divisor: a unit's degree where that is over 5 SD above its layer's mean, and else 1."""
    degree, divisor = degrees(network), np.ones(len(network.ids))
    for layer in range(len(network.layer_sizes)):
        here = network.layers == layer
        hubs = here & (degree > degree[here].mean() + 5 * degree[here].std())
        divisor[hubs] = degree[hubs]
    return divisor
