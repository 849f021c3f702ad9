"""Make a source from edges that belong to pathways, whichever files they came from."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import pyarrow as pa

from pathlens.errors import InputError
from pathlens.loaders.knowledge.hierarchy import build_hierarchy, memberships
from pathlens.values.knowledge import Knowledge

EDGE_COLUMNS = ["pathway", "source", "target", "directed", "type"]
_INHIBITS = "inhibit|repress|^-1$"
_ACTIVATES = "activat|stimulat|^expression|^[+]?1$"


def build_topologies(edges: pd.DataFrame, names: Mapping[str, str], origin: str, **about: str) -> Knowledge:
    """``edges`` has `EDGE_COLUMNS`, with molecule keys as ends. ``names`` may hold pathways without edges too."""
    if edges.empty:
        raise InputError(f"{origin} holds no edge between genes.")
    swap = (~edges["directed"] & (edges["source"] > edges["target"])).to_numpy()
    ends = {
        "source": edges["source"].where(~swap, edges["target"]),
        "target": edges["target"].where(~swap, edges["source"]),
    }
    edges = edges[EDGE_COLUMNS].assign(**ends).drop_duplicates()

    # One relationship for each distinct interaction, with a list of its pathways: a quarter of the rows.
    keys = EDGE_COLUMNS[1:]
    table = pa.Table.from_pandas(edges, preserve_index=False).sort_by(
        [(name, "ascending") for name in [*keys, "pathway"]]
    )
    grouped = table.group_by(keys, use_threads=False).aggregate([("pathway", "list")])
    interactions = (
        grouped.sort_by([(name, "ascending") for name in keys]).to_pandas().rename(columns={"pathway_list": "pathways"})
    )
    kinds = interactions["type"].str.lower()
    interactions["sign"] = np.select([kinds.str.contains(_INHIBITS), kinds.str.contains(_ACTIVATES)], [-1, 1], 0)

    members = pd.concat(
        [edges[[end, "pathway"]].drop_duplicates().set_axis(["key", "pathway"], axis=1) for end in ends]
    )
    ids = sorted({*names, *members["pathway"].unique()})
    pathways = pd.DataFrame({"id": ids, "name": [names.get(id_) or id_ for id_ in ids]})
    return build_hierarchy(pathways, None, memberships(members), interactions, **about)
