"""Split samples so that classes stay balanced and a patient's samples stay together."""

import numpy as np

from pathlens.values.arrays import Ints


def assign_folds(strata: Ints, groups: Ints, folds: int, seed: tuple[int, ...]) -> Ints:
    """Each sample's fold. Patients are dealt out in random order, stratum by stratum.

    A patient belongs to the rarest stratum among their samples, so that rare classes reach every fold.
    """
    random = np.random.default_rng(seed)
    _, patient = np.unique(groups, return_inverse=True)
    _, stratum, sizes = np.unique(strata, return_inverse=True, return_counts=True)
    rarity = np.argsort(np.argsort(sizes, kind="stable"))[stratum]
    rarest = np.full(patient.max() + 1, len(sizes))
    np.minimum.at(rarest, patient, rarity)
    order = np.lexsort((random.random(len(rarest)), rarest))
    fold_of = np.empty(len(order), int)
    fold_of[order] = np.arange(len(order)) % folds
    return fold_of[patient]


def hold_out(
    rows: Ints, strata: Ints, groups: Ints, share: float, seed: tuple[int, ...], turn: int
) -> tuple[Ints, Ints]:
    """Split ``rows`` into training and validation samples. Successive turns validate on each patient."""
    parts = round(1 / share) if share else 0
    if not parts or len(np.unique(groups[rows])) < 2 * parts:
        return rows, rows[:0]
    validated = assign_folds(strata[rows], groups[rows], parts, (*seed, turn // parts)) == turn % parts
    return rows[~validated], rows[validated]
