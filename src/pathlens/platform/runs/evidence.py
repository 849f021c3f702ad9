"""What stored runs say beyond their nodes: whether one's findings hold in another, and survival by predicted risk."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pathlens.errors import InputError, NotFoundError, listing
from pathlens.loaders.cohort.columns import class_key
from pathlens.loaders.tables.table import canonical
from pathlens.models.statistics.constants import LEAST_MEMBERS
from pathlens.models.statistics.replication import replicate
from pathlens.models.statistics.survival import Halves
from pathlens.platform.store.run_folder import RunFolder
from pathlens.values.cohort import contrast_name
from pathlens.values.knowledge import Feature
from pathlens.values.network import Network
from pathlens.values.survival import Survival


def evidence_table(
    network: Network, others: Sequence[Feature], details: pd.DataFrame, classes: tuple[str, ...]
) -> pd.DataFrame:
    """A row for each tested node and class, from a run's ``details``. Molecules are known by their genes and site."""
    features, units = (*network.inputs, *others), network.shown_pathways
    units = units[details["measured_genes"].to_numpy(float, na_value=0)[units] >= LEAST_MEMBERS]
    nodes = [*range(len(network.inputs)), *range(len(network.ids), len(details)), *units]
    described = pd.DataFrame(
        [("molecule", each.label, each.name, canonical(each.name)) for each in features]
        + [("pathway", network.ids[unit], network.names[unit], network.ids[unit]) for unit in units],
        columns=["kind", "id", "name", "key"],
    )
    values = {name: np.array(details[f"class_{name}"][nodes].tolist()) for name in ("effect", "z", "q")}
    ranks, groups = (
        np.array([[0] * len(classes) if each is None else each for each in details[name][nodes]])
        for name in ("class_rank", "class_group")
    )
    leads = (ranks > 0) & (ranks == groups)
    return pd.concat(
        described.assign(output=class_key(name), contrast=contrast_name(classes, at), finding=leads[:, at]).assign(
            **{column: each[:, at] for column, each in values.items()}
        )
        for at, name in enumerate(classes)
    )


def replication_table(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    """Of two `evidence_table`s. Classes are matched by name; a number or a time has one, whatever its name."""
    own, theirs = first["output"].unique(), second["output"].unique()
    if len(own) == len(theirs) == 1:
        second = second.assign(output=own[0])
    elif not set(own) & set(theirs):
        raise InputError(f"The two cohorts share no class: one has {listing(own)}, the other {listing(theirs)}.")
    return replicate(first[first["output"] == own[1]] if len(own) == 2 else first, second)


def compare_runs(first: RunFolder, second: RunFolder) -> pd.DataFrame:
    for run in (first, second):
        if run.info.tested_attributions or not run.info.supported:
            cause = "is of an older method" if run.info.tested_attributions else "was made with --permutations 0"
            raise NotFoundError(f"Run {run.info.name!r} {cause}, and has no evidence to replicate. Train it again.")
    return replication_table(
        *(evidence_table(run.network, run.others, run.details, run.info.classes) for run in (first, second))
    )


def risk_curves(run: RunFolder) -> Survival | None:
    """The half with the higher risk against the rest, each patient as predicted by the fold that left them out."""
    samples = run.table("samples")
    if "time" not in samples:
        return None
    own = (samples["split"] != "test").to_numpy()
    columns = (samples[name].to_numpy()[own] for name in ("fold", "patient", "time", "event"))
    output = run.info.classes.index("short") if run.info.kind == "classes" else 0
    return Halves.of(run.held_out.predictions[0, own, output, None], *columns).with_curves()[0]
