"""Results on standard output: tables for people, JSON for programs, and files."""

import json
import math
import shlex
import shutil
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich import box
from rich.console import Console
from rich.table import Table

from pathlens.errors import InputError
from pathlens.values.text import printable

if TYPE_CHECKING:
    import pandas as pd


def _console() -> Console:
    # In a pipe nothing is wrapped, so that lines can be searched.
    return Console(markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else 10_000)


def say(text: str = "") -> None:
    _console().print(text, soft_wrap=True)


def program() -> str:
    """How the user can call pathlens from where they are."""
    path = Path(sys.executable).with_name("pathlens")
    if shutil.which("pathlens") or not path.exists():
        return "pathlens"
    return shlex.quote(str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path))


def _is_gap(value: object) -> bool:
    return value is None or (isinstance(value, float) and not math.isfinite(value))


def records(frame: "pd.DataFrame") -> list[dict[str, Any]]:
    return [{key: None if _is_gap(value) else value for key, value in row.items()} for row in frame.to_dict("records")]


def print_json(document: object) -> None:
    print(json.dumps(document, indent=2, allow_nan=False))


def _cell(value: object) -> str:
    if _is_gap(value):
        return ""
    if isinstance(value, list):
        return _cell(", ".join(value))
    if isinstance(value, bool):
        return "yes" if value else ""
    return f"{value:#.3g}" if isinstance(value, float) else printable(str(value))


def print_table(frame: "pd.DataFrame", title: str | None = None) -> None:
    """Columns with no value at all are left out."""
    shown = frame.dropna(axis=1, how="all") if len(frame) else frame
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for name in shown.columns:
        numeric = shown[name].dtype.kind in "fi"
        table.add_column(_cell(name), justify="right" if numeric else "left", no_wrap=numeric, overflow="fold")
    for row in shown.to_dict("records"):
        table.add_row(*map(_cell, row.values()))
    if title:
        _console().print(f"\n{title}", style="bold", soft_wrap=True)
    _console().print(table)


def check_output(path: Path | None, *inputs: Path) -> None:
    """Refuse early a file that cannot be written, or that the command reads."""
    if path is None:
        return
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: expected a file in a folder that exists.")
    if path.exists() and any(given.exists() and path.samefile(given) for given in inputs):
        raise InputError(f"{path} is an input of this command. Write to another file.")


def write_table(frame: "pd.DataFrame", path: Path, *, private: bool = False) -> None:
    from pathlens.platform.store.atomic import write_text
    from pathlens.platform.store.spreadsheet import as_text

    write_text(path, as_text(frame, "," if path.suffix.lower() == ".csv" else "\t"), private=private)
