"""What people read in place of the names of columns, metrics and models: in the report and in the terminal."""

from collections.abc import Iterable

_WORDS = {
    "fold_change": "log difference",
    "created": "created (UTC)",
    "ig_z": "igZ",
    "adjusted": "adjusted importance",
    "ora_q": "q of over-representation",
    "hazard_ratio": "hazard ratio",
    "roc_auc": "ROC-AUC",
    "pr_auc": "PR-AUC",
    "balanced_accuracy": "balanced accuracy",
    "f1": "F1",
    "brier": "Brier score",
    "calibration_error": "calibration error",
    "r2": "R²",
    "rmse": "RMSE",
    "mae": "mean absolute error",
    "c_index": "C-index",
}
_MODELS = {
    "binn": "BINN",
    "pathgnn": "PathGNN",
    "forest": "random forest",
    "covariates": "covariates alone",
    "batch": "batches alone",
    "missingness": "missing values alone",
    "shuffled": "shuffled pathways",
    "no_edges": "PathGNN without edges",
    "svm": "SVM",
    "knn": "k-NN",
    "lightgbm": "LightGBM",
    "xgboost": "XGBoost",
    "dnn": "DNN",
    "pgdnn": "pathway-guided DNN",
}
TERMS = {
    "q": "the false discovery rate; below 0.05 is supported",
    "z": "the strength of the evidence",
    "importance": "how much the trained network leans on it",
    "adjusted importance": "importance, allowing for how connected it is",
    "igZ": "attribution in SD among the pathways; beyond 1.96 is key, which is a rank and not a test",
    "share": "the part of the start's flow that passes it",
    "attribution": "how far it moved this sample's prediction",
    "members measured": "how many of the pathway's genes the matrix has",
    "carried by": "the members that moved with it",
    "related pathways": "supported pathways that add nothing once this one is known",
    "log difference": "between the groups, in log2 or in the logarithm that the matrix came in",
    "log2 difference": "between the groups; 1 is twice as much",
    "z for shorter survival": "the strength of the evidence, above 0 if a high level goes with shorter survival",
    "hazard ratio": "of the patients with a high level against those with a low one, without covariates",
    "replicates": "whether it goes the same way at q < 0.05 in the test cohort; empty if that did not measure it",
    "ROC-AUC": "how often a case is ranked above a non-case; 0.5 is chance",
    "PR-AUC": "mean precision; chance is the share of cases",
    "C-index": "how often the earlier event has the higher risk; 0.5 is chance",
    "R²": "the share of the variance that is predicted",
    "sensitivity": "the share of cases that are called so",
    "specificity": "the share of the others that are not",
    "precision": "the share of those called so that are",
    "F1": "the harmonic mean of precision and sensitivity",
    "RMSE": "the typical error, in the outcome's units",
}


def header(name: str) -> str:
    return f"probability of {name[2:]}" if name.startswith("p_") else _WORDS.get(name, name)


def model_name(model: str) -> str:
    first, *rest = model.split("_")
    return _MODELS.get(model) or " ".join([_MODELS.get(first, first), *rest])


def explained(headers: Iterable[str]) -> list[tuple[str, str]]:
    """Those of a table's headers that are terms, each with its meaning."""
    return [(name, TERMS[name]) for name in dict.fromkeys(headers) if name in TERMS]


def few(label: str, most: int = 2) -> str:
    """A protein group by its first members. Its whole label is in the files."""
    parts = label.split(";")
    return (
        label if len(parts) <= most else f"{';'.join(parts[: most - 1] or parts[:1])} +{len(parts) - max(most - 1, 1)}"
    )


def in_prose(items: Iterable[str]) -> str:
    *rest, last = items
    return f"{', '.join(rest)} and {last}" if rest else last


def q_text(q: float) -> str:
    return "" if q != q else "<1e-300" if q < 1e-300 else f"{q:.2g}" if q >= 0.001 else f"{q:.1e}"
