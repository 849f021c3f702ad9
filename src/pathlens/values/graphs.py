"""Pathways as graphs of genes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pathlens.values.arrays import Bools, Ints


@dataclass(frozen=True)
class PathwayGraph:
    """``sources`` and ``targets`` index ``molecules``, which are keys. A binding is two edges, not ``directed``."""

    id: str
    name: str
    molecules: tuple[str, ...]
    sources: Ints
    targets: Ints
    directed: Bools


@dataclass(frozen=True)
class Lineage:
    """A pathway's name in a hierarchy, and its parents' ids."""

    name: str
    parents: list[str]


@dataclass(frozen=True)
class Topology:
    """The distinct graphs that a PathGNN scores, side by side, and their ties to a run's network.

    Graph g has the nodes ``starts[g]:starts[g + 1]``. A node's value is the mean of its inputs, or 0 if it has none:
    ``member_nodes`` and ``member_inputs`` list those pairs. ``unit_graphs`` gives each unit's graph, or -1.
    """

    starts: Ints
    sources: Ints
    targets: Ints
    directed: Bools
    member_nodes: Ints
    member_inputs: Ints
    unit_graphs: Ints

    @cached_property
    def member_graphs(self) -> Ints:
        return np.searchsorted(self.starts, self.member_nodes, "right") - 1
