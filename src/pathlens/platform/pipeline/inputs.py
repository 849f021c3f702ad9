"""Which rows of a cohort become a network's inputs, and why the others do not."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pathlens.errors import InputError, listing
from pathlens.loaders.genes.identifiers import why_unmatched
from pathlens.models.compute.parallel import strips
from pathlens.models.training.preprocessing import (
    CLINICAL,
    PAPER_MINIMUM,
    detected,
    is_linear,
    quantified_in_each_class,
    unusable_rows,
)
from pathlens.models.training.split import Samples
from pathlens.progress import note
from pathlens.values.cohort import Cohort, Matrix
from pathlens.values.network import Network
from pathlens.values.settings import Settings

USED = "used"


@dataclass(frozen=True)
class Rows:
    """The rows of all a cohort's matrices, with the reason why each one's values rule it out, if they do."""

    labels: list[str]
    reasons: list[str]

    @property
    def usable(self) -> list[str]:
        return [label for label, reason in zip(self.labels, self.reasons, strict=True) if not reason]


def scale_of(matrix: Matrix, settings: Settings) -> str:
    return matrix.scale if settings.scale == "auto" else settings.scale


def screen_rows(cohort: Cohort, settings: Settings) -> Rows:
    reasons: list[str] = []
    for matrix in cohort.matrices:
        values, scale = matrix.values, scale_of(matrix, settings)
        why = np.array(unusable_rows(values, scale, settings.min_detected), object)
        if (settings.model, settings.preparation, cohort.outcome.kind) == ("binn", "paper", "classes"):
            seen, known = detected(values, is_linear(values, scale)), cohort.outcome.known
            enough = quantified_in_each_class(seen[:, known], cohort.outcome.values[known].astype(int))
            why[~enough & (why == "")] = f"in fewer than {PAPER_MINIMUM} samples of a class"
        if (why != "").all():
            raise InputError(f"Every row of {matrix.origin} is {' or '.join(sorted(set(why)))}.")
        reasons += why.tolist()
    return Rows([label for matrix in cohort.matrices for label in matrix.features], reasons)


def account_for_rows(cohort: Cohort, rows: Rows, network: Network) -> pd.DataFrame:
    """A line for each row that was given: what it matched, or why it was not used."""
    inputs = {feature.label: feature for feature in network.inputs}
    counts = np.bincount(network.sources, minlength=len(inputs)).tolist()
    pathways = dict(zip(inputs, counts, strict=False))
    lines = [
        (
            label,
            inputs[label].name,
            ";".join(inputs[label].molecules),
            USED,
            "" if pathways[label] else why_unmatched(label),
        )
        if label in inputs
        else (label, "", "", reason or why_unmatched(label), "")
        for label, reason in zip(rows.labels, rows.reasons, strict=True)
    ]
    lines += [(label, "", "", why, "") for matrix in cohort.matrices for label, why in matrix.dropped]
    table = pd.DataFrame(lines, columns=["id", "name", "molecules", "status", "outside"])
    left_out = table["status"].str.partition(":")[0].value_counts().drop(USED)
    outside = f", {count:,} of them outside all pathways" if (count := (table["outside"] != "").sum()) else ""
    note(
        f"{len(inputs):,} of {len(table):,} rows are inputs of the network{outside}. "
        f"Left out: {listing((f'{n:,} {why}' for why, n in left_out.items()), 12)}."
    )
    return table


def samples_of(cohort: Cohort, rows: Rows, network: Network, settings: Settings) -> Samples:
    """The inputs' measurements in the network's order, then the covariates."""
    row_of = {label: row for row, label in enumerate(rows.labels)}
    chosen = np.array([row_of[feature.label] for feature in network.inputs])
    firsts = np.cumsum([0, *(len(matrix.features) for matrix in cohort.matrices)])
    blocks = np.searchsorted(firsts, chosen, "right") - 1
    values = np.empty((len(chosen) + len(cohort.clinical), len(cohort.samples)))
    values[len(chosen) :] = cohort.clinical
    for block, matrix in enumerate(cohort.matrices):
        here = np.flatnonzero(blocks == block)
        if not len(here):
            raise InputError(f"No row of {matrix.origin} reaches a pathway. Check its identifiers, or leave it out.")
        for few in strips(len(here), values.shape[1]):
            values[here[few]] = matrix.values[chosen[here[few]] - firsts[block]]
    blocks = np.append(blocks, np.full(len(cohort.clinical), CLINICAL))
    return Samples(
        values, blocks, tuple(scale_of(matrix, settings) for matrix in cohort.matrices), cohort.outcome, cohort.groups
    )
