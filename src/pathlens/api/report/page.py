"""The report: one HTML file with no script, which needs nothing beside it."""

import base64
import inspect
import warnings
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
from matplotlib import rc_context

from pathlens.api.report.canvas import STYLE
from pathlens.api.report.figures import SECTIONS
from pathlens.api.report.molecules import leading
from pathlens.api.report.tables import score_table, whole_tables
from pathlens.platform.runs.run import Run, open_run
from pathlens.platform.store.atomic import draft_file, write_text
from pathlens.platform.store.spreadsheet import as_text
from pathlens.progress import task
from pathlens.values.network import KEY

_EMBEDDED_BYTES = 1_500_000
"""A larger table is not put into the page for download; `--files` writes it."""
_ROWS = 15


def _cell(value: Any) -> str:
    return "" if pd.isna(value) else f"{value:.3g}" if isinstance(value, float) else str(value)


def _data(kind: str, text: str) -> str:
    return f"data:{kind};base64,{base64.b64encode(text.encode()).decode()}"


def _tables(run: Run, nodes: pd.DataFrame) -> dict[str, list[tuple[str, pd.DataFrame]]]:
    info, pathways = run.info, nodes.query("layer > 0")
    coverage = ["ig_z", "measured_genes", "total_genes", "measured_edges", "total_edges", "hazard_ratio", "logrank_p"]
    parts = [("Cross-validation", info.cv), ("Test cohort", info.test)]
    scores = [
        (f"{name}{suffix}", score_table(part, by_class=bool(suffix)))
        for name, part in parts
        if part
        for suffix in ("", ", by class")
    ]
    leaders = [
        (
            "Leading pathways",
            pathways.loc[leading(run, pathways=True, count=_ROWS).index].filter(
                ["name", "id", "importance", "z", "q", *coverage[:5]]
            ),
        )
    ]
    if "ora_q" in pathways and "group" in pathways:
        groups = pathways.dropna(subset="group").sort_values(["group", "z"], ascending=[True, False])
        groups = groups.assign(pathways=groups.groupby("group")["id"].transform("size")).drop_duplicates("group")[
            :_ROWS
        ]
        leaders.append(
            (
                "Groups of supported pathways, each by its leader",
                groups[["name", "pathways", "z", "q", "ora_q", "carriers"]],
            )
        )
    if "ig_z" in pathways:
        key = pathways.query("ig_z > @KEY").sort_values("ig_z", ascending=False)
        leaders.append(
            (
                f"Key pathways (igZ over {KEY}: a rank among pathways, not a test)",
                key.filter(["name", "z", "q", *coverage]),
            )
        )
    markers = run.biomarkers.drop(columns=["molecules", "p", "de_q"]).sort_values(
        ["q", "importance"], ascending=[True, False]
    )[:_ROWS]
    counted = (
        pathways.sort_values("ora_p")[:_ROWS][["name", "members", "hits", "ora_q", "z", "q"]]
        if "ora_p" in pathways
        else pathways[:0]
    )
    statuses = (
        run.features["status"]
        .str.partition(":")[0]
        .value_counts()
        .rename_axis("what became of them")
        .reset_index(name="rows")
    )
    return {
        "Prediction": scores,
        "Molecules and pathways": leaders,
        "Beside differential expression": [
            ("Biomarkers", markers),
            ("Over-representation: what counting finds", counted),
        ],
        "Inputs": [("The matrix's rows", statuses)],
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
        A folder for each figure as SVG and PDF, and each table as CSV.

    Returns
    -------
    The report's path.

    Examples
    --------
    >>> pathlens.report("demo", "demo.html").name
    'demo.html'
    """
    run = open_run(run)
    path, folder = run.path / "report.html" if path is None else Path(path), None if files is None else Path(files)
    tables = whole_tables(run)
    texts = {name: as_text(table) for name, table in tables.items()}
    if folder is not None:
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in texts.items():
            write_text(folder / f"{name}.csv", text, private="sample" in tables[name])
    figures: dict[str, list[tuple[str, str]]] = {section: [] for section in SECTIONS}
    with (
        task("Drawing the report", sum(map(len, SECTIONS.values()))) as advance,
        rc_context(STYLE),
        warnings.catch_warnings(),
    ):
        # The browser sets the text, with its own fonts.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        for section, function in [(section, each) for section, functions in SECTIONS.items() for each in functions]:
            if (plot := function(run)) is not None:
                figures[section].append((_data("image/svg+xml", plot._repr_svg_()), inspect.getdoc(function) or ""))
                for kind in ("svg", "pdf") if folder else ():
                    with draft_file(Path(folder or "", f"{function.__name__}.{kind}")) as draft:
                        plot.savefig(draft, format=kind)
            advance(1)
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=jinja2.StrictUndefined
    )
    environment.filters["cell"] = _cell
    page = environment.get_template("report.html").render(
        info=run.info,
        settings=run.info.settings,
        figures=figures,
        tables=_tables(run, tables["nodes"]),
        downloads={
            name: _data("text/csv", text)
            for name, text in texts.items()
            if len(text) < _EMBEDDED_BYTES and "sample" not in tables[name]
        },
        findings=tables.get("findings"),
        versions={
            name: version(name)
            for name in (
                "numpy",
                "numba",
                "scikit-learn",
                *(["torch", "torch-geometric", "captum"] * (run.info.model == "pathgnn")),
            )
        },
    )
    write_text(path, page)
    return path
