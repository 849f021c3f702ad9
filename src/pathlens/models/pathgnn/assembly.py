"""From pathway graphs and a matrix's rows to what a PathGNN scores, and to the network that people explore."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from graphlib import TopologicalSorter

import numpy as np
import pandas as pd

from pathlens.errors import InputError
from pathlens.values.arrays import Bools, Floats, Ints
from pathlens.values.graphs import Lineage, PathwayGraph, Topology
from pathlens.values.knowledge import Feature, pathway_key
from pathlens.values.network import Network
from pathlens.values.settings import Settings


@dataclass(frozen=True)
class Measured:
    """A pathway's graph as it is scored, with the rows that measure each node."""

    whole: PathwayGraph
    rows: tuple[tuple[int, ...], ...]
    sources: Ints
    targets: Ints
    directed: Bools
    measured_edges: int

    @property
    def content(self) -> object:
        return self.rows, self.sources.tobytes(), self.targets.tobytes()


def measure_graphs(graphs: Sequence[PathwayGraph], features: Sequence[Feature], settings: Settings) -> list[Measured]:
    """The graphs with enough measured genes, reduced to those unless the others are imputed."""
    rows_of: dict[str, tuple[int, ...]] = {}
    for row, feature in enumerate(features):
        for key in feature.molecules:
            rows_of[key] = (*rows_of.get(key, ()), row)
    measured, most = [], 0
    for graph in graphs:
        seen = np.array([key in rows_of for key in graph.molecules], bool)
        most = max(most, seen.sum())
        if seen.sum() >= settings.min_measured:
            kept = seen | (settings.unmeasured == "impute")
            edges, number = kept[graph.sources] & kept[graph.targets], kept.cumsum() - 1
            rows = tuple(rows_of.get(graph.molecules[node], ()) for node in np.flatnonzero(kept))
            ends = number[graph.sources[edges]], number[graph.targets[edges]]
            measured.append(
                Measured(
                    graph, rows, *ends, graph.directed[edges], int((seen[graph.sources] & seen[graph.targets]).sum())
                )
            )
    if not measured:
        raise InputError(
            f"None of the {len(graphs):,} pathways has {settings.min_measured} measured genes; the best has {most}. "
            "Check the identifiers, or see --min-measured, --min-genes and --edges."
        )
    return measured


def assemble(
    measured: Sequence[Measured], features: Sequence[Feature], lineages: Mapping[str, Lineage], sources: Sequence[str]
) -> tuple[Network, Topology, pd.DataFrame]:
    """The network, its topology, and each scored unit's coverage. ``sources`` are the topologies' and the hierarchy's.

    Genes are layer 0 and scored pathways layer 1. Above lie their other ancestors, and last the roots among those.
    A scored pathway may feed another.
    """
    used = sorted({row for graph in measured for rows in graph.rows for row in rows})
    number = {row: index for index, row in enumerate(used)}
    inputs, scored = tuple(features[row] for row in used), {graph.whole.id: graph for graph in measured}
    parents = {id_: sorted(lineages[id_].parents) if id_ in lineages else [] for id_ in sorted({*scored, *lineages})}
    pathways = list(TopologicalSorter(parents).static_order())[::-1]
    unit = {id_: len(inputs) + index for index, id_ in enumerate(pathways)}
    edges = {(unit[id_], number[row]) for id_, graph in scored.items() for rows in graph.rows for row in rows}
    edges |= {(unit[parent], unit[id_]) for id_ in pathways for parent in parents[id_]}
    targets, edge_sources = np.array(sorted(edges)).T
    kinds = [0] * len(inputs) + [1 if id_ in scored else 2 if parents[id_] else 3 for id_ in pathways]
    names = [lineages[id_].name if id_ in lineages else scored[id_].whole.name for id_ in pathways]
    owners = [
        [source for source, has in zip(sources, (scored, lineages), strict=False) if id_ in has] for id_ in pathways
    ]
    network = Network(
        inputs=inputs,
        ids=(*(feature.label for feature in inputs), *pathways),
        names=(*(feature.name for feature in inputs), *names),
        represents=(
            *(feature.molecules for feature in inputs),
            *(
                tuple(pathway_key(source, id_) for source in own[::-1])
                for id_, own in zip(pathways, owners, strict=True)
            ),
        ),
        layers=np.unique(kinds, return_inverse=True)[1],
        depths=np.zeros(len(kinds), int),
        sources=edge_sources,
        targets=targets,
    )

    alike: dict[object, list[Measured]] = {}
    for graph in measured:
        alike.setdefault(graph.content, []).append(graph)
    unit_graphs, coverage = np.full(len(kinds), -1), {}
    for index, twins in enumerate(alike.values()):
        for graph in twins:
            unit_graphs[unit[graph.whole.id]] = index
            others = [twin.whole.id for twin in twins if twin is not graph]
            sizes = (
                sum(map(bool, graph.rows)),
                len(graph.whole.molecules),
                graph.measured_edges,
                len(graph.whole.sources),
            )
            coverage[unit[graph.whole.id]] = (*sizes, others or None)
    columns = ["measured_genes", "total_genes", "measured_edges", "total_edges", "same_as"]
    table = pd.DataFrame.from_dict(coverage, "index", columns=columns).astype(dict.fromkeys(columns[:4], "Int64"))
    return network, _side_by_side([twins[0] for twins in alike.values()], number, unit_graphs), table


