"""Write runs into the graph, list them, choose the active one and delete them."""

import json
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from pydantic.alias_generators import to_camel

from pathlens.cypher.graph import Graph, Transaction
from pathlens.errors import NotFoundError, listing
from pathlens.values.arrays import Floats, Ints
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
    """Write a run in one transaction, in place of the workspace's run of its name."""
    info, network, signals = content.info, content.network, content.signals.to_numpy(float)
    properties = {name: getattr(info, name) for name in ("name", "uid", "created", "model", "target", "classes")}
    properties["record"] = json.dumps(encode(info) | {"format": FORMAT})
    units, edges = _unit_rows(content), _edge_rows(network.sources, network.targets, content.importances.flow)
    interactions = (
        _edge_rows(signals[:, 0].astype(int), signals[:, 1].astype(int), signals[:, 2:].T) if len(signals) else []
    )

    def work(transaction: Transaction) -> None:
        replaced = {run.uid for run in _listed(graph, transaction, info.name) if run.claimed} | {info.uid}
        was_active = transaction.run("active_run") in replaced
        for uid in replaced:
            _discard(transaction, uid)
        sources = [source.id for source in info.sources]
        transaction.run("create_run", run=properties, sources=sources, workspace=graph.workspace)
        transaction.run_batches("create_units", units)
        transaction.run_batches("create_feeds", edges, uid=info.uid)
        transaction.run_batches("create_run_interactions", interactions, uid=info.uid)
        if activate or was_active:
            _activate(transaction, info.name, info.uid)
        # Last, since each index lookup copies the set of all nodes that its transaction has deleted.
        transaction.run("delete_discarded")

    graph.write(work)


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
        transaction.run("delete_discarded")
        if transaction.run("active_run") is None and (others := _listed(graph, transaction)):
            _activate(transaction, others[0].name, others[0].uid)

    graph.write(work)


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


def _edge_rows(sources: Ints, targets: Ints, flow: Floats) -> list[tuple[object, ...]]:
    return list(zip(*(column.tolist() for column in (sources, targets, flow.mean(0), flow.T)), strict=True))


def _unit_rows(content: RunContent) -> list[tuple[dict[str, object], tuple[str, ...]]]:
    """Each unit's properties, and the keys of what it represents."""
    network, importances, others = content.network, content.importances, content.others
    units, none = len(network.ids), [0] * len(others)
    columns: dict[str, Sequence[object]] = {
        "index": (numbers := range(units + len(others))),
        "key": [f"{content.info.uid}/{number}" for number in numbers],
        "run": [content.info.name] * len(numbers),
        "id": (*network.ids, *(each.label for each in others)),
        "name": (*network.names, *(each.name for each in others)),
        "layer": network.layers.tolist() + none,
        "depth": network.depths.tolist() + none,
        "node": [*network.shown.tolist(), *range(units, units + len(others))],
        "aliases": [*network.aliases, *(each.aliases for each in others)],
    }
    for name in ("importance", "spread", "adjusted", "direction"):
        by_class = np.pad(getattr(importances, name), ((0, 0), (0, len(others))))
        if not np.isnan(by_class[0, 0]):
            columns[f"class{name.title()}"] = by_class.T.tolist()
            columns |= {} if name == "direction" else {name: by_class.mean(0).tolist()}
    for name, cells in content.details.astype(object).where(content.details.notna(), None).items():
        columns[to_camel(name)] = [cell.tolist() if isinstance(cell, np.ndarray) else cell for cell in cells]
    if "lead" in content.details:
        leads = content.details["lead"].tolist()
        effects = [int(each[lead]) for each, lead in zip(content.details["class_effect"], leads, strict=True)]
        moved = zip(effects, leads, columns["layer"], strict=True)
        columns["effect"] = effects
        columns["change"] = [content.info.change(way, lead) if way or layer else None for way, lead, layer in moved]
    rows = [
        {name: cell for name, cell in zip(columns, cells, strict=True) if cell is not None}
        for cells in zip(*columns.values(), strict=True)
    ]
    return list(zip(rows, (*network.represents, *(each.molecules for each in others)), strict=True))
