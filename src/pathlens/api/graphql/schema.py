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
from strawberry.http import process_result
from strawberry.schema.exceptions import CannotGetOperationTypeError, InvalidOperationTypeError
from strawberry.types import ExecutionResult
from strawberry.types.graphql import OperationType

from pathlens.api.graphql.context import Context, First, Info, Offset
from pathlens.api.graphql.executor import Executor
from pathlens.api.graphql.knowledge import Family, Hit, Molecule, Pathway, Source
from pathlens.api.graphql.results import Comparison
from pathlens.api.graphql.runs import Run
from pathlens.api.graphql.validation import Replicate, replicates
from pathlens.errors import PathlensError
from pathlens.platform.runs.reader import check_page, folder_of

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
        return info.context.reader.run(name)

    @field(description="Runs, the newest first.", graphql_type=list[Run])
    def runs(self, info: Info, first: First = 100, offset: Offset = 0) -> Any:
        check_page(first, offset)
        return info.context.reader.runs()[offset : offset + first]

    @field(description="Knowledge sources, the oldest first.", graphql_type=list[Source])
    def sources(self, info: Info, first: First = 100, offset: Offset = 0) -> Any:
        check_page(first, offset)
        return info.context.reader.sources()[offset : offset + first]

    @field(description="Pathways and molecules by an identifier or a part of their name.", graphql_type=list[Hit])
    def search(self, info: Info, text: _Text, source: _Source = None, first: First = 20, offset: Offset = 0) -> Any:
        hits = info.context.reader.search_knowledge(text, source, min(first, info.context.remaining + 1), offset)
        return list(map(Family().adopt, info.context.counted(hits)))

    @field(description="A pathway by its id or name. Left to choose, it takes the hierarchy's over a topology's.")
    def pathway(self, info: Info, id: _Text, source: _Source = None) -> Pathway | None:
        hits = [each for each in info.context.reader.search_knowledge(id, source, 100, 0, exact=True) if "stId" in each]
        return Family().adopt(min(hits, key=lambda each: "genes" in each)) if hits else None

    @field(description="The molecules with a symbol or identifier: one for each namespace that a source uses.")
    def molecules(self, info: Info, id: _Text) -> list[Molecule]:
        hits = info.context.reader.search_knowledge(id, "", 100, 0, exact=True)
        return list(map(Family().adopt, hits))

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
        reader = info.context.reader
        compared = reader.compare(reader.run(a), reader.run(b), pathways=pathways)
        return replace(compared, pairs=info.context.counted(compared.pairs)[offset : offset + first])

    @field(
        description="What one run supports, in another of a second cohort: findings first.",
        graphql_type=list[Replicate],
    )
    def replicates(
        self,
        info: Info,
        a: Annotated[str, argument(description="A run's name.")],
        b: Annotated[str, argument(description="The second cohort's.")],
        first: First = 100,
        offset: Offset = 0,
    ) -> Any:
        from pathlens.platform.runs.evidence import compare_runs

        reader = info.context.reader
        return replicates(info, compare_runs(folder_of(reader.run(a)), folder_of(reader.run(b))), first, offset)


def _is_internal(error: GraphQLError) -> bool:
    return not isinstance(error.original_error, PathlensError | GraphQLError | None)


class _Schema(strawberry.Schema):
    def process_errors(self, errors: list[GraphQLError], execution_context: Any = None) -> None:
        """Log our own faults only: a caller's mistake is in the response."""
        for error in filter(_is_internal, errors):
            logging.getLogger("pathlens").error("A GraphQL query failed", exc_info=error.original_error)


schema = _Schema(
    Query,
    execution_context_class=Executor,
    extensions=[
        lambda: MaxTokensLimiter(MAX_TOKENS),
        lambda: QueryDepthLimiter(MAX_DEPTH),
        lambda: MaxAliasesLimiter(MAX_ALIASES),
        lambda: MaskErrors(_is_internal, "Internal error; the server's log has the cause."),
    ],
)


def execute(text: str, variables: dict[str, Any] | None, operation: str | None) -> ExecutionResult:
    """Under the limits, whoever asks."""
    if len(text.encode(errors="replace")) > MAX_BYTES:
        refusal = f"The query is longer than {MAX_BYTES:,} bytes, which is the limit."
    else:
        try:
            return schema.execute_sync(
                text, variables, Context(), operation_name=operation, allowed_operation_types=[OperationType.QUERY]
            )
        except (MissingQueryError, CannotGetOperationTypeError):
            refusal = "Expected a query" + (f" named {operation!r}." if operation else ", such as { runs { name } }.")
        except InvalidOperationTypeError:
            refusal = "The API is read-only: it takes queries alone."
    return ExecutionResult(None, [GraphQLError(refusal)])


def query(text: str, variables: dict[str, Any] | None = None, operation: str | None = None) -> dict[str, Any]:
    """Run a GraphQL query under the server's limits. It needs no running server.

    Parameters
    ----------
    text
        The query.
    variables
        The values of its variables.
    operation
        Which of several named queries to run.

    Returns
    -------
    The response: its `data`, and its `errors` if there are any.

    Examples
    --------
    >>> pathlens.query('{ run(name: "demo") { target } }')
    {'data': {'run': {'target': 'subtype'}}}
    """
    return dict(process_result(execute(text, variables, operation)))
