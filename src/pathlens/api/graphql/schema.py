"""The root of the schema, its limits, and the one way in which queries are run."""

import logging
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

from pathlens.api.graphql.context import Context, Info
from pathlens.api.graphql.runs import First, Offset, Run, Source
from pathlens.cypher.nodes import check_page
from pathlens.cypher.runs import find_run, list_runs
from pathlens.cypher.sources import list_sources
from pathlens.errors import PathlensError
from pathlens.platform.workspace import current

MAX_DEPTH = 10
MAX_ALIASES = 50
MAX_TOKENS = 2000
MAX_BYTES = 100_000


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
