"""runs."""

import typer

import pathlens
from pathlens.api.cli.options import AsJson, RunName
from pathlens.api.cli.output import print_json, print_table, records, say

app = typer.Typer(help="List, choose or delete stored runs.", no_args_is_help=True)


@app.command("list")
def list_runs(as_json: AsJson = False) -> None:
    """List the runs, the newest first."""
    table = pathlens.runs()
    if as_json:
        print_json(records(table))
    else:
        print_table(table)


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
