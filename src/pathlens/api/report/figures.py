"""Every figure by its name. A function's docstring is its title, and then its caption."""

import inspect
from collections.abc import Callable

from pathlens.api.report import findings, molecules, network, performance, quality, sankey, survival, validation
from pathlens.api.report.canvas import Panel, Plot
from pathlens.api.report.results import Results
from pathlens.errors import InputError, NotFoundError, listing
from pathlens.platform.runs.run import Run, open_run

_FUNCTIONS: list[Callable[..., list[Panel]]] = [
    *(findings.findings, findings.molecules, molecules.abundance, molecules.heat_map, molecules.volcano),
    *(
        survival.hazards,
        survival.survival,
        survival.risk,
        quality.pca,
        quality.depth,
        validation.sites,
        validation.panel,
    ),
    *(performance.scores, performance.curves, performance.confusion, performance.losses),
    *(sankey.downstream, sankey.upstream, sankey.network, network.top, network.bias, network.sizes),
]
FIGURES = {function.__name__: function for function in _FUNCTIONS}


def draw(results: Results, name: str, *node: str) -> Plot | None:
    """``None`` if the run has nothing for that figure."""
    title, _, caption = (inspect.getdoc(FIGURES[name]) or name).partition("\n\n")
    panels = FIGURES[name](results, *node)
    return Plot(results.info.name, title, " ".join(caption.split()), panels) if panels else None


def figure(run: str | Run, name: str, *, node: str | None = None) -> Plot:
    """Draw one of the report's figures.

    Parameters
    ----------
    run
        The run, or its name.
    name
        findings, molecules, abundance, heat_map, volcano, hazards, survival, risk, pca, depth, sites, panel, scores,
        curves, confusion, losses, downstream, upstream, network, top, bias or sizes.
    node
        Where `downstream` or `upstream` starts. Left out: at the first finding, or at its leading member.

    Returns
    -------
    A figure with its `title`, `caption` and `svg` text. It shows in a notebook, and its `savefig` writes SVG, PDF or
    PNG.

    Examples
    --------
    >>> "Basal vs the rest" in pathlens.figure("demo", "volcano").svg
    True
    """
    if name not in FIGURES:
        raise NotFoundError(f"There is no figure {name!r}. Figures: {listing(FIGURES, 30)}.")
    if node is not None and name not in ("downstream", "upstream"):
        raise InputError("Only the figures downstream and upstream take a node.")
    if (plot := draw(results := Results(open_run(run)), name, *filter(None, [node]))) is None:
        why = " It is of the older method: train it again." * results.is_older
        raise NotFoundError(f"Run {results.info.name!r} has nothing for the figure {name!r}.{why}")
    return plot
