"""Figures of how well a run predicts."""

from collections.abc import Sequence

import numpy as np

from pathlens.api.report.axes import axes, axis_of_rows, named_rows, span
from pathlens.api.report.canvas import COLUMN, GREY, INK, MUTED, Panel, colour, width_of
from pathlens.api.report.results import Results
from pathlens.api.report.words import header, model_name
from pathlens.models.validation.batches import overlap_weights
from pathlens.models.validation.metrics import LEADING
from pathlens.platform.runs.panels import adjusted_batches
from pathlens.values.arrays import Bools, Floats, Ints
from pathlens.values.validation import Evaluation, Score

_GRID = np.linspace(0, 1, 101)
_ACCENT = colour(0)


def evaluations(results: Results) -> list[tuple[str, str, Evaluation]]:
    """The splits that were scored, each with its title."""
    parts = [("cv", "Cross-validation", results.info.cv), ("test", "Test cohort", results.info.test)]
    return [(split, title, part) for split, title, part in parts if part and part.scores]


def intervals(title: str, names: Sequence[str], scores: Sequence[Score], ends: tuple[float, float], own: str) -> Panel:
    """A row for each score. Those of the model ``own`` are in colour."""
    panel, metric = Panel(COLUMN, title), scores[0].metric
    rows = named_rows(panel, names, 140)
    null = chance(metric) if metric in LEADING.values() and ends[0] <= chance(metric) else None
    x = axis_of_rows(panel, rows, ends, header(metric), 52, null)
    for score, y in zip(scores, rows.middles, strict=True):
        shade = _ACCENT if score.model == own else MUTED
        panel.line(x([score.low, score.high]), y, shade, 1.5)
        panel.dots(x(score.value), y, shade, 7, 1)
        panel.text(COLUMN - 12, y, f"{score.value:.3f}", "end", size=10.5)
    return panel


def chance(metric: str) -> float:
    return 0 if metric == "r2" else 0.5


def scores(results: Results) -> list[Panel]:
    """The network beside its controls

    Scores on held-out samples of the same folds, with 95% intervals from resampling patients. The dashed line is
    chance.
    """
    metric = LEADING[results.info.kind]
    parts = {title: [each for each in part.scores if each.metric == metric] for _, title, part in evaluations(results)}
    ends = span([(each.low, each.high) for some in parts.values() for each in some], chance(metric))
    return [
        intervals(title, [model_name(each.model) for each in some], some, ends, results.info.model)
        for title, some in parts.items()
        if some
    ]


def curves_of(inside: Bools, predicted: Floats, batches: Floats | None = None) -> Floats:
    """On a grid: the true positive rate by the false one, and the precision by the recall."""
    weights = np.ones(len(inside)) if batches is None else overlap_weights(1.0 * inside, batches) + 1e-9
    order = np.argsort(-predicted, kind="stable")
    ends = np.flatnonzero(np.append(np.diff(predicted[order]), 1))
    hits, misses = ((weights * side)[order].cumsum()[ends] for side in (inside, ~inside))
    recall, false = hits / hits[-1], misses / misses[-1]
    precision = (hits / (hits + misses))[np.searchsorted(recall, _GRID - 1e-9)]
    return np.array([np.interp(_GRID, [0, *false], [0, *recall]), precision])


def curves(results: Results) -> list[Panel]:
    """ROC and precision-recall curves

    Of the cross-validation's held-out samples, with all folds pooled. With several classes, a curve is the mean of each
    class against the rest. Batches are adjusted for as in the scores.
    """
    info, groups = results.info, results.groups
    if info.kind != "classes" or not info.cv.scores:
        return []
    roc, precise = Panel(COLUMN), Panel(COLUMN)
    x, y = axes(roc, (0, 1), (0, 1.02), ("1 \N{MINUS SIGN} specificity", "sensitivity"))
    axes(precise, (0, 1), (0, 1.02), ("sensitivity (recall)", "precision"))
    roc.line(x([0, 1]), y([0, 1]), GREY, dashed=True)
    batches = adjusted_batches(info, results.samples)
    for number, predicted in reversed(list(enumerate(results.run.held_out.predictions))):
        own = None if batches is None or info.models[number] == "batch" else batches[groups.rows]
        each = [curves_of(groups.numbers == output, predicted[groups.rows, output], own) for output in info.contrasted]
        hits, precision = np.mean(each, axis=0)
        roc.line(x([0, *_GRID]), y([0, *hits]), colour(number), 1 if number else 2.2)
        precise.line(x(_GRID), y(precision), colour(number), 1 if number else 2.2)
    roc.key((colour(number), model_name(model)) for number, model in enumerate(info.models))
    return [roc, precise]


def confusion(results: Results) -> list[Panel]:
    """Predicted against true

    Each sample as predicted by a network that was not trained on it.
    """
    panels = []
    for split, title, evaluation in evaluations(results):
        if results.info.kind == "classes":
            panels.append(_counts(title, np.array(evaluation.confusion), results.groups.names))
        elif results.info.kind == "number":
            pairs = results.samples.loc[results.samples["split"] == split, ["outcome", "prediction"]].to_numpy(float)
            panels.append(panel := Panel(COLUMN, title))
            x, y = axes(panel, span(pairs), span(pairs), (f"true {results.info.target}", "predicted"), 220)
            panel.line([x.start, x.end], [y.start, y.end], GREY, dashed=True)
            panel.dots(x(pairs[:, 0]), y(pairs[:, 1]), _ACCENT, 4.5, 0.6)
    return panels


def _counts(title: str, counts: Ints, names: list[str]) -> Panel:
    step = min(70, max(22, 220 / len(names)))
    panel = Panel(max(COLUMN, 126 + step * len(names)), title)
    rows = named_rows(panel, names, 100, least=min(step, 34))
    is_level = (longest := max(width_of(name, 10.5) for name in names)) < step - 3
    for (row, column), count in np.ndenumerate(counts):
        share, x, y = float(count) / max(counts[row].sum(), 1), rows.left + step * column, rows.middles[row]
        if count:
            panel.box(x + 1, y - min(step, 34) / 2 + 1, step - 2, min(step, 34) - 2, _ACCENT, 0.08 + 0.6 * share)
        panel.text(x + step / 2, y, f"{count}", "middle", INK if count else GREY)
    for column, name in enumerate(names):
        anchor, turn = ("middle", 0) if is_level else ("end", -90)
        panel.text(rows.left + step * (column + 0.5), panel.height + 8, name, anchor, size=10.5, turn=turn)
    panel.height += 18 if is_level else longest + 12
    panel.note("Rows are true classes, and columns called ones.")
    return panel


def losses(results: Results) -> list[Panel]:
    """The course of training

    A line is one model of the cross-validation; up to 30 are shown.
    """
    stored = results.run.held_out.losses[:-1]
    lines, panel = stored.reshape(-1, *stored.shape[2:])[:30], Panel(COLUMN)
    epochs = 1 + np.flatnonzero(np.isfinite(lines[..., 0]).any(0))
    names = ["training", "validation"] if results.info.settings.validation else ["training"]
    x, y = axes(panel, span(epochs, 0, margin=0), span(lines[..., : len(names)]), ("epoch", "loss"), 150)
    for number in range(len(names)):
        for line in lines:
            panel.line(x(epochs), y(line[epochs - 1, number]), colour(number), 0.8, 0.5)
    panel.key((colour(number), f"{name} samples") for number, name in enumerate(names))
    return [panel]
