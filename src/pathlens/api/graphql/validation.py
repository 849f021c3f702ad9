"""Whether a run holds: at each site, in a second cohort, as a panel, and in survival."""

from typing import Annotated, Any

import pandas as pd
import strawberry
from strawberry import argument, field

from pathlens.api.graphql import results
from pathlens.api.graphql.arguments import Root, page
from pathlens.api.graphql.context import First, Info, Offset
from pathlens.platform.runs.reader import folder_of


@strawberry.type(description="A site's samples, as predicted by models that were trained on the other sites.")
class Site:
    name: str = field(description="As in the sample sheet.")
    evaluation: results.Evaluation = field(description="Its scores.")


@strawberry.type(description="A supported molecule or pathway, as a second cohort finds it.")
class Replicate:
    kind: str = field(description="molecule or pathway.")
    id: str = field(description="In the first cohort.")
    name: str = field(description="Gene symbols, or the pathway's name.")
    contrast: str = field(description="What the effects compare.")
    finding: bool = field(description="Whether it leads a finding.")
    effect: int = field(description="1 for up, -1 for down, and 0 for both ways.")
    q: float = field(description="In the first cohort.")
    second_effect: int | None = field(description="In the second; null if that did not measure it.")
    second_q: float | None = field(description="In the second, corrected for the nodes that are checked there.")
    replicates: bool | None = field(description="Whether it goes the same way there, with q < 0.05.")


def replicates(info: Info, table: pd.DataFrame, first: int, offset: int) -> Any:
    rows = page(info, table, first, offset)
    return rows.astype(object).where(rows.notna(), None).itertuples()


@strawberry.type(description="How much of what a run supports holds in its test cohort.")
class Replication:
    molecules: int = field(description="The supported molecules that the test cohort measured.")
    molecules_replicated: int = field(description="Those of them that replicate.")
    findings: int = field(description="The findings that it measured.")
    findings_replicated: int = field(description="Those of them that replicate.")
    verdict: str = field(description="That as a sentence.")


@strawberry.type(description="A molecule or covariate of a panel's formula.")
class Term:
    id: str = field(description="Its row's label.")
    name: str = field(description="Its gene symbols.")
    chosen: float = field(description="The share of the folds whose panel has it.")
    weights: list[float] = field(
        description="Of its level, or of log2 of that if the matrix is linear. One a contrast."
    )
    fill: float = field(description="What stands for a missing value.")
    low: float = field(description="A lower value is raised to this.")
    high: float = field(description="A higher one is lowered to this.")


@strawberry.type(description="The few molecules to measure. They are chosen again within each fold, for honest scores.")
class Panel:
    molecules: list[Term] = field(description="In the order of their choice.")
    covariates: list[Term] = field(description="The formula's other terms.")
    intercepts: list[float] = field(description="One for each contrast.")
    formula: str = field(description="A line for each contrast.")
    by_size: list[results.Score] = field(
        description="The held-out score of the first molecule, the first two, and so on."
    )
    cv: results.Evaluation = field(description="The whole panel beside the full model.")
    test: results.Evaluation | None = field(description="The same on the test cohort, if there was one.")


@strawberry.type
class ValidationFields:
    cv: results.Evaluation = field(description="The cross-validation, with the controls.")
    test: results.Evaluation | None = field(description="The test cohort, if there was one.")
    sites: list[Site] = field(description="Each site, left out in turn; empty without --site.")
    replication: Replication | None = field(description="Null unless findings were checked in a test cohort.")

    @field(description="What the run supports, in its test cohort: findings first.", graphql_type=list[Replicate])
    @staticmethod
    def replicates(run: Root, info: Info, first: First = 100, offset: Offset = 0) -> Any:
        return replicates(info, folder_of(run).replication, first, offset) if run.replication else []

    @field(
        description="The panel that was stored with the run, if any; or one of some size.", graphql_type=Panel | None
    )
    @staticmethod
    def panel(
        run: Root, info: Info, size: Annotated[int | None, argument(description="The number of molecules.")] = None
    ) -> Any:
        if size is None:
            return run.panel
        from pathlens.platform.runs.panels import panel_of

        info.context.check_time()
        return panel_of(folder_of(run), size)

    @field(
        description="The half with the higher held-out risk against the rest; null without survival times.",
        graphql_type=results.Halves | None,
    )
    @staticmethod
    def risk_curves(run: Root) -> Any:
        from pathlens.platform.runs.evidence import risk_curves

        return risk_curves(folder_of(run))

    @field(description="For a survival outcome, the curves of the leading pathways, and of a PathGNN's key ones.")
    @staticmethod
    def survival(
        run: Root,
        info: Info,
        of: Annotated[str | None, argument(description="Only this pathway's, by its id or name.")] = None,
        first: First = 20,
        offset: Offset = 0,
    ) -> list[results.Survival]:
        reader = info.context.reader
        curves: Any = page(info, reader.survival(run, None if of is None else reader.resolve(run, of)), first, offset)
        return [results.Survival(node=node, **vars(split)) for node, split in curves]
