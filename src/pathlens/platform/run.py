"""A stored run, as Python users hold it."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pathlens.cypher.runs import missing_run
from pathlens.errors import NotFoundError, listing
from pathlens.loaders.formats import Tabular
from pathlens.loaders.matrix import read_matrix
from pathlens.models.binn.learner import BinnLearner
from pathlens.models.objective import probabilities
from pathlens.platform.prediction import facing, scaled_inputs
from pathlens.platform.run_folder import RunFolder
from pathlens.platform.workspace import current

if TYPE_CHECKING:
    from pathlens.models.binn.module import Binn


class Run(RunFolder):
    """A run's folder with its tables and its model. None of this needs Neo4j."""

    def __repr__(self) -> str:
        return f"Run({self.name!r}: {self.info.model} for {self.info.target!r}, {self.info.samples} samples)"

    @property
    def name(self) -> str:
        return self.info.name

    @property
    def scores(self) -> pd.DataFrame:
        """A row for each metric of each model, in cross-validation (``cv``) and on the test cohort."""
        parts = {"cv": self.info.cv, "test": self.info.test}
        return pd.DataFrame([{"split": split} | asdict(score) for split, scores in parts.items() for score in scores])

    @property
    def features(self) -> pd.DataFrame:
        """Each row of the matrix, with what it matched or why it was not used."""
        return self.table("features")

    @property
    def samples(self) -> pd.DataFrame:
        """Each sample with its class, its fold and what the fold that held it out predicted."""
        return self.table("samples")

    @cached_property
    def learner(self) -> BinnLearner:
        return BinnLearner(self.network, len(self.info.classes), self.info.settings)

    def explain(self, samples: str | Sequence[str] | None = None) -> pd.DataFrame:
        """Signed attributions of training samples: a row per sample and class, a column per unit."""
        known = pd.Index(self.samples["sample"])
        names = list(known if samples is None else [samples] if isinstance(samples, str) else samples)
        if unknown := [name for name in names if name not in known]:
            raise NotFoundError(f"Run {self.name!r} has no sample {listing(unknown)}.")
        fitted, network = self.fitted, self.network
        x = fitted.inputs[known.get_indexer(names)]
        blocks = self.learner.explain(fitted.weights, x, fitted.inputs[fitted.background])
        return pd.DataFrame(
            np.concatenate([block.attributions for block in blocks]).reshape(-1, len(network.ids)),
            index=pd.MultiIndex.from_product([names, self.info.classes], names=["sample", "class"]),
            columns=pd.MultiIndex.from_arrays(
                [network.layers, network.ids, network.depths], names=["layer", "id", "depth"]
            ),
        )

    def to_torch(self, model: int = 0) -> "Binn":
        """One model of the ensemble as a torch module, which takes ``run.fitted.inputs``."""
        from pathlens.models.binn.module import Binn

        return Binn.from_weights(self.learner.wiring, self.fitted.weights, model)


def open_run(name: "str | Run") -> Run:
    """The workspace's run of that name."""
    if isinstance(name, Run):
        return name
    folders = {path.name: path for path in sorted(current().runs.glob("[!.]*"))}
    if name.strip() not in folders:
        raise missing_run(name, list(folders))
    return Run(folders[name.strip()])


def predict(run: str | Run, matrix: Tabular) -> pd.DataFrame:
    """Each sample's predicted class, and a column ``p_<class>`` for the probability of each."""
    run = open_run(run)
    source, classes = run.info.sources[0], run.info.classes
    given = facing(run.network, source, read_matrix(matrix))
    x = scaled_inputs(run.network, source, run.fitted.preprocessing, given)
    chances = probabilities(run.learner.loss, run.learner.outputs(run.fitted.weights, x))
    return pd.concat([pd.DataFrame({"sample": given.samples}), prediction_table(classes, chances)], axis=1)


def prediction_table(classes: Sequence[str], chances: np.ndarray) -> pd.DataFrame:
    table = pd.DataFrame(chances, columns=[f"p_{name}" for name in classes])
    table.insert(0, "prediction", np.array(classes)[chances.argmax(1)])
    return table
