"""demo, masks, train and predict."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

import pathlens
from pathlens.api.cli.options import AsJson, MatrixFile, RunName, SourceName, with_settings
from pathlens.api.cli.output import check_output, print_json, print_table, program, records, say, write_table
from pathlens.values.settings import Layering, Preset

app = typer.Typer()

Out = Annotated[Path | None, typer.Option(help="Write the table to this TSV or CSV file.")]


@app.command()
def demo() -> None:
    """Train on a shipped breast cancer cohort, and show what was found."""
    from pathlens.api.cli.database import print_browser
    from pathlens.api.cli.explore import print_traversal
    from pathlens.api.cli.summary import print_run

    run = pathlens.demo()
    print_run(run)
    gene = pathlens.top(run, layer=0, first=1)["id"][0]
    print_traversal(pathlens.downstream(run, gene, first=10), "downstream")
    say(f"\nGraphQL: run `{program()} serve`, then open http://127.0.0.1:8000/graphql")
    print_browser()


@app.command()
def masks(
    matrix: MatrixFile,
    layers: Annotated[int, typer.Option(help="Hidden layers.")] = 4,
    layering: Annotated[Layering, typer.Option(help="'complete' loses no annotation.")] = "complete",
    source: SourceName = None,
    out: Out = None,
    as_json: AsJson = False,
) -> None:
    """Make a BINN's masks for the rows of a matrix."""
    import pandas as pd

    from pathlens.values.run import layers_of

    check_output(out, matrix)
    made = pathlens.masks(matrix, layers=layers, layering=layering, source=source)
    if out:
        write_table(made.edges, out)
    sizes, used = [asdict(layer) for layer in layers_of(made.network)], len(made.network.inputs)
    if as_json:
        print_json({"source": asdict(made.source), "features": {"given": made.given, "used": used}, "layers": sizes})
    else:
        say(f"{made.source} takes {used:,} of {made.given:,} rows.")
        print_table(pd.DataFrame(sizes).reset_index(names="layer"))


@app.command()
@with_settings
def train(
    matrix: MatrixFile,
    samples: Annotated[Path, typer.Argument(help="CSV or TSV with a row per sample.")],
    target: Annotated[str, typer.Option(help="The sheet's column of classes.")],
    name: Annotated[str | None, typer.Option(help="The run's name.", show_default="from the file and target")] = None,
    group: Annotated[
        str | None, typer.Option(help="The column of patients, or 'none'.", show_default="found by name")
    ] = None,
    test: Annotated[
        tuple[Path, Path] | None, typer.Option(metavar="MATRIX SAMPLES", help="A cohort to score on.")
    ] = None,
    source: SourceName = None,
    preset: Annotated[Preset, typer.Option(help="'paper' starts from the paper's settings.")] = "default",
    replace: Annotated[bool, typer.Option("--replace", help="Overwrite the run of that name.")] = False,
    as_json: AsJson = False,
    **settings: Any,
) -> None:
    """Cross-validate a model, then fit, explain and store an ensemble."""
    from pathlens.api.cli.summary import print_run, run_document

    run = pathlens.train(
        matrix,
        samples,
        target=target,
        name=name,
        group=group,
        test=test,
        source=source,
        preset=preset,
        replace=replace,
        **settings,
    )
    if as_json:
        print_json(run_document(run))
    else:
        print_run(run)


@app.command()
def predict(run: RunName, matrix: MatrixFile, out: Out = None, as_json: AsJson = False) -> None:
    """Apply a stored run to new samples."""
    check_output(out, matrix)
    table = pathlens.predict(run, matrix)
    if out:
        write_table(table, out)
    if as_json:
        rows = records(table)
        for row in rows:
            row["probabilities"] = {key[2:]: row.pop(key) for key in list(row) if key.startswith("p_")}
        print_json(rows)
    elif not out:
        print_table(table)
