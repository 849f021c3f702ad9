"""top, the traversals, query and serve."""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import pathlens
from pathlens.api.cli.options import AsJson, ByTopic, ClassName, RunName, with_options
from pathlens.api.cli.output import check_output, print_json, print_table, print_terms, records, say
from pathlens.api.report.words import few
from pathlens.errors import InputError
from pathlens.progress import note
from pathlens.values.subgraph import Ranking, WalkOptions

if TYPE_CHECKING:
    import pandas as pd

    from pathlens.platform.runs.exploring import Traversal

app = typer.Typer()

_COLUMNS = ["name", "id", "change", "fold_change", "hazard_ratio", "q", "importance", "ig_z"]


@app.command()
def top(
    run: RunName,
    layer: Annotated[int | None, typer.Option(help="0 holds the inputs.", show_default="every layer")] = None,
    first: Annotated[int, typer.Option(help="Nodes in each layer.")] = 20,
    offset: Annotated[int, typer.Option(help="Nodes to skip in each layer.")] = 0,
    class_name: ClassName = None,
    by: Annotated[Ranking, typer.Option(help="The order.")] = "importance",
    grouped: Annotated[bool, typer.Option("--groups", help="Only the findings, with what each accounts for.")] = False,
    unsupported: Annotated[bool, typer.Option("--unsupported", help="With --groups: go on past the findings.")] = False,
    as_json: AsJson = False,
) -> None:
    """List a run's findings, then the leading molecules and pathways of each layer."""
    from pathlens.api.cli.findings import print_findings
    from pathlens.platform.runs.reader import Reader

    info = (reader := Reader()).run(run)
    (note if as_json else say)(info.finding)
    if grouped and as_json:
        print_json(
            records(pathlens.groups(run, class_name=class_name, unsupported=unsupported, first=first, offset=offset))
        )
    elif grouped:
        print_findings(reader.groups(info, first, offset, class_name, unsupported=unsupported), related=2)
    elif as_json:
        print_json(records(pathlens.top(run, layer=layer, class_name=class_name, by=by, first=first, offset=offset)))
    else:
        nodes = pathlens.top(run, layer=layer, class_name=class_name, by=by, first=first, offset=offset)
        if layer is None and info.findings:
            print_findings(reader.groups(info, first, offset, class_name))
        columns = list(dict.fromkeys([*_COLUMNS, by]))
        print_terms(
            name
            for number, rows in nodes.groupby("layer")
            for name in _print_nodes(rows, f"Pathways of layer {number}" if number else "Molecules (layer 0)", columns)
        )


def print_nodes(nodes: "pd.DataFrame", title: str) -> None:
    print_terms(_print_nodes(nodes, title, _COLUMNS))


def _print_nodes(nodes: "pd.DataFrame", title: str, columns: list[str]) -> list[str]:
    """A protein group is shown by its first member, and an id that only repeats the name is left out."""
    ids, names = (
        nodes["id"].map(lambda id_: few(id_, 1)),
        nodes["name"].mask(nodes["layer"] == 0, nodes["name"].map(few)),
    )
    nodes = nodes.assign(id=ids.mask(nodes["id"] == nodes["name"]), name=names)
    if "fold_change" in nodes:
        # A slope on a number or on survival has another unit, and a change by detection has no level.
        is_plain = nodes["contrast"].str.contains(" vs ") & ~nodes.get("by_detection", nodes["id"]).eq(True)
        nodes["fold_change"] = nodes["fold_change"].where(is_plain)
    if "by_detection" in nodes:
        nodes["change"] = nodes["change"].mask(nodes["by_detection"].eq(True), nodes["change"] + " (by detection)")
    return print_table(nodes.filter(columns), title, beneath=["id"])


def print_traversal(walked: "Traversal", direction: str) -> None:
    if len(walked.nodes):
        title = f"{direction.capitalize()} of {walked.nodes['name'][0]}"
        # A route's pathways often have all but the same share, and then read best from the most specific up.
        nodes = walked.nodes.assign(share=walked.nodes["share"].round(2))
        rest = nodes[1:].sort_values(["share", "layer"], ascending=[False, direction == "downstream"], kind="stable")
        columns = ["layer", "name", "id", "share", "change", "q", "importance", "attribution"]
        nodes["share"] = nodes["share"].map("{:4.0%}".format)
        print_terms(_print_nodes(nodes.loc[[0, *rest.index]], title, columns))
    if len(walked.nodes) == 1 and not (walked.pruned.nodes or walked.nodes["layer"][0]) and direction != "upstream":
        say("It feeds nothing in this run's network.")
    if walked.pruned.nodes:
        say(f"{walked.pruned.nodes:,} more nodes are left out; see --first and --min-share.")


def _add_traversal(name: str, description: str) -> None:
    @app.command(name, help=description, cls=ByTopic)
    @with_options(WalkOptions)
    def command(
        run: RunName,
        node: Annotated[str, typer.Argument(help="A symbol, accession, pathway id or pathway name.")],
        graphml: Annotated[Path | None, typer.Option(help="Also write it to this file, for Cytoscape.")] = None,
        as_json: AsJson = False,
        **options: Any,
    ) -> None:
        check_output(graphml)
        walked = getattr(pathlens, name)(run, node, **options)
        if graphml:
            walked.to_graphml(graphml)
        if as_json:
            tables = {"nodes": records(walked.nodes), "edges": records(walked.edges)}
            print_json(tables | {"pruned": asdict(walked.pruned)})
        else:
            print_traversal(walked, name)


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
def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = 8000,
    host: Annotated[str, typer.Option(help="Any address but loopback needs PATHLENS_TOKEN.")] = "127.0.0.1",
) -> None:
    """Serve the explorer and GraphQL, until Ctrl-C."""
    from pathlens.api import server
    from pathlens.api.cli.database import print_browser
    from pathlens.platform.store.workspace import current

    def ready(address: str) -> None:
        current().graph  # noqa: B018 - a server that cannot reach its graph should not start
        say(f"Explorer: {address}/")
        say(f"GraphQL: {address}/graphql")
        print_browser()

    server.serve(host, port, current().environment.token, ready)
