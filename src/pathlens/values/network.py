"""The layered graph of a run, and the importances that training puts on it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from pathlens.errors import NotFoundError, listing
from pathlens.values.arrays import Floats, Ints
from pathlens.values.knowledge import Feature

SUPPORTED = 0.05
"""The q below which a finding counts as supported."""
KEY = 1.96
"""The igZ above which the PathGNN paper calls a pathway key. It is a rank among pathways, not a test."""


def alias_of(name: str) -> str:
    return " ".join(name.split()).lower()


def single_node(run: str, name: str, matches: Sequence[tuple[int, str]], similar: Callable[[], list[str]]) -> int:
    """Of the nodes (number, id) that have a name as an alias, the one with it as its id, or else the only one."""
    matches = [match for match in matches if match[1].lower() == alias_of(name)] or matches
    if len(matches) > 1:
        ids = listing((repr(id_) for _, id_ in matches), 20)
        raise NotFoundError(f"{name.strip()!r} names several nodes of run {run!r}. Choose by id: {ids}.")
    if not matches:
        names = similar() if name.strip() else []
        hint = f"Similar: {listing(map(repr, names))}." if names else "Use a symbol, accession, pathway id or name."
        raise NotFoundError(f"Run {run!r} has no node {name.strip()!r}. {hint}")
    return matches[0][0]


@dataclass(frozen=True)
class Network:
    """Units, inputs first and each after those that feed it, and the edges between them.

    ``ids``, ``names``, ``represents`` (keys of molecules or pathways), ``layers`` and ``depths`` (0 for an
    input) have an entry per unit, and ``inputs`` one per unit of layer 0. Edges are sorted by target, then source.

    A signed source gives each edge one of ``weights``: negative where the pathway's activity lowers the molecule.
    """

    inputs: tuple[Feature, ...]
    ids: tuple[str, ...]
    names: tuple[str, ...]
    represents: tuple[tuple[str, ...], ...]
    layers: Ints
    depths: Ints
    sources: Ints
    targets: Ints
    weights: Floats | None = None

    @cached_property
    def signs(self) -> Floats:
        """For each edge, -1 where a molecule goes against its pathway, and else 1."""
        return np.ones(len(self.sources)) if self.weights is None else np.where(self.weights < 0, -1.0, 1.0)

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
    def aliases(self) -> list[tuple[str, ...]]:
        """What each unit may be called by, in lower case."""
        pathways = zip(self.ids[len(self.inputs) :], self.names[len(self.inputs) :], strict=True)
        return [*(feature.aliases for feature in self.inputs), *(tuple(map(alias_of, names)) for names in pathways)]

    @cached_property
    def shown(self) -> Ints:
        """For each unit, the unit that people see for it: the highest of its pathway, or the input itself."""
        first = len(self.inputs)
        highest = {self.ids[unit]: unit for unit in range(first, len(self.ids))}
        return np.array([*range(first), *(highest[pathway] for pathway in self.ids[first:])])

    def shuffled(self, seed: int) -> "Network":
        """With the inputs dealt out anew among the same pathways, so that sizes and degrees stay as they are."""
        places = np.arange(len(self.ids))
        places[: len(self.inputs)] = np.random.default_rng(seed).permutation(len(self.inputs))
        return replace(self, sources=places[self.sources])

    @cached_property
    def shown_pathways(self) -> Ints:
        """One unit for each pathway."""
        return np.unique(self.shown[len(self.inputs) :])


@dataclass(frozen=True)
class Importances:
    """What a run explains: arrays of ``[class, unit]``, but ``flow[class, edge]``, ``head_flow[class, layer]``.

    ``head_flow`` is the mean absolute attribution that leaves through the head of each hidden layer.
    """

    importance: Floats
    spread: Floats
    adjusted: Floats
    direction: Ints
    flow: Floats
    head_flow: Floats
