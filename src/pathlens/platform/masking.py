"""From a matrix's rows to a BINN's network."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from pathlens.cypher.masks import layerize
from pathlens.loaders.formats import Tabular
from pathlens.loaders.identifiers import describe_feature
from pathlens.loaders.matrix import read_matrix
from pathlens.platform.knowledge import choose_source
from pathlens.platform.workspace import current
from pathlens.values.knowledge import Source
from pathlens.values.network import Network
from pathlens.values.options import refuse_others, take
from pathlens.values.reading import Reading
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


def masks(
    matrix: Tabular, *, layers: int = 4, layering: str = "complete", source: str | None = None, **options: Any
) -> Masks:
    """The network for every row of a matrix, whatever its values. Options: those for reading a matrix."""
    settings, reading = choose_settings(layers=layers, layering=layering), take(Reading, options)
    refuse_others(options, Reading)
    given = read_matrix(matrix, reading)
    return Masks(*build_network(given.features, source, settings), len(given.features) + len(given.dropped))


def build_network(labels: Sequence[str], source: str | None, settings: Settings) -> tuple[Network, Source]:
    used = choose_source(source, labels)
    features = [describe_feature(label, used.namespaces) for label in labels]
    # Sets with no hierarchy make one layer; more would only be copies.
    settings = replace(settings, layers=1, layering="complete") if used.depth == 1 else settings
    return layerize(current().graph, used, features, settings.layers, settings.layering), used
