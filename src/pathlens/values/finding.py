"""A finding among the pathways of a source that the run was not trained on. It has evidence, but no importance."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    """A leading pathway. Its fields mean what a node's do; ``related`` names the supported ones that add nothing."""

    contrast: str
    rank: int
    group: int | None
    id: str
    name: str
    effect: int
    change: str
    z: float | None
    q: float | None
    measured_genes: int
    total_genes: int
    carriers: list[str]
    carrier_effects: list[int]
    related: list[str]
    locus: str | None
