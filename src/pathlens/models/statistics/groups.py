"""Pathways that share members rise together. This finds which members carry each, and groups those alike."""

import numpy as np
import pandas as pd
from scipy import sparse

from pathlens.values.arrays import Floats
from pathlens.values.network import SUPPORTED, Evidence, Network

_ALIKE = 0.5
"""The overlap with a group's leader from which a pathway joins it."""
_NAMED = 5


def upstream_shares(network: Network, flow: Floats) -> sparse.csr_array:
    """``[unit, input]``: the share of each unit that an upstream traversal gives to each input."""
    count = len(network.ids)
    flow = flow + 1e-30
    step = sparse.csr_array(
        (flow / np.bincount(network.targets, flow)[network.targets], (network.targets, network.sources)), (count, count)
    )
    shares = front = sparse.eye_array(count, len(network.inputs), format="csr")
    while front.nnz:
        front = step @ front
        shares = shares + front
    return shares


def group_pathways(network: Network, flow: Floats, evidence: Evidence) -> pd.DataFrame:
    """For each supported pathway's unit: its ``group``, numbered from 1 by falling z, and its ``carriers``.

    A member carries a pathway by its share of it times the square of its own z. In order of z, a pathway joins the
    leader whose carriers it overlaps most, by the Bhattacharyya coefficient, or else leads a new group.
    """
    z, inputs = evidence.z[-1], len(network.inputs)
    units = np.flatnonzero((evidence.q[-1] < SUPPORTED) & (network.shown == np.arange(len(z))) & (network.layers > 0))
    units = units[np.argsort(-z[units], kind="stable")]
    carried = upstream_shares(network, flow.mean(0))[units].toarray() * np.maximum(z[:inputs], 0) ** 2
    carried /= np.maximum(carried.sum(1, keepdims=True), 1e-300)
    overlaps = np.sqrt(carried) @ np.sqrt(carried).T
    leaders: list[int] = []
    rows = []
    for index, weights in enumerate(carried):
        if not leaders or overlaps[index, leaders].max() < _ALIKE:
            leaders.append(index)
        group = len(leaders) if leaders[-1] == index else 1 + int(overlaps[index, leaders].argmax())
        best = np.argsort(-weights, kind="stable")[:_NAMED]
        rows.append((group, [network.names[member] for member in best if weights[member] > 0.02]))
    return pd.DataFrame(rows, units, ["group", "carriers"]).astype({"group": "Int64"})
