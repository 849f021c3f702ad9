"""What is known of a run without opening its arrays."""

from dataclasses import dataclass

from pathlens.errors import NotFoundError, listing
from pathlens.values.knowledge import Source
from pathlens.values.network import Network
from pathlens.values.settings import Settings


@dataclass(frozen=True)
class Score:
    """One metric of one model, on held-out samples."""

    model: str
    metric: str
    value: float


@dataclass(frozen=True)
class Layer:
    """The mask between two layers."""

    inputs: int
    outputs: int
    edges: int


def layers_of(network: Network) -> tuple[Layer, ...]:
    return tuple(map(Layer, network.layer_sizes, network.layer_sizes[1:], network.edge_counts))


@dataclass(frozen=True)
class RunInfo:
    """``uid`` tells a run from an earlier one of its name. ``head_flow`` is by class, then hidden layer."""

    name: str
    uid: str
    created: str
    version: str
    model: str
    target: str
    classes: tuple[str, ...]
    samples: int
    patients: int
    group_column: str | None
    features_given: int
    features_used: int
    sources: tuple[Source, ...]
    settings: Settings
    layers: tuple[Layer, ...]
    cv: tuple[Score, ...]
    test: tuple[Score, ...]
    head_flow: tuple[tuple[float, ...], ...]

    def class_index(self, name: str | None) -> int | None:
        """Where a class stands in per-class lists; ``None`` stands for the mean over classes."""
        if name is None:
            return None
        for index, label in enumerate(self.classes):
            if label.casefold() == str(name).strip().casefold():
                return index
        raise NotFoundError(f"Run {self.name!r} has no class {name!r}. Its classes: {listing(self.classes, 20)}.")

    def contrast(self, index: int) -> str:
        """What a signed value of that class compares."""
        others = [label for label in self.classes if label != self.classes[index]]
        return f"{self.classes[index]} vs {others[0] if len(others) == 1 else 'the rest'}"
