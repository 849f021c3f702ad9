"""top, the traversals, query and serve."""

import json
import sys
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Literal

import typer

import pathlens
from pathlens.api.cli.options import AsJson, ClassName, RunName
from pathlens.api.cli.output import print_json, print_table, records, say
from pathlens.errors import InputError

if TYPE_CHECKING:
    from pathlens.platform.exploring import Traversal

app = typer.Typer()

_TABLE_ROWS = 40


@app.command()
def top(
    run: RunName,
    layer: Annotated[int | None, typer.Option(help="0 holds the inputs.", show_default="every layer")] = None,
    first: Annotated[int, typer.Option(help="Nodes in each layer.")] = 20,
    offset: Annotated[int, typer.Option(help="Nodes to skip in each layer.")] = 0,
    class_name: ClassName = None,
    by: Annotated[Literal["importance", "adjusted"], typer.Option(help="The order.")] = "importance",
    as_json: AsJson = False,
) -> None:
    """List the leading molecules and pathways of a run."""
    nodes = pathlens.top(run, layer=layer, first=first, offset=offset, class_name=class_name, by=by)
    if as_json:
        print_json(records(nodes))
        return
    for number, rows in nodes.groupby("layer"):
        contrast = rows["contrast"].iloc[0]
        title = f"Layer {number}" + (f" (direction: {contrast})" if isinstance(contrast, str) else "")
        print_table(rows.drop(columns=["layer", "contrast"]), title)


def print_traversal(found: "Traversal", direction: str) -> None:
    if len(found.nodes):
        title = f"{direction.capitalize()} of {found.nodes['name'][0]}"
        print_table(found.nodes[["layer", "name", "id", "share", "importance"]], title)
    if found.pruned.nodes:
        say(f"{found.pruned.nodes:,} more nodes are left out; see --first and --min-share.")


def _add_traversal(name: str, description: str) -> None:
    @app.command(name, help=description)
    def command(
        run: RunName,
        node: Annotated[str, typer.Argument(help="A symbol, accession, pathway id or pathway name.")],
        min_share: Annotated[float, typer.Option(help="Prune nodes with a smaller share.")] = 0.0,
        first: Annotated[
            int | None, typer.Option(help="Nodes to keep.", show_default=f"{_TABLE_ROWS}; with --json, all")
        ] = None,
        class_name: ClassName = None,
        as_json: AsJson = False,
    ) -> None:
        if first is None and not as_json:
            first = _TABLE_ROWS
        found = getattr(pathlens, name)(run, node, min_share=min_share, first=first, class_name=class_name)
        if as_json:
            print_json({"nodes": records(found.nodes), "edges": records(found.edges), "pruned": asdict(found.pruned)})
        else:
            print_traversal(found, name)


_add_traversal("downstream", "Follow a node's share up through the pathways that it feeds.")
_add_traversal("upstream", "Follow a node's share back to what feeds it.")
_add_traversal("subgraph", "Show a node's upstream and downstream together.")


@app.command()
def query(
    text: Annotated[str, typer.Argument(metavar="GRAPHQL", help="The query, or - to read it from standard input.")],
    variables: Annotated[str, typer.Option(help="A JSON object.")] = "{}",
    as_json: Annotated[bool, typer.Option("--json", hidden=True)] = True,
) -> None:
    """Run a GraphQL query and print the response. Exits with 1 if that has errors."""
    try:
        given = json.loads(variables)
    except (ValueError, RecursionError):
        given = None
    if not isinstance(given, dict):
        raise InputError('--variables takes a JSON object, such as \'{"name": "demo"}\'.')
    response = pathlens.query(sys.stdin.read() if text == "-" else text, given)
    print_json(response)
    if "errors" in response:
        raise typer.Exit(1)


@app.command()
def serve(port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = 8000) -> None:
    """Serve GraphQL on loopback, until Ctrl-C."""
    from pathlens.api import server
    from pathlens.api.cli.database import print_browser
    from pathlens.platform.workspace import current

    def ready(address: str) -> None:
        current().graph  # noqa: B018 - a server that cannot reach its graph should not start
        say(f"GraphQL: {address}/graphql")
        print_browser()

    server.serve(port, ready)
