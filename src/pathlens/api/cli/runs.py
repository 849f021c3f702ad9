"""runs."""

from pathlib import Path
from typing import Annotated

import typer

import pathlens
from pathlens.api.cli.options import AsJson, Replace, RunName
from pathlens.api.cli.output import check_output, print_json, print_table, records, say
from pathlens.errors import InputError

app = typer.Typer(help="List, choose, move or delete stored runs.", no_args_is_help=True)


@app.command("list")
def list_runs(as_json: AsJson = False) -> None:
    """List the runs, the newest first."""
    table = pathlens.runs()
    if as_json:
        print_json(records(table))
    else:
        print_table(table.assign(created=[created[:16].replace("T", " ") for created in table["created"]]))


@app.command()
def use(run: RunName) -> None:
    """Put a run's importances on the graph's molecules and pathways, for Neo4j Browser."""
    pathlens.use_run(run)
    say(f"Run {run!r} is active.")


@app.command()
def delete(run: RunName) -> None:
    """Delete a run from the graph and the workspace."""
    pathlens.delete_run(run)
    say(f"Deleted run {run!r}.")


@app.command("export")
def export(
    run: RunName, path: Annotated[Path | None, typer.Argument(help="The zip file.", show_default="RUN.zip")] = None
) -> None:
    """Write a run to one file, to import elsewhere. It holds the training samples' values and outcomes."""
    opened = pathlens.open_run(run)
    check_output(path)
    usual = Path(f"{opened.path.name}.zip")
    if path is None and usual.exists():
        raise InputError(f"{usual} is there already. Name the file to write.")
    say(str(pathlens.export_run(opened, path or usual)))


@app.command("import")
def import_(
    path: Annotated[Path, typer.Argument(help="An exported run.")],
    name: Annotated[str | None, typer.Option(help="Another name for it.")] = None,
    replace: Replace = False,
) -> None:
    """Bring an exported run into this workspace and its graph."""
    say(f"Imported run {pathlens.import_run(path, name=name, replace=replace).name!r}.")
