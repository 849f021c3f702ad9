"""A run's findings, as the terminal shows them."""

from collections.abc import Sequence
from itertools import groupby

import pandas as pd

from pathlens.api.cli.output import print_table, print_terms
from pathlens.api.report.words import few
from pathlens.values.finding import Finding
from pathlens.values.node import ARROWS, Node, rests_on

_CARRIERS = 5


def _row(leader: Node | Finding, others: list[str], related: int) -> dict[str, object]:
    names = leader.carriers or []
    effects = leader.carrier_effects or [0] * len(names)
    named = others[:related] + [f"{len(others) - related} more"] * (len(others) > related)
    return {
        "": leader.rank or leader.group,
        "pathway": leader.name + ("" if leader.group else " (no finding)"),
        "change": leader.change,
        "q": leader.q,
        "members measured": leader.measured_genes and f"{leader.measured_genes} of {leader.total_genes or 'many'}",
        "carried by": " ".join(
            [few(name) + ARROWS[effect] for name, effect in zip(names, effects, strict=True)][:_CARRIERS]
        ),
        "caution": rests_on(leader.locus) or None,
        "related pathways": "; ".join(named) if related else None,
    }


def print_findings(groups: list[list[Node]], *, related: int = 0) -> None:
    print_leaders([(leader, [each.name for each in others]) for leader, *others in groups], related)


def print_leaders(leaders: Sequence[tuple[Node | Finding, list[str]]], related: int) -> None:
    """A table for each contrast, which names so many of the ``related`` pathways of each leader."""
    headers = []
    for contrast, some in groupby(leaders, lambda each: each[0].contrast):
        table = pd.DataFrame([_row(*each, related) for each in some])
        title = f"Findings: {contrast}" if contrast else "Groups of supported pathways"
        headers += print_table(table, title, beneath=["carried by", "caution", "related pathways"])
    print_terms(headers)
