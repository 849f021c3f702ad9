"""What is asked of a sample sheet."""

from dataclasses import dataclass
from typing import Literal

from pathlens.values.options import option


@dataclass(frozen=True)
class Question:
    target: str | None = option(None, "The column of classes, or of a number.")
    outcome: Literal["auto", "classes", "number"] = option(
        "auto", "What the target is. Many distinct numbers are a number."
    )
    positive: str | None = option(None, "The class of interest; with several classes, it against the rest.")
    contrast: str | None = option(None, "The classes to compare, as A,B:C. Other samples are left out.")
    time: str | None = option(None, "The column of survival or follow-up times.")
    event: str | None = option(None, "The column that says whether the event happened.")
    time_unit: Literal["auto", "days", "weeks", "months", "years"] = option(
        "auto", "Days, unless the column's name says."
    )
    horizon: str | None = option(None, "Such as 3y: predict survival past it, in place of the hazard.")
    covariates: tuple[str, ...] = option((), "Clinical columns, such as age,stage.")
    group: str | None = option(None, "The column of patients, or 'none'. Left out: found by its name.")
    where: tuple[str, ...] = option(
        (), "Keep the samples with COLUMN=VALUE; also !=, <, >, and A,B for several values."
    )
