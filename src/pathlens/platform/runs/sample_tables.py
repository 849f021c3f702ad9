"""What a run says of each sample, whether it trained on it or not."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pathlens.models.training.calibration import calls
from pathlens.values.arrays import Floats
from pathlens.values.cohort import Kind


def activities_of(findings: pd.DataFrame, x: Floats) -> Floats:
    """``[sample, finding]`` from scaled inputs, for findings with their ``inputs`` and ``weights``."""
    pairs = zip(findings["inputs"], findings["weights"], strict=True)
    return np.reshape([x[:, np.array(inputs, int)] @ np.array(weights) for inputs, weights in pairs], (-1, len(x))).T


def prediction_table(kind: Kind, classes: Sequence[str], predicted: Floats, priors: Floats) -> pd.DataFrame:
    if kind != "classes":
        return pd.DataFrame({"prediction": predicted[:, 0]})
    table = pd.DataFrame(predicted, columns=[f"p_{name}" for name in classes])
    table.insert(0, "prediction", np.array(classes)[calls(predicted, priors)])
    return table
