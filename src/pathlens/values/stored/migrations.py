"""The format version, and the steps that bring what is stored up to it.

Files are never rewritten: a run's record and arrays pass through these steps each time that they are read, whether
from a folder, an archive or the graph. The graph itself is migrated once, by the Cypher query that a step names.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pathlens.errors import PathlensError
from pathlens.values.run import RunInfo
from pathlens.values.stored.names import decode

FORMAT = 2

Stored = dict[str, Any]


@dataclass(frozen=True)
class Migration:
    """From one format to the next. A setting that the older one lacks gets the value that stands for its method.

    ``details`` gets that table of a run, its record, and a function that reads a file of arrays as it is stored.
    The older format has none of the ``new_tables``.
    """

    record: Callable[[Stored], Stored]
    arrays: Callable[[str, Stored], Stored]
    details: Callable[[pd.DataFrame, Stored, Callable[[str], Stored]], pd.DataFrame]
    new_tables: tuple[str, ...]
    graph_query: str


def _record_from_1(run: Stored) -> Stored:
    added = {"method": 1, "design": [], "rows_tested": run["features_used"], "findings": [], "steered": False}
    added |= {"sites": [], "replication": None, "panel": None, "paired": False}
    added |= {"adjusted_for": [each["name"] for each in run["covariates"]]}
    added |= {"settings": run["settings"] | {"panel": 0, "align": False}}
    added |= {"reading": run["reading"] | {"decimal": "auto"}}
    return run | added | {"question": run["question"] | {"batch": "none", "site": None}}


def _arrays_from_1(part: str, arrays: Stored) -> Stored:
    without_reference = {
        "counts": False,
        "anchors": np.empty(0, int),
        "reference": np.empty(0),
        "reference_sd": np.empty(0),
    }
    added: dict[str, Stored] = {
        "preprocessing": without_reference,
        "inputs": {"offsets": np.zeros(1), "priors": np.ones(1)},
        "levels": dict.fromkeys(("tested", "clinical", "shifts"), np.empty((0, 0))),
    }
    return arrays | added.get(part.partition("_")[0], {})


def _details_from_1(details: pd.DataFrame, run: Stored, read: Callable[[str], Stored]) -> pd.DataFrame:
    """Format 1 kept effects and evidence as arrays, whose last row is for all classes together."""
    columns = {"class_effect": read("importances")["effect"].T.tolist()}
    for name, rows in read("evidence").items() if run["supported"] else ():
        columns |= {name: rows[-1], f"class_{name}": rows[:-1].T.tolist()}
    return details.assign(**columns)


_MIGRATIONS = {
    1: Migration(
        _record_from_1,
        _arrays_from_1,
        _details_from_1,
        ("others", "activities", "activity_weights", "tests", "panel", "replication"),
        "migrate_from_1",
    )
}


def migrations_from(version: int, what: object) -> list[Migration]:
    """The steps that ``what`` needs, in order."""
    if version > FORMAT:
        raise PathlensError(f"{what} has format {version}, and this pathlens reads up to {FORMAT}. Upgrade it.")
    return [_MIGRATIONS[step] for step in range(version, FORMAT)]


def arrays_of_method(method: int, part: str, arrays: Stored) -> Stored:
    """With what a later method of the same format added. Before method 3, no logarithm was taken to have a floor."""
    return arrays | {"floor": 0.0, "base": 0.0} if method < 3 and part.startswith("preprocessing") else arrays


def read_record(run: Stored, version: int, what: object) -> RunInfo:
    """A run's record, stored in that format."""
    for step in migrations_from(version, what):
        run = step.record(run)
    return decode(RunInfo, run)
