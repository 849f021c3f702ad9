"""Figures as SVG text. Lengths are CSS pixels: 346 is a journal's column, and 692 its page."""

import html
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import BinaryIO
from unicodedata import east_asian_width

import numpy as np
from numpy.typing import ArrayLike

from pathlens.errors import InputError
from pathlens.platform.store.atomic import draft_file
from pathlens.values.text import printable

COLUMN, PAGE = 346, 692
INK, MUTED, RULE, GREY = "#1c2733", "#5a6672", "#e2e6ea", "#9a9a9a"
DIRECTIONS = {1: "#b2182b", -1: "#2166ac", 0: "#762a83"}
"""The colour of each supported effect. What is not supported is `GREY`."""
_PALETTE = (
    "#009e73",
    "#e69f00",
    "#cc79a7",
    "#56b4e9",
    "#444444",
    "#8c6d31",
    "#b3b300",
    "#d55e00",
    "#7f5aa2",
    "#005f50",
)
"""For groups. It starts with those of Okabe and Ito's colours that are not taken for a direction."""
_FONT = f'font-family="Arial, Helvetica, Liberation Sans, sans-serif" font-size="11" fill="{INK}"'
_EMS = {0.23: "ijl'|", 0.29: " ftI.,:;/![]", 0.34: "r-()", 0.51: "cksvxyzJ", 0.68: "ABEFKLPSTVXYZ&", 0.76: "CDGHNOQRUw"}
_WIDTHS = {letter: em for em, letters in (_EMS | {0.9: "mMW%@"}).items() for letter in letters}
"""Arial's widths, rounded. Other letters are as wide as a digit."""
_SHAPES: dict[int, list[tuple[float, float]]] = {
    1: [(0, -1.15), (1.1, 0.85), (-1.1, 0.85)],
    0: [(0, -1.2), (1, 0), (0, 1.2), (-1, 0)],
}


def colour(group: int) -> str:
    return _PALETTE[group] if group < len(_PALETTE) else f"hsl({group * 137 % 360}, 55%, {35 + group % 3 * 15}%)"


def width_of(text: str, size: float = 11) -> float:
    return size * _ems(text)


@lru_cache(4096)
def _ems(text: str) -> float:
    return sum(_WIDTHS.get(letter) or (1 if east_asian_width(letter) in "WF" else 0.57) for letter in text)


def wrapped(text: str, width: float, size: float = 11) -> list[str]:
    """The whole text in lines of that width. A word that is wider breaks at its punctuation, or else anywhere."""
    lines, space = [""], width_of(" ", size)
    left = width + space
    for word in printable(text).split():
        parts = [word] if width_of(word, size) <= width else re.split("(?<=[-/:;,])", word)
        pieces = (piece for part in parts for piece in ([part] if width_of(part, size) <= width else part))
        for is_joined, piece in enumerate(pieces):
            needed = width_of(piece, size) + (0 if is_joined else space)
            if needed > left and lines[-1]:
                lines, left = [*lines, ""], width + (0 if is_joined else space)
            lines[-1] += piece if is_joined or not lines[-1] else f" {piece}"
            left -= needed
    return lines


def _escaped(text: str) -> str:
    return html.escape(printable(text))


def points(x: ArrayLike, y: ArrayLike) -> list[str]:
    """Those that are finite, as a path's coordinates."""
    pairs = np.column_stack(np.broadcast_arrays(x, y)).astype(float)
    return [f"{a:.1f} {b:.1f}" for a, b in pairs[np.isfinite(pairs).all(1)].tolist()]


