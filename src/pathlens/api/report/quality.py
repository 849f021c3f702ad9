"""Figures of the samples' quality."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from pathlens.api.report.axes import axes, span
from pathlens.api.report.canvas import COLUMN, Panel, colour
from pathlens.api.report.molecules import by_group
from pathlens.api.report.results import Results
from pathlens.values.arrays import Floats, Ints

_VARIABLE = 500
_MOST_BATCHES = 20


def _labellings(results: Results) -> Iterator[tuple[str, Ints, list[str]]]:
    """The outcome's groups, then each column of batches or sites. The smallest of many batches are pooled."""
    yield "event" if results.info.kind == "time" else results.info.target, results.groups.numbers, results.groups.names
    for column in results.samples.columns:
        if column.startswith("batch:"):
            labels = results.samples[column].iloc[results.groups.rows].astype(str)
            kept = labels.value_counts().index[:_MOST_BATCHES]
            numbers, names = pd.factorize(labels.where(labels.isin(kept), "all others"), sort=True)
            yield column.removeprefix("batch:"), numbers, list(names)


def components(x: Floats) -> tuple[Floats, Floats]:
    """The samples' first two principal components, and each one's share of the variance."""
    centred = (x - x.mean(0)).astype(float)
    # Subspace iteration (Halko et al. 2011), since a whole SVD would cost more than the rest of the report.
    basis = centred @ np.random.default_rng(0).standard_normal((x.shape[1], 12))
    for _ in range(8):
        basis = np.linalg.qr(centred @ (centred.T @ basis))[0]
    vectors, sizes, _ = np.linalg.svd(basis.T @ centred, full_matrices=False)
    return basis @ vectors[:, :2] * sizes[:2], sizes[:2] ** 2 / (np.sum(centred**2) or 1)


def pca(results: Results) -> list[Panel]:
    """Principal components of the samples

    Of up to 500 of the most variable inputs, scaled and with gaps filled as for the network. Near samples are alike.
    Look for lone samples, and for clusters that follow a batch or nothing that you know of.
    """
    rows, logs = results.groups.rows, results.run.levels.logs[: len(results.run.network.inputs)]
    if len(logs) < 2:
        return []
    variable = np.arange(len(logs))
    if len(logs) > _VARIABLE:
        some = np.ma.masked_invalid(logs[:, rows[:: -(-len(rows) // 100)]])
        variable = np.argsort(-some.var(1).filled(0), kind="stable")[:_VARIABLE]
    scores, shares = components(results.run.fitted.inputs[np.ix_(rows, variable)])
    first, second = (f"PC{number} ({share:.0%} of the variance)" for number, share in enumerate(shares, 1))
    panels = []
    for title, numbers, names in _labellings(results):
        panels.append(panel := Panel(COLUMN, f"By {title}"))
        x, y = axes(panel, span(scores[:, 0]), span(scores[:, 1]), (first, second), 220)
        for number in np.argsort(-np.bincount(numbers), kind="stable").tolist():
            across, up = scores[numbers == number].T
            panel.dots(x(across), y(up), colour(number), 7 if len(rows) < 50 else 4.5)
        panel.key((colour(number), name) for number, name in enumerate(names))
    return panels


def depth(results: Results) -> list[Panel]:
    """Depth and gaps of each sample

    Depth is how far a sample lay above the others before normalisation took that off. A dot is a sample, and the line
    the median. If groups differ here, loading or run quality may differ with the outcome.
    """
    samples, measures = results.samples.iloc[results.groups.rows], {}
    if "shift" in samples:
        measures["Depth", f"{results.logarithm} shift"] = samples["shift"].to_numpy(float)
        measures["Gaps", "% of rows without a value"] = 100 - 100 * samples["detected"].to_numpy(float)
    else:
        gaps = np.isnan(results.run.levels.logs[:, results.groups.rows])
        measures["Gaps", "% of inputs without a value"] = 100 * gaps.mean(0)
    return [
        by_group(f"{measure} by {title}", values, numbers, names, label, COLUMN)
        for title, numbers, names in _labellings(results)
        for (measure, label), values in measures.items()
        if np.ptp(values) > 0
    ]
