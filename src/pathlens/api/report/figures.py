"""Every figure by its name. A function's docstring is its caption."""

from collections.abc import Callable

from matplotlib import rc_context

from pathlens.api.report import molecules, performance, sankey
from pathlens.api.report.canvas import STYLE, Plot
from pathlens.errors import InputError, NotFoundError, listing
from pathlens.platform.runs.run import Run, open_run

SECTIONS: dict[str, list[Callable[..., Plot | None]]] = {
    "Prediction": [performance.scores, performance.curves, performance.confusion, performance.losses],
    "Molecules and pathways": [molecules.top, sankey.network, sankey.downstream, sankey.upstream, performance.survival],
    "Beside differential expression": [molecules.volcano, molecules.bias, molecules.heat_map, molecules.abundance],
    "Inputs": [molecules.sizes],
}
FIGURES = {function.__name__: function for functions in SECTIONS.values() for function in functions}


def figure(run: str | Run, name: str, *, node: str | None = None) -> Plot:
    """Draw one of the report's figures.

    Parameters
    ----------
    run
        The run, or its name.
    name
        scores, curves, confusion, losses, top, network, downstream, upstream, survival, volcano, bias, heat_map,
        abundance or sizes.
    node
        Where `downstream` or `upstream` starts. Left out: at the node with the strongest evidence.

    Returns
    -------
    A matplotlib figure. It shows in a notebook, and its `savefig` writes SVG, PDF or PNG.

    Examples
    --------
    >>> pathlens.figure("demo", "volcano").axes[0].get_title()
    'Basal vs the rest'
    """
    if name not in FIGURES:
        raise NotFoundError(f"There is no figure {name!r}. Figures: {listing(FIGURES, 20)}.")
    if node is not None and name not in ("downstream", "upstream"):
        raise InputError("Only the figures downstream and upstream take a node.")
    with rc_context(STYLE):
        plot = FIGURES[name](open_run(run), *filter(None, [node]))
    if plot is None:
        raise NotFoundError(f"This run's outcome has no figure {name!r}.")
    return plot
