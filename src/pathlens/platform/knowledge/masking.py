"""From a matrix's rows to a BINN's network."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

from pathlens.cypher.masks import layerize, pathway_sizes
from pathlens.loaders.genes.identifiers import describe_feature
from pathlens.loaders.tables.formats import Tabular
from pathlens.loaders.tables.matrix import read_matrix
from pathlens.platform.knowledge.sources import choose_source
from pathlens.platform.store.workspace import current
from pathlens.values.knowledge import Source
from pathlens.values.network import Network
from pathlens.values.options import Arguments, same_as, take, takes
from pathlens.values.reading import Reading
from pathlens.values.settings import Layering, Naming, Settings, choose_settings


@dataclass(frozen=True)
class Masks:
    """A network, the source that it came from, and the number of rows that were given."""

    network: Network
    source: Source
    given: int

    @property
    def edges(self) -> pd.DataFrame:
        """Every edge, with the layer that it leaves and a signed source's weight. A copy carries its pathway's id."""
        ids, network = np.array(self.network.ids, object), self.network
        columns = {
            "layer": network.layers[network.sources],
            "source": ids[network.sources],
            "target": ids[network.targets],
        } | ({} if network.weights is None else {"weight": network.weights})
        return pd.DataFrame(columns).sort_values(list(columns), ignore_index=True)


@dataclass(frozen=True)
class _Masking(Reading, Arguments):
    matrix: Tabular
    _: KW_ONLY
    layers: int = same_as(Settings, "layers")
    layering: Layering = same_as(Settings, "layering")
    source: str | None = same_as(Naming, "source")


@takes(_Masking)
def masks(asked: _Masking) -> Masks:
    """Have Cypher make a BINN's masks for every row of a matrix, whatever its values.

    Parameters
    ----------
    matrix
        The measurements: a path, a DataFrame or AnnData.

    Returns
    -------
    The `network`, its `source`, the number of rows `given`, and a table of its `edges`.

    Examples
    --------
    >>> edges = pathlens.masks(pathlens.demo_cohort()[0], layering="paper", layers=2).edges
    >>> "R-HSA-9006931" in set(edges.query("source == 'ESR1'")["target"])
    True
    """
    settings, given = choose_settings(**asked.given), read_matrix(asked.matrix, take(Reading, asked.given))
    return Masks(*build_network(given.features, asked.source, settings), len(given.features) + len(given.dropped))


def build_network(
    labels: Sequence[str], source: str | None, settings: Settings, *, outside: bool = False
) -> tuple[Network, Source]:
    used = choose_source(source, labels)
    features = [describe_feature(label, used.namespaces) for label in labels]
    # The paper's steps need a hierarchy. Without one, both layerings come to one layer of sets.
    layering = "complete" if used.depth == 1 else settings.layering
    return layerize(current().graph, used, features, settings.layers, layering, outside=outside), used


@lru_cache(16)
def genes_of(source: Source) -> dict[str, int]:
    """The number of genes of each pathway. A source never changes."""
    return pathway_sizes(current().graph, source)
