"""A table as every file format delivers it: named columns, not yet given a meaning."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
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
        "not reported",
        "not available",
        "[not available]",
        "not applicable",
        "[not applicable]",
        "[unknown]",
        "[not evaluated]",
        "[discrepancy]",
    }
)
NO_NUMBER = MISSING | {"filtered", "none", "no data", "nd", "n.d.", "<lod", "< lod", "#num!", "#div/0!", "#value!"}
"""What stands for a gap among numbers. As a class, ``none`` or ``ND`` may be meant."""
NUMBER = re.compile(r"[-+\N{MINUS SIGN}]?[\d.,'\s]*\d[\d.,]*(e[-+]?\d+)?", re.IGNORECASE)
"""A number in any spelling."""
SUMMARY = re.compile(r"((grand )?totals?|sum|mean|average):?", re.IGNORECASE)
_PUNCTUATION = str.maketrans("", "", " ._:/()[]-")


def canonical(name: str) -> str:
    """The form in which names are compared: without regard to letter case or padding."""
    return " ".join(unicodedata.normalize("NFKC", name).split()).casefold()


def bare(name: str) -> str:
    """A column's name without the punctuation that R and others rewrite: ``Protein.IDs`` is ``Protein IDs``."""
    return canonical(name).translate(_PUNCTUATION)


@dataclass(frozen=True)
class Table:
    """Columns of text or of numbers. ``origin`` names the table in messages.

    A format may say which rows, and why, and which samples are controls. The ``separator`` of its fields and a
    ``decimal`` mark that the user has named help to read numbers such as 1,234.
    """

    origin: str
    header: tuple[str, ...]
    columns: tuple[pa.ChunkedArray, ...]
    flagged_rows: tuple[str, ...] = ()
    control_samples: frozenset[str] = frozenset()
    separator: str = ""
    decimal: str = "auto"

    @classmethod
    def of_text(cls, origin: str, header: Sequence[str], columns: Sequence[Any]) -> Self:
        """From columns of text, each a list or an Arrow array."""
        cells = [
            each if isinstance(each, pa.ChunkedArray) else pa.chunked_array([each], pa.string()) for each in columns
        ]
        return cls(origin, tuple(header), tuple(cells))

    @classmethod
    def labelled(cls, origin: str, labels: Sequence[str], names: Sequence[str], columns: Sequence[Any]) -> Self:
        """A matrix's table: a column of labels, then columns of text."""
        return cls.of_text(origin, ("id", *names), (labels, *columns))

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

    @property
    def height(self) -> int:
        return len(self.columns[0])

    def text(self, index: int) -> list[str]:
        """A column as trimmed text."""
        return _trimmed(self.columns[index]).to_pylist()

    def some(self, index: int) -> list[str]:
        """About 200 cells from all along a column, which are enough to tell what it holds."""
        return _trimmed(self.columns[index].take(np.arange(0, self.height, max(1, self.height // 200)))).to_pylist()

    def holds_text(self, index: int) -> bool:
        """Whether most of a column's values are not numbers."""
        cells = [cell for cell in self.some(index) if cell.lower() not in NO_NUMBER]
        return 2 * sum(not NUMBER.fullmatch(cell) for cell in cells) > len(cells)

    def row(self, number: int) -> list[str]:
        cells = (column[number].as_py() for column in self.columns)
        return ["" if cell is None else str(cell).strip() for cell in cells]

    def of_rows(self, rows: Sequence[int] | np.ndarray) -> Self:
        if not len(rows):
            raise InputError(f"{self.origin} has no rows.")
        return replace(self, columns=tuple(cells.take(np.asarray(rows, int)) for cells in self.columns))

    def of_columns(self, indexes: Sequence[int]) -> Self:
        return replace(
            self, header=tuple(self.header[i] for i in indexes), columns=tuple(self.columns[i] for i in indexes)
        )

    def with_text(self, header: Sequence[str], columns: Sequence[Any]) -> Self:
        """Other columns that come from the same file."""
        return replace(self, header=tuple(header), columns=self.of_text(self.origin, header, columns).columns)

    def series(self, index: int) -> pd.Series:
        return _trimmed(self.columns[index]).to_pandas()

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {canonical(name): index for index, name in reversed(list(enumerate(self.header)))}

    @cached_property
    def _bare_positions(self) -> dict[str, int]:
        return {name.translate(_PUNCTUATION): index for name, index in self._positions.items()}

    def first_of(self, *names: str) -> int | None:
        """The index of the first of some lower-case names that a column has, if need be with other punctuation."""
        found = (self._positions.get(name, self._bare_positions.get(name.translate(_PUNCTUATION))) for name in names)
        return next((index for index in found if index is not None), None)

    def named(self, name: str) -> list[int]:
        """The columns of that name. SDRF's ``characteristics[disease]`` is also just ``disease``."""
        indexes = [index for index, title in enumerate(self.header) if title == name]
        for key in (canonical, bare):
            titles = [] if indexes else list(map(key, self.header))
            for wanted in map(key, (name, f"characteristics[{name}]", f"factor value[{name}]")):
                indexes = indexes or [index for index, title in enumerate(titles) if title == wanted]
        return indexes

    def find(self, name: str) -> int:
        """The index of the one column of that name."""
        indexes = self.named(name)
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
