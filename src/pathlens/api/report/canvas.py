"""What all figures share."""

import io
from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure

from pathlens.values.text import printable

PALETTE = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#7f5aa2", "#8c6d31", "#555555", "#b3b300")
"""It starts with Okabe and Ito's colours, which colour-blind readers can tell apart."""
GREY = "#b5bbc2"
STYLE: Any = {
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "legend.fontsize": 8,
    # Users' names stay text: no $...$ is set as mathematics, and editors can change labels in SVG and PDF.
    "text.parse_math": False,
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
    "svg.hashsalt": "pathlens",
}


class Plot(Figure):
    """A matplotlib figure that shows in a notebook. ``savefig`` writes SVG, PDF or PNG."""

    def __init__(self, width: float, height: float) -> None:
        super().__init__((width, height), layout="constrained")

    def savefig(self, *arguments: Any, **options: Any) -> None:
        options.setdefault("dpi", 150)
        with rc_context(STYLE):
            super().savefig(*arguments, **options)

    def _repr_svg_(self) -> str:
        text = io.StringIO()
        self.savefig(text, format="svg", metadata={"Creator": None, "Date": None, "Format": None, "Type": None})
        return text.getvalue()[text.getvalue().index("<svg") :]


def colour(index: int) -> str:
    return PALETTE[index % len(PALETTE)]


def short(name: str, most: int = 34) -> str:
    """Cut in the middle, since pathways' names often differ at their ends."""
    name = " ".join(printable(name).split())
    return name if len(name) <= most else f"{name[: most - 11]}…{name[-10:]}"
