"""Open users' files: plain, gzipped, or many in a folder or archive."""

import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from itertools import accumulate, islice
from pathlib import Path
from typing import IO

import pyarrow as pa

from pathlens.errors import InputError

MAX_BYTES = 1 << 30
MAX_MEMBERS = 100_000


def _read_within_limit(stream: IO[bytes], path: Path, used: int = 0) -> bytes:
    # Large content waits in a temporary file, so that refusing it does not first cost as much memory as the limit.
    with tempfile.SpooledTemporaryFile(max_size=MAX_BYTES // 4) as content:
        while chunk := stream.read(1 << 20):
            if used + content.tell() + len(chunk) > MAX_BYTES:
                raise _too_large(path)
            content.write(chunk)
        content.seek(0)
        return content.read()


def _too_large(path: Path) -> InputError:
    return InputError(f"{path} holds more than {MAX_BYTES >> 30} GB, which is the limit.")


def check_file(path: Path) -> None:
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    if path.stat().st_size > MAX_BYTES:
        raise _too_large(path)


def read_bytes(path: Path) -> bytes:
    """The whole content of a file, unpacked if its name ends in ``.gz``."""
    check_file(path)
    try:
        if path.suffix.lower() != ".gz":
            return path.read_bytes()
        with pa.input_stream(path, compression="gzip") as stream:
            return _read_within_limit(stream, path)
    except OSError as error:
        raise InputError(f"{path} could not be read: {error}") from None


def read_text(path: Path) -> str:
    try:
        return read_bytes(path).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as such.") from None


def is_archive(path: Path) -> bool:
    return path.name.lower().endswith((".zip", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz"))


def members_of(path: Path) -> Iterator[tuple[str, bytes]]:
    """The name and content of each visible file in a folder or archive. No member's name is used as a path."""
    used = 0
    try:
        for name, stream in _streams(path):
            if not Path(name).name.startswith("."):
                content = _read_within_limit(stream, path, used)
                used += len(content)
                yield name, content
    except (OSError, EOFError, tarfile.TarError, zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise InputError(f"{path} could not be read: {error}") from None


def _check_listing(path: Path, sizes: Iterable[int]) -> None:
    """Refuse by the stated sizes, before any member is parsed."""
    for count, total in enumerate(accumulate(sizes)):
        if count == MAX_MEMBERS:
            raise InputError(f"{path} holds more than {MAX_MEMBERS:,} files, which is the limit.")
        if total > MAX_BYTES:
            raise _too_large(path)


def _streams(path: Path) -> Iterator[tuple[str, IO[bytes]]]:
    if path.is_dir():
        files = sorted(islice(filter(Path.is_file, path.rglob("*")), MAX_MEMBERS + 1))
        _check_listing(path, (file.stat().st_size for file in files))
        for file in files:
            with pa.input_stream(file, compression="gzip" if file.suffix == ".gz" else None) as stream:
                yield str(file.relative_to(path)).removesuffix(".gz"), stream
    elif path.suffix.lower() == ".zip":
        with zipfile.ZipFile(path) as zipped:
            _check_listing(path, (entry.file_size for entry in zipped.infolist()))
            for entry in zipped.infolist():
                if not entry.is_dir():
                    with zipped.open(entry) as stream:
                        yield entry.filename, stream
    else:
        with tarfile.open(path) as archive:
            _check_listing(path, (member.size for member in archive))
            for member in archive:
                if member.isfile() and (stream := archive.extractfile(member)):
                    yield member.name, stream
