"""What one request may use."""

import time
from collections.abc import Sized
from functools import cached_property
from typing import Annotated, TypeVar

import strawberry

from pathlens.cypher.graph import Graph
from pathlens.cypher.runs import active_run
from pathlens.errors import InputError
from pathlens.platform.workspace import Workspace

MAX_OBJECTS = 100_000
MAX_SECONDS = 60

Objects = TypeVar("Objects", bound=Sized)
First = Annotated[int, strawberry.argument(description="The most items to return.")]
Offset = Annotated[int, strawberry.argument(description="The number of items to skip.")]


class Context:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._objects = 0

    @cached_property
    def _connection(self) -> tuple[Graph, float]:
        """The graph, and the deadline. Starting the server does not count toward it."""
        return self._workspace.graph, time.monotonic() + MAX_SECONDS

    @property
    def graph(self) -> Graph:
        graph, deadline = self._connection
        self.counted(())
        if time.monotonic() > deadline:
            raise InputError(f"The query took more than {MAX_SECONDS} s, which is the limit. Ask for less at once.")
        return graph

    @cached_property
    def active_run(self) -> str | None:
        return active_run(self.graph)

    @property
    def room(self) -> int:
        return max(0, MAX_OBJECTS - self._objects)

    def counted(self, objects: Objects) -> Objects:
        """Count objects toward the request's limit."""
        self._objects += len(objects)
        if self._objects > MAX_OBJECTS:
            raise InputError(f"The answer has more than {MAX_OBJECTS:,} objects, which is the limit. Use `first`.")
        return objects


Info = strawberry.Info[Context, None]
