"""The root of the schema, its limits, and the one way in which queries are run."""

import logging
from dataclasses import replace
from typing import Annotated, Any

import strawberry
from graphql import GraphQLError
from strawberry import argument, field
from strawberry.exceptions import MissingQueryError
from strawberry.extensions import (
    MaskErrors,
    MaxAliasesLimiter,
    MaxTokensLimiter,
    QueryDepthLimiter,
)
from strawberry.schema.exceptions import CannotGetOperationTypeError, InvalidOperationTypeError
from strawberry.types.graphql import OperationType

from pathlens.api.graphql.context import Context, First, Info, Offset
from pathlens.api.graphql.knowledge import Family, Hit, Molecule, Pathway, Source
from pathlens.api.graphql.results import Comparison
from pathlens.api.graphql.runs import Run
from pathlens.cypher import knowledge
from pathlens.cypher.comparison import compare
from pathlens.cypher.nodes import check_page
from pathlens.cypher.runs import find_run, list_runs
from pathlens.cypher.sources import list_sources
from pathlens.errors import PathlensError
from pathlens.platform.workspace import current

MAX_DEPTH = 10
MAX_ALIASES = 50
MAX_TOKENS = 2000
MAX_BYTES = 100_000

_Text = Annotated[str, argument(description="In any case.")]
_Source = Annotated[str | None, argument(description="Only the pathways of the source with this id.")]


@strawberry.type(description="Everything is read-only.")
class Query:
    @field(description="The run of that name, or the active one.", graphql_type=Run | None)
    def run(self, info: Info, name: Annotated[str | None, argument(description="Its name.")] = None) -> Any:
        return find_run(info.context.graph, name)

    @field(description="Runs, the newest first.", graphql_type=list[Run])
    def runs(self, info: Info, first: First = 100, offset: Offset = 0) -> Any:
        check_page(first, offset)
        return list_runs(info.context.graph, first, offset)

    @field(description="Knowledge sources, the oldest first.", graphql_type=list[Source])
    def sources(self, info: Info, first: First = 100, offset: Offset = 0) -> Any:
        check_page(first, offset)
        return list_sources(info.context.graph)[offset : offset + first]

    @field(description="Pathways and molecules by an identifier or a part of their name.", graphql_type=list[Hit])
    def search(self, info: Info, text: _Text, source: _Source = None, first: First = 20, offset: Offset = 0) -> Any:
        found = knowledge.search(info.context.graph, text, source, min(first, info.context.room + 1), offset)
        return list(map(Family().adopt, info.context.counted(found)))

    @field(description="A pathway by its id or name. Left to choose, it takes the hierarchy's over a topology's.")
    def pathway(self, info: Info, id: _Text, source: _Source = None) -> Pathway | None:
        found = [
            each for each in knowledge.search(info.context.graph, id, source, 100, 0, exact=True) if "stId" in each
        ]
        return Family().adopt(min(found, key=lambda each: "genes" in each)) if found else None

    @field(description="The molecules with a symbol or identifier: one for each namespace that a source uses.")
    def molecules(self, info: Info, id: _Text) -> list[Molecule]:
        found = knowledge.search(info.context.graph, id, "", 100, 0, exact=True)
        return list(map(Family().adopt, found))

    @field(description="Two runs side by side.", graphql_type=Comparison)
    def compare(
        self,
        info: Info,
        a: Annotated[str, argument(description="A run's name.")],
        b: Annotated[str, argument(description="Another's.")],
        pathways: Annotated[bool, argument(description="Compare pathways, or else molecules.")] = True,
        first: First = 20,
        offset: Offset = 0,
    ) -> Any:
        check_page(first, offset)
        graph = info.context.graph
        found = compare(graph, find_run(graph, a), find_run(graph, b), pathways=pathways)
        return replace(found, pairs=info.context.counted(found.pairs)[offset : offset + first])


def _is_internal(error: GraphQLError) -> bool:
    return not isinstance(error.original_error, PathlensError | GraphQLError | None)


class _Schema(strawberry.Schema):
    def process_errors(self, errors: list[GraphQLError], execution_context: Any = None) -> None:
        """Log our own faults only: a caller's mistake is in the response."""
        for error in filter(_is_internal, errors):
            logging.getLogger("pathlens").error("A GraphQL query failed", exc_info=error.original_error)


schema = _Schema(
    Query,
    extensions=[
        lambda: MaxTokensLimiter(MAX_TOKENS),
        lambda: QueryDepthLimiter(MAX_DEPTH),
        lambda: MaxAliasesLimiter(MAX_ALIASES),
        lambda: MaskErrors(_is_internal, "Internal error; the server's log has the cause."),
    ],
)


def refusal(message: str) -> dict[str, Any]:
    return {"errors": [{"message": message}]}


def query(text: str, variables: dict[str, Any] | None = None, operation: str | None = None) -> dict[str, Any]:
    """Run a GraphQL query under the server's limits, and return the response. It needs no running server."""
    if len(text.encode(errors="replace")) > MAX_BYTES:
        return refusal(f"The query is longer than {MAX_BYTES:,} bytes, which is the limit.")
    try:
        result = schema.execute_sync(
            text,
            variables,
            Context(current()),
            operation_name=operation,
            allowed_operation_types=[OperationType.QUERY],
        )
    except (MissingQueryError, CannotGetOperationTypeError):
        return refusal("Expected a query" + (f" named {operation!r}." if operation else ", such as { runs { name } }."))
    except InvalidOperationTypeError:
        return refusal("The API is read-only: it takes queries alone.")
    errors = {"errors": [error.formatted for error in result.errors]} if result.errors else {}
    return {"data": result.data, **errors}
