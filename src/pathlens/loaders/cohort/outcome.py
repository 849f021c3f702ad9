"""The outcome that a question asks of a sample sheet, and the samples that it keeps."""

import operator
import re
from collections.abc import Sequence

import numpy as np

from pathlens.errors import InputError, listing
from pathlens.loaders.cohort import columns
from pathlens.loaders.cohort.columns import class_key
from pathlens.loaders.tables.table import Table, canonical
from pathlens.progress import note
from pathlens.values.arrays import Bools, Floats
from pathlens.values.cohort import Outcome
from pathlens.values.question import Question

DAYS = {"days": 1.0, "weeks": 7.0, "months": 365.25 / 12, "years": 365.25}
MOST_NUMBERED_CLASSES = 10
_REFERENCES = re.compile(
    r"controls?|ctr?l|healthy|normal|neg(ative)?|no[tn]?|false|wt|wild(type)?|placebo|vehicle|dmso|mock|sham|naive"
    r"|media|medium|before|pre|baseline|others?|rest|benign|un(affected|treated|infected|stimulated|exposed)|nonresponder"
    r"|contr[oô]les?|kontrollen?|t[eé]moins?"
)
"""Words that mark the class against which another is compared."""
_FOLLOW_UP = re.compile(r"last[ ._-]?(follow|contact|known[ ._-]?alive)")
_CONDITION = re.compile(r"(.+?)(!=|<=|>=|==?|<|>)(.*)", re.DOTALL)
_ORDER = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def read_outcome(sheet: Table, question: Question) -> tuple[Outcome, Bools]:
    """The outcome of each row of the sheet, and which rows have one or are censored before the horizon."""
    survival = question.time is not None or question.event is not None or question.horizon is not None
    if survival == (question.target is not None) or (survival and None in (question.time, question.event)):
        raise InputError("Name the outcome either with --target, or with --time and --event (and perhaps --horizon).")
    outcome = _survival(sheet, question) if survival else _target(sheet, question)
    if outcome.kind == "classes":
        outcome = _compared(outcome, question)
    elif question.positive or question.contrast:
        raise InputError(f"--positive and --contrast need classes, and {outcome.name!r} is a {outcome.kind}.")
    return outcome, outcome.known | ~np.isnan(outcome.times)


def _is_reference(label: str) -> bool:
    return label.strip().endswith("-") or any(map(_REFERENCES.fullmatch, [canonical(label), *columns.words(label)]))


def _event_column(sheet: Table, event: str) -> tuple[int, str | None]:
    """``COLUMN`` or ``COLUMN=VALUE``."""
    name, sign, value = event.rpartition("=")
    is_name = not sign or sheet.first_of(canonical(event)) is not None
    return (sheet.find(event), None) if is_name else (sheet.find(name.strip()), value.strip())


def describe_event(sheet: Table, question: Question) -> str:
    """Which values of which column count as the event, if the outcome has one."""
    if question.event is None:
        return ""
    index, value = _event_column(sheet, question.event)
    cells = np.array(columns.categories(sheet, index), object)
    values = sorted(set(cells[columns.events(sheet, index, value) == 1]))
    return f"{sheet.header[index]!r} is {' or '.join(map(repr, values)) or 'no value that occurs'}"


def _time_columns(sheet: Table, time: str) -> list[int]:
    return [
        sheet.find(name.strip())
        for name in ([time] if sheet.first_of(canonical(time)) is not None else time.split(","))
    ]


def outcome_columns(sheet: Table, question: Question) -> set[str]:
    """The names of the columns that the outcome is made of."""
    if question.target is not None:
        return {sheet.header[sheet.find(question.target)]}
    indexes = *_time_columns(sheet, question.time or ""), _event_column(sheet, question.event or "")[0]
    return {sheet.header[index] for index in indexes}


def _times(sheet: Table, question: Question, events: Floats) -> Floats:
    """In days. GDC has one column for those who died and another for the rest: the first that has a value counts."""
    indexes = _time_columns(sheet, question.time or "")
    if (
        len(indexes) == 1
        and (events == 0).any()
        and np.isnan(columns.numbers(sheet, indexes[0])[events == 0]).mean() > 0.9
    ):
        others = [
            index
            for index, name in enumerate(sheet.header)
            if _FOLLOW_UP.search(name.lower()) and columns.is_numeric(sheet, index)
        ]
        if len(others) != 1:
            raise InputError(
                f"{sheet.header[indexes[0]]!r} has no time for those without the event. Also name the column of their "
                f"follow-up, as in --time '{sheet.header[indexes[0]]},COLUMN'."
            )
        note(f"Where {sheet.header[indexes[0]]!r} is empty, the time is taken from {sheet.header[others[0]]!r}.")
        indexes += others
    times = np.full(len(events), np.nan)
    for index in indexes:
        stated = next((unit for unit in DAYS if unit[:-1] in sheet.header[index].lower()), "days")
        own = columns.numbers(sheet, index) * DAYS[stated if question.time_unit == "auto" else question.time_unit]
        times = np.where(np.isnan(times), own, times)
    return times


