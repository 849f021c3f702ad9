"""The graphs of PathGNN. Cypher chooses the pathways and gathers their edges; this module numbers the nodes."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pathlens.cypher.graph import Graph
from pathlens.values.graphs import Lineage, PathwayGraph
from pathlens.values.knowledge import Source


def pathway_graphs(
    graph: Graph, source: Source, *, pathways: Sequence[str] | None, genes: tuple[int, int], binding: bool
) -> list[PathwayGraph]:
    """The graphs of the listed ``pathways``, or of all with so many ``genes``, by id.

    Parallel edges are merged, and a graph's nodes are the ends of its edges. With ``binding``, undirected edges
    count too, in both directions.
    """
    chosen = graph.read("choose_pathways", source=source.id, ids=pathways, least=genes[0], most=genes[1])
    wanted = {id_: index for index, (id_, _) in enumerate(chosen)}
    keys, sources, targets, directed, owners = graph.read(
        "pathway_edges", source=source.id, wanted=wanted, binding=binding
    )
    molecules, number = np.unique(np.array(keys, str), return_inverse=True)
    position = pd.Index(keys)
    counts = list(map(len, owners))
    edges = pd.DataFrame(
        {
            "pathway": np.fromiter((index for owner in owners for index in owner), int),
            "target": number[position.get_indexer(targets)].repeat(counts),
            "source": number[position.get_indexer(sources)].repeat(counts),
            "directed": np.array(directed, bool).repeat(counts),
        }
    )
    mirrored = edges[~edges["directed"]].rename(columns={"source": "target", "target": "source"})
    merged = pd.concat([edges, mirrored]).groupby(["pathway", "target", "source"], as_index=False)["directed"].any()
    bounds = merged["pathway"].searchsorted(np.arange(len(chosen) + 1))
    all_ends, all_directed = merged[["source", "target"]].to_numpy(), merged["directed"].to_numpy()
    graphs = []
    for (id_, name), first, last in zip(chosen, bounds, bounds[1:], strict=False):
        nodes, ends = np.unique(all_ends[first:last], return_inverse=True)
        named = tuple(molecules[nodes].tolist())
        graphs.append(PathwayGraph(id_, name, named, ends[:, 0], ends[:, 1], all_directed[first:last]))
    return graphs


def lineages(graph: Graph, hierarchy: Source, ids: Sequence[str]) -> dict[str, Lineage]:
    """Those of the pathways that the hierarchy has, and all their ancestors."""
    return {id_: Lineage(name, parents) for id_, name, parents in graph.read("lineages", source=hierarchy.id, ids=ids)}
