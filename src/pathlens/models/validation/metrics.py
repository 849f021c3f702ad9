"""How well held-out samples were predicted, with intervals from resampling patients.

Every metric takes ``weights[resample, sample]``, whose first row is all ones, and gives a value for each row.
"""

from dataclasses import replace

import numpy as np

from pathlens.models.training.calibration import calls
from pathlens.models.validation.batches import overlap_weights, within_batches
from pathlens.values.arrays import Bools, Floats, Ints
from pathlens.values.cohort import Kind, Outcome
from pathlens.values.validation import Score

RESAMPLES = 1000
LEADING: dict[Kind, str] = {"classes": "roc_auc", "number": "r2", "time": "c_index"}
TITLES = {"roc_auc": "ROC-AUC", "r2": "R²", "c_index": "C-index"}
_BINS = 10


def resampled(groups: Ints, seed: int) -> Floats:
    """A patient's samples are drawn together, so repeated samples do not narrow an interval."""
    _, patient = np.unique(groups, return_inverse=True)
    count = patient.max() + 1
    draws = np.random.default_rng(seed).multinomial(count, np.full(count, 1 / count), RESAMPLES)
    return np.vstack([np.ones(count), draws])[:, patient]


def _ratio(above: Floats, below: Floats) -> Floats:
    return np.divide(above, below, out=np.full(np.shape(below), np.nan), where=below > 0)


