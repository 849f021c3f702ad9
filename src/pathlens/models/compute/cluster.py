"""Spread independent jobs over a Dask cluster."""

import logging
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from pathlens.errors import InputError

Shared = TypeVar("Shared")
Job = TypeVar("Job")
Result = TypeVar("Result")


@contextmanager
def connected(address: str) -> Iterator[Any]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs Dask: in the pathlens folder, run `pip install '.[dask]'`.") from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}") from None
    with client:
        yield client


def _kept(value: Shared) -> Shared:
    return value


def on_cluster(
    address: str, work: Callable[[Shared, Job], Result], shared: Shared, jobs: Sequence[Job]
) -> Iterator[Result]:
    """``work(shared, job)`` for each job, in their order. The jobs of a worker that dies go to the others."""
    with connected(address) as client:
        with warnings.catch_warnings():
            # Scattered data would die with its worker; the scheduler can make the result of a task again.
            warnings.filterwarnings("ignore", "Sending large graph")
            held = client.submit(_kept, shared, pure=False)
        for future in [client.submit(work, held, job, pure=False) for job in jobs]:
            yield future.result()
