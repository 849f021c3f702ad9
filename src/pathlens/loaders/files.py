"""Open users' files, plain or gzipped."""

from pathlib import Path

import pyarrow as pa

from pathlens.errors import InputError

MAX_BYTES = 4 << 30


def read_bytes(path: Path) -> bytes:
    """The whole content of a file, unpacked if its name ends in ``.gz``."""
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    chunks: list[bytes] = []
    try:
        with pa.input_stream(path, compression="gzip" if path.suffix.lower() == ".gz" else None) as stream:
            while chunk := stream.read(1 << 24):
                chunks.append(chunk)
                if max(sum(map(len, chunks)), path.stat().st_size) > MAX_BYTES:
                    raise InputError(f"{path} holds more than {MAX_BYTES >> 30} GB, which is the limit.")
    except OSError as error:
        raise InputError(f"{path} could not be read: {error}") from None
    return b"".join(chunks)
