"""demo, masks, train, predict and report."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

import pathlens
from pathlens.api.cli.options import (
    AsJson,
    ByTopic,
    Matrices,
    MatrixFile,
    Out,
    RunName,
    named_files,
    with_options,
)
from pathlens.api.cli.output import check_output, print_json, print_table, program, records, say, write_table
from pathlens.values.options import Topic
from pathlens.values.question import Question
from pathlens.values.reading import Reading
from pathlens.values.settings import Naming, Settings

app = typer.Typer()


@app.command()
def demo() -> None:
    """Train on a shipped breast cancer cohort, and show what was found."""
    from pathlens.api.cli.database import print_browser
    from pathlens.api.cli.explore import print_traversal
    from pathlens.api.cli.summary import print_run

    run = pathlens.demo()
    print_run(run)
    print_traversal(pathlens.downstream(run, "ESR1", class_name="Basal", min_share=0.05), "downstream")
    say(f"\nExplorer and GraphQL: run `{program()} serve`, then open http://127.0.0.1:8000")
    print_browser()


@app.command(cls=ByTopic)
@with_options(Reading, Settings, Naming, only=("layers", "layering", "source", *Reading.__annotations__))
def masks(matrix: MatrixFile, out: Out = None, as_json: AsJson = False, **options: Any) -> None:
    """Make a BINN's masks for the rows of a matrix."""
    import pandas as pd

    from pathlens.values.run import layers_of

    check_output(out, matrix)
    made = pathlens.masks(matrix, **options)
    if out:
        write_table(made.edges, out)
    sizes, used = [asdict(layer) for layer in layers_of(made.network)], len(made.network.inputs)
    if as_json:
        print_json({"source": asdict(made.source), "features": {"given": made.given, "used": used}, "layers": sizes})
    else:
        say(f"{made.source} takes {used:,} of {made.given:,} rows.")
        print_table(pd.DataFrame(sizes).reset_index(names="layer"))


@app.command(cls=ByTopic)
@with_options(Question, Naming, Settings, Reading)
def train(
    matrix: MatrixFile,
    samples: Annotated[
        list[Path] | None,
        typer.Argument(help="A sheet with a row per sample; several are joined. Left out: the matrix has the outcome."),
    ] = None,
    test: Annotated[
        tuple[Path, Path] | None,
        typer.Option(metavar="MATRIX SAMPLES", help="A cohort to score on.", rich_help_panel=Topic.MAIN.value),
    ] = None,
    also: Matrices = None,
    test_also: Matrices = None,
    pathways: Annotated[
        str | None,
        typer.Option(help="Pathway ids joined by commas, or a file of them.", rich_help_panel=Topic.PATHGNN.value),
    ] = None,
    report: Annotated[bool, typer.Option(help="Write the HTML report into the run's folder.")] = True,
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Cross-validate a model beside its controls, then fit, explain and store an ensemble."""
    from pathlens.api.cli.summary import print_run, run_document

    options |= {"pathways": pathways, "write_report": report}
    run = pathlens.train(
        matrix, samples or None, also=named_files(also), test=test, test_also=named_files(test_also), **options
    )
    if as_json:
        print_json(run_document(run))
    else:
        print_run(run)


@app.command(cls=ByTopic)
@with_options(Reading, Settings, only=("align", *Reading.__annotations__))
def predict(
    run: RunName,
    matrix: MatrixFile,
    samples: Annotated[list[Path] | None, typer.Argument(help="A sheet, if the run has covariates.")] = None,
    also: Matrices = None,
    panel: Annotated[
        int, typer.Option(help="Predict by the panel of so many molecules. A file with only its rows needs no option.")
    ] = 0,
    out: Out = None,
    attributions: Annotated[Path | None, typer.Option(help="Write each sample's attributions to this file.")] = None,
    activities: Annotated[Path | None, typer.Option(help="Write each sample's activities to this file.")] = None,
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Apply a stored run to new samples."""
    others = named_files(also)
    for path in (out, attributions, activities):
        check_output(path, matrix, *(samples or ()), *others.values())
    opened = pathlens.open_run(run)
    options |= {"samples": samples or None, "also": others}
    if attributions or activities:
        inputs = opened.prepare(matrix, **options)
    by_inputs = (attributions or activities) and not panel
    table = opened.predict(inputs) if by_inputs else opened.predict(matrix, panel=panel, **options)
    if out:
        write_table(table, out, private=True)
    if activities:
        write_table(opened.activities_of(inputs).reset_index(), activities, private=True)
    if attributions:
        explained = opened.explain(inputs).loc[:, opened.units["shown"].to_numpy()]
        write_table(explained.droplevel(["layer", "depth"], axis=1).reset_index(), attributions, private=True)
    if as_json:
        rows = records(table)
        for row in rows:
            row["probabilities"] = {key[2:]: row.pop(key) for key in list(row) if key.startswith("p_")} or None
        print_json(rows)
    elif not out:
        print_table(table)


@app.command()
def report(
    run: RunName,
    out: Annotated[Path | None, typer.Option(help="The HTML file.", show_default="in the run's folder")] = None,
    files: Annotated[
        Path | None, typer.Option(help="Also save each figure as SVG and PDF, and each table as CSV, here.")
    ] = None,
) -> None:
    """Write a run's report: one HTML file that needs nothing else."""
    check_output(out)
    say(str(pathlens.report(run, out, files=files)))
