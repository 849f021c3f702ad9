"""Models that know no pathways, on the same folds and inputs as the one that does."""

import warnings
from collections.abc import Callable
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from pathlens.errors import InputError
from pathlens.models.compute.parallel import in_threads
from pathlens.models.training.elastic_net import elastic_net_path
from pathlens.models.training.linear import (
    apply_linear,
    apply_to_rows,
    best_on_path,
    fit_linear,
    in_own_span,
    ridge_path,
)
from pathlens.models.training.objective import Loss, predictions, residuals
from pathlens.models.training.preprocessing import CLINICAL, observed
from pathlens.models.training.split import Split
from pathlens.models.validation.forest import forest
from pathlens.progress import task
from pathlens.values.arrays import Floats

_Control = Callable[[Split, int], Floats]
"""A fold's predictions for the samples that it left out."""


def check_boosters() -> None:
    if not (find_spec("lightgbm") and find_spec("xgboost")):
        raise InputError(
            "--baselines all needs LightGBM and XGBoost: in the pathlens folder, run `pip install '.[baselines]'`."
        )


def _penalised(path: Any, split: Split, fold: int, x: Floats, covariates: int) -> Floats:
    samples, rows = split.samples, split.trains[fold]
    own = partial(path, split.loss, outputs=samples.outputs, covariates=covariates)
    best = best_on_path(split.loss, own, x, split.targets(fold), rows, samples.strata, samples.groups)
    return predictions(split.loss, apply_to_rows(best, x, split.left_out[fold]))


def ridge_on(split: Split, fold: int, x: Floats, covariates: int) -> Floats:
    return _penalised(ridge_path, split, fold, in_own_span(x, split.trains[fold], covariates), covariates)


def _ridge(split: Split, fold: int) -> Floats:
    return ridge_on(split, fold, split.views[fold], split.samples.covariates)


def _elastic_net(split: Split, fold: int) -> Floats:
    return _penalised(elastic_net_path, split, fold, split.views[fold], split.samples.covariates)


def _gaps(split: Split, fold: int) -> Floats:
    samples = split.samples
    return ~observed(split.preprocessings[fold], samples.blocks, samples.values)[samples.blocks != CLINICAL].T


def _missingness(split: Split, fold: int) -> Floats:
    gaps = _gaps(split, fold).astype(np.float32)
    trained = gaps[split.trains[fold]]
    x = (gaps - trained.mean(0)) / np.maximum(trained.std(0), 0.1)
    if split.samples.absent is not None:
        x[np.ix_(split.left_out[-1], split.samples.absent[: x.shape[1]])] = 0
    return ridge_on(split, fold, x, 0)


def _linear_on(x: Floats, split: Split, fold: int) -> Floats:
    rows = split.trains[fold]
    coefficients = fit_linear(split.loss, x[rows], split.targets(fold)[rows], split.samples.outputs)
    return predictions(split.loss, apply_linear(coefficients, x[split.left_out[fold]]))


def _covariates(split: Split, fold: int) -> Floats:
    return _linear_on(split.clinical(fold), split, fold)


def _without_censoring(split: Split, targets: Floats) -> Floats:
    """A number less its mean, or a censored time's martingale residual, ``[sample, 1]``."""
    return residuals(split.loss, np.zeros((len(targets), 1)), targets)


def _forest(split: Split, fold: int) -> Floats:
    rows, classes = split.trains[fold], split.loss == Loss.SOFTMAX
    targets = split.targets(fold)[rows]
    y = np.eye(split.samples.outputs)[targets[:, 0].astype(int)] if classes else _without_censoring(split, targets)
    # Of two classes, one says it all.
    means = forest(split.views[fold], rows, y[:, y.shape[1] == 2 :], split.left_out[fold], split.settings.seed)
    return np.column_stack([1 - means, means]) if y.shape[1] == 2 else means


def _library(module: str, classifier: str, regressor: str, **options: Any) -> _Control:
    """An estimator with scikit-learn's interface."""

    def control(split: Split, fold: int) -> Floats:
        rows, classes = split.trains[fold], split.loss == Loss.SOFTMAX
        x, new, targets = split.views[fold][rows], split.views[fold][split.left_out[fold]], split.targets(fold)[rows]
        # Trees read a feature at a time.
        x = np.asfortranarray(x)
        estimator = getattr(import_module(module), classifier if classes else regressor)(**options)
        for name, value in (("random_state", split.settings.seed), ("n_neighbors", min(5, len(rows)))):
            if name in estimator.get_params():
                estimator.set_params(**{name: value})
        if not classes:
            return estimator.fit(x, _without_censoring(split, targets)[:, 0]).predict(new)[:, None]
        present, labels = np.unique(targets[:, 0].astype(int), return_inverse=True)
        chances = np.zeros((len(new), split.samples.outputs))
        estimator.fit(x, labels)
        if hasattr(estimator, "predict_proba"):
            chances[:, present] = estimator.predict_proba(new)
        else:
            margins = estimator.decision_function(new)
            chances[:, present] = predictions(
                Loss.SOFTMAX, np.column_stack([-margins, margins]) if margins.ndim == 1 else margins
            )
        return chances

    return control


_PAPERS = {
    "svm": _library("sklearn.svm", "SVC", "SVR"),
    "knn": _library("sklearn.neighbors", "KNeighborsClassifier", "KNeighborsRegressor"),
    "lightgbm": _library("lightgbm", "LGBMClassifier", "LGBMRegressor", verbose=-1, n_jobs=1),
    "xgboost": _library("xgboost", "XGBClassifier", "XGBRegressor", n_jobs=1),
}


def control_predictions(split: Split, batches: Floats) -> dict[str, Floats]:
    """Each control's predictions ``[sample, output]``. Those with nothing to go on are left out.

    ``batches[sample, column]`` mark the training samples' batches, which mean nothing in a test cohort.
    """
    controls: dict[str, _Control] = {"ridge": _ridge, "elastic_net": _elastic_net, "forest": _forest}
    if split.samples.covariates:
        controls["covariates"] = _covariates
    if batches.size:
        controls["batch"] = partial(_linear_on, np.pad(batches, ((0, split.samples.tested), (0, 0))))
    if _gaps(split, split.final)[split.trains[-1]].any():
        controls["missingness"] = _missingness
    if split.settings.baselines == "all":
        controls |= _PAPERS
        import_module("sklearn.svm")  # Threads that import it at once may see it half made.
    folds = [fold for fold, rows in enumerate(split.left_out) if len(rows)]
    jobs = [(name, fold) for name in controls for fold in folds]
    held_out: dict[str, Floats] = {name: np.empty((len(split.folds), split.samples.outputs)) for name in controls}
    with task("Training the controls", len(jobs)) as advance, threadpool_limits(1), warnings.catch_warnings():
        # LightGBM makes up names for the features, then scikit-learn warns that new samples lack them.
        warnings.filterwarnings("ignore", "X does not have valid feature names")
        for (name, fold), predicted in zip(
            jobs, in_threads(lambda job: controls[job[0]](split, job[1]), jobs), strict=True
        ):
            centre, sd = split.number_scale(fold)
            held_out[name][split.left_out[fold]] = centre + sd * predicted
            advance(1)
    return held_out
