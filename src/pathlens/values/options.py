"""Dataclasses whose fields are at once keywords of the Python API and options of a command."""

from collections.abc import Mapping
from dataclasses import field, fields
from difflib import get_close_matches
from typing import Any, TypeVar

from pathlens.errors import InputError

Options = TypeVar("Options")


def option(default: Any, help: str, low: float | None = None, high: float | None = None) -> Any:
    return field(default=default, metadata={"help": help, "low": low, "high": high})


def take(kind: type[Options], given: dict[str, Any], start: Mapping[str, Any] | None = None) -> Options:
    """Make options of a kind from ``start`` and from the keywords that are its own, which leave ``given``.

    ``None`` leaves an option as it is. Where several values may be given, one will do.
    """
    from pydantic import TypeAdapter, ValidationError  # Slow to import, and `--help` does without it.

    declared = fields(kind)  # type: ignore[arg-type]
    chosen = dict(start or {})
    for each in declared:
        if (value := given.pop(each.name, None)) is not None:
            chosen[each.name] = (value,) if isinstance(each.default, tuple) and isinstance(value, str) else value
            if each.type == str | None and isinstance(value, int | float):
                chosen[each.name] = str(value)
    try:
        options = TypeAdapter(kind).validate_python(chosen)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{first['loc'][0]} cannot be {first['input']!r}: {first['msg']}.") from None
    for each in declared:
        value, low, high = getattr(options, each.name), each.metadata["low"], each.metadata["high"]
        if low is not None and not low <= value <= high:
            raise InputError(f"{each.name} must lie between {low:,} and {high:,}, not {value}.")
    return options


def refuse_others(given: dict[str, Any], *kinds: type) -> None:
    """Refuse the keywords that no kind took."""
    for name in given:
        nearest = get_close_matches(name, [each.name for kind in kinds for each in fields(kind)], 1)
        raise InputError(f"There is no option {name}." + (f" Did you mean {nearest[0]}?" if nearest else ""))
