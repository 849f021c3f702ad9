"""The type `Run`: what describes a run, and the fields of its nodes, samples and validation."""

from dataclasses import asdict
from itertools import zip_longest
from typing import Annotated, Any

import strawberry
from strawberry import argument, field
from strawberry.scalars import JSON

from pathlens.api.graphql import results
from pathlens.api.graphql.arguments import ClassName, Root, Unsupported, page
from pathlens.api.graphql.context import First, Info, Offset
from pathlens.api.graphql.knowledge import Source
from pathlens.api.graphql.run_nodes import NodeFields
from pathlens.api.graphql.samples import SampleFields
from pathlens.api.graphql.validation import ValidationFields
from pathlens.errors import NotFoundError, listing
from pathlens.platform.runs.reader import folder_of
from pathlens.platform.runs.search import search_rows


@strawberry.type(description="A trained and explained model.")
class Run(NodeFields, SampleFields, ValidationFields):
    name: str = field(description="Unique in its workspace.")
    created: str = field(description="ISO 8601, in UTC.")
    version: str = field(description="Of the pathlens that trained it.")
    model: str = field(description="binn or pathgnn.")
    target: str = field(description="The outcome's name.")
    kind: str = field(description="What the outcome is: classes, number or time.")
    classes: list[str] = field(description="The model's outputs. Of two classes, the positive one is last.")
    censored: int = field(description="Patients left out of training, as they were censored before the horizon.")
    features_given: int = field(description="Rows of the matrix.")
    features_used: int = field(description="Inputs of the network.")
    sources: list[Source] = field(description="The knowledge that it used.")
    layers: list[results.Layer] = field(description="The sizes of its masks, from the inputs up.")
    design: list[str] = field(description="What was compared, adjusted for and normalised, in a few sentences.")
    paired: bool = field(description="Whether patients were compared with themselves.")
    adjusted_for: list[str] = field(description="The covariates, batches and sites for which findings are adjusted.")
    finding: str = field(description="A sentence on what the evidence supports.")
    supported: list[int] = field(description="Each layer's number of nodes with q < 0.05; empty without evidence.")
    head_flow: list[list[float]] = field(description="By class, then hidden layer: what leaves through that head.")

    @field(description="Whether its importances stand on the graph's molecules and pathways.")
    @staticmethod
    def active(run: Root, info: Info) -> bool:
        return run.uid == info.context.reader.active

    @field(description="Whether z, q and effect are of the measured levels. False in a run of the older method.")
    @staticmethod
    def by_level(run: Root) -> bool:
        return not run.tested_attributions

    @field(description="Whether the matrix came linear, so that levels and fold changes are in log2.")
    @staticmethod
    def in_log2(run: Root) -> bool:
        fitted = folder_of(run).fitted
        return all(each.linear for each in fitted.preprocessings[: len(run.matrices) + 1])

    @field(description="The comparisons that have findings of their own. Two classes make one.")
    @staticmethod
    def contrasts(run: Root) -> list[results.Contrast]:
        return [
            results.Contrast(
                class_name=run.classes[at],
                name=run.contrast(at),
                up=run.change(1, at),
                down=run.change(-1, at),
                findings=count,
            )
            for at, count in zip_longest(run.contrasted, run.findings)
        ]

    @field(description="Every option, by its name in Python.", graphql_type=JSON)
    @staticmethod
    def settings(run: Root) -> Any:
        return asdict(run.question) | asdict(run.reading) | asdict(run.settings)

    @field(description="What became of each row of the matrix.", graphql_type=list[results.Feature])
    @staticmethod
    def features(
        run: Root,
        info: Info,
        used: Annotated[bool | None, argument(description="Only the rows that were, or were not, used.")] = None,
        text: Annotated[
            str | None, argument(description="Only the rows with this in their label, or of this gene.")
        ] = None,
        first: First = 100,
        offset: Offset = 0,
    ) -> Any:
        table = folder_of(run).features
        table = table if used is None else table[(table["status"] == "used") == used]
        return page(info, table if text is None else search_rows(table, text), first, offset).itertuples()

    @field(
        description="The findings among another loaded source's pathways, untrained.",
        graphql_type=list[results.Finding],
    )
    @staticmethod
    def ask(
        run: Root,
        info: Info,
        source: Annotated[str, argument(description="A loaded source's id, or its start.")],
        first: First = 20,
        class_name: ClassName = None,
        unsupported: Unsupported = False,
    ) -> Any:
        from pathlens.platform.runs.asking import findings_in

        loaded = info.context.reader.sources()
        if len(meant := [each for each in loaded if each.id.startswith(source.strip())]) != 1:
            raise NotFoundError(
                f"{source!r} does not start the id of one loaded source: {listing(each.id for each in loaded)}."
            )
        return info.context.counted(findings_in(run, meant[0], first, class_name, unsupported=unsupported))
