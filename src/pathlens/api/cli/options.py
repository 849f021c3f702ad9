"""Arguments and options that several commands share."""

import inspect
from collections.abc import Callable, Container
from inspect import Parameter
from pathlib import Path
from typing import Annotated, Any, TypeVar

import typer
from typer.core import TyperCommand

from pathlens.errors import InputError
from pathlens.values.options import Topic, options_of

Command = TypeVar("Command", bound=Callable[..., Any])

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
MatrixFile = Annotated[Path, typer.Argument(help="The measurements: a table, a tool's export, or a folder of counts.")]
Out = Annotated[Path | None, typer.Option(help="Write the table to this TSV or CSV file.")]
RunName = Annotated[str, typer.Argument(help="The run's name.")]
ClassName = Annotated[str | None, typer.Option("--class", help="One class, in place of all together.")]
Matrices = Annotated[
    list[str] | None,
    typer.Option(
        metavar="NAME=FILE", help="A further matrix of the same samples.", rich_help_panel=Topic.READING.value
    ),
]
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


def with_options(*kinds: type, only: Container[str] | None = None) -> Callable[[Command], Command]:
    """Replace a command's ``**options`` by the options that some dataclasses declare, or by ``only`` some of them."""

    def extend(command: Command) -> Command:
        own, parameters = [*inspect.signature(command).parameters.values()][:-1], []
        for each in (each for kind in kinds for each in options_of(kind) if only is None or each.name in only):
            flag = "--" + each.name.removesuffix("_name").replace("_", "-")
            option = typer.Option(
                f"{flag}/--no-{flag[2:]}" if each.type is bool else flag,
                help=each.metadata["help"],
                show_default=each.default not in (None, ()) and each.type is not bool and str(each.default),
                rich_help_panel=each.metadata["topic"].value,
                case_sensitive=False,
            )
            given: Any = list[str] if each.default == () else each.type
            annotation = Annotated[given | None, option]
            parameters.append(Parameter(each.name, Parameter.KEYWORD_ONLY, default=None, annotation=annotation))
        set_parameters(command, parameters + [each.replace(kind=each.KEYWORD_ONLY) for each in own])
        return command

    return extend


class ByTopic(TyperCommand):
    """Lists a command's options under their topics, the main ones first."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[Any]] = {title: [] for title in ("Arguments", *(topic.value for topic in Topic))}
        for each in self.get_params(ctx):
            if record := each.get_help_record(ctx):
                topic = getattr(each, "rich_help_panel", None) or Topic.OUTPUT.value
                sections["Arguments" if each.param_type_name == "argument" else topic].append(record)
        for title, records in sections.items():
            if records:
                with formatter.section(title):
                    formatter.write_dl(records)
