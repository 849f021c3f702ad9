"""A run's tables: those that people read, whose headers are words, and the whole ones for files."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pathlens.api.report.canvas import DIRECTIONS
from pathlens.api.report.results import Results
from pathlens.api.report.words import explained, few, header, model_name, q_text
from pathlens.values.network import KEY, SUPPORTED
from pathlens.values.node import ARROWS, rests_on
from pathlens.values.validation import Evaluation

_BRIEF = ("roc_auc", "pr_auc", "accuracy", "sensitivity", "specificity", "r2", "rmse", "c_index")
_ROWS = 20


@dataclass(frozen=True)
class Change:
    """A cell that says which way something goes, in its colour."""

    words: str
    shade: str


@dataclass(frozen=True)
class Table:
    """Columns with no value at all are left out. ``more`` says what the rows leave out."""

    title: str
    rows: list[dict[str, str | Change]]
    more: str = ""

    @property
    def headers(self) -> list[str]:
        names = dict.fromkeys(name for row in sorted(self.rows, key=len, reverse=True) for name in row)
        return [name for name in names if any(row.get(name) for row in self.rows)]

    @property
    def terms(self) -> list[tuple[str, str]]:
        return explained(self.headers)


def _with_interval(value: float, low: float, high: float, digits: int = 2) -> str:
    between = " to " if low < 0 else "\N{EN DASH}"
    return f"{value:.{digits}f} ({low:.2f}{between}{high:.2f})"


def score_rows(evaluation: Evaluation, *, brief: bool = False, by_class: bool = False) -> list[dict[str, str | Change]]:
    """A row per model and a column per metric; or, ``by_class``, the pathway model's row per class."""
    rows: dict[str, dict[str, str | Change]] = {}
    for score in evaluation.scores:
        metric, _, name = score.metric.partition(":")
        wanted = bool(name) and score.model == evaluation.scores[0].model if by_class else not name
        if wanted and (not brief or metric in _BRIEF):
            row = rows.setdefault(name or score.model, {"class": name} if name else {"model": model_name(score.model)})
            metric = "sensitivity" if name and metric == "recall" else metric
            row[header(metric)] = _with_interval(score.value, score.low, score.high, 3)
    return list(rows.values())


def score_table(evaluation: Evaluation, *, brief: bool = False) -> pd.DataFrame:
    return pd.DataFrame(score_rows(evaluation, brief=brief))


def _number(value: float) -> str:
    return "" if pd.isna(value) else f"{value:#.3g}".rstrip(".")


def _change(results: Results, words: str, effect: float, q: float) -> Change | str:
    return words and Change(f"{ARROWS[int(effect)] or '↕'} {words}", results.shade(effect, q))


def _of_node(results: Results, node: int, id_: str, output: int) -> dict[str, str]:
    """What only some nodes of some runs have."""
    own, cells = {name: column[node] for name, column in results.measures.items() if column[node] == column[node]}, {}
    if "measured_genes" in own:
        total = f" of {own['total_genes']:.0f}" if "total_genes" in own else ""
        cells["members measured"] = f"{own['measured_genes']:.0f}{total}"
    if "hazard_low" in own:
        cells["hazard ratio"] = _with_interval(own["hazard_ratio"], own["hazard_low"], own["hazard_high"])
    if second := results.replication.get((results.info.contrast(output), id_)):
        cells["replicates"] = f"{'yes' if second[0] else 'no'}: {ARROWS[second[1]] or '↕'} q {q_text(second[2])}"
    return cells | {header(name): _number(own[name]) for name in ("ig_z", "ora_q") if name in own}


def finding_tables(results: Results) -> list[Table]:
    if results.is_older:
        nodes = results.nodes()
        return [_pathways(results, "Leading pathways", nodes[nodes["layer"] > 0][:_ROWS])]
    tables = []
    for output, found in results.findings.items():
        rows: list[dict[str, str | Change]] = [
            {
                "": str(each.rank),
                "pathway": each.name,
                "change": _change(results, results.info.change(each.effect, output), each.effect, each.q),
                "q": q_text(each.q),
                **_of_node(results, each.node, results.run.network.ids[each.node], output),
                "carried by": each.carried_by(),
                "related pathways": str(each.related or ""),
                "caution": rests_on(each.locus),
            }
            for each in found[:_ROWS]
        ]
        more = f"{len(found) - _ROWS} more are in findings.csv." if len(found) > _ROWS else ""
        none = "No pathway stands out." if results.info.supported else "No evidence was computed."
        tables.append(Table(f"Findings: {results.contrast(output)}", rows, more if found else none))
    if "ig_z" in results.run.details:
        igz = results.run.details["ig_z"].astype(float).abs()
        if len(key := results.nodes().loc[igz[igz > KEY].sort_values(ascending=False).index[:_ROWS]]):
            toward = results.class_name(-1) if results.info.kind == "classes" else f"higher {results.info.classes[0]}"
            is_signed = results.info.settings.preset == "paper"
            more = f"igZ is signed here: above 0, the pathway moves the prediction toward {toward}." * is_signed
            tables.append(replace(_pathways(results, "Key pathways of the PathGNN", key), more=more))
    return tables


