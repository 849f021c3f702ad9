"""Choose the reader for what a user hands over. A new table format is added here."""

from os import PathLike
from pathlib import Path
from typing import Protocol, TypeAlias

import pandas as pd

from pathlens.errors import InputError
from pathlens.loaders.delimited import read_delimited
from pathlens.loaders.table import Table

_NOT_TEXT = {".xlsx", ".xls", ".ods", ".parquet", ".h5ad", ".rds", ".zip"}


class Annotated(Protocol):
    """An AnnData object, as far as pathlens uses it."""

    obs: pd.DataFrame

    def to_df(self) -> pd.DataFrame: ...


Tabular: TypeAlias = str | PathLike[str] | pd.DataFrame | Annotated


def read_table(given: Tabular, role: str, column: str | None = None) -> Table:
    """Read a file or a DataFrame. ``role`` names a DataFrame in messages; ``column`` is one it should have."""
    if isinstance(given, pd.DataFrame):
        return Table.from_frame(given, f"The {role}")
    if isinstance(given, str | PathLike):
        path = Path(given).expanduser()
        if path.suffix.lower() in _NOT_TEXT:
            raise InputError(f"{path}: pathlens reads CSV and TSV, not {path.suffix}. Save the table as one.")
        return read_delimited(path, column)
    if not hasattr(given, "to_df"):
        raise InputError(f"The {role} must be a path, a DataFrame or AnnData, not {type(given).__name__}.")
    return Table.from_frame(given.to_df().T if role == "matrix" else given.obs, f"The {role}")
