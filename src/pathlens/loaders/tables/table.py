"""A table as every file format delivers it: named columns, not yet given a meaning."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pathlens.errors import InputError, listing

MISSING = frozenset(
    {"", "na", "n/a", "nan", "null", "<na>", "#n/a", "-", "--", "'--", ".", "?"}
    | {
        "not available",
        "[not available]",
        "not applicable",
        "[not applicable]",
        "[unknown]",
        "[not evaluated]",
        "[discrepancy]",
    }
)


def canonical(name: str) -> str:
    """The form in which names are compared: without regard to letter case or padding."""
    return " ".join(unicodedata.normalize("NFKC", name).split()).casefold()


@dataclass(frozen=True)
class Table:
    """Columns of text or of numbers. ``origin`` names the table in messages.

    A format may say which rows, and why, and which samples are controls.
    """

    origin: str
    header: tuple[str, ...]
    columns: tuple[pa.ChunkedArray, ...]
    flagged_rows: tuple[str, ...] = ()
    control_samples: frozenset[str] = frozenset()

    @classmethod
    def labelled(cls, origin: str, labels: Sequence[str], names: Sequence[str], columns: Sequence[Any]) -> Self:
        """A matrix's table: a column of labels, then columns of text."""
        cells = [
            each if isinstance(each, pa.ChunkedArray) else pa.chunked_array([each], pa.string())
            for each in (labels, *columns)
        ]
        return cls(origin, ("id", *names), tuple(cells))

    @classmethod
    def tidy(cls, origin: str, header: Sequence[str], columns: Sequence[pa.ChunkedArray]) -> Self:
        """Make a table without the empty rows and the unnamed, empty columns that spreadsheets leave."""
        kept = [(name, cells) for name, cells in zip(header, columns, strict=True) if name or _filled(cells).any()]
        filled = np.zeros(len(columns[0]) if columns else 0, bool)
        for _, cells in kept:
            if filled.all():
                break
            filled |= _filled(cells)
        if not filled.any():
            raise InputError(f"{origin} has no rows.")
        rows = tuple(cells if filled.all() else cells.filter(filled) for _, cells in kept)
        return cls(origin, tuple(name.strip() for name, _ in kept), rows)

    @classmethod
    def from_frame(cls, frame: pd.DataFrame, origin: str) -> Self:
        """Take a DataFrame. Its index is the first column, unless it only numbers the rows."""
        if frame.index.nlevels > 1 or frame.columns.nlevels > 1:
            raise InputError(f"{origin} has a MultiIndex; expected one label for each row and column.")
        named = [(str(name), cells) for name, cells in frame.items()]
        if not isinstance(frame.index, pd.RangeIndex) or frame.index.name:
            named.insert(0, (str(frame.index.name or ""), frame.index.to_series()))
        columns = [
            pa.chunked_array([pa.array(cells.to_numpy(float, na_value=np.nan), from_pandas=True)])
            if cells.dtype.kind == "f"
            else pa.chunked_array([pa.array(cells.astype("string").fillna("").tolist(), pa.string())])
            for _, cells in named
        ]
        return cls.tidy(origin, [name for name, _ in named], columns)

    def text(self, index: int) -> list[str]:
        """A column as trimmed text."""
        return _trimmed(self.columns[index]).to_pylist()

    def series(self, index: int) -> pd.Series:
        return _trimmed(self.columns[index]).to_pandas()

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {canonical(name): index for index, name in reversed(list(enumerate(self.header)))}

    def first_of(self, *names: str) -> int | None:
        """The index of the first of some lower-case names that a column has."""
        return next((self._positions[name] for name in names if name in self._positions), None)

    def find(self, name: str) -> int:
        """The index of the column of that name. SDRF's ``characteristics[disease]`` is also just ``disease``."""
        indexes = [index for index, title in enumerate(self.header) if title == name]
        for wanted in (canonical(name), f"characteristics[{canonical(name)}]", f"factor value[{canonical(name)}]"):
            indexes = indexes or [index for index, title in enumerate(self.header) if canonical(title) == wanted]
        if len({tuple(self.text(index)) for index in indexes} if len(indexes) > 1 else indexes) == 1:
            return indexes[0]
        if indexes:
            raise InputError(f"{self.origin} has several columns named {name!r}, and they differ. Rename one.")
        nearest = get_close_matches(canonical(name), self._positions, 1)
        hint = f" Did you mean {self.header[self._positions[nearest[0]]]!r}?" if nearest else ""
        raise InputError(f"{self.origin} has no column {name!r}.{hint} Its columns: {listing(self.header, 30)}.")


def _trimmed(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.utf8_trim_whitespace(cells.cast(pa.string()).fill_null(""))


def _filled(cells: pa.ChunkedArray) -> np.ndarray:
    return pc.not_equal(_trimmed(cells), "").to_numpy()
