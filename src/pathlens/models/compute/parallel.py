"""Spread independent jobs over the processor's cores."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import cache
from threading import Event, current_thread
from typing import TypeVar

from joblib import cpu_count

Job = TypeVar("Job")
Result = TypeVar("Result")
_NAME = "pathlens-core"


@cache
def workers() -> int:
    """The cores that this process may use; LOKY_MAX_CPU_COUNT lowers it."""
    return int(cpu_count())


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One for each process, since a fork keeps no threads."""
    return ThreadPoolExecutor(workers(), _NAME)


def strips(count: int, length: int) -> list[slice]:
    """Cut ``count`` rows of that length into parts whose temporaries stay in a core's cache."""
    step = max(16, 60_000 // max(length, 1))
    return [slice(first, first + step) for first in range(0, max(count, 1), step)]


def in_threads(work: Callable[[Job], Result], jobs: Sequence[Job], stop: Event | None = None) -> Iterator[Result]:
    """The results in the jobs' order. On an error or Ctrl-C, ``stop`` tells running jobs to give up."""
    if current_thread().name.startswith(_NAME):
        # A job does its own parts, or all jobs might wait for a free thread.
        yield from map(work, jobs)
        return
    pending: deque[Future[Result]] = deque()
    try:
        for job in jobs:
            pending.append(_pool(os.getpid()).submit(work, job))
            # Results may be large, so the workers run only a little ahead of their reader.
            if len(pending) > 2 * workers():
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        if stop is not None:
            stop.set()
        wait([future for future in pending if not future.cancel()])
