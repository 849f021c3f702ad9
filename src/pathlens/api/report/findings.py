"""The main figures: the findings and the leading molecules, with their directions."""

from collections.abc import Sequence

import numpy as np

from pathlens.api.report.axes import axis_of_rows, named_rows, scattered, span
from pathlens.api.report.canvas import COLUMN, DIRECTIONS, GREY, MUTED, RULE, Panel, width_of, wrapped
from pathlens.api.report.results import Finding, Results
from pathlens.api.report.words import q_text
from pathlens.values.network import SUPPORTED

_WIDE = 530
_ROWS = 10
_ROWS_OF_CLASSES = 15


def findings(results: Results) -> list[Panel]:
    """The leading pathway findings

    A finding is a pathway that differs more than the other measured molecules do, also without the members of the
    findings before it. Beneath its name are the members that carry it. q is the false discovery rate.
    """
    listed = list(results.findings.values())
    if not any(listed):
        return []
    if len(listed) == 1:
        return [_members(results, listed[0])]
    each = max(1, _ROWS_OF_CLASSES // len(listed))
    shown: dict[int, Finding] = {}
    for finding in (finding for some in listed for finding in some[:each]):
        shown.setdefault(finding.node, finding)
    notes = [", ".join(name.split(";")[0] for name, _ in finding.carriers[:4]) for finding in shown.values()]
    panel = _by_class(results, list(shown), _WIDE, notes, results.by_class("group") * results.by_class("rank") > 0)
    panel.note(
        f"Each class has its first findings, up to {each}. Pale: supported, but another finding accounts for it."
    )
    return [panel]


def _members(results: Results, found: list[Finding]) -> Panel:
    """A row for each finding, with a dot for each of its members."""
    shown, output = found[:_ROWS], found[0].output
    panel = Panel(_WIDE, f"Findings: {results.contrast(output)}")
    panel.text(_WIDE - 8, panel.height - 4, "q", "end", MUTED)
    rows = named_rows(panel, [each.name for each in shown], 235, [each.carried_by(4) for each in shown], 34)
    values = results.nodes(output).reindex(range(len(results.run.network.inputs)))
    size, effect, supported = values["size"].to_numpy(), values["effect"].to_numpy(), values["q"].to_numpy() < SUPPORTED
    members = [results.members[[each.node]].indices for each in shown]
    x = axis_of_rows(panel, rows, span(size[np.concatenate(members)], 0), results.size_name, 72, 0)
    for finding, y, inside in zip(shown, rows.middles, members, strict=True):
        ys, small = y + scattered(len(inside), 20), 4.5 if len(inside) < 60 else 3.2
        panel.dots(x(size[inside])[~supported[inside]], ys[~supported[inside]], GREY, small, 0.5)
        for way in (1, -1):
            chosen = supported[inside] & (effect[inside] == way)
            panel.dots(x(size[inside])[chosen], ys[chosen], DIRECTIONS[way], small)
        panel.arrow(_WIDE - 60, y, finding.effect)
        panel.text(_WIDE - 8, y, q_text(finding.q), "end", size=10.5)
    ways = sorted({1, -1} | {each.effect for each in shown}, key=[1, -1, 0].index)
    panel.key([*((way, results.info.change(way, output)) for way in ways), (GREY, "not supported")])
    first = f" The first {len(shown)} of {len(found)} findings." if len(found) > len(shown) else ""
    panel.note(f"Each dot is a measured member, in colour if its own q is below {SUPPORTED}.{first}")
    return panel


def _radius(q: float) -> float:
    return 3 + 5.5 * min(1, np.sqrt(-np.log10(max(q, 1e-300)) / 20))


def _by_class(
    results: Results, nodes: Sequence[int], width: float, notes: Sequence[str] = (), leads: np.ndarray | None = None
) -> Panel:
    """Nodes against classes. A mark points the way of the effect, and grows with the evidence."""
    outputs, effect, q = results.info.contrasted, results.by_class("effect"), results.by_class("q")
    names, step = [results.class_name(output) for output in outputs], 46 if len(outputs) < 7 else 24
    heads = [wrapped(name, 130, 10.5) if step > 24 else [name] for name in names]
    longest = max(width_of(line, 10.5) for lines in heads for line in lines)
    is_level = longest < step - 4
    panel = Panel(max(width, 0.4 * width + step * len(outputs)), "Each class against the rest")
    panel.height += 14 if is_level else longest + 6
    rows = named_rows(panel, [results.names[node] for node in nodes], panel.width - step * len(outputs) - 22, notes, 21)
    for place, (output, lines) in enumerate(zip(outputs, heads, strict=True)):
        x = panel.width - 6 - step * (len(outputs) - place - 0.5)
        panel.line(x, [rows.top, panel.height], RULE, 0.6)
        for number, line in enumerate(lines):
            offset = 12 * (number - (len(lines) - 1) / 2)
            anchor, turn = ("middle", 0) if is_level else ("start", -90)
            panel.text(x + offset, rows.top - (8 if is_level else 3), line, anchor, size=10.5, turn=turn)
        for node, y in zip(nodes, rows.middles, strict=True):
            if q[node, output] < SUPPORTED:
                opacity = 1 if leads is None or leads[node, output] else 0.35
                panel.arrow(x, y, int(effect[node, output]), _radius(q[node, output]), opacity)
            else:
                panel.dots(x, y, GREY, 3.5)
    panel.height += 6
    ways = [(1, "up in the class"), (-1, "down"), *[(0, "both ways")] * (leads is not None)]
    panel.key([*ways, (GREY, "not supported")])
    for place, level in enumerate((0.01, 1e-5, 1e-20)):
        across, down = 14 + 90 * place, panel.height + 8
        radius = _radius(level)
        panel.fill(
            f"M{across} {down - 1.15 * radius:.1f}l{1.1 * radius:.1f} {2 * radius:.1f}h{-2.2 * radius:.1f}z", MUTED
        )
        panel.text(across + 13, down, f"q {'≤' if place == 2 else '='} {level:g}", size=10)
    panel.height += 21
    return panel


def molecules(results: Results) -> list[Panel]:
    """The leading molecules

    Supported molecules come first, in the order of their importance, which is how much the trained network leans on
    each. q is the false discovery rate.
    """
    if len(results.views) > 1:
        panel = _by_class(results, results.leading_of_all(20), COLUMN)
        panel.note("The first molecules of each class in turn.")
        return [panel]
    leading = results.leading(_ROWS_OF_CLASSES)
    panel = Panel(COLUMN, f"Molecules: {results.contrast(results.info.contrasted[0])}")
    panel.text(COLUMN - 8, panel.height - 2, "q" * bool(results.info.supported), "end", MUTED)
    panel.height += 4
    rows = named_rows(panel, leading["name"].tolist(), 110)
    x = axis_of_rows(panel, rows, span(leading["size"][~leading["by_detection"]], 0), results.size_name, 62, 0)
    for node, y in zip(leading.itertuples(), rows.middles, strict=True):
        shade = results.shade(node.effect, node.q)
        if node.by_detection:
            panel.text(x.start, y, f"detected {'more' if node.effect > 0 else 'less'} often", fill=shade, size=10)
        else:
            panel.box(x.at(0), y - 5, x.at(node.size) - x.at(0), 10, shade)
        panel.text(COLUMN - 8, y, q_text(node.q), "end", size=10.5)
    panel.key(results.direction_key((1, -1)))
    return [panel]
