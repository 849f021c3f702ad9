"""ask."""

from typing import Annotated

import typer

import pathlens
from pathlens.api.cli.options import AsJson, ClassName, RunName
from pathlens.api.cli.output import print_json, print_table, records, say
from pathlens.values.node import ARROWS

app = typer.Typer()

_CARRIERS, _RELATED = 5, 3


@app.command()
def ask(
    run: RunName,
    source: Annotated[str, typer.Argument(help="The id of a loaded source, or its start.")],
    class_name: ClassName = None,
    first: Annotated[int, typer.Option(help="Findings for each class.")] = 20,
    unsupported: Annotated[bool, typer.Option("--unsupported", help="Go on past the findings.")] = False,
    as_json: AsJson = False,
) -> None:
    """List a run's findings in another source, such as its upstream regulators. Nothing is trained."""
    found = pathlens.ask(run, source, class_name=class_name, first=first, unsupported=unsupported)
    if as_json:
        print_json(records(found.astype(object).where(found.notna(), None)))
        return
    if found.empty:
        say("No pathway of this source stands out." + ("" if unsupported else " --unsupported lists the best."))
    for contrast, rows in found.groupby("contrast", sort=False):
        carriers = map(zip, rows["carriers"], rows["carrier_effects"])
        columns = {
            "": rows["rank"],
            "pathway": rows["name"].mask(rows["group"].isna(), rows["name"] + " (no finding)"),
            "change": rows["change"],
            "q": rows["q"],
            "measured": rows["measured_genes"].astype(str) + " of " + rows["total_genes"].astype(str),
            "carriers": [" ".join([name + ARROWS[effect] for name, effect in each][:_CARRIERS]) for each in carriers],
            "also accounts for": rows["related"].map(_first_few),
        }
        print_table(rows[[]].assign(**columns), f"Findings: {contrast}")


def _first_few(names: list[str]) -> str | None:
    return "; ".join(names[:_RELATED] + [f"{len(names) - _RELATED} more"] * (len(names) > _RELATED)) or None
