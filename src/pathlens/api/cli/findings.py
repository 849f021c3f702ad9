"""A run's findings, as the terminal shows them."""

from itertools import groupby

import pandas as pd

from pathlens.api.cli.output import print_table, print_terms
from pathlens.api.report.words import few
from pathlens.values.node import ARROWS, Node

_CARRIERS = 5


def _row(group: list[Node], *, related: int) -> dict[str, object]:
    leader, *others = group
    names = leader.carriers or []
    effects = leader.carrier_effects or [0] * len(names)
    named = [each.name for each in others[:related]] + [f"{len(others) - related} more"] * (len(others) > related)
    return {
        "": leader.rank or leader.group,
        "pathway": leader.name + ("" if leader.group else " (no finding)"),
        "change": leader.change,
        "q": leader.q,
        "members measured": leader.measured_genes and f"{leader.measured_genes} of {leader.total_genes or 'many'}",
        "carried by": " ".join(
            [few(name) + ARROWS[effect] for name, effect in zip(names, effects, strict=True)][:_CARRIERS]
        ),
        "related pathways": "; ".join(named) if related else None,
    }


def print_findings(groups: list[list[Node]], *, related: int = 0) -> None:
    """A table for each contrast, which names so many of the ``related`` pathways of each leader."""
    headers = []
    for contrast, some in groupby(groups, lambda group: group[0].contrast):
        table = pd.DataFrame([_row(group, related=related) for group in some])
        title = f"Findings: {contrast}" if contrast else "Groups of supported pathways"
        headers += print_table(table, title, beneath=["carried by", "related pathways"])
    print_terms(headers)
