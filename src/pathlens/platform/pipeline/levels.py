"""The normalised level of every row in every sample, for plots, hazard ratios and panels."""

import numpy as np

from pathlens.models.training.preprocessing import CLINICAL, logged_in_strips, rows_of, shifts_of
from pathlens.platform.pipeline.associate import Associations
from pathlens.platform.pipeline.build import Built
from pathlens.platform.pipeline.design import Plan
from pathlens.platform.pipeline.learn import Learnt
from pathlens.values.fitted import Levels


def levels_of(plan: Plan, associations: Associations, built: Built, learnt: Learnt) -> Levels:
    """An input is normalised as the network has it, and any other row as it was tested."""
    samples, inputs, own = learnt.split.samples, len(built.structure.network.inputs), len(learnt.fitted.inputs)
    logs, tested = np.empty((len(built.rows), own), np.float32), np.empty((inputs, samples.tested), np.float32)
    shifts, first = np.zeros((len(learnt.fitted.preprocessings), len(samples.groups))), 0
    for block, matrix in enumerate(plan.study.cohort.matrices):
        fitted, values = learnt.fitted.preprocessings[block], samples.values[rows_of(samples.blocks, block)]
        taken, rows = shifts_of(fitted, values), np.flatnonzero(samples.blocks == block)
        logs[rows], tested[rows] = np.split(logged_in_strips(fitted, values, taken), [own], axis=1)
        shifts[block] = taken - (fitted.level if fitted.counts else 0)
        places, fitted = built.rows[inputs:] - first, associations.normalisations[block]
        if len(here := np.flatnonzero((places >= 0) & (places < len(matrix.features)))):
            logs[inputs + here] = logged_in_strips(
                fitted, matrix.values[places[here]], shifts_of(fitted, matrix.values)
            )
        first += len(matrix.features)
    return Levels(logs, tested, samples.values[samples.blocks == CLINICAL], shifts)
