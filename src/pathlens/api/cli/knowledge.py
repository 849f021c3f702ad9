"""load and sources."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

import pathlens
from pathlens.api.cli.options import AsJson
from pathlens.api.cli.output import print_json, print_table, records, say

load = typer.Typer(help="Load pathway knowledge into the graph.", no_args_is_help=True)
sources = typer.Typer(help="List or remove loaded knowledge.", no_args_is_help=True)


@load.command()
def reactome(
    folder: Annotated[Path | None, typer.Argument(help="Reactome's flat files. Left out: download them.")] = None,
    species: Annotated[str, typer.Option(help="As Reactome names it.")] = "Homo sapiens",
    release: Annotated[str | None, typer.Option(help="The release of the folder's files, for the record.")] = None,
    as_json: AsJson = False,
) -> None:
    """Load Reactome's pathways, their hierarchy and their members."""
    source = pathlens.load_reactome(folder, species=species, release=release)
    if as_json:
        print_json(asdict(source))
    else:
        say(f"{source}: {source.pathways:,} pathways, {source.annotations:,} annotations.")


@sources.command("list")
def list_sources(as_json: AsJson = False) -> None:
    """List the loaded sources."""
    table = pathlens.sources()
    if as_json:
        print_json(records(table))
    else:
        print_table(table.drop(columns=["checksum", "namespaces"]))


@sources.command()
def remove(source: Annotated[str, typer.Argument(help="The source's id.")]) -> None:
    """Remove a source that no run uses."""
    say(f"Removed {pathlens.remove_source(source)}.")
