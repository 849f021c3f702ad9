"""panel and compare, and how sites, panels and replication are printed."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

import pathlens
from pathlens.api.cli.options import AsJson, Out, RunName
from pathlens.api.cli.output import check_output, print_json, print_table, records, say, write_table
from pathlens.values.node import ARROWS, DIRECTIONS

if TYPE_CHECKING:
    import pandas as pd

    from pathlens.values.validation import Panel, Site

app = typer.Typer()


@app.command()
def panel(
    run: RunName,
    size: Annotated[
        int | None, typer.Option("--size", "--panel", help="The number of molecules.", show_default="the run's, or 10")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Choose the few molecules to measure in an assay, with a formula and held-out scores."""
    chosen = pathlens.panel(run, size)
    if as_json:
        print_json(asdict(chosen))
    else:
        print_panel(chosen)


@app.command()
def compare(
    run: RunName,
    second: Annotated[str, typer.Argument(help="The run of a second cohort.")],
    out: Out = None,
    as_json: AsJson = False,
) -> None:
    """Check each molecule and pathway that a run supports in a second run."""
    check_output(out)
    table = pathlens.compare(run, second)
    if out:
        write_table(table, out)
    if as_json:
        print_json(records(table))
    else:
        print_replication(table)


def print_sites(sites: "tuple[Site, ...]") -> None:
    import pandas as pd

    from pathlens.api.report.tables import score_table

    own = [
        score_table(site.evaluation, brief=True)[:1].assign(model=site.name, patients=site.evaluation.patients)
        for site in sites
    ]
    print_table(pd.concat(own).rename(columns={"model": "site"}), "Each site, as predicted from the others")


def print_panel(panel: "Panel") -> None:
    import pandas as pd

    from pathlens.api.report.tables import score_table

    table = pd.DataFrame(
        [(size, term.name, f"{term.chosen:.0%}") for size, term in enumerate(panel.molecules, 1)],
        columns=["size", "molecule", "folds that chose it"],
    )
    if panel.by_size:
        table[panel.by_size[0].metric] = [
            f"{each.value:.3f} ({each.low:.2f}-{each.high:.2f})" for each in panel.by_size
        ]
    print_table(table, "Panel, with the held-out score of each size")
    say(panel.formula)
    say("Values are held within the training range, and a gap is the lowest; --json has those bounds.")
    say(panel.cv.verdict)
    if panel.test is not None:
        print_table(score_table(panel.test, brief=True), "The panel on the test cohort")


def print_replication(table: "pd.DataFrame") -> None:
    """The findings, and the leading molecules."""
    from pathlens.models.statistics.replication import count_replicated

    leading = table[table["finding"] | (table["kind"] == "molecule")].groupby("kind", sort=False).head(10)
    shown = leading[["name", "contrast", "q"]].assign(
        name=leading["name"] + " " + leading["effect"].map(ARROWS),
        **{
            "second cohort": leading["second_effect"].astype(object).map(DIRECTIONS),
            "its q": leading["second_q"],
            "replicates": leading["replicates"].astype(object).map({True: "yes", False: "no"}).fillna("not measured"),
        },
    )
    if len(shown):
        print_table(shown if shown["contrast"].nunique() > 1 else shown.drop(columns="contrast"), "Replication")
    say(count_replicated(table).verdict)
