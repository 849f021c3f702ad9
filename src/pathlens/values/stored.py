"""The format version of everything that pathlens stores: sources, run folders and the graph."""

import json
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter

from pathlens.errors import PathlensError

FORMAT = 1

Value = TypeVar("Value")
adapter: Callable[..., TypeAdapter[Any]] = cache(TypeAdapter)
"""A type's reader and writer, which is slow to build."""


def check_format(found: int, what: object) -> None:
    if found > FORMAT:
        raise PathlensError(f"{what} has format {found}, and this pathlens reads up to {FORMAT}. Upgrade it.")


def read_manifest(path: Path, key: str, kind: type[Value]) -> Value:
    """The value under ``key`` in a JSON file that also states its format."""
    try:
        manifest = json.loads(path.read_bytes())
        check_format(manifest["format"], path)
        return adapter(kind).validate_python(manifest[key])
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise PathlensError(f"{path} is damaged ({error}). Restore its folder, or move it away.") from None
