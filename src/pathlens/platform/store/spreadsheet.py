"""Tables as text that is safe to open in a spreadsheet."""

import pandas as pd


def _defused(cell: object) -> object:
    """A spreadsheet runs text that starts like a formula; behind an apostrophe it stays text."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(("=", "+", "-", "@", "\t", "\r")) else cell


def as_text(frame: pd.DataFrame, separator: str = ",") -> str:
    safe = frame.apply(lambda column: column if column.dtype.kind in "biuf" else column.map(_defused))
    return safe.rename(columns=_defused).to_csv(sep=separator, index=False, lineterminator="\n")
