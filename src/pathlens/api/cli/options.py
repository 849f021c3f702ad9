"""Arguments and options that several commands share."""

import inspect
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Annotated, Any, TypeVar

import typer

from pathlens.errors import InputError

Command = TypeVar("Command", bound=Callable[..., Any])

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
MatrixFile = Annotated[Path, typer.Argument(help="The measurements: a table, or a tool's export.")]
RunName = Annotated[str, typer.Argument(help="The run's name.")]
SourceName = Annotated[str | None, typer.Option(help="The id of a loaded source, or its start.")]
ClassName = Annotated[str | None, typer.Option("--class", help="One class, in place of all together.")]
Matrices = Annotated[list[str] | None, typer.Option(metavar="NAME=FILE", help="A further matrix of the same samples.")]
Replace = Annotated[bool, typer.Option("--replace", help="Overwrite the run of that name.")]


def named_files(given: list[str] | None) -> dict[str, Path]:
    pairs = [text.partition("=") for text in given or ()]
    named = {name.strip(): Path(path) for name, _, path in pairs if name.strip() and path}
    if len(named) != len(pairs):
        raise InputError("Give each further matrix its own name, as in --also protein=proteins.tsv.")
    return named


def set_parameters(command: Callable[..., Any], parameters: list[inspect.Parameter]) -> None:
    """Typer makes a command's options from its signature."""
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {each.name: each.annotation for each in parameters}


def with_options(**panels: type) -> Callable[[Command], Command]:
    """Replace a command's ``**options`` by an option for each field of some dataclasses, under a heading each."""

    def extend(command: Command) -> Command:
        parameters = [each for each in inspect.signature(command).parameters.values() if each.kind != each.VAR_KEYWORD]
        for panel, kind in panels.items():
            for each in fields(kind):
                shown = each.default not in (None, ()) and str(each.default)
                option = typer.Option(help=each.metadata["help"], show_default=shown, rich_help_panel=panel)
                given: Any = list[str] if each.default == () else each.type
                parameters.append(
                    inspect.Parameter(
                        each.name,
                        inspect.Parameter.KEYWORD_ONLY,
                        default=None,
                        annotation=Annotated[given | None, option],
                    )
                )
        set_parameters(command, parameters)
        return command

    return extend
