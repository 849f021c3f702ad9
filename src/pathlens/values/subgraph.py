"""A run as people see it: one node per input and per pathway."""

from dataclasses import dataclass

DEFAULT_SHARE = 0.01
"""Traversals prune the nodes below this share unless told otherwise."""


@dataclass(frozen=True)
class Node:
    """An input or a pathway, with the values of its highest unit for one class or for all. GraphQL describes each."""

    id: str
    name: str
    layer: int
    importance: float
    spread: float | None
    adjusted: float
    direction: int | None
    effect: int | None
    contrast: str | None
    gain: float | None
    z: float | None
    q: float | None
    group: int | None
    carriers: list[str] | None
    ora_q: float | None
    ig_z: float | None
    measured_genes: int | None
    total_genes: int | None
    measured_edges: int | None
    total_edges: int | None
    same_as: list[str] | None
    hazard_ratio: float | None
    logrank_p: float | None
    share: float | None
    attribution: float | None


@dataclass(frozen=True)
class Edge:
    """It points along the network, from inputs toward roots, whichever way it was walked."""

    source: str
    target: str
    flow: float
    share: float


@dataclass(frozen=True)
class Pruned:
    """What a traversal left out. ``share`` is the part of the start's share that takes a route through it."""

    nodes: int
    edges: int
    share: float


@dataclass(frozen=True)
class Subgraph:
    nodes: tuple[Node, ...]
    edges: tuple[Edge, ...]
    pruned: Pruned


@dataclass(frozen=True)
class Route:
    """A path, with the part of its first node's share that takes it."""

    nodes: tuple[Node, ...]
    share: float


@dataclass(frozen=True)
class SampleView:
    """One sample's absolute flows by (source unit, target unit), and its ``attributions[class][unit]``."""

    flows: dict[tuple[int, int], float]
    attributions: list[list[float]]
