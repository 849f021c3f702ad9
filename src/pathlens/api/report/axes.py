"""The two layouts that figures are made of: a pair of axes, and named rows along one axis."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from pathlens.api.report.canvas import GREY, MUTED, RULE, Panel, width_of, wrapped
from pathlens.values.arrays import Floats


def span(*values: ArrayLike, margin: float = 0.05) -> tuple[float, float]:
    """The ends of an axis that holds all finite values."""
    joined = np.concatenate([np.ravel(np.asarray(each, float)) for each in values])
    finite = joined[np.isfinite(joined)]
    low, high = (finite.min(), finite.max()) if len(finite) else (0, 1)
    return (low - margin * (high - low), high + margin * (high - low)) if high > low else (low, low + 1)


@dataclass(frozen=True)
class Scale:
    """From values between ``low`` and ``high`` to places between ``start`` and ``end``."""

    low: float
    high: float
    start: float
    end: float

    def __call__(self, values: ArrayLike) -> Floats:
        return self.start + (np.asarray(values, float) - self.low) * (self.end - self.start) / (self.high - self.low)

    def at(self, value: float) -> float:
        return float(self(value))

    @property
    def ticks(self) -> list[float]:
        """Round values, about 40 pixels apart or more, and at least two."""
        least = (self.high - self.low) / max(2.5, abs(self.end - self.start) / 38)
        power = 10.0 ** math.floor(math.log10(least))
        steps = [power * each for each in (1, 2, 5, 10)]
        options = [np.arange(math.ceil(self.low / step - 1e-9), self.high / step + 1e-9) * step for step in steps]
        fitting = next(place for place, step in enumerate(steps) if step >= least * 0.999)
        return next(ticks for ticks in options[fitting::-1] if len(ticks) > 1).tolist()


def _number(value: float) -> str:
    return f"{value:,.6g}".replace("-", "\N{MINUS SIGN}")


def axis_below(panel: Panel, x: Scale, label: str, ticks: dict[float, str] | None = None) -> None:
    """Add a horizontal axis at the panel's foot."""
    y = panel.height
    panel.line([x.start, x.end], y, MUTED)
    for value, text in (ticks or {value: _number(value) for value in x.ticks}).items():
        panel.line(x.at(value), [y, y + 3], MUTED)
        panel.text(x.at(value), y + 10, text, "middle", MUTED, 10)
    middle = (x.start + x.end) / 2
    lines = wrapped(label, 2 * min(middle, panel.width - middle) - 4, 10.5)
    panel.height = panel.lines(middle, y + 18, lines, "middle", size=10.5) + 5


def axes(
    panel: Panel,
    across: tuple[float, float],
    up: tuple[float, float],
    labels: tuple[str, str],
    height: float = 190,
    left: float = 50,
) -> tuple[Scale, Scale]:
    """Add a pair of axes, and give their scales."""
    top = panel.height + 4
    x, y = Scale(*across, left, panel.width - 18), Scale(*up, top + height, top)
    panel.line(x.start, [y.start, y.end], MUTED)
    for value in y.ticks:
        panel.line([x.start - 3, x.start], y.at(value), MUTED)
        panel.text(x.start - 5, y.at(value), _number(value), "end", MUTED, 10)
    panel.text(left - 40, top + height / 2, labels[1], "middle", size=10.5, turn=-90)
    panel.height = y.start
    axis_below(panel, x, labels[0])
    return x, y


@dataclass(frozen=True)
class Rows:
    """Where the rows' names end, where the rows start, and each row's middle."""

    left: float
    top: float
    middles: list[float]


def named_rows(panel: Panel, names: Sequence[str], most: float, notes: Sequence[str] = (), least: float = 18) -> Rows:
    """Add a row for each whole name, wrapped to ``most`` pixels, with its note beneath."""
    top, middles = panel.height, []
    width = min(most, max([*map(width_of, names), *(width_of(note, 9.5) for note in notes), 0]) + 1)
    for number, name in enumerate(names):
        lines, small = wrapped(name, width), wrapped(notes[number], width, 9.5) if notes and notes[number] else []
        needed = 13 * len(lines) + 11.5 * len(small)
        tall = max(least, needed + 5)
        below = panel.lines(4, panel.height + (tall - needed) / 2, lines)
        panel.lines(4, below, small, fill=MUTED, size=9.5)
        middles.append(panel.height + tall / 2)
        panel.height += tall
        if number < len(names) - 1:
            panel.line([4, panel.width - 6], panel.height, RULE, 0.6)
    return Rows(width + 14, top, middles)


def axis_of_rows(
    panel: Panel,
    rows: Rows,
    ends: tuple[float, float],
    label: str,
    right: float = 14,
    null: float | None = None,
    ticks: dict[float, str] | None = None,
) -> Scale:
    """Add the rows' axis, which leaves ``right`` pixels free, and a line at the value that means no effect."""
    x = Scale(*ends, rows.left, panel.width - right)
    if null is not None:
        panel.line(x.at(null), [rows.top, panel.height], GREY, 0.8, dashed=True)
    axis_below(panel, x, label, ticks)
    return x


def scattered(count: int, height: float) -> Floats:
    """Offsets that spread a row's dots evenly, and the same each time."""
    return ((np.arange(count) * 0.618034 + 0.5) % 1 - 0.5) * height