def _pathways(results: Results, title: str, nodes: pd.DataFrame) -> Table:
    rows: list[dict[str, str | Change]] = [
        {
            "pathway": node.name,
            "change": _change(results, results.change(node), node.effect, node.q),
            "q": q_text(node.q),
            "importance": _number(node.importance),
            **_of_node(results, node.Index, node.id, node.output),
        }
        for node in nodes.itertuples()
    ]
    return Table(title, rows)


def molecule_tables(results: Results) -> list[Table]:
    tables, count = [], 15 if len(results.views) == 1 else 8
    for view, output in zip(results.views, results.info.contrasted, strict=True):
        rows: list[dict[str, str | Change]] = [
            {
                "molecule": node.name,
                "id": few(node.id) * (few(node.id) != node.name),
                "change": _change(results, results.change(node), node.effect, node.q),
                "q": q_text(node.q),
                results.size_name: _number(node.size) * (not node.by_detection),
                **_of_node(results, node.Index, node.id, node.output),
                "importance": _number(node.importance),
            }
            for node in results.leading(count, view).itertuples()
        ]
        tables.append(Table(f"Molecules: {results.contrast(output)}", rows))
    return tables


def molecule_lists(results: Results) -> list[tuple[str, list[Change]]]:
    """The first supported molecules of each class, or of each way if there is one contrast."""
    lists = []
    for view, output in zip(results.views, results.info.contrasted, strict=True):
        leading = results.leading(len(results.molecules) if view is None else 6, view)
        nodes = leading[(leading["q"] < SUPPORTED) & leading["effect"].isin([1, -1])]
        if view is None:
            parts = {results.info.change(way, output): nodes[nodes["effect"] == way][:8] for way in (1, -1)}
        else:
            parts = {results.class_name(output): nodes}
        lists += [
            (title, [Change(node.name + ARROWS[node.effect], DIRECTIONS[node.effect]) for node in part.itertuples()])
            for title, part in parts.items()
            if len(part)
        ]
    return lists


def score_tables(title: str, evaluation: Evaluation | None) -> list[Table]:
    """The models by the main metrics, then the pathway model by class. The file has every metric."""
    return [
        Table(f"{title}{suffix} (95% intervals)", rows)
        for suffix, by_class in (("", False), (", by class", True))
        if evaluation and (rows := score_rows(evaluation, brief=not by_class, by_class=by_class))
    ]


def row_table(results: Results) -> Table:
    counts = results.run.features["status"].str.replace(r"(?s):.*", "", regex=True).value_counts()
    return Table("The matrix's rows", [{"what became of them": what, "rows": f"{n:,}"} for what, n in counts.items()])


def _findings(results: Results) -> pd.DataFrame:
    info, details = results.info, results.run.details
    rows = [
        (
            *(info.contrast(output), each.rank, each.name, results.run.network.ids[each.node]),
            *(info.change(each.effect, output), each.q, details["measured_genes"].iat[each.node]),
            *(" ".join(name + ARROWS[effect] for name, effect in each.carriers), each.related, each.locus),
        )
        for output, found in results.findings.items()
        for each in found
    ]
    columns = ["contrast", "finding", "pathway", "id", "change", "q", "measured", "carriers", "related pathways"]
    return pd.DataFrame(rows, columns=[*columns, "locus"])


def _units(results: Results) -> pd.DataFrame:
    units = results.run.units.query("shown").drop(columns=["shown", "depth"])
    for name in {"carriers", "carrier_effects", "same_as"} & set(units):
        units[name] = units[name].map(lambda cells: ";".join(map(str, cells)), na_action="ignore")
    return units


def _nodes_by_class(results: Results) -> pd.DataFrame:
    tables = []
    for output in results.info.contrasted:
        nodes = results.nodes(output).sort_values("layer", kind="stable")
        places = {name: results.by_class(name)[nodes.index, output] for name in ("group", "rank")}
        table = nodes.assign(
            change=[results.change(node) for node in nodes.assign(by_detection=False).itertuples()],
            **{name: np.where(values > 0, values, np.nan) for name, values in places.items()},
        )
        table.insert(0, "class", results.info.classes[output])
        table.insert(1, "contrast", results.info.contrast(output))
        tables.append(table.drop(columns=["output", "size"]))
    return pd.concat(tables).astype(dict.fromkeys(["effect", "group", "rank"], "Int64"))


def whole_tables(results: Results) -> dict[str, Callable[[], pd.DataFrame]]:
    """What makes each table in full, by the name of its CSV file."""
    run = results.run
    newer = {"findings": lambda: _findings(results), "activities": lambda: run.activities.reset_index()}
    optional = {"replication": lambda: run.replication} if run.info.replication else {}
    optional |= {"sites": lambda: run.sites} if run.info.sites else {}
    return (
        (newer if run.has("activities") else {})
        | optional
        | {
            "biomarkers": lambda: results.markers.drop(columns="input"),
            "nodes": lambda: _units(results),
            "nodes_by_class": lambda: _nodes_by_class(results),
            "scores": lambda: run.scores,
            "samples": lambda: results.samples,
            "rows": lambda: run.features,
        }
    )
