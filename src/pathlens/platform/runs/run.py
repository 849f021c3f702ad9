"""A stored run, as Python users hold it."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pathlens.cypher.runs import missing_run
from pathlens.errors import InputError, NotFoundError, listing
from pathlens.loaders.tables.formats import Tabular
from pathlens.models.training.calibration import calibrated
from pathlens.models.training.learner import Explanation, Learner
from pathlens.models.training.objective import predictions
from pathlens.platform.pipeline.kinds import learner_of
from pathlens.platform.runs.evidence import risk_curves
from pathlens.platform.runs.new_samples import NewSamples, as_inputs, read_new
from pathlens.platform.runs.panel_prediction import panel_for, predict_by_panel
from pathlens.platform.runs.panels import panel_of
from pathlens.platform.runs.sample_tables import activities_of, prediction_table
from pathlens.platform.store.run_folder import RunFolder
from pathlens.platform.store.workspace import current
from pathlens.values.arrays import Floats
from pathlens.values.options import Topic, method_takes, takes
from pathlens.values.prepared import Prepared
from pathlens.values.survival import Survival

if TYPE_CHECKING:
    import shap
    import torch


@dataclass(frozen=True)
class _AnySamples(NewSamples):
    matrix: Tabular | Prepared | Sequence[str] | None = None


@dataclass(frozen=True)
class Predicting(NewSamples):
    _: KW_ONLY
    panel: int = Topic.MAIN(0, "Predict by the panel of so many molecules. A file with only its rows needs no option.")


class Run(RunFolder):
    """A stored run, with its tables and its model. None of this needs Neo4j.

    `train`, `open_run` and `import_run` give one.
    """

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.info  # noqa: B018 - it is this run from now on, whichever takes its name

    def __repr__(self) -> str:
        return f"Run({self.name!r}: {self.info.model} for {self.info.target!r}, {self.info.cv.samples} samples)"

    @property
    def name(self) -> str:
        """Unique in its workspace."""
        return self.info.name

    @property
    def scores(self) -> pd.DataFrame:
        """A row for each metric of each model, in cross-validation (``cv``) and on the test cohort."""
        parts = {"cv": self.info.cv, "test": self.info.test}
        rows = [{"split": split} | asdict(score) for split, part in parts.items() if part for score in part.scores]
        return pd.DataFrame(rows, columns=["split", "model", "metric", "value", "low", "high"])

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
        """Each measured row and contrast: effect, z, q, fold change, moderated t, importance, DE score, detection."""
        return self.table("biomarkers").drop(columns="input")

    @property
    def replication(self) -> pd.DataFrame:
        """Each supported molecule and pathway in the test cohort, as `pathlens.compare` gives them."""
        if self.has("replication") and self.info.replication is None:
            raise NotFoundError(f"Run {self.name!r} checked no finding in a second cohort. Train it with --test.")
        return self.table("replication")

    @property
    def sites(self) -> pd.DataFrame:
        """As `scores`, for each site that was left out."""
        rows = [{"site": site.name} | asdict(score) for site in self.info.sites for score in site.evaluation.scores]
        return pd.DataFrame(rows, columns=["site", "model", "metric", "value", "low", "high"])

    @property
    def risk_curves(self) -> Survival | None:
        """Survival of the half with the higher held-out risk against the rest; ``None`` if the study has no times."""
        return risk_curves(self)

    @property
    def units(self) -> pd.DataFrame:
        """Each unit over all classes. People see those that are ``shown``: one for each input and pathway."""
        network, importances = self.network, self.importances
        columns = {"id": network.ids, "name": network.names, "layer": network.layers, "depth": network.depths}
        values = {name: getattr(importances, name).mean(0) for name in ("importance", "spread", "adjusted")}
        values |= {name: self.details.get(name, np.nan) for name in ("gain", "z", "q")}
        table = pd.DataFrame(columns | {"shown": network.shown == np.arange(len(network.ids))}).assign(**values)
        rest = [
            name for name in self.details if name not in (*values, "survival", "lead") and not name.startswith("class_")
        ]
        return table.join(self.details[rest])

    @property
    def activities(self) -> pd.DataFrame:
        """Each sample's activity for each finding: the weighted mean of its members' standardised levels."""
        return self._as_activities(self.table("activities").to_numpy(), self.samples["sample"])

    def _as_activities(self, values: Floats, samples: Sequence[str]) -> pd.DataFrame:
        findings, classes = self.table("activity_weights"), self.info.classes
        names = [
            self.network.names[unit] + (f" ({classes[output]})" if len(classes) > 2 else "")
            for output, unit in zip(findings["output"], findings["unit"], strict=True)
        ]
        return pd.DataFrame(values if names else np.empty((len(samples), 0)), pd.Index(samples, name="sample"), names)

    @method_takes(NewSamples)
    def activities_of(self, new: NewSamples) -> pd.DataFrame:
        """Give new samples' activities for the run's findings. A sample's result depends on no other sample.

        Parameters
        ----------
        matrix
            The measurements: a path, a DataFrame or AnnData; or the result of `prepare`.
        samples
            A sample sheet, if the run has covariates.
        also
            The run's further matrices, by name.

        Returns
        -------
        A row per sample and a column per finding, as in `activities`.

        Examples
        --------
        >>> run = pathlens.open_run("demo")
        >>> run.activities_of(pathlens.demo_cohort()[0]).shape == run.activities.shape
        True
        """
        weights, inputs = self.table("activity_weights"), self.prepare(**new.given)
        return self._as_activities(activities_of(weights, inputs.values), inputs.samples)

    @cached_property
    def learner(self) -> Learner:
        return learner_of(self)

    def inputs_of(self, samples: str | Sequence[str] | None = None) -> Prepared:
        """The prepared inputs of some training samples, or of all."""
        known = self._trained_names
        names = list(known if samples is None else [samples] if isinstance(samples, str) else samples)
        if unknown := [name for name in names if not isinstance(name, str) or name not in known]:
            raise NotFoundError(
                f"Run {self.name!r} has no sample {listing(map(repr, unknown))}. It has {listing(known, 3)}."
            )
        return Prepared(self.info.uid, tuple(names), self.fitted.inputs[known.get_indexer(names)])

    @cached_property
    def _trained_names(self) -> pd.Index:
        return pd.Index(self.samples["sample"][: len(self.fitted.inputs)])

    @method_takes(NewSamples)
    def prepare(self, new: NewSamples) -> Prepared:
        """Read new samples, and scale them as the training samples were. An absent input takes its training mean.

        Parameters
        ----------
        matrix
            The measurements: a path, a DataFrame or AnnData. What is prepared already is only checked.
        samples
            A sample sheet, if the run has covariates.
        also
            The run's further matrices, by name.

        Returns
        -------
        What `predict` and `explain` take without reading it again.

        Examples
        --------
        >>> len(pathlens.open_run("demo").prepare(pathlens.demo_cohort()[0]).samples)
        300
        """
        if isinstance(new.matrix, Prepared):
            return self._checked(new.matrix)
        return as_inputs(self, read_new(self, new.matrix, new))

    def _checked(self, prepared: Prepared) -> Prepared:
        shape = len(prepared.samples), len(self.fitted.blocks)
        if prepared.run != self.info.uid or np.shape(prepared.values) != shape or not shape[0]:
            raise InputError(f"These inputs were not prepared by run {self.name!r}. Give it the matrix itself.")
        return prepared

    @method_takes(Predicting)
    def predict(self, new: Predicting) -> pd.DataFrame:
        """Apply the final ensemble to new samples. A sample's result depends on no other sample.

        Parameters
        ----------
        matrix
            The measurements: a path, a DataFrame or AnnData; or the result of `prepare`.
        samples
            A sample sheet, if the run has covariates.
        also
            The run's further matrices, by name.

        Returns
        -------
        A row per sample, as `pathlens.predict` gives it.

        Examples
        --------
        >>> run = pathlens.open_run("demo")
        >>> len(run.predict(run.prepare(pathlens.demo_cohort()[0])))
        300
        """
        if isinstance(new.matrix, Prepared):
            if new.panel:
                raise InputError("A panel takes the matrix itself, not what `prepare` made of it.")
            samples, predicted = new.matrix.samples, self._by_network(self._checked(new.matrix))
        else:
            given = read_new(self, new.matrix, new)
            samples, panel = (
                given.matrices[0].samples,
                panel_of(self, new.panel) if new.panel else panel_for(self, given),
            )
            predicted = predict_by_panel(self, panel, given) if panel else self._by_network(as_inputs(self, given))
        table = prediction_table(self.info.kind, self.info.classes, predicted, self.fitted.priors)
        return table.set_axis(samples).reset_index(names="sample")

    def _by_network(self, inputs: Prepared) -> Floats:
        fitted = self.fitted
        values = predictions(self.learner.loss, self.learner.outputs(fitted.weights, _array(inputs)))
        if self.info.kind == "classes":
            return calibrated(values, fitted.inverse_temperature, fitted.offsets)
        return fitted.centre + fitted.sd * values

    def explanations(self, inputs: Prepared) -> Iterator[Explanation]:
        fitted = self.fitted
        return self.learner.explain(fitted.weights, _array(self._checked(inputs)), fitted.inputs[fitted.background])

    @method_takes(_AnySamples)
    def explain(self, which: _AnySamples) -> pd.DataFrame:
        """Attribute the ensemble's output to each unit: by Deep SHAP for a BINN, by integrated gradients for PathGNN.

        Parameters
        ----------
        matrix
            New samples, as `predict` takes them; or the names of training samples. Left out: all training samples.
        samples
            A sample sheet, if the samples are new and the run has covariates.
        also
            The run's further matrices, by name.

        Returns
        -------
        Signed attributions: a row per sample and class, and a column per unit, by (layer, id, depth).

        Examples
        --------
        >>> run = pathlens.open_run("demo")
        >>> run.explain(run.samples["sample"][0]).index.get_level_values("class").tolist()
        ['Basal', 'Her2', 'LumA', 'LumB', 'Normal']
        """
        given: Any = which.samples if which.matrix is None else which.matrix
        is_file = isinstance(given, str) and given not in self._trained_names and os.path.isfile(given)  # noqa: PTH113
        named = isinstance(given, str | list | tuple | pd.Series | pd.Index | None) or np.ndim(given) == 1
        inputs = self.inputs_of(given) if named and not is_file else self.prepare(**which.given | {"matrix": given})
        network, blocks = self.network, self.explanations(inputs)
        return pd.DataFrame(
            np.concatenate([block.attributions[..., : len(network.ids)] for block in blocks]).reshape(
                -1, len(network.ids)
            ),
            index=pd.MultiIndex.from_product([inputs.samples, self.info.classes], names=["sample", "class"]),
            columns=pd.MultiIndex.from_arrays(
                [network.layers, network.ids, network.depths], names=["layer", "id", "depth"]
            ),
        )

    def to_shap(self, class_name: str | None = None, layer: int = 0) -> "shap.Explanation":
        """Give one layer's attributions of the training samples to shap's plots.

        Parameters
        ----------
        class_name
            The class whose output is explained. Left out: the last.
        layer
            0 holds the molecules.

        Returns
        -------
        A `shap.Explanation`, whose base value is what the layer leaves of the output.

        Examples
        --------
        >>> "ESR1" in pathlens.open_run("demo").to_shap("Basal").feature_names
        True
        """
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
        """Give one model of the ensemble to torch.

        Parameters
        ----------
        model
            Its place in the ensemble.

        Returns
        -------
        A module that takes the `values` of what `prepare` gives, or ``run.fitted.inputs``.

        Examples
        --------
        >>> import torch
        >>> run = pathlens.open_run("demo")
        >>> tuple(run.to_torch()(torch.tensor(run.fitted.inputs)).shape)
        (300, 5)
        """
        return next(self.learner.in_torch().models(self.fitted.weights[model : model + 1]))


def _array(inputs: Prepared) -> Floats:
    return np.array(inputs.values, np.float32, order="C")


def open_run(name: "str | Run") -> Run:
    """Open a stored run. Neo4j is not needed.

    Parameters
    ----------
    name
        The run's name.

    Returns
    -------
    The run, with its tables and its model.

    Examples
    --------
    >>> pathlens.open_run("demo")
    Run('demo': binn for 'subtype', 300 samples)
    """
    if isinstance(name, Run):
        return name
    workspace = current()
    if name.strip() not in (names := workspace.run_names()):
        raise missing_run(name, names)
    return Run(workspace.run_folder(name.strip()))


@dataclass(frozen=True)
class _OfRun:
    run: str | Run


@dataclass(frozen=True)
class _Prediction(Predicting, _OfRun):
    pass


@takes(_Prediction)
def predict(new: _Prediction) -> pd.DataFrame:
    """Apply a stored run to new samples. A sample's result depends on no other sample.

    Parameters
    ----------
    run
        The run, or its name.
    matrix
        The measurements: a path, a DataFrame or AnnData.
    samples
        A sample sheet, if the run has covariates.
    also
        The run's further matrices, by name.

    Returns
    -------
    A row per sample: its `prediction`, which is a class, a number or a log hazard, and for classes the calibrated
    probabilities ``p_<class>``.

    Examples
    --------
    >>> list(pathlens.predict("demo", pathlens.demo_cohort()[0]).columns[:3])
    ['sample', 'prediction', 'p_Basal']
    """
    return open_run(new.run).predict(**{name: value for name, value in new.given.items() if name != "run"})
