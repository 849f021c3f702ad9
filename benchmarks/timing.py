"""Clocks for calls and commands, and the rows of the table of timings."""

import os
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass

import psutil

from benchmarks.harness import row

COLUMNS = ("Work", "Command", "Python", "GraphQL", "Peak memory", "Peer or floor")


@dataclass(frozen=True)
class Cost:
    """Of a command, without Neo4j's memory. ``steps`` has a cost for each line that it said, up to the next line."""

    seconds: float
    gigabytes: float
    steps: dict[str, "Cost"]


def seconds(work, repeats=1):
    """The median time of some calls."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def python(*arguments, repeats=9):
    """The time of a new interpreter."""
    return seconds(lambda: subprocess.run([sys.executable, *arguments], stdout=subprocess.DEVNULL, check=True), repeats)


def _resident(process):
    """(Time, GB), a hundred times a second."""
    seen = []
    with suppress(psutil.NoSuchProcess):
        while process.status() != psutil.STATUS_ZOMBIE:
            seen.append((time.perf_counter(), process.memory_info().rss / 2**30))
            time.sleep(0.01)
    return seen


def command(*arguments, **environment):
    said, line = [(time.perf_counter(), "Start")], [sys.executable, "-m", "pathlens", *arguments]
    environment = os.environ | {"PATHLENS_QUIET": ""} | environment
    with (
        ThreadPoolExecutor(1) as pool,
        subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, env=environment) as ours,
    ):
        resident = pool.submit(_resident, psutil.Process(ours.pid))
        said += [(time.perf_counter(), text) for text in ours.stderr]
    if ours.returncode:
        raise SystemExit(f"pathlens {arguments} failed: {said[-1][1]}")
    ends = [*(moment for moment, _ in said[1:]), time.perf_counter()]

    def cost(start, end, steps):
        peak = max((size for moment, size in resident.result() if start <= moment <= end), default=0)
        return Cost(end - start, peak, steps)

    steps = {text: cost(start, end, {}) for (start, text), end in zip(said, ends, strict=True)}
    return cost(said[0][0], ends[-1], steps)


def duration(time_taken):
    return f"{time_taken * 1000:.3g} ms" if time_taken < 0.9995 else f"{time_taken:.3g} s"


def faster(peer, theirs, ours):
    return f"{peer} {duration(theirs)}: **{theirs / ours:.3g}x** faster"


def over(floor, least, ours):
    return f"{ours / least:.1f}x {floor} ({duration(least)})"


def timing(work, cost=None, call=None, request=None, beside="", gigabytes=None):
    """A row: a command's cost, and the times of a call from Python and of a request over HTTP."""
    times = (duration(each) if each else "" for each in (cost and cost.seconds, call, request))
    gigabytes = cost.gigabytes if cost else gigabytes
    row(work, *times, f"{gigabytes:.2f} GB" if gigabytes else "", beside)
