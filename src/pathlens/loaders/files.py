"""Open users' files: plain, gzipped, or many in a folder or archive."""

import gzip
import re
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


def _read_within_limit(stream: IO[bytes] | gzip.GzipFile, path: Path, used: int = 0) -> bytes:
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
    if path.is_dir():
        raise InputError(f"{path} is a folder; expected a file.")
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


def as_utf8(content: bytes, origin: object) -> bytes:
    """Text as Excel saves it too: its "CSV" is Windows-1252, and its "Unicode text" is UTF-16."""
    if content.isascii():
        return content
    from charset_normalizer import from_bytes

    # Tables are not prose, so no share of digits and signs is too high.
    text = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=100).best()
    if text is None:
        raise InputError(f"{origin} is not text in UTF-8, UTF-16 or Windows-1252. Save it as 'CSV UTF-8'.")
    return str(text).encode()


def read_text(path: Path) -> str:
    return as_utf8(read_bytes(path), path).decode()


def is_archive(path: Path) -> bool:
    return path.name.lower().endswith((".zip", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz"))


def members_of(path: Path, pattern: str = "") -> Iterator[tuple[str, bytes]]:
    """The name and unpacked content of each visible file in a folder or archive, or of those that match a ``pattern``.

    No member's name is used as a path.
    """
    used = 0
    try:
        for name, stream in _streams(path, re.compile(pattern, re.IGNORECASE)):
            if not Path(name).name.startswith("."):
                unpacked = gzip.GzipFile(fileobj=stream, mode="rb") if name.endswith(".gz") else stream
                content = _read_within_limit(unpacked, path, used)
                used += len(content)
                yield name.removesuffix(".gz"), content
    except (OSError, EOFError, tarfile.TarError, zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise InputError(f"{path} could not be read: {error}") from None


def _check_listing(path: Path, sizes: Iterable[int]) -> None:
    """Refuse by the stated sizes, before any member is parsed."""
    for count, total in enumerate(accumulate(sizes)):
        if count == MAX_MEMBERS:
            raise InputError(f"{path} holds more than {MAX_MEMBERS:,} files, which is the limit.")
        if total > MAX_BYTES:
            raise _too_large(path)


def _streams(path: Path, wanted: re.Pattern[str]) -> Iterator[tuple[str, IO[bytes]]]:
    if path.is_dir():
        files = sorted(islice(filter(Path.is_file, path.rglob("*")), MAX_MEMBERS + 1))
        names = [file.relative_to(path).as_posix() for file in files]
        # The alignments beside a sample's counts are large, and are never opened.
        _check_listing(path, ((path / name).stat().st_size if wanted.search(name) else 0 for name in names))
        for name in filter(wanted.search, names):
            with (path / name).open("rb") as stream:
                yield name, stream
    elif path.suffix.lower() == ".zip":
        with zipfile.ZipFile(path) as zipped:
            _check_listing(path, (entry.file_size for entry in zipped.infolist()))
            for entry in zipped.infolist():
                if not entry.is_dir() and wanted.search(entry.filename):
                    with zipped.open(entry) as content:
                        yield entry.filename, content
    else:
        with tarfile.open(path) as archive:
            _check_listing(path, (member.size for member in archive))
            for member in archive:
                if member.isfile() and wanted.search(member.name) and (extracted := archive.extractfile(member)):
                    yield member.name, extracted
