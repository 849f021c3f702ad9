"""The report: one HTML file with no script, which needs nothing beside it."""

import base64
from os import PathLike
from pathlib import Path

import jinja2

from pathlens.api.report import tables
from pathlens.api.report.figures import FIGURES, draw
from pathlens.api.report.files import write_files
from pathlens.api.report.methods import methods
from pathlens.api.report.performance import evaluations
from pathlens.api.report.prose import calling, drafted_results, glossary, trust
from pathlens.api.report.results import Results
from pathlens.platform.runs.run import Run, open_run
from pathlens.platform.store.atomic import write_text
from pathlens.platform.store.spreadsheet import as_text

_EMBEDDED = ("findings", "biomarkers", "replication", "scores")
_MOST_EMBEDDED_ROWS = 5000
"""A longer table is not put into the page for download; `--files` writes it."""


def _downloads(results: Results) -> dict[str, str]:
    frames = {name: make() for name, make in tables.whole_tables(results).items() if name in _EMBEDDED}
    return {
        name: f"data:text/csv;base64,{base64.b64encode(as_text(frame).encode()).decode()}"
        for name, frame in frames.items()
        if len(frame) <= _MOST_EMBEDDED_ROWS
    }


def report(
    run: str | Run, path: str | PathLike[str] | None = None, *, files: str | PathLike[str] | None = None
) -> Path:
    """Write a run's report: one HTML file that needs nothing beside it and names no sample. Neo4j is not needed.

    Parameters
    ----------
    run
        The run, or its name.
    path
        The file to write. Left out: in the run's folder.
    files
        A folder for each figure as SVG and PDF, and each table as CSV. One with another run's is refused.

    Returns
    -------
    The report's path.

    Examples
    --------
    >>> pathlens.report("demo", "demo.html").name
    'demo.html'
    """
    results = Results(open_run(run))
    path = results.run.path / "report.html" if path is None else Path(path)
    panel = results.info.panel
    plots = {name: plot for name in FIGURES if (plot := draw(results, name))}
    if files is not None:
        write_files(results, plots, Path(files))
    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    environment = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
    page = environment.get_template("report.html").render(
        info=results.info,
        plots=plots,
        drafted=drafted_results(results),
        glossary=glossary(results),
        trust=trust(results),
        findings=tables.finding_tables(results),
        leading=tables.molecule_lists(results),
        molecules=tables.molecule_tables(results),
        scores=[table for _, title, part in evaluations(results) for table in tables.score_tables(title, part)],
        calling=calling(results),
        panel=[
            *tables.score_tables("The panel in cross-validation", panel.cv if panel else None),
            *tables.score_tables("The panel on the test cohort", panel.test if panel else None),
        ],
        rows=[tables.row_table(results)],
        downloads=_downloads(results),
        methods=methods(results),
    )
    write_text(path, page)
    return path
