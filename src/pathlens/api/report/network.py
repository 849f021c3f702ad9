"""Figures of what the network leans on, and of how it is wired."""

import numpy as np
import pandas as pd

from pathlens.api.report.axes import axes, axis_of_rows, named_rows, span
from pathlens.api.report.canvas import COLUMN, GREY, INK, MUTED, Panel
from pathlens.api.report.results import Results
from pathlens.models.explanation.importance import degrees
from pathlens.values.network import SUPPORTED

_ROWS = 12


def top(results: Results) -> list[Panel]:
    """What the network leans on

    Importance is the mean absolute attribution, and the whisker its standard deviation over the ensemble. Supported
    nodes come first. The pathways are those of layer 1, the most specific.
    """
    panels, nodes = [], results.nodes()
    for layer, title in enumerate(["Molecules", "Pathways"]):
        shown = nodes[nodes["layer"] == layer][:_ROWS]
        panels.append(panel := Panel(COLUMN, title))
        changes = [results.change(node) for node in shown.itertuples()]
        rows = named_rows(panel, shown["name"].tolist(), 220 if layer else 130, changes * (len(results.views) > 1))
        ends = shown["importance"] + shown["spread"].fillna(0)
        x = axis_of_rows(panel, rows, span(ends, 0, margin=0), "importance", 20)
        for node, end, y in zip(shown.itertuples(), ends, rows.middles, strict=True):
            panel.box(x.start, y - 5, x.at(node.importance) - x.start, 10, results.shade(node.effect, node.q))
            panel.line(x([node.importance, end]), y, INK, 0.8)
        panel.key(results.direction_key(shown["effect"]))
    return panels


def bias(results: Results) -> list[Panel]:
    """Importance against evidence, and against the number of pathways

    A dot is a molecule, dark if it is supported. Importance should follow the DE score, which joins fold change and p,
    and not how many pathways a molecule feeds. r is Spearman's.
    """
    count = len(results.run.network.inputs)
    importance = results.run.importances.importance.mean(0)[:count]
    supported = (results.by_class("q")[:count] < SUPPORTED).any(1)
    scores = results.markers["de_score"].to_numpy(float).reshape(len(results.views), -1)
    across = {"DE score": np.fmax.reduce(scores)[:count], "pathways fed": degrees(results.run.network)[:count]}
    panels = []
    for name, values in across.items():
        r = pd.DataFrame({"x": values, "y": importance}).corr("spearman").iloc[0, 1]
        panels.append(panel := Panel(COLUMN, f"r = {r:.2f}" if r == r else "r is undefined"))
        x, y = axes(panel, span(values), span(importance), (name, "importance"), 140, 54)
        for chosen, shade in ((~supported, GREY), (supported, INK)):
            panel.dots(x(values[chosen]), y(importance[chosen]), shade, 3.2, 0.55)
    return panels


def sizes(results: Results) -> list[Panel]:
    """Sizes of the pathways

    How many measured molecules each pathway of layer 1 holds, and how many pathways each molecule feeds.
    """
    network, panels = results.run.network, []
    counts = {
        ("molecules in a pathway", "pathways"): results.members.sum(1)[network.layers == 1],
        ("pathways of a molecule", "molecules"): degrees(network)[: len(network.inputs)],
    }
    for labels, values in counts.items():
        step = 1 + values.max() // 40
        heights = np.bincount(values // step)
        panels.append(panel := Panel(COLUMN))
        x, y = axes(panel, (-0.5, step * len(heights)), (0, heights.max()), labels, 120, 54)
        for place in np.flatnonzero(heights).tolist():
            left, high = x.at(step * place - 0.5), y.at(heights[place])
            panel.box(left, high, x.at(step * (place + 0.9) - 0.5) - left, y.start - high, MUTED)
    return panels
