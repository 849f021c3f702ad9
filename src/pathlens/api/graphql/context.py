"""What one request may use."""

import time
from collections.abc import Sized
from functools import cached_property
from typing import Annotated, TypeVar

import strawberry

from pathlens.errors import InputError
from pathlens.platform.runs.reader import Reader

MAX_OBJECTS = 100_000
MAX_SECONDS = 60

Objects = TypeVar("Objects", bound=Sized)
First = Annotated[int, strawberry.argument(description="The most items to return.")]
Offset = Annotated[int, strawberry.argument(description="The number of items to skip.")]


class Context:
    def __init__(self) -> None:
        self._objects = 0

    @cached_property
    def _connection(self) -> tuple[Reader, float]:
        """The reader, and the deadline. Starting the server does not count toward it."""
        return Reader(), time.monotonic() + MAX_SECONDS

    @property
    def reader(self) -> Reader:
        self.counted(())
        self.check_time()
        return self._connection[0]

    def check_time(self) -> None:
        """Before any long work."""
        deadline = self._connection[1]
        if time.monotonic() > deadline:
            raise InputError(f"The query took more than {MAX_SECONDS} s, which is the limit. Ask for less at once.")

    @property
    def remaining(self) -> int:
        return max(0, MAX_OBJECTS - self._objects)

    def counted(self, objects: Objects) -> Objects:
        """Count objects toward the request's limit."""
        self._objects += len(objects)
        if self._objects > MAX_OBJECTS:
            raise InputError(f"The answer has more than {MAX_OBJECTS:,} objects, which is the limit. Use `first`.")
        return objects


Info = strawberry.Info[Context, None]
