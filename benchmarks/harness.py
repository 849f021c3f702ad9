"""What the benchmarks share: the real cohorts, a throwaway workspace, a clock and a table."""

import os
import platform
import statistics
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from pathlens.models.parallel import workers
from pathlens.platform.workspace import current

DATA = Path(os.environ.get("PATHLENS_TEST_DATA", "../shared/data"))


def cohort(name):
    """The paths of a real cohort's matrix and sheet."""
    folder = DATA / "cohorts" / name
    if not folder.is_dir():
        raise SystemExit(f"{folder} is absent. PATHLENS_TEST_DATA names the folder of real cohorts.")
    return next(folder.glob("matrix.*")), folder / "samples.tsv"


@contextmanager
def scratch_workspace():
    """A new workspace with a server of its own, so that no benchmark touches the user's."""
    with tempfile.TemporaryDirectory() as home:
        os.environ.pop("NEO4J_URI", None)
        os.environ.update(PATHLENS_HOME=home, PATHLENS_QUIET="1")
        workspace = current()
        print(f"{platform.machine()}, {workers()} cores, Python {platform.python_version()}")
        try:
            yield workspace
        finally:
            workspace.close()
            workspace.server.stop()


def seconds(work, repeats=1):
    """The median time of some calls."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def duration(time_taken):
    return f"{time_taken * 1000:.3g} ms" if time_taken < 0.9995 else f"{time_taken:.3g} s"


def header(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))


def row(*cells):
    print(
        "| " + " | ".join(f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells) + " |", flush=True
    )
