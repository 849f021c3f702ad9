"""Write runs into the graph, list them, choose the active one and delete them."""

import json
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from pathlens.cypher.graph import Graph, Transaction
from pathlens.cypher.units import delete_discarded, write_units
from pathlens.errors import DatabaseError, NotFoundError, listing
from pathlens.values.network import SUPPORTED
from pathlens.values.run import RunContent, RunInfo
from pathlens.values.stored.migrations import FORMAT, read_record
from pathlens.values.stored.names import encode


class Listed(NamedTuple):
    """A run in the graph. One of format 1 is not ``claimed`` until its workspace connects."""

    name: str
    uid: str
    claimed: bool
    record: str | None


def listed_runs(graph: Graph, name: str | None = None, *, records: bool = False) -> list[Listed]:
    """The workspace's runs, or the one of that name, the newest first."""
    return list(map(Listed._make, graph.read("runs", workspace=graph.workspace, name=name, records=records)))


def run_records(graph: Graph, name: str | None = None) -> list[RunInfo]:
    return [_parsed(run.record) for run in listed_runs(graph, name, records=True)]


@lru_cache(256)
def _parsed(record: str) -> RunInfo:
    run = json.loads(record)
    return read_record(run, run.get("format", 1), "A run in the graph")


def active_uid(graph: Graph) -> str | None:
    return graph.read("active_run")


def missing_run(name: str | None, names: Sequence[str]) -> NotFoundError:
    if not names:
        return NotFoundError("There is no run yet. `pathlens train` or `pathlens demo` makes one.")
    return NotFoundError(f"There is no run {name!r}. Runs: {listing(names, 20)}.")


def write_run(graph: Graph, content: RunContent, *, activate: bool) -> None:
    """Write a run's units, and then the run, which takes the place of the workspace's run of its name at once."""
    info = content.info
    properties = {name: getattr(info, name) for name in ("name", "uid", "created", "model", "target", "classes")}
    properties["record"] = json.dumps(encode(info) | {"format": FORMAT})

    def work(transaction: Transaction) -> None:
        if transaction.run("count_units", uid=info.uid) != len(content.network.ids) + len(content.others):
            raise DatabaseError(f"Another workspace is writing run {info.name!r} to this server. Try again.")
        replaced = {run.uid for run in _listed(graph, transaction, info.name) if run.claimed}
        was_active = transaction.run("active_run") in replaced
        for uid in replaced:
            _discard(transaction, uid)
        sources = [source.id for source in info.sources]
        transaction.run("create_run", run=properties, sources=sources, workspace=graph.workspace)
        if activate or was_active:
            _activate(transaction, info.name, info.uid)

    def undo() -> None:
        graph.write(lambda transaction: _discard(transaction, info.uid))
        delete_discarded(graph)

    undo()  # An earlier try may have been cut short.
    try:
        write_units(graph, content)
        graph.write(work)
    except DatabaseError:
        with suppress(DatabaseError):
            graph.ping()
            undo()
        raise
    delete_discarded(graph)


def claim_run(graph: Graph, info: RunInfo) -> bool:
    """Make the run of that uid the workspace's, if the graph has it and the workspace no other of its name."""

    def work(transaction: Transaction) -> bool:
        taken = any(run.claimed for run in _listed(graph, transaction, info.name))
        claimed = not taken and transaction.run("claim_run", uid=info.uid, workspace=graph.workspace)
        # Format 1 put no flows on the molecules and pathways.
        if claimed and transaction.run("active_run") == info.uid:
            _activate(transaction, info.name, info.uid)
        return claimed

    return graph.write(work)


def use_run(graph: Graph, name: str) -> None:
    """Put that run's importances on the molecule and pathway nodes."""

    def work(transaction: Transaction) -> None:
        if name not in (uids := {run.name: run.uid for run in _listed(graph, transaction)}):
            raise missing_run(name, list(uids))
        _activate(transaction, name, uids[name])

    graph.write(work)


def delete_run(graph: Graph, uid: str) -> None:
    """Delete a run. If it was active, the newest of the workspace's others becomes so."""

    def work(transaction: Transaction) -> None:
        _discard(transaction, uid)
        if transaction.run("active_run") is None and (others := _listed(graph, transaction)):
            _activate(transaction, others[0].name, others[0].uid)

    graph.write(work)
    delete_discarded(graph)


def _listed(graph: Graph, transaction: Transaction, name: str | None = None) -> list[Listed]:
    return list(map(Listed._make, transaction.run("runs", workspace=graph.workspace, name=name, records=False)))


def _activate(transaction: Transaction, name: str, uid: str) -> None:
    transaction.run("clear_active")
    transaction.run("set_active", run=name, uid=uid, level=SUPPORTED)
    transaction.run("share_feeds", uid=uid)
    transaction.run("set_flows", uid=uid)


def _discard(transaction: Transaction, uid: str) -> None:
    if transaction.run("active_run") == uid:
        transaction.run("clear_active")
    transaction.run("discard_run", uid=uid)
