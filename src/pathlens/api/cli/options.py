"""Arguments and options that several commands share."""

import inspect
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Annotated, Any, TypeVar

import typer

from pathlens.values.settings import Settings

Command = TypeVar("Command", bound=Callable[..., Any])

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
MatrixFile = Annotated[Path, typer.Argument(help="CSV or TSV: identifiers, then a column per sample.")]
RunName = Annotated[str, typer.Argument(help="The run's name.")]
SourceName = Annotated[str | None, typer.Option(help="The id of a loaded source, or its start.")]
ClassName = Annotated[str | None, typer.Option("--class", help="One class, in place of the mean over all.")]


def with_settings(command: Command) -> Command:
    """Replace a command's ``**settings`` by an option for each field of `Settings`."""
    signature = inspect.signature(command)
    parameters = [each for each in signature.parameters.values() if each.kind != each.VAR_KEYWORD]
    for setting in fields(Settings):
        option = typer.Option(
            help=setting.metadata["help"], show_default=str(setting.default), rich_help_panel="Settings"
        )
        kind: Any = setting.type
        annotation = Annotated[kind | None, option]
        parameters.append(
            inspect.Parameter(setting.name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
        )
    command.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {each.name: each.annotation for each in parameters}
    return command