def _side_by_side(graphs: list[Measured], number: dict[int, int], unit_graphs: Ints) -> Topology:
    starts = np.cumsum([0, *(len(graph.rows) for graph in graphs)])
    nodes = enumerate(rows for graph in graphs for rows in graph.rows)
    members = np.array([(node, number[row]) for node, rows in nodes for row in rows])
    return Topology(
        starts=starts,
        sources=np.concatenate([graph.sources + first for graph, first in zip(graphs, starts, strict=False)]),
        targets=np.concatenate([graph.targets + first for graph, first in zip(graphs, starts, strict=False)]),
        directed=np.concatenate([graph.directed for graph in graphs]),
        member_nodes=members[:, 0].copy(),
        member_inputs=members[:, 1].copy(),
        unit_graphs=unit_graphs,
    )


def gene_edges(topology: Topology, only: int | None = None) -> pd.DataFrame:
    """Every scored edge between two inputs, or those of ``only`` one graph: graph, source, target and directed."""
    members = pd.DataFrame({"node": topology.member_nodes, "input": topology.member_inputs})
    graph = np.searchsorted(topology.starts, topology.sources, "right") - 1
    edges = pd.DataFrame(
        {"graph": graph, "directed": topology.directed, "from": topology.sources, "to": topology.targets}
    )
    edges = edges if only is None else edges[graph == only]
    for node, end in (("from", "source"), ("to", "target")):
        edges = edges.merge(members.set_axis([node, end], axis=1), on=node).drop(columns=node)
    return edges[edges["source"] != edges["target"]].drop_duplicates(["graph", "source", "target"])


def signal_flows(network: Network, topology: Topology, flow: Floats) -> pd.DataFrame:
    """The directed edges between inputs, with a column of flows for each class.

    In a pathway, an edge weighs the geometric mean of its two genes' flows into that pathway; pathways add up.
    """
    edges = gene_edges(topology).query("directed")
    scored = np.flatnonzero(topology.unit_graphs >= 0)
    _, firsts, names = np.unique(topology.unit_graphs[scored], return_index=True, return_counts=True)
    units, keys = (
        scored[firsts][edges["graph"]] * len(network.ids),
        network.targets * len(network.ids) + network.sources,
    )
    ends = [flow[:, np.searchsorted(keys, units + edges[end].to_numpy())] for end in ("source", "target")]
    weights = pd.DataFrame((np.sqrt(ends[0] * ends[1]) * names[edges["graph"]]).T).rename(columns=str)
    return (
        weights.groupby([edges["source"].to_numpy(), edges["target"].to_numpy()])
        .sum()
        .rename_axis(["source", "target"])
        .reset_index()
    )
