"""A sample sheet's column as categories, numbers, stages or events."""

import re
from collections import Counter
from unicodedata import normalize

import numpy as np

from pathlens.errors import InputError, listing
from pathlens.loaders.tables.numbers import read_numbers
from pathlens.loaders.tables.table import MISSING, NUMBER, Table, canonical
from pathlens.values.arrays import Floats

_WHOLE = re.compile(r"([+-]?\d+)[.,]0+")
_STAGE = re.compile(
    r"(?:(?:stage|grade) ?)?(0|iv|i{1,3})(?:[a-c]\d?|s)?(?: ?nos)?|(?:stage|grade|g) ?(\d)[a-c]?\d?|(\d)[a-c]\d?"
)
_NO_STAGE = re.compile(r"(stage|grade|g)? ?x|\[.*\]|unknown|i/ii nos|i or ii nos|not reported|gb")
_ROMAN = {"0": 0, "i": 1, "ii": 2, "iii": 3, "iv": 4}
_YES, _NO = {"1", "true", "t", "yes", "y"}, {"0", "false", "f", "no", "n"}
_HAPPENED = {"dead", "deceased", "died", "death", "event", "progressed", "recurred"}
_CENSORED = {"alive", "living", "censored", "diseasefree"}
_OF_SURVIVORS = {"alive", "living", "censored", "survived", "survivor"}
_OF_EVENTS = re.compile(r"event|status|dead|dea?th|died|deceased|mortal|relaps|recur|progress|metasta")
_EITHER_WAY = {"censor", "censoring", "censorship", "cens", "cnsr", "no", "not", "non", "without"}


def class_key(label: str) -> str:
    """The form in which class labels are compared: ``Severe.`` is ``severe``, and ``1.0`` is ``1``."""
    whole = _WHOLE.fullmatch(label.strip())
    return whole[1] if whole else canonical(label).removesuffix(".")


def categories(sheet: Table, index: int) -> list[str]:
    """Each value in its commonest spelling, and empty where missing."""
    cells = sheet.text(index)
    spelling: dict[str, str] = {}
    for cell, _ in sorted(Counter(cells).items(), key=lambda item: (-item[1], item[0])):
        spelling.setdefault(class_key(cell), class_key(cell) if _WHOLE.fullmatch(cell) else normalize("NFC", cell))
    # Beside "+", a dash is a result and not a gap.
    missing = MISSING - {"-"} if "+" in spelling else MISSING
    return ["" if canonical(cell) in missing else spelling[class_key(cell)] for cell in cells]


def ordered(labels: set[str]) -> list[str]:
    return sorted(labels, key=int) if all(label.isdecimal() for label in labels) else sorted(labels, key=canonical)


def is_numeric(sheet: Table, index: int) -> bool:
    """Whether most of the column's values are numbers."""
    cells = [cell for cell in categories(sheet, index) if cell]
    return 2 * sum(bool(NUMBER.fullmatch(cell)) for cell in cells) > len(cells)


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


def words(name: str) -> list[str]:
    """The words of a name such as ``isAlive_2020``, in lower case."""
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W\d_a-zA-Z]+", name)]


def events(sheet: Table, index: int, value: str | None = None) -> Floats:
    """1 where the event happened and 0 where it did not: where the column has that ``value``, or else as it reads.

    cBioPortal writes ``1:DECEASED``, and R's survival package 1 for censored and 2 for the event.
    """
    name, cells = sheet.header[index], categories(sheet, index)
    keys = np.array([class_key(cell) for cell in cells])
    if value is not None:
        if class_key(value) not in keys:
            raise InputError(f"No sample has {value!r} as its {name!r}. Values: {listing(sorted(set(cells) - {''}))}.")
        return np.where(keys == "", np.nan, keys == class_key(value))
    option = f"Say which value means that the event happened, as in --event '{name}=VALUE'."
    said = [key.partition(":")[0].partition("/")[0].strip() for key in keys.tolist()]
    named, coded = set(words(name)), set(said) - {""}
    # A column such as relapse_free or survival is named for the event's absence, but often holds the event.
    is_of_absence = bool(named & {"free", "survival"}) and not {"event", "status"} & set(words(name)[-1:])
    if coded == {"1", "2"} and not (named & (_OF_SURVIVORS | _EITHER_WAY) or is_of_absence):
        return np.where(keys == "", np.nan, keys == "2")
    for sample, word, cell in zip(sheet.text(0), said, cells, strict=True):
        if cell and word not in _YES | _NO | _HAPPENED | _CENSORED:
            raise InputError(
                f"{sheet.origin}, row {sample!r}, column {name!r}: expected 1 (the event) or 0 (censored), or words "
                f"such as dead and alive; found {cell!r}. {option}"
            )
    answers = set() if any(":" in key for key in keys) else coded & (_YES | _NO)
    asks_for_survivors = bool(named & _OF_SURVIVORS and not named & _HAPPENED)
    # By convention 1 and TRUE mark the event. Yes only answers the question that the column's name asks.
    asks_for_event = bool(_OF_EVENTS.search(name.lower())) and not named & {"free", "survival"}
    is_unclear = answers & {"yes", "y", "no", "n"} and not (asks_for_event or asks_for_survivors)
    if answers and (named & _EITHER_WAY or is_of_absence or is_unclear):
        example = next(cell for word, cell in zip(said, cells, strict=True) if word in answers)
        raise InputError(f"In a column named {name!r}, {example!r} may mean the event or its absence. {option}")
    happened = _HAPPENED | (_NO if answers and asks_for_survivors else _YES)
    return np.array([float(word in happened) if word else np.nan for word in said])
