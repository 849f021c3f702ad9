"""Write runs into the graph, list them, choose the active one and delete them."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import pyarrow as pa
from pydantic.alias_generators import to_camel

from pathlens.cypher.graph import Graph, Transaction
from pathlens.errors import NotFoundError, listing
from pathlens.values.arrays import Floats, Ints
from pathlens.values.run import RunContent, RunInfo
from pathlens.values.stored import adapter

_INFO = adapter(RunInfo)
_parsed = lru_cache(256)(_INFO.validate_json)


def list_runs(graph: Graph, first: int = 1_000_000, offset: int = 0) -> list[RunInfo]:
    """The newest first."""
    return [_parsed(record) for record in graph.read("runs", first=first, offset=offset)]


def run_uids(graph: Graph) -> dict[str, str]:
    """Each run's uid by its name, the newest first."""
    return dict(graph.read("run_uids"))


def active_run(graph: Graph) -> str | None:
    return graph.read("active_run")


def find_run(graph: Graph, name: str | None) -> RunInfo:
    """The run of that name, or the active one."""
    record = graph.read("run", name=(active_run(graph) or "") if name is None else name.strip())
    if record is None:
        raise missing_run(name, list(run_uids(graph)))
    return _parsed(record)


def missing_run(name: str | None, names: Sequence[str]) -> NotFoundError:
    if not names:
        return NotFoundError("There is no run yet. `pathlens train` or `pathlens demo` makes one.")
    return NotFoundError(f"There is no run {name!r}. Runs: {listing(names, 20)}.")


def write_run(graph: Graph, content: RunContent, *, activate: bool) -> None:
    """Write a run in one transaction, in place of any run of its name."""
    info, network, signals = content.info, content.network, content.signals.to_numpy(float)
    properties = {name: getattr(info, name) for name in ("name", "uid", "created", "model", "target", "classes")}
    properties["record"] = _INFO.dump_json(info).decode()
    units, edges = _unit_rows(content), _edge_rows(network.sources, network.targets, content.importances.flow)
    interactions = (
        _edge_rows(signals[:, 0].astype(int), signals[:, 1].astype(int), signals[:, 2:].T) if len(signals) else []
    )

    def work(transaction: Transaction) -> None:
        was_active = transaction.run("active_run") == info.name
        _discard(transaction, info.name)
        transaction.run("create_run", run=properties, sources=[source.id for source in info.sources])
        transaction.run_batches("create_units", units, run=info.name, uid=info.uid)
        transaction.run_batches("create_feeds", edges, uid=info.uid)
        transaction.run_batches("create_run_interactions", interactions, uid=info.uid)
        if activate or was_active:
            _activate(transaction, info.name)
        # Last, since each index lookup copies the set of all nodes that its transaction has deleted.
        transaction.run("delete_discarded")

    graph.write(work)


def use_run(graph: Graph, name: str) -> None:
    """Put that run's importances on the molecule and pathway nodes."""

    def work(transaction: Transaction) -> None:
        if name not in (names := [name for name, _ in transaction.run("run_uids")]):
            raise missing_run(name, names)
        _activate(transaction, name)

    graph.write(work)


def delete_run(graph: Graph, name: str) -> None:
    """Delete a run. If it was active, the newest of the others becomes so."""

    def work(transaction: Transaction) -> None:
        _discard(transaction, name)
        transaction.run("delete_discarded")
        if transaction.run("active_run") is None and (others := transaction.run("run_uids")):
            _activate(transaction, others[0][0])

    graph.write(work)


def _activate(transaction: Transaction, name: str) -> None:
    transaction.run("clear_active")
    transaction.run("set_active", run=name)


def _discard(transaction: Transaction, name: str) -> None:
    if transaction.run("active_run") == name:
        transaction.run("clear_active")
    transaction.run("discard_run", run=name)


def _edge_rows(sources: Ints, targets: Ints, flow: Floats) -> list[tuple[object, ...]]:
    return list(zip(*(column.tolist() for column in (sources, targets, flow.mean(0), flow.T)), strict=True))


def _unit_rows(content: RunContent) -> list[tuple[dict[str, object], tuple[str, ...]]]:
    """Each unit's properties, and the keys of what it represents."""
    network, found = content.network, content.importances
    pathways = zip(network.ids[len(network.inputs) :], network.names[len(network.inputs) :], strict=True)
    columns: dict[str, Sequence[object]] = {
        "index": range(len(network.ids)),
        "id": network.ids,
        "name": network.names,
        "layer": network.layers.tolist(),
        "depth": network.depths.tolist(),
        "node": network.shown.tolist(),
        "aliases": [
            *(feature.aliases for feature in network.inputs),
            *([" ".join(name.lower().split()) for name in names] for names in pathways),
        ],
        "classDirection": found.direction.T.tolist(),
        "classEffect": found.effect.T.tolist(),
    }
    values = {
        name: (getattr(found, name).mean(0), getattr(found, name)) for name in ("importance", "spread", "adjusted")
    }
    if content.evidence is not None:
        values |= {name: (rows[-1], rows[:-1]) for name, rows in vars(content.evidence).items()}
    for name, (overall, by_class) in values.items():
        if not np.isnan(overall).all():
            columns[name], columns[f"class{name.title()}"] = overall.tolist(), by_class.T.tolist()
    columns |= {
        to_camel(name): cells
        for name, cells in pa.Table.from_pandas(content.details, preserve_index=False).to_pydict().items()
    }
    rows = [
        {name: cell for name, cell in zip(columns, cells, strict=True) if cell is not None}
        for cells in zip(*columns.values(), strict=True)
    ]
    return list(zip(rows, network.represents, strict=True))
