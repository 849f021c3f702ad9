"""The masks of a BINN. Cypher subsets, layers and rolls up; this module numbers what it returns."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
import pandas as pd

from pathlens.cypher.graph import Graph
from pathlens.cypher.sources import is_signed
from pathlens.errors import InputError, listing
from pathlens.values.knowledge import Feature, Source, pathway_key
from pathlens.values.network import Network
from pathlens.values.settings import Layering


def pathway_sizes(graph: Graph, source: Source) -> dict[str, int]:
    """The number of genes of each pathway, measured or not."""
    return dict(graph.read("pathway_sizes", source=source.id))


def layerize(
    graph: Graph, source: Source, features: Sequence[Feature], layers: int, layering: Layering, *, outside: bool = False
) -> Network:
    """The network of ``layers`` hidden layers over the features that reach a pathway, and if asked those ``outside``.

    Inputs are ordered by their molecules, so neither the order of the rows nor the kind of their identifiers
    changes the arrays.
    """
    ordered = sorted(features, key=lambda feature: (feature.molecules, feature.label))
    measured = {
        "molecules": [key for feature in ordered for key in feature.molecules],
        "rows": [row for row, feature in enumerate(ordered) for _ in feature.molecules],
    }
    units = graph.read(f"masks_{layering}", source=source.id, layers=layers, **measured)
    if not units:
        raise InputError(
            f"None of the {len(features):,} rows ({listing((feature.label for feature in features), 3)}) is in a "
            f"pathway of {source}. Expected UniProt accessions, gene symbols, Entrez or Ensembl gene ids. Probes "
            "and transcripts need a column of their genes; --id-column names the column to take. For another species "
            "than human, mouse and rat, run `pathlens load reactome --species NAME`."
        )
    unit_layers, ids, depths, names, members, feeds = zip(*units, strict=True)
    rows = [list(chain.from_iterable(groups)) for groups in members]
    member_rows = np.fromiter(chain.from_iterable(rows), int)
    used = np.arange(len(ordered)) if outside else np.unique(member_rows)
    inputs = tuple(ordered[row] for row in used)
    hidden = len(inputs) + np.arange(len(units))
    number = dict(zip(zip(unit_layers, ids, depths, strict=True), hidden.tolist(), strict=True))

    fed = [number[tuple(end)] for ends in feeds for end in ends]
    sources = np.concatenate([np.searchsorted(used, member_rows), hidden.repeat(list(map(len, feeds)))])
    targets = np.concatenate([hidden.repeat(list(map(len, rows))), np.array(fed, int)])
    count = len(inputs) + len(units)
    targets, sources = np.divmod(np.sort(pd.unique(targets * count + sources)), count)
    weights = None
    if is_signed(graph, source):
        given = {(row, id_): weight for row, id_, weight in graph.read("mask_weights", source=source.id, **measured)}
        edges = zip(used[sources].tolist(), (targets - len(inputs)).tolist(), strict=True)
        weights = np.array([given[row, ids[unit]] for row, unit in edges])
    return Network(
        inputs=inputs,
        ids=(*(feature.label for feature in inputs), *ids),
        names=(*(feature.name for feature in inputs), *names),
        represents=(
            *(feature.molecules for feature in inputs),
            *((pathway_key(source.id, id_),) for id_ in ids),
        ),
        layers=np.array([0] * len(inputs) + list(unit_layers)),
        depths=np.array([0] * len(inputs) + list(depths)),
        sources=sources,
        targets=targets,
        weights=weights,
    )
