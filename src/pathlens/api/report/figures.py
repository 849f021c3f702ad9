"""Every figure by its name. A function's docstring is its caption."""

from collections.abc import Callable
from typing import Any

from matplotlib import rc_context

from pathlens.api.report import molecules, performance, sankey
from pathlens.api.report.canvas import STYLE, Plot
from pathlens.errors import NotFoundError, listing
from pathlens.platform.run import Run, open_run

SECTIONS: dict[str, list[Callable[..., Plot | None]]] = {
    "Prediction": [performance.scores, performance.curves, performance.confusion, performance.losses],
    "Molecules and pathways": [molecules.top, sankey.network, sankey.downstream, sankey.upstream, performance.survival],
    "Beside differential expression": [molecules.volcano, molecules.bias, molecules.heat_map, molecules.abundance],
    "Inputs": [molecules.sizes],
}
FIGURES = {function.__name__: function for functions in SECTIONS.values() for function in functions}


def figure(run: str | Run, name: str, **options: Any) -> Plot:
    """One of the report's figures. It shows in a notebook, and its ``savefig`` writes SVG or PDF.

    ``downstream`` and ``upstream`` take a ``node``.
    """
    if name not in FIGURES:
        raise NotFoundError(f"There is no figure {name!r}. Figures: {listing(FIGURES, 20)}.")
    with rc_context(STYLE):
        plot = FIGURES[name](open_run(run), **options)
    if plot is None:
        raise NotFoundError(f"This run's outcome has no figure {name!r}.")
    return plot
