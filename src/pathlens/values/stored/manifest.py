"""The JSON file that heads a stored folder: its format, its record and the checksums of its files."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pathlens.errors import DamagedError
from pathlens.values.stored.migrations import Stored, migrations_from


@contextmanager
def naming_damage(path: Path, *errors: type[Exception]) -> Iterator[None]:
    """Whatever goes wrong while a stored file is read is reported as damage to that file."""
    caught: tuple[type[Exception], ...] = (OSError, ValueError, KeyError, TypeError, RecursionError, *errors)
    try:
        yield
    except FileNotFoundError:
        raise DamagedError(path, "it is missing") from None
    except caught as error:
        raise DamagedError(path, f"it lacks {error}" if isinstance(error, KeyError) else str(error)) from None


def file_checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _checksum(content: Any) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def write_manifest(path: Path, manifest: Stored) -> None:
    """Write it last: it takes the checksums of the files beside it, and its own."""
    files = {each.name: file_checksum(each) for each in sorted(path.parent.iterdir()) if each != path}
    content = {name: part for name, part in manifest.items() if name != "checksum"} | {"files": files}
    path.write_text(json.dumps(content | {"checksum": _checksum(content)}, indent=2) + "\n", encoding="utf-8")


def read_manifest(path: Path) -> Stored:
    """One that is whole, and of a format that can be read. Format 1 may have no checksums."""
    with naming_damage(path):
        manifest = json.loads(path.read_bytes())
        migrations_from(manifest["format"], path)
        if (manifest["format"] > 1 or "files" in manifest) and manifest.pop("checksum") != _checksum(manifest):
            raise ValueError("its checksum differs")
        return manifest


def verified(path: Path, manifest: Stored) -> Path:
    """The path of a file beside the manifest, if its checksum is the recorded one."""
    if "files" in manifest and manifest["files"].get(path.name) != file_checksum(path):
        raise ValueError("its checksum differs")
    return path
