"""Choose the reader for what a user hands over. A new table format is added here, a tool's layout in `exports`."""

import io
from collections.abc import Callable, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, Protocol, TypeAlias

import pandas as pd

from pathlens.errors import InputError, PathlensError
from pathlens.loaders.files import as_utf8, is_archive, read_bytes
from pathlens.loaders.tables.assay_files import read_adat, read_gct
from pathlens.loaders.tables.count_files import read_count_files
from pathlens.loaders.tables.delimited import parse_utf8
from pathlens.loaders.tables.geo import SERIES, read_series
from pathlens.loaders.tables.table import Table
from pathlens.values.reading import Reading


class Annotated(Protocol):
    """An AnnData object, as far as pathlens uses it."""

    obs: pd.DataFrame

    def to_df(self) -> pd.DataFrame: ...


Tabular: TypeAlias = str | PathLike[str] | pd.DataFrame | Annotated
Sheets: TypeAlias = Tabular | Sequence[Tabular]
"""One sample sheet, or several to be joined."""


def read_table(given: Tabular, *, sheet: bool, column: str | None = None, reading: Reading = Reading()) -> Table:
    """The matrix's table or the ``sheet``, as some formats hold both. A known ``column`` helps to find the header."""
    origin = "The sample sheet" if sheet else "The matrix"
    if isinstance(given, pd.DataFrame):
        table = Table.from_frame(given, origin)
    elif isinstance(given, str | PathLike):
        table = _from_path(Path(given).expanduser(), sheet, column, reading)
    elif hasattr(given, "to_df"):
        table = _from_annotated(given, sheet, origin)
    else:
        raise InputError(f"{origin} must be a path, a DataFrame or AnnData, not {type(given).__name__}.")
    return replace(table, decimal=reading.decimal)


def _from_path(path: Path, sheet: bool, column: str | None, reading: Reading) -> Table:
    if path.is_dir() or (is_archive(path) and path.is_file()):
        if sheet:
            raise InputError(f"{path} holds several files, and is no sample sheet. Name the sheet after the matrix.")
        return read_count_files(path, reading.quantity)
    content, origin = read_bytes(path), str(path)
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    match suffix:
        # Some tools give text the name of a workbook.
        case ".xlsx" | ".xlsm" | ".xls" | ".ods" if content.startswith((b"PK", b"\xd0\xcf")):
            from pathlens.loaders.tables.workbook import read_worksheet

            content = _opened(path, lambda: read_worksheet(content, origin, reading.worksheet, column))
        case ".parquet" | ".pq":
            return Table.from_frame(_opened(path, lambda: pd.read_parquet(io.BytesIO(content))), origin)
        case ".h5ad":
            return _from_annotated(_opened(path, lambda: _h5ad(content)), sheet, origin)
        case _:
            content = as_utf8(content, origin)
    if suffix == ".adat":
        return read_adat(content, origin, sheet)
    if suffix == ".gct":
        return read_gct(content, origin, sheet, reading.id_column)
    if SERIES.match(content):
        return read_series(content, origin, sheet)
    return parse_utf8(content, origin, column)


def _opened(path: Path, read: Callable[[], Any]) -> Any:
    try:
        return read()
    except (PathlensError, MemoryError):
        raise
    except Exception as error:  # Each library has its own errors for a damaged file.
        raise InputError(f"{path} could not be read as what its name says: {error}") from None


def _from_annotated(given: Annotated, sheet: bool, origin: str) -> Table:
    return Table.from_frame(given.obs if sheet else given.to_df().T, origin)


def _h5ad(content: bytes) -> Annotated:
    try:
        import anndata
    except ImportError:
        raise InputError(
            "Reading h5ad needs anndata: in the pathlens folder, run `pip install '.[anndata]'`."
        ) from None
    return anndata.read_h5ad(io.BytesIO(content))