@dataclass
class Panel:
    """One part of a figure. Its ``height`` starts below the title, and is moved down as the panel is filled."""

    width: float
    title: str = ""
    height: float = 4
    parts: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        if self.title:
            self.height = self.lines(4, 4, wrapped(self.title, 0.9 * self.width - 8, 12), size=12, bold=True) + 6

    def text(
        self,
        x: float,
        y: float,
        text: str,
        anchor: str = "start",
        fill: str = INK,
        size: float = 11,
        *,
        bold: bool = False,
        turn: int = 0,
    ) -> None:
        """One line, whose middle is at the height ``y``."""
        style = f' text-anchor="{anchor}" fill="{fill}" font-size="{size}"' + ' font-weight="bold"' * bold
        turned = f' transform="rotate({turn} {x:.1f} {y:.1f})"' if turn else ""
        self.parts.append(f'<text x="{x:.1f}" y="{y + 0.35 * size:.1f}"{style}{turned}>{_escaped(text)}</text>')

    def lines(
        self,
        x: float,
        top: float,
        lines: Sequence[str],
        anchor: str = "start",
        fill: str = INK,
        size: float = 11,
        *,
        bold: bool = False,
    ) -> float:
        """Lines from the top down. It gives the height at which they end."""
        for number, line in enumerate(lines):
            self.text(x, top + (number + 0.5) * (size + 2), line, anchor, fill, size, bold=bold)
        return top + len(lines) * (size + 2)

    def stroke(self, path: str, shade: str, width: float = 1, opacity: float = 1, more: str = "") -> None:
        style = f'fill="none" stroke="{shade}" stroke-width="{width:.3g}" stroke-opacity="{opacity}"'
        self.parts.append(f'<path d="{path}" {style} {more}/>')

    def fill(self, path: str, shade: str, opacity: float = 1) -> None:
        self.parts.append(f'<path d="{path}" fill="{shade}" fill-opacity="{opacity:.2g}"/>')

    def line(
        self,
        x: ArrayLike,
        y: ArrayLike,
        shade: str = INK,
        width: float = 1,
        opacity: float = 1,
        *,
        dashed: bool = False,
    ) -> None:
        if len(through := points(x, y)) > 1:
            self.stroke("M" + " ".join(through), shade, width, opacity, 'stroke-dasharray="3 3"' * dashed)

    def box(self, x: float, y: float, width: float, height: float, shade: str, opacity: float = 1) -> None:
        if np.isfinite([x, y, width, height]).all():
            self.fill(f"M{x:.1f} {y:.1f}h{width:.1f}v{height:.1f}h{-width:.1f}z", shade, opacity)

    def dots(self, x: ArrayLike, y: ArrayLike, shade: str, size: float = 4, opacity: float = 0.8) -> None:
        """Of many dots, those that would hide each other are drawn once."""
        places = np.ravel(np.add(x, np.multiply(y, 1j)))
        if len(places) > 500:
            places = places[np.unique(np.round(places / (0.6 * size)), return_index=True)[1]]
        if path := "".join(f"M{point}h.01" for point in points(places.real, places.imag)):
            self.stroke(path, shade, size, opacity, 'stroke-linecap="round"')

    def arrow(self, x: float, y: float, effect: int, radius: float = 4.5, opacity: float = 1) -> None:
        """A triangle that points up or down, or a diamond for both ways, in the direction's colour."""
        across, down = radius * np.transpose(_SHAPES[abs(effect)])
        self.fill(f"M{' '.join(points(x + across, y + down * (effect or 1)))}z", DIRECTIONS[effect], opacity)

    def key(self, entries: Iterable[tuple[str | int, str]]) -> None:
        """Add rows of colours or effects, each with its words."""
        x, tall = 8.0, 0.0
        for mark, words in entries:
            lines = wrapped(words, self.width - 28, 10)
            needed = max(width_of(line, 10) for line in lines) + 26
            if x > 8 and x + needed > self.width + 10:
                x, self.height, tall = 8, self.height + tall, 0
            if isinstance(mark, str):
                self.dots(x + 4, self.height + 8, mark, 8, 1)
            else:
                self.arrow(x + 4, self.height + 8, mark, 4)
            tall = max(tall, self.lines(x + 12, self.height + 2, lines, size=10) - self.height + 1)
            x += needed
        self.height += tall + 3

    def note(self, text: str) -> None:
        self.height = self.lines(4, self.height + 1, wrapped(text, self.width - 8, 10), fill=MUTED, size=10) + 3

    @property
    def svg(self) -> str:
        return _svg(self.width, self.height, "".join(self.parts))


def _svg(width: float, height: float, body: str) -> str:
    size = f'width="{width:.0f}" height="{height:.0f}" viewBox="0 0 {width:.0f} {height:.0f}"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size} {_FONT}>{body}</svg>'


@dataclass(frozen=True)
class Plot:
    """A figure of the report. It shows in a notebook, and `savefig` writes it."""

    run: str
    title: str
    caption: str
    panels: Sequence[Panel] = field(repr=False)

    @property
    def svg(self) -> str:
        """The panels in rows of a page's width."""
        placed, x, y, width, height = [], 0.0, 0.0, 0.0, 0.0
        for panel in self.panels:
            if x and x + panel.width > PAGE:
                x, y = 0, height + 10
            placed.append(f'<g transform="translate({x:.0f} {y:.0f})">{"".join(panel.parts)}</g>')
            x += panel.width
            width, height = max(width, x), max(height, y + panel.height)
        about = f"<title>{_escaped(f'{self.title} (run {self.run})')}</title><desc>{_escaped(self.caption)}</desc>"
        return _svg(width, height, f'{about}<rect width="100%" height="100%" fill="white"/>{"".join(placed)}')

    def _repr_svg_(self) -> str:
        return self.svg

    def to_bytes(self, format: str, dpi: float = 300) -> bytes:
        if format == "svg":
            return self.svg.encode()
        if format not in ("pdf", "png"):
            raise InputError(f"A figure is saved as svg, pdf or png; not as {format!r}.")
        import vl_convert

        return vl_convert.svg_to_pdf(self.svg) if format == "pdf" else vl_convert.svg_to_png(self.svg, ppi=dpi)

    def savefig(self, path: str | PathLike[str] | BinaryIO, *, format: str | None = None, dpi: float = 300) -> None:
        """Write SVG, PDF or PNG, as the file's name or ``format`` says. Text stays text in the first two."""
        if isinstance(path, str | PathLike):
            content = self.to_bytes((format or Path(path).suffix[1:]).lower(), dpi)
            with draft_file(Path(path)) as draft:
                draft.write_bytes(content)
        else:
            path.write(self.to_bytes(format or "png", dpi))
