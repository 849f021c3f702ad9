"""The outcome that a question asks of a sample sheet, and the samples that it keeps."""

import operator
import re
from collections.abc import Sequence

import numpy as np

from pathlens.errors import InputError, listing
from pathlens.loaders.cohort import columns
from pathlens.loaders.cohort.columns import class_key
from pathlens.loaders.tables.table import Table, canonical
from pathlens.values.arrays import Bools
from pathlens.values.cohort import Outcome
from pathlens.values.question import Question

DAYS = {"days": 1.0, "weeks": 7.0, "months": 365.25 / 12, "years": 365.25}
MOST_NUMBERED_CLASSES = 10
_CONTROLS = {"control", "ctrl", "healthy", "normal", "negative", "no", "false", "wt", "untreated", "placebo", "-"}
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


def _target(sheet: Table, question: Question) -> Outcome:
    index = sheet.find(question.target or "")
    name, labels = sheet.header[index], columns.categories(sheet, index)
    classes, gaps = columns.ordered(set(labels) - {""}), np.full(len(labels), np.nan)
    many = len(classes) > MOST_NUMBERED_CLASSES and columns.is_numeric(sheet, index) and not question.contrast
    if question.outcome == "number" or (question.outcome == "auto" and many):
        return Outcome("number", name, (name,), columns.numbers(sheet, index), gaps, gaps)
    if len(classes) == 2 and canonical(classes[1]) in _CONTROLS:
        classes.reverse()
    numbered = {label: float(number) for number, label in enumerate(classes)}
    return Outcome(
        "classes", name, tuple(classes), np.array([numbered.get(label, np.nan) for label in labels]), gaps, gaps
    )


def _survival(sheet: Table, question: Question) -> Outcome:
    index = sheet.find(question.time or "")
    name = sheet.header[index]
    stated = next((unit for unit in DAYS if unit[:-1] in name.lower()), "days")
    times = columns.numbers(sheet, index) * DAYS[stated if question.time_unit == "auto" else question.time_unit]
    events = columns.events(sheet, sheet.find(question.event or ""))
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
