"""Dataclasses whose fields are at once keywords of the Python API and options of a command."""

import inspect
import textwrap
from collections.abc import Callable, Mapping
from dataclasses import Field, dataclass, field, fields
from difflib import get_close_matches
from enum import Enum
from functools import cache, update_wrapper
from typing import Any, Concatenate, ParamSpec, TypeVar

from pathlens.errors import InputError

Options = TypeVar("Options")
Owner = TypeVar("Owner")
Result = TypeVar("Result")
Keywords = ParamSpec("Keywords")


class Topic(Enum):
    """The headings under which options are listed, in their order."""

    MAIN = "Main options"
    RUN = "The run"
    OUTPUT = "Output"
    DESIGN = "Outcome and design"
    READING = "Reading the files"
    PREPARATION = "Preparing the values"
    VALIDATION = "Validation and evidence"
    HARDWARE = "Hardware"
    BINN = "BINN"
    PATHGNN = "PathGNN"
    TRAINING = "Training the network"

    def __call__(self, default: Any, help: str, low: float | None = None, high: float | None = None) -> Any:
        """Declare an option of this topic."""
        return field(default=default, metadata={"topic": self, "help": help, "low": low, "high": high})


def same_as(kind: Any, name: str) -> Any:
    """Declare an option as another dataclass does."""
    (declared,) = (each for each in fields(kind) if each.name == name)
    return field(default=declared.default, metadata=declared.metadata)


def options_of(kind: Any) -> list[Field[Any]]:
    """The fields that are options, by topic."""
    declared = [each for each in fields(kind) if each.metadata]
    return sorted(declared, key=lambda each: list(Topic).index(each.metadata["topic"]))


def _adapter(kind: Any) -> Any:
    from pydantic import TypeAdapter  # Slow to import, and `--help` does without it.

    return TypeAdapter(kind)


adapter: Callable[[Any], Any] = cache(_adapter)
"""What checks values of a type. It is slow to build."""


def take(kind: type[Options], given: Mapping[str, Any], start: Mapping[str, Any] | None = None) -> Options:
    """Make checked options of a kind from ``start`` and from those of the ``given`` keywords that are its own.

    ``None`` leaves an option as it is. Where several values may be given, one will do.
    """
    from pydantic import ValidationError

    chosen = dict(start or {})
    for each in options_of(kind):
        if (value := given.get(each.name)) is not None:
            chosen[each.name] = value
            if each.default == () and hasattr(value, "__iter__"):
                chosen[each.name] = (value,) if isinstance(value, str) else tuple(value)
            if each.type == str | None and isinstance(value, int | float):
                chosen[each.name] = str(value)
    try:
        options = adapter(kind).validate_python(chosen)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{first['loc'][0]} cannot be {first['input']!r}: {first['msg']}.") from None
    for each in options_of(kind):
        value, low, high = getattr(options, each.name), each.metadata["low"], each.metadata["high"]
        if low is not None and value is not None and not low <= value <= high:
            raise InputError(f"{each.name} must lie between {low:,} and {high:,}, not {value}.")
    return options


@dataclass(frozen=True)
class Arguments:
    """One call's arguments, as fields. ``given`` has those that the caller named, for `take`."""

    given: dict[str, Any] = field(init=False, default_factory=dict, repr=False)


def takes(kind: Callable[Keywords, Options]) -> Callable[[Callable[[Options], Result]], Callable[Keywords, Result]]:
    """Give a function of one `Arguments` the signature of that dataclass, for `help`, editors and type checkers."""
    return lambda function: _with_signature(kind, function)


def method_takes(
    kind: Callable[Keywords, Options],
) -> Callable[[Callable[[Owner, Options], Result]], Callable[Concatenate[Owner, Keywords], Result]]:
    """`takes`, for a method."""
    return lambda function: _with_signature(kind, function)


def _with_signature(kind: Any, function: Callable[..., Any]) -> Any:
    own, options = inspect.signature(function), options_of(kind)
    leading, declared = list(own.parameters.values())[:-1], inspect.signature(kind)

    def call(*values: Any, **keywords: Any) -> Any:
        for name in keywords.keys() - declared.parameters:
            nearest = get_close_matches(name, declared.parameters, 1)
            raise InputError(f"There is no option {name}." + (f" Did you mean {nearest[0]}?" if nearest else ""))
        given = declared.bind(*values[len(leading) :], **keywords).arguments
        arguments = kind(**given)
        arguments.given.update(given)
        return function(*values[: len(leading)], arguments)

    place = {each.name: number for number, each in enumerate(options)}
    parameters = sorted(declared.parameters.values(), key=lambda each: (each.kind, place.get(each.name, -1)))
    public: Any = update_wrapper(call, function)
    public.__signature__ = own.replace(parameters=leading + parameters)
    public.__annotations__ = {each.name: each.annotation for each in parameters} | {"return": own.return_annotation}
    public.__doc__ = with_parameters(function, {each.name: each.metadata["help"] for each in options})
    return public


def with_parameters(function: Callable[..., Any], options: Mapping[str, str]) -> str:
    """A function's docstring, with more entries at the end of its parameters."""
    entries = (f"{name}\n{textwrap.indent(textwrap.fill(text, 100), '    ')}\n" for name, text in options.items())
    return (inspect.getdoc(function) or "").replace("\nReturns\n", "".join([*entries, "\nReturns\n"]), 1)
