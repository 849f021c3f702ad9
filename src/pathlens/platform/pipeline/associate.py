"""Associate: how each input's level differs with the outcome."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pathlens.models.statistics.biomarkers import differential_expression
from pathlens.models.training.ensembles import contrasts
from pathlens.models.training.preprocessing import CLINICAL, logged
from pathlens.platform.pipeline.build import Built
from pathlens.platform.pipeline.learn import Learnt
from pathlens.values.arrays import Floats
from pathlens.values.cohort import contrast_name


@dataclass(frozen=True)
class Associations:
    """``tests`` has a row per input and contrast, and ``levels`` is ``[input, sample]``."""

    tests: pd.DataFrame
    levels: Floats


def associate(built: Built, learnt: Learnt) -> Associations:
    split, inputs = learnt.split, len(built.structure.network.inputs)
    samples, rows, outcome = split.samples, split.trains[-1], split.samples.outcome
    levels = np.empty((inputs, len(learnt.fitted.inputs)), np.float32)
    for block, fitted in enumerate(learnt.fitted.preprocessings[:CLINICAL]):
        values = samples.values[samples.blocks == block, : levels.shape[1]]
        levels[samples.blocks[:inputs] == block] = logged(fitted, values)
    logs, classes = levels[:, rows].astype(np.float64), outcome.classes if outcome.kind == "classes" else ()
    seen = ~np.isnan(logs)
    detection = {f"detected:{name}": seen[:, outcome.values[rows] == at].mean(1) for at, name in enumerate(classes)}
    tables = []
    for index in [1] if len(classes) == 2 else range(len(outcome.classes)):
        contrast = (outcome.values[rows] == index).astype(float) if classes else contrasts(split)[:, 0]
        tested = differential_expression(logs, contrast, split.clinical(split.final)[rows], samples.groups[rows])
        about = {"input": range(inputs), "output": index, "contrast": contrast_name(outcome.classes, index)}
        tables.append(pd.DataFrame(about).join(tested).assign(**detection or {"detected": seen.mean(1)}))
    return Associations(pd.concat(tables, ignore_index=True), levels)
