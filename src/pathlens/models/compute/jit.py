"""The decorators that compile functions. They use two private parts of numba, whose version is therefore capped."""

import hashlib
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from numba import njit

_ROOT = Path(__file__).parents[3]
_IMPORT = re.compile(rb"^from (pathlens\.models[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


@cache
def _imported(path: Path) -> list[Path]:
    names = (
        f"{module.decode()}.{name.decode()}".rstrip(".")
        for module, members in _IMPORT.findall(path.read_bytes())
        for name in (b"", *re.findall(rb"\w+", members))
    )
    return [each for name in names if (each := _ROOT / f"{name.replace('.', '/')}.py").is_file()]


@cache
def _stamp(path: Path) -> str:
    """A digest of a file and of all the files of `models` that it imports, directly or not."""
    files = [path]
    for each in files:
        files += [other for other in dict.fromkeys(_imported(each)) if other not in files]
    return hashlib.sha256(b"".join(each.read_bytes() for each in files)).hexdigest()


def _cached(function: Callable[..., Any], **options: Any) -> Any:
    compiled = njit(cache=True, nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)(function)
    # numba's own stamp follows the kernel's file alone, though what it calls in other files is compiled into it.
    if hasattr(compiled, "_cache"):
        compiled._cache._cache_file._source_stamp = _stamp(Path(function.__code__.co_filename))
    return compiled


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function once per machine, to run without the GIL."""
    return _cached(function)


def lean(function: Callable[..., Any]) -> Any:
    """A `kernel` that allocates nothing. It counts no references to arrays, which is slow to compile and to run."""
    return _cached(function, _nrt=False)


inline = njit(forceinline=True, error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True)
"""Compile a small function into the kernels that call it."""
inner = njit(error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True)
"""Compile a function that only kernels call. It needs no wrapper for Python, which is slow to compile."""
