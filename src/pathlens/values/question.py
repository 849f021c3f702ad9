"""What is asked of a sample sheet."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from pathlens.values.options import Topic


@dataclass(frozen=True, kw_only=True)
class Question:
    target: str | None = Topic.MAIN(None, "The column of classes, or of a number.")
    outcome: Literal["auto", "classes", "number"] = Topic.DESIGN(
        "auto", "What the target is. Many distinct numbers are a number."
    )
    positive: str | None = Topic.DESIGN(None, "The class of interest; with several classes, it against the rest.")
    contrast: str | None = Topic.MAIN(None, "The classes to compare, as A,B:C. Other samples are left out.")
    time: str | None = Topic.MAIN(None, "The column of survival or follow-up times; or two, as A,B.")
    event: str | None = Topic.MAIN(
        None, "The column that says whether the event happened; COLUMN=VALUE says by which value."
    )
    time_unit: Literal["auto", "days", "weeks", "months", "years"] = Topic.DESIGN(
        "auto", "Days, unless the column's name says."
    )
    horizon: str | None = Topic.DESIGN(None, "Such as 3y: predict survival past it, in place of the hazard.")
    covariates: Sequence[str] = Topic.MAIN((), "Clinical columns, such as age,stage.")
    group: str | None = Topic.MAIN(None, "The column of patients, or 'none'. Left out: found by its name.")
    batch: str | None = Topic.DESIGN(None, "The columns of batches, or 'none'. Left out: found by their names.")
    site: str | None = Topic.VALIDATION(None, "The column of sites. Each is left out in turn, and adjusted for.")
    where: Sequence[str] = Topic.MAIN(
        (), "Keep the samples with COLUMN=VALUE; also !=, <, >, and A,B for several values."
    )
