"""Sankey diagrams: of the whole network, and of a traversal."""

import numpy as np
import pandas as pd
from matplotlib.collections import PathCollection
from matplotlib.patches import Patch, Rectangle
from matplotlib.path import Path

from pathlens.api.report.canvas import GREY, Plot, colour, short
from pathlens.models.explanation.shares import in_walking_order, share_out, steps_from
from pathlens.platform.runs.run import Run
from pathlens.values.network import alias_of, single_node

_SHOWN = 10
_BAR = 0.035
_LINE = 0.2
"""Inches that a label needs."""
_RIBBON = [Path.MOVETO, *[Path.CURVE4] * 3, Path.LINETO, *[Path.CURVE4] * 3, Path.CLOSEPOLY]


def draw(nodes: pd.DataFrame, links: pd.DataFrame) -> Plot:
    """``nodes`` have label, column, size and colour, from the top down; ``links`` source, target, value, colour.

    Each column fills the height, so sizes compare within a column only.
    """
    columns = nodes.groupby("column")["size"]
    height = max(2.5, columns.size().max() * _LINE + 2)
    tall = (nodes["size"] / columns.transform("sum")).fillna(0) * (
        height - columns.transform("size") * (_LINE + 0.02)
    ) + 0.02
    nodes = nodes.assign(tall=tall, top=(tall + _LINE).groupby(nodes["column"]).cumsum() - tall - _LINE / 2)
    for end, other in (("source", "target"), ("target", "source")):
        links = links.iloc[np.argsort(nodes["top"][links[other]].to_numpy(), kind="stable")]
        at = nodes.loc[links[end]].set_axis(links.index)
        thick = (links["value"] / links.groupby(end)["value"].transform("sum")).fillna(0) * at["tall"]
        low = at["top"] + thick.groupby(links[end]).cumsum()
        links = links.assign(**{f"{end}_x": at["column"], f"{end}_low": low, f"{end}_high": low - thick})
    ribbons = []
    for link in links.itertuples():
        x = np.interp([0, 1, 1, 2, 2, 1, 1, 0, 0], [0, 2], [link.source_x + _BAR, link.target_x])
        y = np.repeat([link.source_high, link.target_high, link.target_low, link.source_low, link.source_high], 2)[:9]
        ribbons.append(Path(np.column_stack([x, y]), _RIBBON))

    last = nodes["column"].max()
    plot = Plot(max(7, 2.25 * (last + 1)), height + 0.3)
    axes = plot.subplots()
    axes.add_collection(PathCollection(ribbons, facecolors=links["colour"].tolist(), linewidths=0, alpha=0.22))
    for node in nodes.itertuples():
        axes.add_patch(Rectangle((node.column, node.top), _BAR, node.tall, color=node.colour, linewidth=0))
        axes.text(node.column + 1.6 * _BAR, node.top + node.tall / 2, short(node.label), va="center", fontsize=7.5)
    axes.set(xlim=(0, last + 1), ylim=(height, 0))
    axes.set_axis_off()
    return plot


def network(run: Run) -> Plot:
    """The ten most important units of each layer and the flows between them. The rest of a layer is pooled in grey."""
    wires, importances, classes = run.network, run.importances, run.info.classes
    units = pd.DataFrame(
        {"label": wires.names, "column": wires.layers, "size": importances.importance.mean(0), "colour": "#33475b"}
    )
    if run.info.model == "pathgnn":
        units = units[units["column"] < 2]
    shown = units.sort_values("size", ascending=False).groupby("column").head(_SHOWN)
    key = np.where(np.isin(np.arange(len(wires.ids)), shown.index), np.arange(len(wires.ids)), -1 - wires.layers)
    kept = np.isin(wires.targets, units.index) & (wires.layers[wires.sources] < wires.layers[wires.targets])
    ends = pd.DataFrame({"source": key[wires.sources], "target": key[wires.targets]})
    # Two classes have the same flows with opposite signs, so only more are worth telling apart.
    flows = importances.flow if len(classes) > 2 else importances.flow.mean(0, keepdims=True)
    links = pd.concat([ends.assign(value=flow, colour=colour(index))[kept] for index, flow in enumerate(flows)])
    links = links.query("source >= 0 or target >= 0").groupby(["source", "target", "colour"], as_index=False).sum()
    others = units.drop(shown.index).groupby("column").size()
    pools = {"label": [f"{count:,} others" for count in others], "column": others.index, "colour": GREY}
    rest = pd.DataFrame(
        pools | {"size": shown.groupby("column")["size"].sum()[others.index].to_numpy() / 2}, -1 - others.index
    )
    plot = draw(pd.concat([shown, rest]), links)
    if len(classes) > 2:
        handles = [Patch(color=colour(index), alpha=0.5) for index in range(len(classes))]
        plot.legend(handles, list(map(short, classes)), loc="outside upper center", ncols=min(len(classes), 8))
    return plot


def _traversal(run: Run, name: str, way: str, min_share: float, first: int | None) -> Plot:
    network = run.network
    matches = [
        (unit, network.ids[unit]) for unit in np.unique(network.shown) if alias_of(name) in network.aliases[unit]
    ]
    start = single_node(run.name, name, matches, list)
    walk = in_walking_order(steps_from(network, run.importances.flow.mean(0), start, way), start, way)
    shares = share_out({way: walk}, start, min_share, first)
    nodes = run.units.loc[list(shares.nodes)].assign(share=list(shares.nodes.values()))
    links = pd.DataFrame(
        [(*ends, share) for ends, (_, share) in shares.edges.items()], columns=["source", "target", "share"]
    )
    column = (
        pd.Series(0, nodes.index)
        if len(links) < 1 or nodes["layer"].nunique() < 2
        else nodes["layer"].rank(method="dense").astype(int) - 1
    )
    for _ in nodes.index:  # A pathway may feed another of its layer, which then moves to the right.
        pushed = (
            (column[links["source"]] + 1).groupby(links["target"].to_numpy()).max().reindex(nodes.index, fill_value=0)
        )
        if (pushed <= column).all():
            break
        column = np.maximum(column, pushed)
    colours = np.where(nodes["q"].astype(float) < 0.05, colour(0), GREY)
    drawn = pd.DataFrame({"label": nodes["name"], "column": column, "size": nodes["share"], "colour": colours})
    return draw(drawn, links.assign(value=links["share"], colour=colour(0)))


def _leading(run: Run, *, pathway: bool) -> str:
    units = run.units.query("shown and (layer > 0) == @pathway")
    if pathway and "rank" in units and units["rank"].notna().any():
        return units.sort_values(["rank", "z"], ascending=[True, False])["id"].iloc[0]
    units = units[
        (units["layer"] == units["layer"].min()) & units.index.isin([*run.network.sources, *run.network.targets])
    ]
    return units.sort_values(["z", "importance"], ascending=False)["id"].iloc[0]


def downstream(run: Run, node: str | None = None) -> Plot:
    """Where the share of the molecule with the strongest evidence goes. Blue nodes are supported."""
    return _traversal(run, node or _leading(run, pathway=False), "downstream", 0.03, None)


def upstream(run: Run, node: str | None = None) -> Plot:
    """What feeds the leading pathway. Blue nodes are supported."""
    return _traversal(run, node or _leading(run, pathway=True), "upstream", 0, 25)
