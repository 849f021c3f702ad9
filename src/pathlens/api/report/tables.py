"""A run's tables, as people read them."""

import pandas as pd

from pathlens.platform.runs.run import Run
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


def whole_tables(run: Run) -> dict[str, pd.DataFrame]:
    """Every table in full, by the name of its CSV file."""
    units = run.units.query("shown").drop(columns=["shown", "depth"])
    for name in {"carriers", "same_as"} & set(units):
        units[name] = units[name].map(";".join, na_action="ignore")
    return {
        "scores": run.scores,
        "nodes": units,
        "biomarkers": run.biomarkers,
        "samples": run.samples,
        "rows": run.features,
    }
