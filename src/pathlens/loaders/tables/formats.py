"""Choose the reader for what a user hands over. A new table format is added here, a tool's layout in `exports`."""

import csv
import io
from collections.abc import Callable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Protocol, TypeAlias

import pandas as pd

from pathlens.errors import InputError, PathlensError, listing
from pathlens.loaders.files import read_bytes
from pathlens.loaders.tables.assay_files import read_adat, read_gct
from pathlens.loaders.tables.delimited import parse_delimited
from pathlens.loaders.tables.table import Table, canonical
from pathlens.progress import note


class Annotated(Protocol):
    """An AnnData object, as far as pathlens uses it."""

    obs: pd.DataFrame

    def to_df(self) -> pd.DataFrame: ...


Tabular: TypeAlias = str | PathLike[str] | pd.DataFrame | Annotated
Sheets: TypeAlias = Tabular | Sequence[Tabular]
"""One sample sheet, or several to be joined."""


def read_table(given: Tabular, *, sheet: bool, column: str | None = None, worksheet: str | None = None) -> Table:
    """The matrix's table or the ``sheet``, as some formats hold both. A known ``column`` helps to find the header."""
    origin = "The sample sheet" if sheet else "The matrix"
    if isinstance(given, pd.DataFrame):
        return Table.from_frame(given, origin)
    if not isinstance(given, str | PathLike):
        if not hasattr(given, "to_df"):
            raise InputError(f"{origin} must be a path, a DataFrame or AnnData, not {type(given).__name__}.")
        return _from_annotated(given, sheet, origin)
    path = Path(given).expanduser()
    content, origin = read_bytes(path), str(path)
    match Path(path.name.lower().removesuffix(".gz")).suffix:
        case ".xlsx" | ".xlsm" | ".xls" | ".ods" if not content[:200].isascii():
            return parse_delimited(_opened(path, lambda: _worksheet(path, content, worksheet)), origin, column)
        case ".parquet" | ".pq":
            return Table.from_frame(_opened(path, lambda: pd.read_parquet(io.BytesIO(content))), origin)
        case ".h5ad":
            return _from_annotated(_opened(path, lambda: _h5ad(content)), sheet, origin)
        case ".adat":
            return read_adat(path, sheet)
        case ".gct":
            return read_gct(content, origin, sheet)
    return parse_delimited(content, origin, column)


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


def _worksheet(path: Path, content: bytes, wanted: str | None) -> bytes:
    """A worksheet as tab-separated text, so that titles and gaps are dealt with in one place."""
    from python_calamine import CalamineWorkbook

    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    names = [name for name in book.sheet_names if wanted and canonical(name) == canonical(wanted)] or book.sheet_names
    sheets = {name: book.get_sheet_by_name(name, load_merged_cells=False) for name in names}
    filled = [name for name in names if sheets[name].height > 1]
    if len(filled) > 1:
        if wanted:
            raise InputError(f"{path} has no worksheet {wanted!r}. It has {listing(filled)}.")
        note(f"{path}: read the worksheet {filled[0]!r} and not {listing(filled[1:])} (--worksheet).")
    text = io.StringIO()
    for row in sheets[filled[0]].iter_rows() if filled else ():
        cells = (int(cell) if isinstance(cell, float) and cell.is_integer() else cell for cell in row)
        csv.writer(text, delimiter="\t").writerow(cells)
    return text.getvalue().encode()
