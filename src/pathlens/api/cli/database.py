"""db."""

from pathlib import Path
from typing import TYPE_CHECKING

import typer

from pathlens.api.cli.options import AsJson
from pathlens.api.cli.output import print_json, program, say
from pathlens.errors import InputError

if TYPE_CHECKING:
    from pathlens.platform.store.workspace import Workspace

app = typer.Typer(help="Start, stop or look at the workspace's Neo4j server.", no_args_is_help=True)


def _workspace() -> "Workspace":
    from pathlens.platform.store.workspace import current

    return current()


def print_browser() -> None:
    """Say how to open Neo4j Browser."""
    workspace = _workspace()
    if uri := workspace.environment.neo4j_login[0]:
        say(f"Neo4j Browser: that of your own server, {uri}")
    elif running := workspace.server.status():
        say(f"Neo4j Browser: {running.browser}")
        say(f"  Sign in as neo4j; `{program()} db password` prints the password.")
        say(f"  The server keeps running until `{program()} db stop`.")


@app.command()
def start() -> None:
    """Start the server, and write to it whatever it lacks of the workspace."""
    say(f"Neo4j is ready at {_workspace().graph.uri}")
    print_browser()


@app.command()
def stop() -> None:
    """Stop the workspace's own server. A server of yours is never stopped."""
    say("Neo4j is stopped." if _workspace().server.stop() else "The workspace's Neo4j was not running.")


@app.command()
def status(as_json: AsJson = False) -> None:
    """Say where the workspace is, and whether its server runs."""
    workspace = _workspace()
    own = not workspace.environment.neo4j_uri
    running = workspace.server.status() if own else None
    halted = running is not None and not workspace.answers(running)
    running = None if halted else running
    uri = (running and running.uri) if own else workspace.graph.uri
    if as_json:
        details: dict[str, object] = {"pid": running.pid, "browser": running.browser} if running else {}
        print_json(
            {"workspace": str(workspace.home), "own": own, "running": bool(uri), "halted": halted, "uri": uri} | details
        )
    else:
        say(f"Workspace: {workspace.home}")
        if halted:
            say("Neo4j's database has halted. The next command that needs it starts it again, or rebuilds it.")
        elif uri:
            say(f"Neo4j runs at {uri}")
            print_browser()
        else:
            say("Neo4j is not running. The next command that needs it starts it.")


@app.command()
def password() -> None:
    """Print the generated password of the user neo4j."""
    try:
        say(_workspace().server.password)
    except FileNotFoundError:
        raise InputError("This workspace has not started a server of its own. Run `pathlens db start`.") from None


@app.command()
def rebuild() -> None:
    """Delete the workspace's own database, and write it again from the stored sources and runs."""
    say(f"Neo4j is rebuilt at {_workspace().rebuild().uri}")


@app.command()
def queries() -> None:
    """Print the folder with the style sheet and the saved queries for Neo4j Browser."""
    say(str(Path(__file__).parents[1] / "browser"))
