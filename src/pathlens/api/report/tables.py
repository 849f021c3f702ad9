"""A run's tables, as people read them."""

import json

import pandas as pd

from pathlens.platform.runs.run import Run
from pathlens.values.node import ARROWS
from pathlens.values.run import Evaluation

_BRIEF = ("roc_auc", "pr_auc", "accuracy", "r2", "rmse", "c_index")


def score_table(evaluation: Evaluation, *, brief: bool = False, by_class: bool = False) -> pd.DataFrame:
    """A row per model and a column per metric; or, ``by_class``, the pathway model's row per class."""
    rows: dict[str, dict[str, str]] = {}
    for score in evaluation.scores:
        metric, _, name = score.metric.partition(":")
        wanted = bool(name) and score.model == evaluation.scores[0].model if by_class else not name
        if wanted and (not brief or metric in _BRIEF):
            rows.setdefault(name or score.model, {})[metric] = f"{score.value:.3f} ({score.low:.2f}-{score.high:.2f})"
    return pd.DataFrame.from_dict(rows, "index").reset_index(names="class" if by_class else "model")


def findings_table(run: Run) -> pd.DataFrame:
    """A row for each finding of each contrast."""
    rows = []
    for index in run.info.contrasted:
        grouped = run.details.dropna(subset="class_group")
        numbers = grouped["class_group"].str[index] if len(grouped) else pd.Series()
        for unit in numbers[numbers > 0].sort_values().index:
            values = {
                name: run.details[f"class_{name}"][unit][index]
                for name in ("rank", "effect", "q", "carriers", "carrier_effects")
            }
            if values["rank"]:
                carried = zip(json.loads(values["carriers"]), json.loads(values["carrier_effects"]), strict=True)
                rows.append(
                    (
                        run.info.contrast(index),
                        values["rank"],
                        run.network.names[unit],
                        run.network.ids[unit],
                        run.info.change(values["effect"], index),
                        values["q"],
                        run.details["measured_genes"][unit],
                        " ".join(name + ARROWS[effect] for name, effect in carried),
                        (numbers == numbers[unit]).sum() - 1,
                    )
                )
    return pd.DataFrame(
        rows,
        columns=["contrast", "finding", "pathway", "id", "change", "q", "measured", "carriers", "related pathways"],
    )


def whole_tables(run: Run) -> dict[str, pd.DataFrame]:
    """Every table in full, by the name of its CSV file."""
    units = run.units.query("shown").drop(columns=["shown", "depth"])
    for name in {"carriers", "carrier_effects", "same_as"} & set(units):
        units[name] = units[name].map(lambda cells: ";".join(map(str, cells)), na_action="ignore")
    return {
        "scores": run.scores,
        "nodes": units,
        "biomarkers": run.biomarkers,
        "samples": run.samples,
        "rows": run.features,
    } | ({"findings": findings_table(run), "activities": run.activities.reset_index()} if run.has("activities") else {})
