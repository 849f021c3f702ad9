"""Write files and folders whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def draft_file(path: Path, *, private: bool = False) -> Iterator[Path]:
    """An empty file to fill, which then replaces ``path`` in one step. A ``private`` one is its owner's alone."""
    draft = path.with_name(f".{path.name[:100]}.{os.getpid()}")
    try:
        draft.touch(0o600 if private else 0o666)
        yield draft
        _to_disk(draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: Path, text: str, *, private: bool = False) -> None:
    with draft_file(path, private=private) as draft:
        draft.write_text(text, encoding="utf-8", newline="")


def _to_disk(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())


@contextmanager
def draft_folder(parent: Path) -> Iterator[Path]:
    """A hidden folder to fill and then `publish`. It is removed unless it was published."""
    parent.mkdir(parents=True, exist_ok=True)
    draft = Path(tempfile.mkdtemp(prefix=".draft-", dir=parent))
    try:
        yield draft
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def publish(draft: Path, folder: Path) -> None:
    """Give a finished folder its name, once its files are on disk."""
    for path in draft.iterdir():
        _to_disk(path)
    draft.rename(folder)


def remove_folder(folder: Path) -> None:
    """Take a folder out of sight in one step, then delete it."""
    with draft_folder(folder.parent) as trash:
        folder.rename(trash / folder.name)
