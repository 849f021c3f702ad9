"""The layered graph of a run, and the importances that training puts on it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pathlens.values.arrays import Floats, Ints
from pathlens.values.knowledge import Feature

SUPPORTED = 0.05
"""The q below which a finding counts as supported."""
KEY = 1.96
"""The igZ above which the PathGNN paper calls a pathway key. It is a rank among pathways, not a test."""


@dataclass(frozen=True)
class Network:
    """Units, inputs first and each after those that feed it, and the edges between them.

    ``ids``, ``names``, ``represents`` (keys of molecules or pathways), ``layers`` and ``depths`` (0 for an
    input) have an entry per unit, and ``inputs`` one per unit of layer 0. Edges are sorted by target, then source.
    """

    inputs: tuple[Feature, ...]
    ids: tuple[str, ...]
    names: tuple[str, ...]
    represents: tuple[tuple[str, ...], ...]
    layers: Ints
    depths: Ints
    sources: Ints
    targets: Ints

    @cached_property
    def layer_sizes(self) -> tuple[int, ...]:
        """The number of units in each layer, from layer 0."""
        return tuple(np.bincount(self.layers).tolist())

    @cached_property
    def edge_counts(self) -> tuple[int, ...]:
        """The number of edges that leave each layer but the last."""
        leaving = np.bincount(self.layers[self.sources], minlength=len(self.layer_sizes))
        return tuple(leaving[:-1].tolist())

    @cached_property
    def shown(self) -> Ints:
        """For each unit, the unit that people see for it: the highest of its pathway, or the input itself."""
        first = len(self.inputs)
        highest = {self.ids[unit]: unit for unit in range(first, len(self.ids))}
        return np.array([*range(first), *(highest[pathway] for pathway in self.ids[first:])])


@dataclass(frozen=True)
class Importances:
    """What a run explains: arrays of ``[class, unit]``, but ``flow[class, edge]``, ``head_flow[class, layer]``.

    ``head_flow`` is the mean absolute attribution that leaves through the head of each hidden layer.
    ``effect`` is +1 where a higher level of the input, or of a pathway's members, raises that class's output.
    """

    importance: Floats
    spread: Floats
    adjusted: Floats
    direction: Ints
    effect: Ints
    flow: Floats
    head_flow: Floats


@dataclass(frozen=True)
class Evidence:
    """Arrays of ``[class + 1, unit]``, whose last row is for all classes together."""

    gain: Floats
    z: Floats
    q: Floats
