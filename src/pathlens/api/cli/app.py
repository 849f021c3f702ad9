"""The commands, gathered. Each imports what it needs when it runs, so that `--help` is quick."""

import gc
import io
import sys

import typer

from pathlens.api.cli import ask, database, explore, knowledge, learn, runs, validation
from pathlens.errors import PathlensError
from pathlens.platform.collection import rarely_collecting

app = typer.Typer(
    help="Find the molecules and pathways that carry an outcome, and explore them as a graph.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.add_typer(learn.app)
app.add_typer(explore.app)
app.add_typer(ask.app)
app.add_typer(validation.app)
app.add_typer(knowledge.load, name="load")
app.add_typer(knowledge.sources, name="sources")
app.add_typer(runs.app, name="runs")
app.add_typer(database.app, name="db")


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"pathlens {version('pathlens')}")
        raise typer.Exit


@app.callback()
def options(
    version: bool = typer.Option(False, "--version", help="Print the version.", is_eager=True, callback=_print_version),
) -> None:
    pass


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        with rarely_collecting():
            app(prog_name="pathlens")
    except (PathlensError, OSError, MemoryError) as error:
        print(f"Error: {str(error) or 'out of memory.'}", file=sys.stderr)
        sys.exit(1)
    finally:
        # This spares the interpreter a last search. Libraries that torch loads would report that as a leak.
        if "torch" not in sys.modules:
            gc.freeze()