def concordance(scores: Floats, times: Floats, events: Bools, folds: Ints, weights: Floats) -> Floats:
    """The share of comparable pairs in which the earlier event has the higher score: Harrell's C, and ROC-AUC.

    Only samples of one fold are compared, since each fold has its own model.
    """
    right, pairs = np.zeros(len(weights)), np.zeros(len(weights))
    for fold in np.unique(folds):
        rows = np.flatnonzero(folds == fold)
        for first in np.array_split(rows[events[rows]], 1 + len(rows) // 1000):
            later = times[first, None] < times[rows]
            later |= (times[first, None] == times[rows]) & ~events[rows]
            wins = later * (np.sign(scores[first, None] - scores[rows]) + 1) / 2
            for total, counts in ((right, wins), (pairs, later)):
                total += ((weights[:, first] @ counts) * weights[:, rows]).sum(1, dtype=np.float64)
    return _ratio(right, pairs)


def average_precision(scores: Floats, inside: Bools, weights: Floats) -> Floats:
    order = np.argsort(-scores, kind="stable")
    ends = np.flatnonzero(np.append(np.diff(scores[order]), 1))
    hits, called = ((weights * part)[:, order].cumsum(1)[:, ends] for part in (inside, 1))
    return _ratio((np.diff(hits, axis=1, prepend=0) * np.nan_to_num(_ratio(hits, called))).sum(1), hits[:, -1])


def _scored(outcome: Outcome) -> list[int]:
    return [1] if len(outcome.classes) == 2 else np.unique(outcome.values).astype(int).tolist()


def _without_batches(outcome: Outcome, predicted: Floats, batches: Floats | None) -> tuple[Outcome, Floats]:
    """A number and a risk are compared with their batch's mean. Classes are weighed instead."""
    if batches is None or outcome.kind == "classes":
        return outcome, predicted
    if outcome.kind == "number":
        outcome = replace(outcome, values=within_batches(outcome.values, batches))
    return outcome, within_batches(predicted, batches)


def _balanced(weights: Floats, labels: Floats, batches: Floats | None) -> Floats:
    return weights if batches is None else weights * overlap_weights(labels, batches)


def leading_metric(
    outcome: Outcome, predicted: Floats, folds: Ints, weights: Floats, batches: Floats | None = None
) -> Floats:
    """The one of `LEADING`. ``predicted[sample, output]`` are probabilities, numbers or log hazards."""
    outcome, predicted = _without_batches(outcome, predicted, batches)
    values = outcome.values
    if outcome.kind == "classes":
        each = [
            concordance(
                predicted[:, c], values != c, values == c, folds, _balanced(weights, 1.0 * (values == c), batches)
            )
            for c in _scored(outcome)
        ]
        return np.mean(each, axis=0)
    if outcome.kind == "time":
        return concordance(predicted[:, 0], outcome.times, outcome.events == 1, folds, weights)
    share, centred = weights / weights.sum(1, keepdims=True), values - values.mean()
    return 1 - _ratio(share @ (predicted[:, 0] - values) ** 2, share @ centred**2 - (share @ centred) ** 2)


def _class_metrics(outcome: Outcome, chances: Floats, weights: Floats, priors: Floats) -> dict[str, Floats]:
    """With two classes the positive one's; with more, the mean over classes, and each class's own too."""
    count, everybody = len(outcome.classes), np.where(weights.any(1), weights.sum(1), np.nan)
    truth, called = outcome.values[:, None] == np.arange(count), np.eye(count, dtype=bool)[calls(chances, priors)]
    hits, sizes, times_called = weights @ (truth & called), weights @ truth, weights @ called
    scored = _scored(outcome)
    each = {
        "precision": np.nan_to_num(_ratio(hits, times_called)),
        "recall": _ratio(hits, sizes),
        "f1": _ratio(2 * hits, sizes + times_called),
        "specificity": 1 - _ratio(times_called - hits, everybody[:, None] - sizes),
    }
    bins = np.eye(_BINS)[np.minimum((chances.max(1) * _BINS).astype(int), _BINS - 1)]
    gaps = weights @ (bins * (chances.max(1) - (chances.argmax(1) == outcome.values))[:, None])
    overall = {
        "pr_auc": np.mean([average_precision(chances[:, c], truth[:, c], weights) for c in scored], axis=0),
        "accuracy": hits.sum(1) / everybody,
        "balanced_accuracy": each["recall"][:, truth.any(0)].mean(1),
        "sensitivity": each["recall"][:, scored].mean(1),
        **{name: values[:, scored].mean(1) for name, values in each.items()},
        "brier": weights @ ((chances - truth) ** 2).sum(1) / everybody / (2 if count == 2 else 1),
        "calibration_error": np.abs(gaps).sum(1) / everybody,
    }
    return overall | {
        f"{name}:{outcome.classes[c]}": values[:, c] for name, values in each.items() for c in scored if count > 2
    }


def metrics(
    outcome: Outcome, predicted: Floats, folds: Ints, weights: Floats, priors: Floats, batches: Floats | None = None
) -> dict[str, Floats]:
    """All of them, the leading one first. Classes are called by their ``priors``."""
    leading = {LEADING[outcome.kind]: leading_metric(outcome, predicted, folds, weights, batches)}
    if outcome.kind == "classes":
        return leading | _class_metrics(outcome, predicted, _balanced(weights, outcome.values, batches), priors)
    if outcome.kind == "time":
        return leading
    outcome, predicted = _without_batches(outcome, predicted, batches)
    share, errors = weights / weights.sum(1, keepdims=True), predicted[:, 0] - outcome.values
    return leading | {"rmse": np.sqrt(share @ errors**2), "mae": share @ np.abs(errors)}


def _interval(values: Floats) -> tuple[float, float]:
    drawn = values[1:][~np.isnan(values[1:])]
    low, high = np.quantile(drawn if len(drawn) else values[:1], [0.025, 0.975])
    return float(low), float(high)


def _score(model: str, metric: str, values: Floats, patients: int) -> Score:
    """Resampling cannot show an error that never occurred, so a perfect score gets the exact binomial bound."""
    low, high = _interval(values)
    perfect = low > 1 - 1e-9 and high < 1 + 1e-9 and metric not in ("rmse", "mae")
    return Score(model, metric, float(values[0]), 0.025 ** (1 / patients) if perfect else low, high)


def leading_scores(
    model: str, predicted: Floats, outcome: Outcome, folds: Ints, groups: Ints, seed: int, batches: Floats | None
) -> tuple[Score, ...]:
    """The leading metric of each variant in ``predicted[variant, sample, output]``, where it is defined."""
    weights = resampled(groups, seed)
    values = (leading_metric(outcome, each, folds, weights, batches) for each in predicted)
    return tuple(
        _score(model, LEADING[outcome.kind], each, len(set(groups))) for each in values if not np.isnan(each[0])
    )


def score_models(
    predicted: dict[str, Floats],
    outcome: Outcome,
    folds: Ints,
    groups: Ints,
    seed: int,
    priors: Floats,
    batches: Floats | None = None,
) -> tuple[tuple[Score, ...], str]:
    """Every model's scores, and a sentence on whether the first beat the best of the others.

    The scores are adjusted for ``batches``, but for that of the control which shows what the batches alone would earn.
    """
    weights = resampled(groups, seed)
    by_model = {
        model: metrics(outcome, values, folds, weights, priors, None if model == "batch" else batches)
        for model, values in predicted.items()
    }
    scores = tuple(
        _score(model, metric, values, len(set(groups)))
        for model, measured in by_model.items()
        for metric, values in measured.items()
        if not np.isnan(values[0])
    )
    metric = LEADING[outcome.kind]
    leading = {model: measured[metric] for model, measured in by_model.items()}
    if batches is None:
        return scores, _verdict(leading, metric)
    alone = leading.pop("batch", np.array([np.nan]))[0]
    unadjusted = "" if np.isnan(alone) else f" Unadjusted, the batches alone reach {alone:.3f}."
    return (
        scores,
        f"{_verdict(leading, metric)} Scores are adjusted for batches, so that those earn nothing.{unadjusted}",
    )


def _verdict(leading: dict[str, Floats], metric: str) -> str:
    own, *controls = leading
    name, ours = {"binn": "BINN", "pathgnn": "PathGNN", "panel": "The panel"}[own], leading[own]
    controls = [control for control in controls if not control.startswith(own)]
    if np.isnan(ours[0]):
        return f"{TITLES[metric]} is undefined on these samples."
    if not controls:
        return f"{name} reached a {TITLES[metric]} of {ours[0]:.3f}; no control was run."
    best = max(controls, key=lambda control: leading[control][0])
    theirs = leading[best]
    low, high = _interval(ours - theirs)
    verb = "beat" if low > 0 else "did worse than" if high < 0 else "did not clearly differ from"
    other = "the full model" if own == "panel" else f"the best control, {best.replace('_', ' ')}"
    return (
        f"{name} {verb} {other}: {TITLES[metric]} {ours[0]:.3f} against {theirs[0]:.3f} "
        f"(95% interval of the difference {low:+.3f} to {high:+.3f})."
    )


def confusion(outcome: Outcome, called: Ints) -> tuple[tuple[int, ...], ...]:
    """Counts by true class, then predicted class; empty for other outcomes."""
    count = len(outcome.classes)
    if outcome.kind != "classes":
        return ()
    cells = np.bincount(outcome.values.astype(int) * count + called, minlength=count * count)
    return tuple(map(tuple, cells.reshape(count, count).tolist()))
