"""Figures of what a run found."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch
from scipy.cluster.hierarchy import leaves_list, linkage

from pathlens.api.report.canvas import GREY, Plot, colour, short
from pathlens.models.explanation.importance import degrees, members_of
from pathlens.models.statistics.biomarkers import PANEL
from pathlens.platform.runs.run import Run
from pathlens.values.network import SUPPORTED

_MOST_SAMPLES = 2000


def _scatter(axes: Axes, x: pd.Series, y: pd.Series, q: pd.Series) -> None:
    for chosen, shade in ((~(q < SUPPORTED), GREY), (q < SUPPORTED, colour(0))):
        axes.scatter(x[chosen], y[chosen], 7, shade, linewidths=0, rasterized=len(x) > 300)


def leading(run: Run, *, pathways: bool, count: int) -> pd.DataFrame:
    """Supported nodes first, each part by importance."""
    units = run.units.query("shown and (layer > 0) == @pathways")
    units = units[units["layer"] <= 1] if run.info.model == "pathgnn" else units
    return units.assign(supported=units["q"] < SUPPORTED).sort_values(["supported", "importance"], ascending=False)[
        :count
    ]


def top(run: Run) -> Plot:
    """The leading molecules and pathways: importance with its spread over the ensemble, and q. Blue is supported."""
    plot = Plot(10.5, 4.8)
    for axes, pathways in zip(plot.subplots(1, 2), (False, True), strict=True):
        rows = leading(run, pathways=pathways, count=PANEL)
        places, ends = range(len(rows)), rows["importance"] + rows["spread"].fillna(0)
        axes.barh(places, rows["importance"], color=np.where(rows["supported"], colour(0), GREY))
        axes.hlines(places, rows["importance"], ends, "#333333", linewidth=0.8)
        for place, q in enumerate(rows["q"]):
            axes.text(1.03 * ends.max(), place, "" if pd.isna(q) else f"q {q:.1g}", va="center", fontsize=7.5)
        axes.set_yticks(places, [short(name, 44 if pathways else 20) for name in rows["name"]])
        axes.set(xlabel="Importance", ylim=(len(rows) - 0.4, -0.6), xlim=(0, 1.25 * ends.max() or 1))
    return plot


def volcano(run: Run) -> Plot:
    """Differential expression. Blue is supported. The 3 highest DE scores are named."""
    contrasts = list(run.biomarkers.groupby("contrast", sort=False))[:9]
    columns = min(3, len(contrasts))
    plot = Plot(max(5, 3.4 * columns), 3.1 * -(-len(contrasts) // columns))
    for place, (contrast, rows) in enumerate(contrasts, 1):
        axes = plot.add_subplot(-(-len(contrasts) // columns), columns, place)
        height = -np.log10(rows["p"].clip(lower=1e-300))
        _scatter(axes, rows["fold_change"], height, rows["q"])
        for rank, row in enumerate(
            height[rows["de_score"].dropna().nlargest(3).index].sort_values(ascending=False).index
        ):
            line = {"arrowstyle": "-", "color": GREY, "linewidth": 0.6}
            point, spot = (rows["fold_change"][row], height[row]), (0.5, 0.95 - 0.08 * rank)
            axes.annotate(
                short(rows["name"][row], 16),
                point,
                spot,
                textcoords="axes fraction",
                ha="center",
                fontsize=7.5,
                arrowprops=line,
            )
        axes.set(title=short(contrast, 40), xlabel="Difference in log level", ylabel="-log10 p")
    return plot


def bias(run: Run) -> Plot:
    """Importance and z of the molecules against their DE score and their number of pathways, with Spearman's r."""
    inputs = run.units.query("layer == 0")
    across = {
        "DE score": run.table("biomarkers").groupby("input")["de_score"].max()[: len(inputs)],
        "Connections": pd.Series(degrees(run.network)[: len(inputs)]),
    }
    measures = ["importance", "z"] if run.info.supported else ["importance"]
    plot = Plot(7.5, 2.7 * len(measures))
    for panels, measure in zip(plot.subplots(len(measures), 2, squeeze=False), measures, strict=True):
        for axes, (name, values) in zip(panels, across.items(), strict=True):
            _scatter(axes, values, inputs[measure], inputs["q"])
            correlation = pd.concat([values, inputs[measure]], axis=1).corr("spearman").iloc[0, 1]
            axes.set(xlabel=name, ylabel=measure, title=f"r = {correlation:.2f}")
    return plot


