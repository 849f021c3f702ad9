"""A stored run, as Python users hold it."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pathlens.cypher.runs import missing_run
from pathlens.errors import InputError, NotFoundError, PathlensError, listing
from pathlens.loaders.cohort import aligned
from pathlens.loaders.covariates import encode_covariates
from pathlens.loaders.formats import Tabular
from pathlens.loaders.matrix import read_matrix
from pathlens.loaders.sheets import locate, read_sheet
from pathlens.models.objective import predictions
from pathlens.models.preprocessing import CLINICAL, prepare_blocks
from pathlens.platform.learners import make_learner
from pathlens.platform.prediction import input_values, match_rows
from pathlens.platform.run_folder import RunFolder
from pathlens.platform.workspace import current
from pathlens.values.arrays import Floats
from pathlens.values.cohort import Kind, Matrix
from pathlens.values.options import refuse_others, take
from pathlens.values.reading import Reading

if TYPE_CHECKING:
    import shap
    import torch

    from pathlens.models.binn.learner import BinnLearner
    from pathlens.models.pathgnn.learner import PathGnnLearner


class Run(RunFolder):
    """A run's folder with its tables and its model. None of this needs Neo4j."""

    def __repr__(self) -> str:
        return f"Run({self.name!r}: {self.info.model} for {self.info.target!r}, {self.info.cv.samples} samples)"

    @property
    def name(self) -> str:
        return self.info.name

    @property
    def scores(self) -> pd.DataFrame:
        """A row for each metric of each model, in cross-validation (``cv``) and on the test cohort."""
        parts = {"cv": self.info.cv, "test": self.info.test}
        return pd.DataFrame(
            [{"split": split} | asdict(score) for split, part in parts.items() if part for score in part.scores]
        )

    @property
    def features(self) -> pd.DataFrame:
        """Each row of the matrix, with what it matched or why it was not used."""
        return self.table("features")

    @property
    def samples(self) -> pd.DataFrame:
        """Each sample with its outcome, its fold and what the fold that held it out predicted."""
        return self.table("samples")

    @property
    def biomarkers(self) -> pd.DataFrame:
        """Each input and contrast: importance and evidence beside fold change, its q, the DE score and detection."""
        return self.table("biomarkers").drop(columns="input")

    @property
    def units(self) -> pd.DataFrame:
        """Each unit over all classes. People see those that are ``shown``: one for each input and pathway."""
        network, found, evidence = self.network, self.importances, self.evidence
        columns = {"id": network.ids, "name": network.names, "layer": network.layers, "depth": network.depths}
        values = {name: getattr(found, name).mean(0) for name in ("importance", "spread", "adjusted")}
        values |= {name: np.nan if evidence is None else getattr(evidence, name)[-1] for name in ("gain", "z", "q")}
        table = pd.DataFrame(columns | {"shown": network.shown == np.arange(len(network.ids))} | values)
        return table.join(self.table("details").drop(columns="survival", errors="ignore"))

    @cached_property
    def learner(self) -> "BinnLearner | PathGnnLearner":
        info, covariates = self.info, int((self.fitted.blocks == CLINICAL).sum())
        return make_learner(
            self.network, self.topology, covariates, info.kind, len(info.classes), replace(info.settings, device="cpu")
        )

    def check(self) -> None:
        """Read every part, and refuse parts that do not fit together: the kernels trust their indexes."""
        info, network, fitted, topology = self.info, self.network, self.fitted, self.topology
        units, inputs, outputs = len(network.ids), len(network.inputs), len(info.classes)
        steps = network.layers[network.targets] - network.layers[network.sources]
        fits = [
            (network.layers[:inputs] == 0).all()
            and network.layers.min() >= 0
            and network.layers.max() == len(info.layers),
            ((network.sources >= 0) & (network.sources < network.targets) & (network.targets >= inputs)).all(),
            (np.diff(network.targets) >= 0).all() and len(self.table("details")) == units,
            self.importances.importance.shape == (outputs, units)
            and self.importances.flow.shape == (outputs, len(steps)),
            self.evidence is None or self.evidence.q.shape == (outputs + 1, units),
            fitted.inputs.shape[1] == len(fitted.blocks) == inputs + (fitted.blocks == CLINICAL).sum(),
            len(self.samples) == len(self.held_out.folds) and self.levels.logs.shape == (inputs, len(fitted.inputs)),
            len(self.features) == info.features_given and len(self.biomarkers) >= inputs,
            all(array.dtype == np.float32 for array in (fitted.inputs, *vars(fitted.weights).values())),
        ]
        if topology is None:
            fits.append((steps == 1).all() and (np.diff(network.layers) >= 0).all())
        else:
            graphs = [np.searchsorted(topology.starts, ends, "right") for ends in (topology.sources, topology.targets)]
            inside = (graphs[0] == graphs[1]) & (graphs[0] > 0) & (graphs[0] < len(topology.starts))
            fits.append(
                topology.starts[0] == 0
                and (np.diff(topology.starts) > 0).all()
                and topology.starts[-1] < 1e7
                and inside.all()
            )
        if (
            not all(fits)
            or [array.shape[1:] for array in vars(fitted.weights).values()] != self.learner.weight_shapes()
        ):
            raise PathlensError(f"The parts of run {info.name!r} do not fit together.")

    def inputs_of(self, samples: str | Sequence[str] | None = None) -> pd.DataFrame:
        """The scaled inputs of some training samples, or of all."""
        known = pd.Index(self.samples["sample"][: len(self.fitted.inputs)])
        names = list(known if samples is None else [samples] if isinstance(samples, str) else samples)
        if unknown := [name for name in names if name not in known]:
            raise NotFoundError(
                f"Run {self.name!r} has no sample {listing(map(repr, unknown))}. It has {listing(known, 3)}."
            )
        return pd.DataFrame(self.fitted.inputs[known.get_indexer(names)], names)

    def prepare(
        self,
        matrix: Tabular,
        samples: Tabular | Sequence[Tabular] | None = None,
        *,
        also: Mapping[str, Tabular] | None = None,
        **options: Any,
    ) -> pd.DataFrame:
        """The scaled inputs of new samples. An input that the matrix lacks takes its training mean."""
        info, fitted = self.info, self.fitted
        # The choices that give a number its meaning carry over; those about one file's layout do not.
        kept = {name: getattr(info.reading, name) for name in ("zeros", "duplicates", "keep_flagged", "quantity")}
        reading = take(Reading, options, kept)
        refuse_others(options, Reading)
        if set(also or ()) != set(info.matrices):
            raise InputError(
                f"Run {self.name!r} takes these further matrices: {listing(info.matrices)}. Give each with --also."
            )

        def fit(turned: Matrix) -> float:
            return float((match_rows(self.network.inputs, info.sources[0], turned.features) >= 0).sum())

        others = [read_matrix((also or {})[name], reading, name=name) for name in info.matrices]
        matrices = aligned([read_matrix(matrix, reading, fit=fit), *others])
        clinical = self._clinical(matrices[0], samples, reading)
        values, absent = input_values(
            self.network, info.sources[0], fitted.preprocessings, fitted.blocks, matrices, clinical
        )
        return pd.DataFrame(
            np.where(absent, 0, prepare_blocks(fitted.preprocessings, fitted.blocks, values)), matrices[0].samples
        )

    def _clinical(self, matrix: Matrix, samples: Tabular | Sequence[Tabular] | None, reading: Reading) -> Floats:
        names = [covariate.name for covariate in self.info.covariates]
        if not names:
            return np.empty((0, len(matrix.samples)))
        if samples is None:
            raise InputError(
                f"Run {self.name!r} uses the covariates {listing(names)}. Give a sample sheet that has them."
            )
        sheet = read_sheet(samples, reading, names[0])
        found = locate(matrix.samples, matrix.origin, sheet, reading)
        if unlisted := [name for name, rows in zip(matrix.samples, found, strict=True) if not rows]:
            raise InputError(
                f"{sheet.origin} does not list {listing(unlisted, 3)}. Add them; their covariates may be empty."
            )
        return encode_covariates(sheet, self.info.covariates)[:, [rows[0] for rows in found]]

    def predict(self, inputs: pd.DataFrame) -> pd.DataFrame:
        """From `prepare` or `inputs_of`."""
        fitted, outputs = self.fitted, self.learner.outputs(self.fitted.weights, _array(inputs))
        predicted = fitted.centre + fitted.spread * predictions(self.learner.loss, outputs, fitted.sharpness)
        return (
            prediction_table(self.info.kind, self.info.classes, predicted)
            .set_index(inputs.index)
            .reset_index(names="sample")
        )

    def explain(self, samples: str | Sequence[str] | pd.DataFrame | None = None) -> pd.DataFrame:
        """Signed attributions: a row per sample and class, a column per unit. Takes names, or inputs from `prepare`."""
        inputs = samples if isinstance(samples, pd.DataFrame) else self.inputs_of(samples)
        fitted, network = self.fitted, self.network
        blocks = self.learner.explain(fitted.weights, _array(inputs), fitted.inputs[fitted.background])
        return pd.DataFrame(
            np.concatenate([block.attributions[..., : len(network.ids)] for block in blocks]).reshape(
                -1, len(network.ids)
            ),
            index=pd.MultiIndex.from_product([inputs.index, self.info.classes], names=["sample", "class"]),
            columns=pd.MultiIndex.from_arrays(
                [network.layers, network.ids, network.depths], names=["layer", "id", "depth"]
            ),
        )

    def to_shap(self, class_name: str | None = None, layer: int = 0) -> "shap.Explanation":
        """One layer's attributions for shap's plots. The base value is what the layer leaves of the output."""
        try:
            import shap
        except ImportError:
            raise InputError("This needs shap: in the pathlens folder, run `pip install '.[shap]'`.") from None
        index, here = self.info.class_index(class_name), np.flatnonzero(self.network.layers == layer)
        index = len(self.info.classes) - 1 if index is None else index
        values = self.explain().to_numpy()[index :: len(self.info.classes), here]
        rest = self.learner.outputs(self.fitted.weights, self.fitted.inputs)[:, index] - values.sum(1)
        names = [self.network.names[unit] for unit in here]
        return shap.Explanation(values, rest, None if layer else self.fitted.inputs[:, here], feature_names=names)

    def to_torch(self, model: int = 0) -> "torch.nn.Module":
        """One model of the ensemble as a torch module, which takes ``run.fitted.inputs``."""
        return next(self.learner.in_torch().models(self.fitted.weights[model : model + 1]))


def _array(inputs: pd.DataFrame) -> Floats:
    return np.array(inputs, np.float32, order="C")


def open_run(name: "str | Run") -> Run:
    """The workspace's run of that name."""
    if isinstance(name, Run):
        return name
    workspace = current()
    if name.strip() not in (names := workspace.run_names()):
        raise missing_run(name, names)
    return Run(workspace.run_folder(name.strip()))


def predict(
    run: str | Run, matrix: Tabular, samples: Tabular | Sequence[Tabular] | None = None, **options: Any
) -> pd.DataFrame:
    """Each new sample's class and calibrated probabilities ``p_<class>``, or its number, or its log hazard.

    ``samples`` is needed if the run has covariates. Options: ``also``, and those for reading a matrix.
    """
    run = open_run(run)
    return run.predict(run.prepare(matrix, samples, **options))


def prediction_table(kind: Kind, classes: Sequence[str], predicted: Floats) -> pd.DataFrame:
    if kind != "classes":
        return pd.DataFrame({"prediction": predicted[:, 0]})
    table = pd.DataFrame(predicted, columns=[f"p_{name}" for name in classes])
    table.insert(0, "prediction", np.array(classes)[predicted.argmax(1)])
    return table
