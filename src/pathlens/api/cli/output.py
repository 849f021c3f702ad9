"""Results on standard output: tables for people, JSON for programs, and files."""

import json
import math
import shlex
import shutil
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from pathlens.api.report.words import explained, header
from pathlens.errors import InputError
from pathlens.values.text import printable

if TYPE_CHECKING:
    import pandas as pd

_SHORT = 16
_COLOURS = {"up": "red", "down": "blue", "both": "magenta"}
"""The terminal's own, which suit its background."""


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
    if isinstance(value, float):
        return f"{value:#.3g}".rstrip(".")
    return "" if str(value) == "<NA>" else printable(str(value))


def print_table(frame: "pd.DataFrame", title: str | None = None, beneath: Sequence[str] = ()) -> list[str]:
    """Columns with no value at all are left out. It gives the headers, which are words.

    Where the screen is too narrow, the columns ``beneath`` move under the longest, which wraps. Numbers stay whole.
    """
    console, rows = _console(), frame.to_dict("records")
    cells = {name: [Text(_cell(row[name]), _style(name, row)) for row in rows] for name in frame.columns}
    cells = {name: column for name, column in cells.items() if any(column) or not rows}
    headers = {name: _cell(header(name)) for name in cells}
    widths = {name: max((cell.cell_len for cell in column), default=0) for name, column in cells.items()}
    is_narrow = sum(max(widths[name], len(headers[name])) + 2 for name in cells) - 2 > console.width
    longest = max((name for name in cells if name not in beneath), key=widths.__getitem__, default=None)
    for name in [name for name in beneath if name in cells and is_narrow]:
        for above, cell in zip(cells[longest], cells.pop(name), strict=True):
            above.append(f"\n{headers[name]}: {cell.plain}" * bool(cell), "dim")
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
    for name in cells:
        is_number = frame[name].dtype.kind in "fi"
        label = headers[name].replace(" ", "\n", is_narrow and len(headers[name]) > widths[name])
        is_whole = is_number or (widths[name] <= _SHORT and name != longest)
        table.add_column(label, justify="right" if is_number else "left", no_wrap=is_whole, overflow="fold")
    for row in zip(*cells.values(), strict=True):
        table.add_row(*row)
    if title:
        console.print(f"\n{printable(title)}", style="bold", soft_wrap=True)
    console.print(table)
    return list(headers.values())


def _style(name: str, row: dict[str, Any]) -> str:
    """A change has its direction's colour if it is supported."""
    if name != "change" or not isinstance(row[name], str):
        return ""
    from pathlens.values.network import SUPPORTED

    return (
        _COLOURS.get(row[name].partition(" ")[0], "") if (row.get("q") is not None and row["q"] < SUPPORTED) else "dim"
    )


def print_terms(headers: Iterable[str]) -> None:
    """Explain the terms among the headers of the tables above."""
    for term, meaning in explained(headers):
        _console().print(f"  {term}: {meaning}", style="dim")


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
