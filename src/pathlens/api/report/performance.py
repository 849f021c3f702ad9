"""Figures of how well a run predicts."""

import json

import numpy as np
import pandas as pd
from sklearn.metrics import precision_recall_curve, roc_curve

from pathlens.api.report.canvas import GREY, Plot, colour, short
from pathlens.models.validation.metrics import LEADING
from pathlens.platform.runs.run import Run
from pathlens.values.stored.names import decode
from pathlens.values.survival import Survival

_GRID = np.linspace(0, 1, 201)
_CURVES = 6


def scores(run: Run) -> Plot | None:
    """The pathway model beside its controls on the same folds, with 95% intervals from resampling patients."""
    metric = LEADING[run.info.kind]
    table = run.scores.query("metric == @metric")
    if table.empty:
        return None
    plot = Plot(7, 0.9 + 0.25 * len(run.info.models))
    panels = plot.subplots(1, table["split"].nunique(), sharey=True, squeeze=False)[0]
    for axes, (split, rows) in zip(panels, table.groupby("split"), strict=True):
        colours = [colour(0) if model == run.info.model else "#555555" for model in rows["model"]]
        axes.hlines(rows["model"], rows["low"], rows["high"], colours)
        axes.scatter(rows["value"], rows["model"], c=colours)
        axes.set(
            xlabel=metric, title="Cross-validation" if split == "cv" else "Test cohort", ylim=(len(rows) - 0.5, -0.5)
        )
    return plot


def curves(run: Run) -> Plot | None:
    """ROC and precision-recall curves on held-out samples. With several classes, the mean of each against the rest."""
    info, samples = run.info, run.samples
    if info.kind != "classes" or not info.cv.scores:
        return None
    rows, plot = (samples["split"] == "cv").to_numpy(), Plot(8.5, 3.4)
    roc, precise = plot.subplots(1, 2)
    for index, (model, predicted) in enumerate(zip(info.models, run.held_out.predictions, strict=True)):
        hits, precisions = [], []
        for label in [1] if len(info.classes) == 2 else range(len(info.classes)):
            pair = samples["outcome"][rows] == info.classes[label], predicted[rows, label]
            hits.append(np.interp(_GRID, *roc_curve(*pair)[:2]))
            precision, recall, _ = precision_recall_curve(*pair)
            precisions.append(np.interp(_GRID, recall[::-1], precision[::-1]))
        style = {"color": colour(index), "linewidth": 1 if index else 2.2, "zorder": 2 if index else 3}
        roc.plot([0, *_GRID], [0, *np.mean(hits, axis=0)], label=model, **style)
        precise.plot(_GRID, np.mean(precisions, axis=0), **style)
    roc.plot([0, 1], [0, 1], ":", color=GREY)
    roc.set(xlabel="False positive rate", ylabel="True positive rate")
    precise.set(xlabel="Recall", ylabel="Precision", ylim=(0, 1.03))
    plot.legend(loc="outside right center")
    return plot


def confusion(run: Run) -> Plot | None:
    """Held-out samples by their true and their predicted class; for a number, the prediction against the truth."""
    info = run.info
    if info.kind == "time" or not info.cv.scores:
        return None
    parts = {"Cross-validation": ("cv", info.cv), "Test cohort": ("test", info.test)}
    shown = {title: part for title, part in parts.items() if part[1]}
    side = min(9, max(3, 1.6 + 0.45 * len(info.classes)))
    plot = Plot(side * len(shown) + 0.5, side)
    for axes, (title, (split, evaluation)) in zip(
        plot.subplots(1, len(shown), squeeze=False)[0], shown.items(), strict=True
    ):
        axes.set(title=title, xlabel="Predicted", ylabel="True")
        if evaluation is None or info.kind == "number":
            rows = run.samples[run.samples["split"] == split]
            axes.scatter(rows["prediction"], rows["outcome"], 8, colour(0), alpha=0.6, rasterized=True)
            continue
        counts, names = np.array(evaluation.confusion), [short(name, 16) for name in info.classes]
        shares = counts / np.maximum(counts.sum(1, keepdims=True), 1)
        axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
        axes.set_xticks(range(len(names)), names, rotation=30, ha="right")
        axes.set_yticks(range(len(names)), names)
        for (row, column), count in np.ndenumerate(counts if len(names) <= 15 else counts[:0]):
            axes.text(
                column, row, count, ha="center", va="center", color="white" if shares[row, column] > 0.6 else "black"
            )
    return plot


def losses(run: Run) -> Plot:
    """The loss of the cross-validation's models on their training and their validation samples."""
    curves = run.held_out.losses[:-1]
    curves, plot = curves.reshape(-1, *curves.shape[2:])[:50], Plot(6, 2.8)
    axes = plot.subplots()
    for index, name in enumerate(["training", "validation"] if run.info.settings.validation else ["training"]):
        lines = axes.plot(
            1 + np.arange(curves.shape[1]), curves[..., index].T, color=colour(index), alpha=0.4, linewidth=0.8
        )
        lines[0].set_label(name)
    axes.set(xlabel="Epoch", ylabel="Loss")
    axes.legend()
    return plot


def survival(run: Run) -> Plot | None:
    """Patients above and below the median of a pathway's held-out activity, with 95% bands and numbers at risk.

    The log-rank p ignores that these pathways were chosen from many; q does not. The older method split by attribution.
    """
    curves = run.table("details").get("survival", pd.Series()).dropna()
    units = run.units.loc[curves.index].sort_values("importance", ascending=False, kind="stable")
    splits = [(unit, decode(Survival, json.loads(curves[unit.Index]))) for unit in units.itertuples()]
    # Pathways with one graph have the same curves.
    distinct = list({split.p: (node, split) for node, split in splits}.values())[:_CURVES]
    if not distinct:
        return None
    columns = min(3, len(distinct))
    plot = Plot(3.4 * columns, 3.2 * -(-len(distinct) // columns))
    for place, (node, split) in enumerate(distinct, 1):
        axes = plot.add_subplot(-(-len(distinct) // columns), columns, place)
        years = np.linspace(0, min(10, np.ceil(max(curve.times[-1] for curve in split.curves) / 365.25)), 6)
        at_risk = []
        for index, curve in enumerate(split.curves):
            times = np.array(curve.times) / 365.25
            axes.step(times, curve.survival, where="post", color=colour(1 - index), label=curve.group)
            axes.fill_between(
                times, curve.low, curve.high, step="post", color=colour(1 - index), alpha=0.15, linewidth=0
            )
            at_risk.append(np.append(curve.at_risk, 0)[np.searchsorted(times, years)])
        q = "" if pd.isna(node.q) else f", q {node.q:.2g}"
        ratio = f"HR {split.hazard_ratio:.2f} ({split.low:.2f} to {split.high:.2f})"
        title = f"{short(node.name, 40)}\n{ratio}, p {split.p:.1g}{q}"
        axes.set_xticks(years, [f"{year:g}\n{high}\n{low}" for year, high, low in zip(years, *at_risk, strict=True)])
        axes.set(xlim=(0, years[-1]), ylim=(0, 1.02), xlabel="Years; at risk in high, low", ylabel="Survival")
        axes.set_title(title, fontsize=8.5)
        axes.legend(loc="upper right")
    return plot
