"""From a matrix's rows to a BINN's network."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pathlens.cypher.masks import layerize
from pathlens.loaders.formats import Tabular
from pathlens.loaders.identifiers import describe_feature, recognised
from pathlens.loaders.matrix import read_matrix, settled
from pathlens.platform.knowledge import choose_source
from pathlens.platform.workspace import current
from pathlens.values.knowledge import Source
from pathlens.values.network import Network
from pathlens.values.settings import Settings, choose_settings


@dataclass(frozen=True)
class Masks:
    """A network, the source that it came from, and the number of rows that were given."""

    network: Network
    source: Source
    given: int

    @property
    def edges(self) -> pd.DataFrame:
        """Every edge, with the layer that it leaves. A copy carries its pathway's id."""
        ids, network = np.array(self.network.ids, object), self.network
        columns = {
            "layer": network.layers[network.sources],
            "source": ids[network.sources],
            "target": ids[network.targets],
        }
        return pd.DataFrame(columns).sort_values(list(columns), ignore_index=True)


def masks(matrix: Tabular, *, layers: int = 4, layering: str = "complete", source: str | None = None) -> Masks:
    """The network for every row of a matrix, whatever its values."""
    settings = choose_settings(layers=layers, layering=layering)
    given = read_matrix(matrix)
    if recognised(given.samples) > max(2 * recognised(given.features), 0.5):
        given = given.transposed()
    network, used = build_network(settled(given).features, source, settings)
    return Masks(network, used, len(given.features))


def build_network(labels: Sequence[str], source: str | None, settings: Settings) -> tuple[Network, Source]:
    used = choose_source(source, labels)
    features = [describe_feature(label, used.namespaces) for label in labels]
    return layerize(current().graph, used, features, settings.layers, settings.layering), used
