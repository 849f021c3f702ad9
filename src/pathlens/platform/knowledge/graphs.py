"""Pathway graphs from Neo4j, and a PathGNN's network from them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypeAlias

import pandas as pd

from pathlens.cypher.graphs import lineages, pathway_graphs
from pathlens.errors import InputError, listing
from pathlens.loaders.files import read_text
from pathlens.loaders.genes.identifiers import describe_feature
from pathlens.models.pathgnn.assembly import assemble, measure_graphs
from pathlens.platform.knowledge.sources import choose_source, hierarchy_for
from pathlens.platform.store.workspace import current
from pathlens.progress import note
from pathlens.values.graphs import PathwayGraph, Topology
from pathlens.values.knowledge import Source
from pathlens.values.network import Network
from pathlens.values.options import Arguments, same_as, takes
from pathlens.values.settings import Naming, Settings, choose_settings

if TYPE_CHECKING:
    from torch_geometric.data import Batch, Data

Pathways: TypeAlias = str | PathLike[str] | Sequence[str] | None
"""Pathway ids, or a file that has them in any column, or ids joined by commas."""


class Graphs(list[PathwayGraph]):
    """Pathway graphs, by id."""

    def to_data(self) -> list["Data"]:
        """As PyTorch Geometric objects."""
        from pathlens.models.pathgnn.geometric import to_data

        return [to_data(graph) for graph in self]

    def to_batch(self) -> "Batch":
        from pathlens.models.pathgnn.geometric import to_batch

        return to_batch(self)


@dataclass(frozen=True, kw_only=True)
class _Choice(Arguments):
    pathways: Pathways = None
    source: str | None = same_as(Naming, "source")
    min_genes: int = same_as(Settings, "min_genes")
    max_genes: int = same_as(Settings, "max_genes")
    edges: Literal["directed", "all"] = same_as(Settings, "edges")


@takes(_Choice)
def graphs(asked: _Choice) -> Graphs:
    """Have Cypher make PathGNN's graphs from a loaded source of topologies.

    Parameters
    ----------
    pathways
        Ids, or a file of them, whatever their size. Left out: all within the bounds.

    Returns
    -------
    A list of graphs. Its `to_data` and `to_batch` give PyTorch Geometric objects.

    Examples
    --------
    >>> [graph.name for graph in pathlens.graphs(pathways=["R-HSA-8963899"])]
    ['Plasma lipoprotein remodeling']
    """
    source = choose_source(asked.source, [], topologies=True)
    return Graphs(_fetch(source, asked.pathways, choose_settings(**asked.given)))


def _fetch(source: Source, pathways: Pathways, settings: Settings) -> list[PathwayGraph]:
    in_file = isinstance(pathways, PathLike) or (isinstance(pathways, str) and Path(pathways[:255]).is_file())
    if isinstance(pathways, str | PathLike):
        cells = re.split(r"[\t\r\n,;]", read_text(Path(pathways)) if in_file else str(pathways))
        pathways = [cell.strip(' "') for cell in cells]
    ids = None if pathways is None else list(dict.fromkeys(filter(None, pathways)))
    bounds = settings.min_genes, settings.max_genes
    fetched = pathway_graphs(current().graph, source, pathways=ids, genes=bounds, binding=settings.edges == "all")
    if not fetched:
        asked = (
            f"{bounds[0]} to {bounds[1]} genes (--min-genes, --max-genes)"
            if ids is None
            else f"the id {listing(ids, 3)}"
        )
        raise InputError(f"No pathway of {source} has {asked}.")
    # A file may have other columns too, so only what looks like the ids that were found can be missed.
    like = [id_ for id_ in ids or () if not in_file or (id_[:3] == fetched[0].id[:3] and " " not in id_)]
    if absent := sorted(set(like) - {graph.id for graph in fetched}):
        note(f"{source} lacks {len(absent):,} of the listed pathways: {listing(absent, 5)}.")
    return fetched


def build_topology(
    labels: Sequence[str], source: str | None, pathways: Pathways, settings: Settings
) -> tuple[Network, Topology, pd.DataFrame, tuple[Source, ...]]:
    """What `assemble` gives, and the sources: the topologies', then the hierarchy's if there is one."""
    used = choose_source(source, labels, topologies=True)
    features = sorted(
        (describe_feature(label, used.namespaces) for label in labels), key=lambda each: (each.molecules, each.label)
    )
    whole = _fetch(used, pathways, settings)
    measured = measure_graphs(whole, features, settings)
    hierarchy = hierarchy_for(used, [graph.whole.id for graph in measured])
    above = {} if hierarchy is None else lineages(current().graph, hierarchy, [graph.whole.id for graph in measured])
    sources = (used, hierarchy) if hierarchy and above else (used,)
    network, topology, coverage = assemble(measured, features, above, [each.id for each in sources])
    note(
        f"{len(measured):,} of {len(whole):,} pathways have at least {settings.min_measured} measured genes; "
        f"{len(topology.starts) - 1:,} of their graphs are distinct, with {topology.starts[-1]:,} nodes and "
        f"{len(topology.sources):,} edges."
    )
    return network, topology, coverage, sources
