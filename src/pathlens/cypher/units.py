"""Write a run's units and edges. They may be too many for one transaction, and nothing reads them without their run."""

from collections.abc import Iterator, Sequence
from itertools import islice
from operator import methodcaller

import numpy as np
from pydantic.alias_generators import to_camel

from pathlens.cypher.graph import Graph
from pathlens.values.arrays import Floats, Ints
from pathlens.values.run import RunContent

_UNITS_AT_ONCE, _EDGES_AT_ONCE = 4000, 30_000


def write_units(graph: Graph, content: RunContent) -> None:
    network, signals, uid = content.network, content.signals.to_numpy(float), content.info.uid

    def write(query: str, rows: Iterator[object], size: int) -> None:
        while some := list(islice(rows, size)):
            graph.write(methodcaller("run", query, rows=some, uid=uid))

    write("create_units", _unit_rows(content), _UNITS_AT_ONCE)
    write("create_feeds", _edge_rows(network.sources, network.targets, content.importances.flow), _EDGES_AT_ONCE)
    if len(signals):
        rows = _edge_rows(signals[:, 0].astype(int), signals[:, 1].astype(int), signals[:, 2:].T)
        write("create_run_interactions", rows, _EDGES_AT_ONCE)


def delete_discarded(graph: Graph) -> None:
    """Delete the units of the runs that are gone."""
    while graph.write(methodcaller("run", "delete_discarded", first=_UNITS_AT_ONCE)):
        pass


def _edge_rows(sources: Ints, targets: Ints, flow: Floats) -> Iterator[tuple[object, ...]]:
    return zip(*(column.tolist() for column in (sources, targets, flow.mean(0), flow.T)), strict=True)


def _unit_rows(content: RunContent) -> Iterator[tuple[dict[str, object], tuple[str, ...]]]:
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
    rows = (
        {name: cell for name, cell in zip(columns, cells, strict=True) if cell is not None}
        for cells in zip(*columns.values(), strict=True)
    )
    return zip(rows, (*network.represents, *(each.molecules for each in others)), strict=True)
