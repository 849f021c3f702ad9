"""Figures of the molecules' measured levels."""

from collections.abc import Sequence

import numpy as np

from pathlens.api.report.axes import axes, axis_of_rows, named_rows, scattered, span
from pathlens.api.report.canvas import COLUMN, DIRECTIONS, GREY, INK, MUTED, PAGE, Panel, colour, width_of
from pathlens.api.report.results import Results
from pathlens.models.statistics.biomarkers import PANEL
from pathlens.values.arrays import Floats, Ints
from pathlens.values.network import SUPPORTED

_MOST_COLUMNS = 300
_MOST_PANELS = 12
_SHADES = ("#2166ac", "#4393c3", "#92c5de", "#d1e5f0", "#f7f7f7", "#fddbc7", "#f4a582", "#d6604d", "#b2182b")
"""ColorBrewer's RdBu, whose ends are the colours of down and up."""


def by_group(title: str, values: Floats, numbers: Ints, names: Sequence[str], label: str, width: float) -> Panel:
    """A row of dots for each group, with its quartiles and median; and the share with a value, if there are gaps."""
    panel, has_gaps = Panel(width, title), np.isnan(values).any()
    rows = named_rows(panel, names, 0.3 * width, least=26 if len(names) < 4 else 18)
    x = axis_of_rows(panel, rows, span(values), label, 44 if has_gaps else 16)
    for number, y in enumerate(rows.middles):
        own = values[numbers == number]
        if len(seen := np.sort(x(own[~np.isnan(own)]))):
            first, median, third = np.interp([0.25, 0.5, 0.75], np.linspace(0, 1, len(seen)), seen)
            panel.box(first, y - 7, third - first, 14, colour(number), 0.2)
            panel.dots(seen, y + scattered(len(seen), 12), colour(number), 3 if len(seen) > 30 else 4.5, 0.75)
            panel.line(median, [y - 8, y + 8], INK, 1.5)
        if has_gaps and len(own):
            panel.text(width - 12, y, f"{len(seen) / len(own):.0%}", "end", MUTED, 10)
    return panel


def abundance(results: Results) -> list[Panel]:
    """Levels of the leading molecules

    A dot is a sample after normalisation, the line the median, and the box the quartiles. Where a molecule has gaps,
    the share of samples in which it was detected stands at the right.
    """
    groups, logs, label = results.groups, results.run.levels.logs, f"{results.logarithm} level"
    nodes = results.leading_of_all(8)[:_MOST_PANELS]
    return [
        by_group(results.names[node], logs[row, groups.rows], groups.numbers, groups.names, label, PAGE // 3)
        for node, row in zip(nodes, np.searchsorted(results.molecules, nodes), strict=True)
    ]


def heat_map(results: Results) -> list[Panel]:
    """The leading molecules in each sample

    Molecules and samples are clustered by Ward's method. The molecules were chosen on these samples, so their clusters
    are no test. Gaps are filled as for the network, and of a large cohort every n-th sample is shown.
    """
    from scipy.cluster.hierarchy import leaves_list, linkage

    groups, nodes = results.groups, np.array(results.leading_of_all(PANEL, inputs=True))
    step = -(-len(groups.rows) // _MOST_COLUMNS)
    levels = results.run.fitted.inputs[np.ix_(groups.rows[::step], nodes)]
    across, down = (leaves_list(linkage(each, "ward")) if len(each) > 1 else [0] for each in (levels, levels.T))
    panel = Panel(530)
    rows = named_rows(panel, ["", *(results.names[node] for node in nodes[down])], 120)
    shades = np.clip(np.round(levels[across].T[down] / 0.625), -4, 4).astype(int) + 4 + len(groups.names)
    cells = np.vstack([groups.numbers[::step][across], shades])
    wide = (panel.width - 6 - rows.left) / len(across)
    lefts = [f"M{rows.left + wide * column:.2f} " for column in range(len(across))]
    rests = [f"{y:.0f}h{wide:.2f}" for y in rows.middles]
    for number, shade in enumerate([*map(colour, range(len(groups.names))), *_SHADES]):
        places = np.argwhere(cells == number).tolist()
        path = "".join(lefts[column] + rests[row] for row, column in places)
        panel.stroke(path, shade, 11 if number < len(groups.names) else 18, more='shape-rendering="crispEdges"')
    panel.height += 6
    panel.key((colour(number), name) for number, name in enumerate(groups.names))
    for number, shade in enumerate(_SHADES):
        panel.box(44 + 12 * number, panel.height, 12, 10, shade)
    panel.text(40, panel.height + 5, "\N{MINUS SIGN}2.5", "end", size=10)
    panel.text(156, panel.height + 5, "2.5  standard deviations from the molecule's mean", size=10)
    panel.height += 16
    return [panel]


def volcano(results: Results) -> list[Panel]:
    """Every measured molecule

    Each molecule's difference against its p, in colour if its false discovery rate q is below 0.05. The leading
    molecules are named. One that differs more by being detected than by its level has that test's p and direction.
    """
    panels, markers = [], results.markers
    changes, ps = (markers[name].to_numpy().reshape(len(results.views), -1) for name in ("fold_change", "p"))
    label = results.size_name if results.info.kind != "time" else f"{results.logarithm} difference per log-rank score"
    for view, output, change, p in list(zip(results.views, results.info.contrasted, changes, ps, strict=True))[
        :_MOST_PANELS
    ]:
        panel, height = Panel(COLUMN, results.contrast(output)), -np.log10(np.maximum(p.astype(float), 1e-300))
        x, y = axes(panel, span(change, 0), (0, span(height, 1)[1]), (label, "\N{MINUS SIGN}log10 p"), 170)
        effect, q = (results.by_class(name)[results.molecules, output] for name in ("effect", "q"))
        panel.dots(x(change)[~(q < SUPPORTED)], y(height)[~(q < SUPPORTED)], GREY, 3.2, 0.5)
        for way in (1, -1):
            chosen = (q < SUPPORTED) & (effect == way)
            panel.dots(x(change)[chosen], y(height)[chosen], DIRECTIONS[way], 3.2, 0.6)
        named = np.searchsorted(results.molecules, results.leading(6, view).index)
        names = [results.names[node] for node in results.molecules[named]]
        _name_points(panel, x(change[named]), y(height[named]), names, x.at(0))
        panel.key(results.direction_key((1, -1), output))
        panels.append(panel)
    return panels


def _name_points(panel: Panel, xs: Floats, ys: Floats, names: list[str], middle: float) -> None:
    """Each name stands toward the middle, where a volcano is empty, unless another is there."""
    taken: list[tuple[float, float, float]] = []
    for x, y, name in zip(xs.tolist(), ys.tolist(), names, strict=True):
        wide = width_of(name, 9.5)
        left = x + 5 if x < middle else x - 5 - wide
        is_free = all(abs(y - row) > 10 or left > end or left + wide < start for start, end, row in taken)
        if is_free and 0 < left < panel.width - wide and y == y:
            taken.append((left, left + wide, y))
            panel.dots(x, y, INK, 4.5, 1)
            panel.box(left - 1, y - 5, wide + 2, 10, "white", 0.75)
            panel.text(left, y, name, size=9.5)
