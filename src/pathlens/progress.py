"""Notes and progress bars, on standard error. Setting PATHLENS_QUIET silences them."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

Advance = Callable[[int], None]


def _console() -> Console:
    quiet = bool(os.environ.get("PATHLENS_QUIET"))
    return Console(stderr=True, quiet=quiet, markup=False, emoji=False, highlight=False)


def note(text: str) -> None:
    """Tell the user what was decided or done."""
    _console().print(text, soft_wrap=True)


@contextmanager
def task(description: str, total: int | None = None) -> Iterator[Advance]:
    """Show a bar while the block runs, and give it a function that counts finished steps."""
    console = _console()
    if not console.is_terminal:
        note(f"{description} ...")
        yield lambda steps: None
        return
    label = TextColumn("{task.description}", markup=False)
    columns = (label, BarColumn(), TaskProgressColumn(), TimeElapsedColumn())
    with Progress(*columns, console=console, transient=True) as progress:
        bar = progress.add_task(description, total=total)
        yield lambda steps: progress.advance(bar, steps)
