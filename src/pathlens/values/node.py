"""A node of a run, with every value that it may have. GraphQL's type and the columns of tables follow from this."""

from dataclasses import dataclass, field
from typing import Any

ARROWS = {1: "\N{UPWARDS ARROW}", -1: "\N{DOWNWARDS ARROW}", 0: ""}
"""The mark of each effect."""
DIRECTIONS = {1: "up", -1: "down", 0: "both ways"}


def rests_on(locus: str | None) -> str:
    """What a finding says of itself if it has a `Node.locus`."""
    return f"rests on one cluster of genes, at {locus}" if locus else ""


def _means(description: str) -> Any:
    return field(metadata={"description": description})


@dataclass(frozen=True)
class Node:
    """An input row or a pathway, with values for the chosen class or the mean over classes."""

    id: str = _means("The row's label as given, or the pathway's id.")
    name: str = _means("Gene symbols, or the pathway's name.")
    layer: int = _means("0 for inputs. A pathway takes the layer and values of its highest unit.")
    importance: float = _means("Mean absolute attribution over the samples.")
    spread: float | None = _means("Its standard deviation over the ensemble; null with one model.")
    adjusted: float = _means("Importance adjusted for the node's connectivity.")
    direction: int | None = _means("Sign of the mean attribution in the class less that outside it.")
    effect: int | None = _means(
        "1 if its measured level is higher in the class, with the number or with the hazard; -1 if lower; 0 for a "
        "pathway whose carriers go both ways."
    )
    contrast: str | None = _means("What the effect compares. With no class chosen, that of the strongest evidence.")
    change: str | None = _means("The effect in words, such as 'up in Basal'.")
    fold_change: float | None = _means("For a molecule, the difference in its log level.")
    by_detection: bool | None = _means("True for a molecule that differs more by being detected than by its level.")
    gain: float | None = _means("In runs of the older method: its held-out attributions' covariance with the outcome.")
    z: float | None = _means("The strength of its evidence, whichever way it goes; null where none was computed.")
    q: float | None = _means("Its false discovery rate; null where none was computed.")
    group: int | None = _means("For a supported pathway, the number of the finding that accounts for it.")
    rank: int | None = _means("For a leading pathway, its place: findings first, then what is not supported.")
    carriers: list[str] | None = _means("For a leading or supported pathway, the members that carry it.")
    carrier_effects: list[int] | None = _means("The effect of each carrier.")
    locus: str | None = _means(
        "For such a pathway, the human chromosome band whose cluster of genes holds most of its evidence, if one does. "
        "Neighbouring genes may be one event."
    )
    ora_q: float | None = _means("In runs of the older method: a pathway's q of over-representation.")
    ig_z: float | None = _means(
        "PathGNN: importance in SD among the pathways; under the paper's preset, the mean signed attribution. "
        "Beyond 1.96 is key: a rank, not a test."
    )
    measured_genes: int | None = _means("The pathway's genes that were measured.")
    total_genes: int | None = _means("All its genes; in a PathGNN, those of its graph.")
    measured_edges: int | None = _means("PathGNN: its edges between measured genes.")
    total_edges: int | None = _means("PathGNN: all edges of its graph.")
    same_as: list[str] | None = _means("PathGNN: the pathways with the same graph, scored once with it.")
    hazard_ratio: float | None = _means(
        "For a finding or a supported molecule in a survival study: of the half with the higher level."
    )
    hazard_low: float | None = _means("The lower end of the hazard ratio's 95% interval.")
    hazard_high: float | None = _means("Its upper end.")
    logrank_p: float | None = _means("The log-rank test's p for those halves.")
    share: float | None = _means("In a traversal, the part of the start's share that reaches it.")
    attribution: float | None = _means("In one sample's traversal, its signed attribution for that sample.")
