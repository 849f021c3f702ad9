"""ask."""

from typing import Annotated

import typer

import pathlens
from pathlens.api.cli.options import AsJson, ClassName, RunName
from pathlens.api.cli.output import print_json, records, say
from pathlens.values.finding import Finding

app = typer.Typer()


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
    from pathlens.api.cli.findings import print_leaders

    found = records(pathlens.ask(run, source, class_name=class_name, first=first, unsupported=unsupported))
    if as_json:
        print_json(found)
    elif found:
        print_leaders([(Finding(**row), row["related"]) for row in found], related=3)
    else:
        say("No pathway of this source stands out." + ("" if unsupported else " --unsupported lists the best."))
