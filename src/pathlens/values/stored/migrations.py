"""The format version, and the steps that bring what is stored up to it.

Files are never rewritten: a run's record and arrays pass through these steps each time that they are read, whether
from a folder, an archive or the graph. The graph itself is migrated once, by the Cypher query that a step names.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pathlens.errors import PathlensError
from pathlens.values.run import RunInfo
from pathlens.values.stored.names import decode

FORMAT = 2

Stored = dict[str, Any]


@dataclass(frozen=True)
class Migration:
    """From one format to the next. A setting that the older one lacks gets the value that stands for its method."""

    record: Callable[[Stored], Stored]
    arrays: Callable[[str, Stored], Stored]
    graph_query: str


def _record_from_1(run: Stored) -> Stored:
    return run


def _arrays_from_1(part: str, arrays: Stored) -> Stored:
    return arrays


_MIGRATIONS = {1: Migration(_record_from_1, _arrays_from_1, "migrate_from_1")}


def migrations_from(version: int, what: object) -> list[Migration]:
    """The steps that ``what`` needs, in order."""
    if version > FORMAT:
        raise PathlensError(f"{what} has format {version}, and this pathlens reads up to {FORMAT}. Upgrade it.")
    return [_MIGRATIONS[step] for step in range(version, FORMAT)]


def read_record(run: Stored, version: int, what: object) -> RunInfo:
    """A run's record, stored in that format."""
    for step in migrations_from(version, what):
        run = step.record(run)
    return decode(RunInfo, run)
