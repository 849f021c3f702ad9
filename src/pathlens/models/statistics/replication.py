"""Does what one cohort supports hold in a second?"""

import numpy as np
import pandas as pd
from scipy import special

from pathlens.models.statistics.enrichment import pathway_p
from pathlens.models.statistics.false_discovery import benjamini_hochberg
from pathlens.values.network import SUPPORTED
from pathlens.values.validation import Replication


def replicate(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    """The supported rows of ``first``, each with its effect and q in ``second``, if it was tested there.

    Both have a row for each node and contrast, with ``kind``, ``key``, ``output``, ``effect``, ``z`` and ``q``.
    Only what the first supports is asked of the second, so its q is corrected over those alone.
    """
    keys = ["kind", "key", "output"]
    tested = second.dropna(subset="z").drop_duplicates(keys)[[*keys, "effect", "z"]]
    table = first[first["q"] < SUPPORTED].merge(tested, "left", keys, suffixes=("", "_second"))
    z, is_pathway = table["z_second"].to_numpy(float), (table["kind"] == "pathway").to_numpy()
    p, q = np.where(is_pathway, pathway_p(z), 2 * special.ndtr(-z)), np.empty(len(z))
    for inside in (is_pathway, ~is_pathway):
        q[inside] = benjamini_hochberg(p[inside])
    holds = (q < SUPPORTED) & (table["effect"] * table["effect_second"] >= 0)
    table = table.assign(second_effect=table["effect_second"].astype("Int64"), second_q=q)
    table["replicates"] = holds.astype("boolean").mask(np.isnan(q))
    table = table.sort_values(["finding", "kind", "z"], ascending=[False, True, False], kind="stable")
    columns = ["kind", "id", "name", "finding", "contrast", "effect", "q", "second_effect", "second_q", "replicates"]
    return table[columns].reset_index(drop=True)


def count_replicated(table: pd.DataFrame) -> Replication:
    molecules, findings = (table["replicates"][rows] for rows in (table["kind"] == "molecule", table["finding"]))
    return Replication(int(molecules.count()), int(molecules.sum()), int(findings.count()), int(findings.sum()))
