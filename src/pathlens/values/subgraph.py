"""A run as people see it: one node per input and per pathway."""

from dataclasses import dataclass
from typing import Literal

from pathlens.values.node import Node
from pathlens.values.options import Topic

Ranking = Literal["importance", "adjusted", "z", "gain"]
Direction = Literal["downstream", "upstream", "complete"]
MAX_STEPS = 20


@dataclass(frozen=True, kw_only=True)
class WalkOptions:
    """How a traversal is weighed and pruned."""

    min_share: float = Topic.MAIN(0.01, "Prune nodes with a smaller share.", 0, 1)
    first: int | None = Topic.MAIN(None, "Keep only this many nodes.", 0, 2**31 - 1)
    connected: bool = Topic.MAIN(False, "Also keep what joins the kept nodes to the start.")
    class_name: str | None = Topic.MAIN(None, "One class, in place of all together.")
    sample: str | None = Topic.MAIN(None, "One training sample's flows, in place of the mean.")
    via: Literal["membership", "interactions"] = Topic.MAIN("membership", "PathGNN: 'interactions' leads gene to gene.")
    steps: int = Topic.MAIN(2, "How far to follow interactions.", 1, MAX_STEPS)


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
