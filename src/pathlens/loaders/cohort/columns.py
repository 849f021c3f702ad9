"""A sample sheet's column as categories, numbers, stages or events."""

import re
from collections import Counter

import numpy as np

from pathlens.errors import InputError
from pathlens.loaders.tables.numbers import read_numbers
from pathlens.loaders.tables.table import MISSING, Table, canonical
from pathlens.values.arrays import Floats

_WHOLE = re.compile(r"([+-]?\d+)[.,]0+")
_NUMBER = re.compile(r"[-+\N{MINUS SIGN}]?[\d.,' ]*\d[\d.,]*(e[-+]?\d+)?", re.IGNORECASE)
_STAGE = re.compile(
    r"(?:(?:stage|grade) ?)?(0|iv|i{1,3})(?:[a-c]\d?|s)?(?: ?nos)?|(?:stage|grade|g) ?(\d)[a-c]?\d?|(\d)[a-c]\d?"
)
_NO_STAGE = re.compile(r"(stage|grade|g)? ?x|\[.*\]|unknown|i/ii nos|i or ii nos|not reported|gb")
_ROMAN = {"0": 0, "i": 1, "ii": 2, "iii": 3, "iv": 4}
_HAPPENED = {"1", "true", "t", "yes", "y", "dead", "deceased", "died", "death", "event", "progressed", "recurred"}
_CENSORED = {"0", "false", "f", "no", "n", "alive", "living", "censored", "diseasefree"}


def class_key(label: str) -> str:
    """The form in which class labels are compared: ``Severe`` is ``severe``, and ``1.0`` is ``1``."""
    whole = _WHOLE.fullmatch(label.strip())
    return whole[1] if whole else canonical(label)


def categories(sheet: Table, index: int) -> list[str]:
    """Each value in its commonest spelling, and empty where missing."""
    cells = sheet.text(index)
    spelling: dict[str, str] = {}
    for cell, _ in sorted(Counter(cells).items(), key=lambda item: (-item[1], item[0])):
        spelling.setdefault(class_key(cell), class_key(cell) if _WHOLE.fullmatch(cell) else cell)
    # Beside "+", a dash is a result and not a gap.
    missing = MISSING - {"-"} if "+" in spelling else MISSING
    return ["" if canonical(cell) in missing else spelling[class_key(cell)] for cell in cells]


def ordered(labels: set[str]) -> list[str]:
    return sorted(labels, key=int) if all(label.isdecimal() for label in labels) else sorted(labels, key=canonical)


def is_numeric(sheet: Table, index: int) -> bool:
    """Whether most of the column's values are numbers."""
    cells = [cell for cell in categories(sheet, index) if cell]
    return 2 * sum(bool(_NUMBER.fullmatch(cell)) for cell in cells) > len(cells)


def numbers(sheet: Table, index: int) -> Floats:
    numeric, values = read_numbers(sheet, [index], sheet.text(0))
    if not numeric:
        example = next(filter(None, categories(sheet, index)))
        raise InputError(f"{sheet.origin}, column {sheet.header[index]!r}: expected numbers, found {example!r}.")
    return values[0]


def stages(sheet: Table, index: int) -> Floats | None:
    """``Stage IIB``, ``II`` and ``G2`` as 2; ``None`` if the column holds anything else."""
    values = []
    for cell in map(canonical, categories(sheet, index)):
        if match := _STAGE.fullmatch(cell):
            values.append(_ROMAN[match[1]] if match[1] else float(match[2] or match[3]))
        elif cell.isdecimal():
            values.append(float(cell))
        elif not cell or _NO_STAGE.fullmatch(cell):
            values.append(np.nan)
        else:
            return None
    return np.array(values, float)


def events(sheet: Table, index: int) -> Floats:
    """1 where the event happened and 0 where it did not. cBioPortal writes ``1:DECEASED``."""
    values = []
    for name, cell in zip(sheet.text(0), categories(sheet, index), strict=True):
        word = canonical(cell).partition(":")[0].partition("/")[0].strip()
        if cell and word not in _HAPPENED | _CENSORED:
            raise InputError(
                f"{sheet.origin}, row {name!r}, column {sheet.header[index]!r}: expected 1 (the event) or 0 "
                f"(censored), or words such as dead and alive; found {cell!r}."
            )
        values.append(float(word in _HAPPENED) if cell else np.nan)
    return np.array(values)
