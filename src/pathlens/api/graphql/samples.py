"""A run's samples, and what was measured in them."""

from math import isnan
from typing import Annotated, Any

import pandas as pd
import strawberry
from strawberry import argument, field

from pathlens.api.graphql import results
from pathlens.api.graphql.arguments import ClassName, Ids, Root, page
from pathlens.api.graphql.context import First, Info, Offset
from pathlens.platform.runs.reader import folder_of
from pathlens.values.run import RunInfo

_LEVELS_AN_OBJECT = 10


@strawberry.type(description="A sample, with what the models that had not seen it predicted.")
class Sample:
    name: str = field(description="As in the matrix.")
    split: str = field(description="cv for a training sample; censored for one left out of training; or test.")
    patient: int = field(description="A number that the samples of one patient share.")
    site: str | None = field(description="Where it comes from, if the run has sites.")
    class_name: str | None = field(name="class", description="Its class, if the outcome has classes.")
    value: float | None = field(description="Its outcome, if that is a number.")
    time: float | None = field(description="Its days of follow-up, in a study of survival.")
    event: bool | None = field(description="Whether they ended in the event.")
    call: str | None = field(
        description="The predicted class. Rare classes are called at lower probabilities than common ones."
    )
    probabilities: list[float] | None = field(description="Of each of the run's classes.")
    prediction: float | None = field(description="The predicted number, or log hazard.")


@strawberry.type(description="A molecule's normalised log levels, before gaps are filled.")
class Levels:
    id: str = field(description="The node's id.")
    values: list[float | None] = field(description="One for each of sampleNames; null where it was not detected.")


def _samples(run: RunInfo, table: pd.DataFrame) -> list[Sample]:
    """From rows of a run's table of samples."""

    def sample(row: dict[str, Any]) -> Sample:
        classes, outcome, event = run.kind == "classes", row.get("outcome"), row.get("event")
        return Sample(
            name=row["sample"],
            split=row["split"],
            patient=row["patient"],
            site=row.get("site"),
            class_name=outcome if classes else None,
            value=outcome if run.kind == "number" else None,
            time=row.get("time"),
            event=None if event is None else bool(event),
            call=row["prediction"] if classes else None,
            probabilities=[row[f"p_{name}"] for name in run.classes]
            if classes and row[f"p_{run.classes[0]}"] is not None
            else None,
            prediction=None if classes else row["prediction"],
        )

    names, cells = table.columns.tolist(), table.astype(object).where(table.notna(), None).to_numpy().tolist()
    return [sample(dict(zip(names, row, strict=True))) for row in cells]


@strawberry.type
class SampleFields:
    @field(description="The training samples, then those of a test cohort.")
    @staticmethod
    def samples(
        run: Root,
        info: Info,
        text: Annotated[str, argument(description="Only those with this in their name, in any case.")] = "",
        first: First = 100,
        offset: Offset = 0,
    ) -> list[Sample]:
        table = folder_of(run).samples
        return _samples(
            run, page(info, table[table["sample"].str.contains(text, case=False, regex=False)], first, offset)
        )

    @field(description="The names of the training samples.")
    @staticmethod
    def sample_names(run: Root, info: Info, first: First = 100, offset: Offset = 0) -> list[str]:
        return page(info, folder_of(run).samples.query("split != 'test'")["sample"].tolist(), first, offset)

    @field(description="Some molecules' levels in the training samples. An older run has those of its inputs alone.")
    @staticmethod
    def levels(run: Root, info: Info, ids: Ids) -> list[Levels]:
        folder = folder_of(run)
        rows = {
            each.label: row
            for each, row in zip((*folder.network.inputs, *folder.others), folder.levels.logs, strict=False)
        }
        found = [id_ for id_ in ids if id_ in rows]
        info.context.counted(range(len(found) * (1 + folder.levels.logs.shape[1] // _LEVELS_AN_OBJECT)))
        return [Levels(id=id_, values=[None if isnan(each) else each for each in rows[id_].tolist()]) for id_ in found]

    @field(description="Each sample's activity for each finding.")
    @staticmethod
    def activities(
        run: Root, info: Info, first: First = 20, offset: Offset = 0, class_name: ClassName = None
    ) -> list[results.Activity]:
        folder, index = folder_of(run), run.class_index(class_name)
        table, findings = folder.activities, folder.table("activity_weights")
        chosen = findings if index is None or len(run.classes) <= 2 else findings[findings["output"] == index]
        return [
            results.Activity(
                id=folder.network.ids[finding.unit],
                name=folder.network.names[finding.unit],
                contrast=run.contrast(finding.output),
                samples=table.index.tolist(),
                values=info.context.counted(table.iloc[:, finding.Index].tolist()),
            )
            for finding in page(info, chosen, first, offset).itertuples()
        ]