def _classes(run: Run) -> tuple[np.ndarray, np.ndarray, tuple[str, ...]]:
    """The training samples' rows, and their classes; other outcomes are cut in two."""
    samples, info = run.samples.query("split == 'cv'"), run.info
    if info.kind == "classes":
        return samples.index.to_numpy(), pd.Index(info.classes).get_indexer(samples["outcome"]), info.classes
    if info.kind == "time":
        return samples.index.to_numpy(), samples["event"].to_numpy(int), ("censored", "event")
    return (
        samples.index.to_numpy(),
        (samples["outcome"] > samples["outcome"].median()).to_numpy(int),
        ("lower half", "upper half"),
    )


def _legend(plot: Plot, names: tuple[str, ...]) -> None:
    handles = [Patch(color=colour(index)) for index in range(len(names))]
    plot.legend(handles, [short(name, 20) for name in names], loc="outside upper center", ncols=min(len(names), 8))


def heat_map(run: Run) -> Plot:
    """The 20 most important molecules, with molecules and samples clustered by Ward's method."""
    rows, labels, names = _classes(run)
    step, panel = 1 + len(rows) // _MOST_SAMPLES, run.units.query("layer == 0").nlargest(PANEL, "importance")
    x = run.fitted.inputs[np.ix_(rows[::step], panel.index)]
    across, down = (leaves_list(linkage(each, "ward")) if len(each) > 1 else [0] for each in (x, x.T))
    plot = Plot(9, 4.6)
    strip, axes = plot.subplots(2, 1, height_ratios=[1, 22], sharex=True)
    shades = ListedColormap([colour(index) for index in range(len(names))])
    strip.imshow(
        labels[::step][across][None], shades, vmin=-0.5, vmax=len(names) - 0.5, aspect="auto", interpolation="nearest"
    )
    strip.set_axis_off()
    image = axes.imshow(x[across].T[down], "RdBu_r", vmin=-3, vmax=3, aspect="auto", interpolation="nearest")
    axes.set_yticks(range(len(panel)), [short(name, 20) for name in panel["name"].iloc[down]])
    axes.set(xticks=[], xlabel="Samples")
    plot.colorbar(image, ax=axes, label="Scaled level", shrink=0.6)
    _legend(plot, names)
    return plot


def abundance(run: Run) -> Plot:
    """The leading molecules' measured levels, and the share of each class's samples in which they were detected."""
    rows, labels, names = _classes(run)
    panel, plot = leading(run, pathways=False, count=10), Plot(9, 4.4)
    levels, detection = plot.subplots(2, 1, height_ratios=[2, 1], sharex=True)
    width = 0.8 / len(names)
    for index in np.unique(labels):
        logs, places = (
            run.levels.logs[np.ix_(panel.index, rows[labels == index])],
            np.arange(len(panel)) - 0.4 + (index + 0.5) * width,
        )
        low, first, middle, third, high = pd.DataFrame(logs.T).quantile([0.05, 0.25, 0.5, 0.75, 0.95]).to_numpy()
        levels.vlines(places, low, high, colour(index), linewidth=0.8)
        levels.bar(
            places,
            np.nan_to_num(third - first),
            0.85 * width,
            np.nan_to_num(first, nan=float(np.nanmin(run.levels.logs))),
            color=colour(index),
        )
        levels.hlines(middle, places - width / 2, places + width / 2, "white", linewidth=1)
        detection.bar(places, (~np.isnan(logs)).mean(1), 0.85 * width, color=colour(index))
    levels.set(ylabel="Level (quartiles; 5% to 95%)")
    detection.set_xticks(range(len(panel)), [short(name, 16) for name in panel["name"]], rotation=30, ha="right")
    detection.set(ylabel="Detected", ylim=(0, 1))
    _legend(plot, names)
    return plot


def sizes(run: Run) -> Plot:
    """How many measured molecules each pathway holds, and how many pathways each molecule feeds."""
    network, plot = run.network, Plot(7.5, 2.5)
    first = network.shown_pathways if run.info.steered else np.flatnonzero(network.layers == 1)
    members = (
        members_of(network).sum(1)[first]
        if run.info.model == "binn"
        else run.units["measured_genes"][first].to_numpy(int)
    )
    counts = {
        "Molecules in a pathway": members,
        "Pathways of a molecule": degrees(network)[: len(network.inputs)],
    }
    for axes, (name, values) in zip(plot.subplots(1, 2), counts.items(), strict=True):
        axes.hist(
            values,
            np.arange(0.5, values.max() + 2 + values.max() // 40, 1 + values.max() // 40),
            color=colour(0),
            histtype="stepfilled",
        )
        axes.set(xlabel=name, ylabel="Count")
    return plot
