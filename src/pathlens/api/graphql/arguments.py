"""What the fields of a run share. A `RunInfo` stands in for the type `Run`."""

from typing import Annotated, Any

import strawberry
from strawberry import argument

from pathlens.api.graphql.context import Info
from pathlens.platform.runs.reader import check_page
from pathlens.values.run import RunInfo

ClassName = Annotated[str | None, argument(name="class", description="One class, in place of all together.")]
NodeName = Annotated[str, argument(description="A symbol, accession, pathway id or pathway name.")]
SampleName = Annotated[
    str | None,
    argument(description="A training sample, whose attributions are given: for `class`, or else for the class called."),
]
Ids = Annotated[list[str], argument(description="Nodes' ids. Those that the run lacks are passed over.")]
Unsupported = Annotated[bool, argument(description="Go on with the leaders that are no findings.")]
Root = strawberry.Parent[RunInfo]


def page(info: Info, rows: Any, first: int, offset: int) -> Any:
    check_page(first, offset)
    return info.context.counted(rows[offset : offset + first])
