"""Choose a workbook's worksheet, and hand it on as text, so that titles and gaps are dealt with in one place."""

import csv
import io
from typing import Any

from python_calamine import CalamineSheet, CalamineWorkbook

from pathlens.errors import InputError, listing
from pathlens.loaders.genes.identifiers import recognised
from pathlens.loaders.tables.table import NUMBER, bare, canonical
from pathlens.progress import note

_HEAD_ROWS = 60


def read_worksheet(content: bytes, origin: str, wanted: str | None, column: str | None) -> bytes:
    """The ``wanted`` worksheet; or else the one with that ``column``, or with the measurements. Separated by tabs."""
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    names = [name for name in book.sheet_names if wanted and canonical(name) == canonical(wanted)] or book.sheet_names
    sheets = {name: book.get_sheet_by_name(name, load_merged_cells=False) for name in names}
    filled = [name for name in names if sheets[name].height > 1]
    if len(filled) > 1:
        if wanted and not column:
            raise InputError(f"{origin} has no worksheet {wanted!r}. It has {listing(filled)}.")
        filled.sort(key=lambda name: _merit(sheets[name], column), reverse=True)
        note(f"{origin}: read the worksheet {filled[0]!r} and not {listing(filled[1:])} (--worksheet).")
    text = io.StringIO()
    for row in sheets[filled[0]].iter_rows() if filled else ():
        csv.writer(text, delimiter="\t").writerow(map(_spelled, row))
    return text.getvalue().encode()


def _spelled(cell: Any) -> Any:
    if not isinstance(cell, float):
        return cell
    # A cell holds its number beyond doubt, and 1.2340 keeps it so where 1.234 might be thousands.
    return int(cell) if cell.is_integer() else f"{text}0" if (text := repr(cell))[-4:-3] == "." else text


def _merit(sheet: CalamineSheet, column: str | None) -> tuple[int, ...]:
    """Of equal worksheets, the first is read."""
    rows = [[str(cell).strip() for cell in row] for row in sheet.to_python(nrows=_HEAD_ROWS)]
    if column:
        # A cover that explains the columns has their names down its side.
        places = [at for row in rows for at, cell in enumerate(row) if bare(cell) == bare(column)]
        return any(places), bool(places), sheet.height * (not any(places))
    numbers = sum(bool(NUMBER.fullmatch(cell)) for row in rows for cell in row)
    lines = (*rows[:10], *list(zip(*rows, strict=True))[:10])
    if 3 * numbers > len(rows) * len(rows[0]) and max(map(recognised, lines)) > 0.5:
        return (True,)
    return False, numbers * sheet.height // len(rows)
