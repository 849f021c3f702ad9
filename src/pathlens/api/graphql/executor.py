"""Write objects whose asked fields are all plain values in one step. A view of a large run has thousands of them.

It overrides a private method of graphql-core, whose version is therefore capped.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property
from typing import Any

from graphql import GraphQLError, GraphQLList, GraphQLNonNull, GraphQLObjectType, get_named_type, is_scalar_type
from strawberry.schema.schema import StrawberryGraphQLCoreExecutionContext

_Write = Callable[[Any], Any]


def _writer(kind: Any) -> _Write:
    """For a scalar, or lists of them. It raises on a value that does not fit."""
    inner = kind.of_type if isinstance(kind, GraphQLNonNull) else kind
    if isinstance(inner, GraphQLList):
        of_item = _writer(inner.of_type)

        def write(items: Any) -> Any:
            return list(map(of_item, items))
    else:
        write = inner.coerce_output_value

    def required(value: Any) -> Any:
        if value is None:
            raise TypeError
        return write(value)

    return required if inner is not kind else lambda value: None if value is None else write(value)


@cache
def _plain_fields(kind: GraphQLObjectType) -> dict[str, tuple[str, _Write]]:
    """The attribute and the writer of each field that has no resolver and no fields of its own."""
    return {
        name: (own.python_name, _writer(field.type))
        for name, field in kind.fields.items()
        if (own := field.extensions.get("strawberry-definition"))
        and own.base_resolver is None
        and is_scalar_type(get_named_type(field.type))
    }


class Executor(StrawberryGraphQLCoreExecutionContext):
    @cached_property
    def _plans(self) -> dict[tuple[Any, int], tuple[Any, list[tuple[str, str, _Write]] | None]]:
        """By type and selection. Each holds its selection, so that no other gets the same id."""
        return {}

    def execute_fields(self, kind: Any, source: Any, path: Any, selection: Any, *rest: Any) -> Any:
        if (key := (kind, id(selection))) not in self._plans:
            plain, names = _plain_fields(kind), {alias: each[0].node.name.value for alias, each in selection.items()}
            is_plain = all(name in plain for name in names.values())
            self._plans[key] = selection, [(alias, *plain[name]) for alias, name in names.items()] if is_plain else None
        if (plan := self._plans[key][1]) is not None:
            # The usual way then names the field that is at fault.
            with suppress(GraphQLError, TypeError, AttributeError):
                return {alias: write(getattr(source, attribute)) for alias, attribute, write in plan}
        return super().execute_fields(kind, source, path, selection, *rest)
