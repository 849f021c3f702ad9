"""A run as people see it: one node per input and per pathway."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Node:
    """An input or a pathway, with the values of its highest unit for one class or for the mean over classes."""

    id: str
    name: str
    layer: int
    importance: float
    spread: float | None
    adjusted: float
    direction: int | None
    contrast: str | None
    z: float | None
    q: float | None
    share: float | None = None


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