def _target(sheet: Table, question: Question) -> Outcome:
    index = sheet.find(question.target or "")
    name, labels = sheet.header[index], columns.categories(sheet, index)
    classes, gaps = columns.ordered(set(labels) - {""}), np.full(len(labels), np.nan)
    many = len(classes) > MOST_NUMBERED_CLASSES and columns.is_numeric(sheet, index) and not question.contrast
    if question.outcome == "number" or (question.outcome == "auto" and many):
        return Outcome("number", name, (name,), columns.numbers(sheet, index), gaps, gaps)
    if len(classes) == 2 and _is_reference(classes[1]) > _is_reference(classes[0]):
        classes.reverse()
    numbered = {label: float(number) for number, label in enumerate(classes)}
    return Outcome(
        "classes", name, tuple(classes), np.array([numbered.get(label, np.nan) for label in labels]), gaps, gaps
    )


def _survival(sheet: Table, question: Question) -> Outcome:
    name = sheet.header[_time_columns(sheet, question.time or "")[0]]
    events = columns.events(sheet, *_event_column(sheet, question.event or ""))
    times = _times(sheet, question, events)
    gaps = np.isnan(events) | ~(times >= 0)
    times, events = np.where(gaps, np.nan, times), np.where(gaps, np.nan, events)
    if question.horizon is None:
        return Outcome("time", name, ("hazard",), times, times, events)
    horizon = _days(question.horizon)
    if not (times > horizon).any():
        raise InputError(
            f"Nobody in {name!r} is followed past {question.horizon}: the longest time is "
            f"{np.nanmax(times, initial=0):,.0f} days. If the times are in another unit, pass --time-unit."
        )
    labels = np.where(times > horizon, 1, np.where(events == 1, 0, np.nan))
    return Outcome("classes", f"survival past {question.horizon}", ("short", "long"), labels, times, events)


def _days(text: str) -> float:
    match = re.fullmatch(r"(\d+(?:\.\d+)?) ?([a-z]+)", text.strip().lower())
    units = [
        days
        for unit, days in DAYS.items()
        if match and (unit.startswith(match[2]) or (match[2] in ("yr", "yrs") and unit == "years"))
    ]
    if not match or not units:
        raise InputError(f"A horizon is a number with a unit, such as 3y, 18m or 500d; not {text!r}.")
    return float(match[1]) * units[0]


def _compared(outcome: Outcome, question: Question) -> Outcome:
    """Two sides from ``--contrast A,B:C`` or ``--positive``. The side of interest becomes the last class."""
    keys = [class_key(name) for name in outcome.classes]

    def side(text: str) -> list[int]:
        names = [text] if class_key(text) in keys else text.split(",")
        if unknown := [name for name in names if class_key(name) not in keys]:
            raise InputError(
                f"{outcome.name!r} has no class {unknown[0].strip()!r}. It has {listing(outcome.classes, 20)}."
            )
        return [keys.index(class_key(name)) for name in names]

    if question.contrast is not None:
        if question.contrast.count(":") != 1:
            raise InputError(f"A contrast has two sides, such as A,B:C; not {question.contrast!r}.")
        positive, negative = map(side, question.contrast.split(":"))
        if set(positive) & set(negative):
            raise InputError(f"A class stands on both sides of {question.contrast!r}.")
        if question.positive is not None and set(side(question.positive)) <= set(negative):
            positive, negative = negative, positive
    elif question.positive is not None:
        positive = side(question.positive)
        negative = [number for number in range(len(keys)) if number not in positive]
    else:
        return outcome
    names = ["+".join(outcome.classes[number] for number in members) for members in (negative, positive)]
    if question.contrast is None and len(negative) != 1:
        names[0] = f"not {names[1]}"
    values = np.select([np.isin(outcome.values, negative), np.isin(outcome.values, positive)], [0.0, 1.0], np.nan)
    return Outcome("classes", outcome.name, tuple(names), values, outcome.times, outcome.events)


def meets(sheet: Table, conditions: Sequence[str]) -> Bools:
    """Which rows meet every ``COLUMN=VALUE``. A row whose value is missing meets none."""
    kept = np.ones(len(sheet.columns[0]), bool)
    for condition in conditions:
        if not (match := _CONDITION.fullmatch(condition)):
            raise InputError(f"Expected a condition such as 'sex=female' or 'age>50', not {condition!r}.")
        index, sign, wanted = sheet.find(match[1].strip()), match[2], match[3]
        if sign in _ORDER:
            if not re.fullmatch(r"\s*-?\d+(\.\d+)?\s*", wanted):
                raise InputError(f"In {condition!r}, {sign} needs a number.")
            kept &= _ORDER[sign](columns.numbers(sheet, index), float(wanted))
            continue
        labels = columns.categories(sheet, index)
        cells = np.array([class_key(label) for label in labels])
        values = (
            [class_key(wanted)] if class_key(wanted) in cells else [class_key(value) for value in wanted.split(",")]
        )
        if absent := [value for value in values if value not in cells]:
            raise InputError(
                f"No sample has {absent[0]!r} as its {sheet.header[index]!r}. "
                f"Values: {listing(sorted(set(labels) - {''}))}."
            )
        kept &= (np.isin(cells, values) != (sign == "!=")) & (cells != "")
    return kept
