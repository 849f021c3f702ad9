"""What a run says of each sample, whether it trained on it or not."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pathlens.models.training.calibration import calls
from pathlens.values.arrays import Floats
from pathlens.values.cohort import Cohort, Kind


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


def batches_in(samples: pd.DataFrame) -> Floats | None:
    """Indicators ``[training sample, column]`` of the batches in a table of samples, if it has any.

    Sites are none of them: each is left out whole, so no model can learn it.
    """
    trained = samples[samples["split"] != "test"] if "split" in samples else samples
    names = [name for name in trained if name.startswith("batch:") and not trained[name].equals(trained.get("site"))]
    return pd.get_dummies(trained[names], dtype=float).to_numpy() if names else None


def batch_table(cohort: Cohort) -> pd.DataFrame:
    """Each sample's batches, and its site."""
    columns = {f"batch:{each.name}": np.take(each.levels, each.numbers) for each in cohort.batches}
    return pd.DataFrame(columns | ({"site": np.take(sites.levels, sites.numbers)} if (sites := cohort.sites) else {}))
