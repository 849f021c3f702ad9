"""Kaplan-Meier curves."""

import json

import numpy as np
import pandas as pd

from pathlens.api.report.axes import axes, axis_of_rows, named_rows, span
from pathlens.api.report.canvas import COLUMN, INK, MUTED, Panel, colour, points
from pathlens.api.report.results import Results
from pathlens.api.report.words import q_text
from pathlens.values.stored.names import decode
from pathlens.values.survival import Survival

_CURVES = 6
_ROWS = 12
_YEAR = 365.25


def kaplan_meier(title: str, split: Survival, of: str, more: str = "") -> Panel:
    """The two halves' curves with their bands, and the numbers at risk beneath. ``of`` is what they differ in."""
    panel = Panel(COLUMN, title)
    panel.note(
        f"Hazard ratio {split.hazard_ratio:.2f} ({split.low:.2f} to {split.high:.2f}), p {q_text(split.p)}{more}"
    )
    # The tail, in which under a twentieth are still followed, is mostly noise.
    end = max(
        curve.times[np.flatnonzero(20 * np.array(curve.at_risk) >= curve.at_risk[0])[-1]] for curve in split.curves
    )
    end = end / _YEAR or 1
    x, y = axes(panel, (0, end), (0, 1.02), ("years", "survival"), 140, 84)
    panel.text(4, panel.height - 6, "At risk", fill=MUTED, size=10)
    for number, curve in enumerate(split.curves):
        shade, years = colour(1 - number), np.array(curve.times) / _YEAR
        values = np.array([curve.survival, curve.low, curve.high])
        steps = np.flatnonzero((np.diff(values[0], prepend=2) != 0) & (years <= end))
        across, (middle, low, high) = x(np.repeat([*years[steps], end], 2)[1:-1]), y(np.repeat(values[:, steps], 2, 1))
        panel.fill(f"M{' '.join([*points(across, low), *points(across, high)[::-1]])}z", shade, 0.16)
        panel.line(across, middle, shade, 1.6)
        row = panel.height + 6
        panel.line([4, 14], row, shade, 2.5)
        panel.text(18, row, f"{curve.group} {of}", size=10)
        for tick, count in zip(x.ticks, np.append(curve.at_risk, 0)[np.searchsorted(years, x.ticks)], strict=True):
            panel.text(x.at(tick) + 6 * (not tick), row, f"{count}", "middle", size=10)
        panel.height += 13
    panel.height += 6
    return panel


def risk(results: Results) -> list[Panel]:
    """Survival by predicted risk

    Patients above and below the median of the risk that a network gave them without being trained on them.
    """
    split = results.run.risk_curves if "time" in results.samples and results.info.cv.scores else None
    return [kaplan_meier("", split, "risk")] if split else []


def hazards(results: Results) -> list[Panel]:
    """Hazard ratios

    Of the patients above the median level against those below, with 95% intervals and without covariates. Above 1, a
    high level goes with shorter survival. The intervals ignore that these were chosen from many.
    """
    details, panels = results.run.details, []
    if "hazard_low" not in details:
        return []
    parts = {"Findings": [each.node for some in results.findings.values() for each in some]}
    for title, nodes in (parts | {"Molecules": list(results.leading(_ROWS).index)}).items():
        ratios = details.loc[nodes, ["hazard_ratio", "hazard_low", "hazard_high"]].dropna()[:_ROWS].astype(float)
        if len(ratios):
            panels.append(panel := Panel(COLUMN, title))
            rows, logs = (
                named_rows(panel, [results.names[node] for node in ratios.index], 165),
                np.log2(ratios.to_numpy()),
            )
            low, high = span(logs := logs.clip(-6, 6), [-1, 1])
            ticks = {
                float(at): f"{2.0**at:.3g}" for at in range(-6, 7, int(1 + (high - low) // 4)) if low <= at <= high
            }
            x = axis_of_rows(panel, rows, (low, high), "hazard ratio", 42, 0, ticks)
            for ratio, (middle, *ends), y in zip(ratios["hazard_ratio"], logs, rows.middles, strict=True):
                panel.line(x(ends), y, MUTED, 1.5)
                panel.dots(x(middle), y, INK, 6.5, 1)
                panel.text(COLUMN - 10, y, f"{ratio:.2f}", "end", size=10.5)
    return panels


def survival(results: Results) -> list[Panel]:
    """Survival by the leading pathways

    Patients above and below the median, with 95% bands. The hazard ratio is of high against low. The log-rank p ignores
    that these pathways were chosen from many; the false discovery rate q does not.
    """
    stored = results.run.details.get("survival", pd.Series()).dropna()
    leaders = [each.node for some in results.findings.values() for each in some]
    nodes, splits = results.nodes(), dict[float, Panel]()
    for node in dict.fromkeys([*leaders, *nodes.index[nodes.index.isin(stored.index)]]):
        if node in stored.index and len(splits) < _CURVES:
            split, q = decode(Survival, json.loads(stored[node])), float(nodes["q"][node])
            # Pathways with one graph have the same curves.
            if split.p not in splits:
                more = f", q {q_text(q)}" * (q == q) + ("; split by attribution" if results.is_older else "")
                splits[split.p] = kaplan_meier(results.names[node], split, "" if results.is_older else "level", more)
    return list(splits.values())
