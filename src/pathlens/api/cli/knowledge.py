"""load and sources."""

import inspect
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

import pathlens
from pathlens.api.cli.options import AsJson, set_parameters
from pathlens.api.cli.output import print_json, print_table, program, records, say
from pathlens.platform.knowledge.readers import OPTIONS, READERS

load = typer.Typer(help="Load pathway knowledge into the graph.", no_args_is_help=True)
sources = typer.Typer(help="List or remove loaded knowledge.", no_args_is_help=True)

DryRun = Annotated[bool, typer.Option("--dry-run", help="Read and check, but write nothing.")]


def _add_loader(kind: Any) -> None:
    def command(dry_run: DryRun = False, as_json: AsJson = False, **options: Any) -> None:
        source = pathlens.load(kind, dry_run=dry_run, **options)
        if as_json:
            print_json(asdict(source))
            return
        edges = f", {source.interactions:,} interactions" if source.interactions else ""
        say(f"{source}: {source.pathways:,} pathways, {source.annotations:,} annotations{edges}.")
        if not dry_run and kind not in ("reactome", "graphite"):
            say(f"Train on it with --source {source.id}, or ask a stored run: {program()} ask RUN {source.id}")

    parameters = [
        each.replace(
            annotation=Annotated[
                each.annotation,
                (typer.Option if each.kind == each.KEYWORD_ONLY else typer.Argument)(help=OPTIONS[each.name]),
            ]
        )
        for each in inspect.signature(READERS[kind]).parameters.values()
    ]
    flags = [each.replace(kind=each.KEYWORD_ONLY) for each in list(inspect.signature(command).parameters.values())[:2]]
    set_parameters(command, parameters + flags)
    load.command(kind, help=READERS[kind].__doc__)(command)


for _kind in READERS:
    _add_loader(_kind)


@load.command()
def manifest(
    path: Annotated[Path, typer.Argument(help="A TOML file.")], dry_run: DryRun = False, as_json: AsJson = False
) -> None:
    """Load many sources, going on past bad ones. Exits with 1 if any failed."""
    entries = pathlens.load_manifest(path, dry_run=dry_run)
    statuses = [entry.status for entry in entries]
    if as_json:
        print_json([asdict(entry) for entry in entries])
    else:
        for entry in entries:
            say(f"{entry.status:10} {entry.kind} {entry.path}: {entry.detail}")
        say(", ".join(f"{statuses.count(status)} {status}" for status in dict.fromkeys(statuses)) + ".")
    if "failed" in statuses:
        raise typer.Exit(1)


@sources.command("list")
def list_sources(as_json: AsJson = False) -> None:
    """List the loaded sources."""
    table = pathlens.sources()
    if as_json:
        print_json(records(table))
    else:
        print_table(table[["id", "release", "pathways", "annotations", "interactions"]])


@sources.command()
def remove(source: Annotated[str, typer.Argument(help="The source's id.")]) -> None:
    """Remove a source that no run uses."""
    say(f"Removed {pathlens.remove_source(source)}.")
