"""Everything that shapes a model and its training."""

from dataclasses import dataclass
from typing import Any, Literal

from pathlens.values.options import option, refuse_others, take

Layering = Literal["complete", "paper"]
Preset = Literal["default", "paper"]


@dataclass(frozen=True)
class Settings:
    """The defaults are a BINN's; `PRESETS` has what differs for PathGNN and for the papers."""

    model: Literal["binn", "pathgnn"] = option("binn", "The kind of model.")
    preset: Preset = option("default", "'paper' starts from the settings of the model's paper.")
    seed: int = option(0, "The same seed gives the same run.", 0, 2**32 - 1)
    folds: int = option(5, "Folds of the cross-validation.", 2, 100)
    ensemble: int = option(20, "Models in each fold's ensemble and in the final one.", 1, 200)
    permutations: int = option(50, "Permuted outcomes behind z and q; 0 computes no evidence.", 0, 1000)
    baselines: Literal["none", "default", "all"] = option("default", "The controls; 'all' adds the papers'.")
    device: str = option("cpu", "Where models train: cpu or cuda.")
    scheduler: str | None = option(None, "The address of a Dask scheduler whose workers train the models.")

    scale: Literal["auto", "linear", "log"] = option("auto", "The matrix's scale. Linear values are logged.")
    normalisation: Literal["auto", "none", "median", "mean"] = option(
        "auto", "Bring samples to one level; auto: if counts."
    )
    min_detected: float = option(0.1, "Drop rows detected in a smaller share of the samples.", 0, 1)
    preparation: Preset = option("default", "'paper' handles missing values and covariates as the paper does.")

    layers: int = option(4, "BINN: hidden layers.", 1, 20)
    layering: Layering = option("complete", "BINN: 'complete' loses no annotation.")
    heads: Literal["logit", "sigmoid"] = option("logit", "BINN: average the heads' logits, or their sigmoids.")
    initial_spread: float = option(0.01, "BINN: the standard deviation of the first edge weights.", 1e-6, 10)
    background: int = option(256, "BINN: the most background samples of Deep SHAP.", 1, 1_000_000)
    adjustment: Literal["subgraph", "degree"] = option("subgraph", "The BINN paper's equation 3, or 2.")

    min_genes: int = option(15, "PathGNN: the smallest pathway, in genes.", 1, 100_000)
    max_genes: int = option(400, "PathGNN: the largest pathway, in genes.", 1, 5000)
    min_measured: int = option(10, "PathGNN: the fewest measured genes of a pathway.", 1, 5000)
    edges: Literal["directed", "all"] = option("directed", "PathGNN: 'all' adds binding edges, both ways.")
    unmeasured: Literal["drop", "impute"] = option("drop", "PathGNN: what becomes of genes that are not measured.")
    convolution: Literal["sage", "gcn", "gat"] = option("sage", "PathGNN: the graph convolution.")
    blocks: int = option(3, "PathGNN: blocks of convolution and pooling.", 1, 8)
    readout: Literal["set2set", "add", "mean"] = option("set2set", "PathGNN: from nodes to a graph's summary.")
    norm_epsilon: float = option(0.1, "PathGNN: what graph normalisation adds to a variance.", 1e-9, 10)
    standardise: bool = option(True, "PathGNN: standardise the pathway scores, and start from the covariates.")

    epochs: int = option(200, "The most epochs that a model trains.", 1, 10_000)
    patience: int = option(10, "Epochs without progress before a model stops; 0 never stops it.", 0, 10_000)
    halve_at: int = option(0, "The epoch after which the learning rate is halved; 0 for none.", 0, 10_000)
    validation: float = option(0.2, "The share of its training patients that a model watches.", 0, 0.5)
    final_validation: bool = option(True, "Whether the final models also watch some patients.")
    balance: bool = option(False, "Weigh the classes equally in the loss.")
    batch_size: int = option(32, "Samples in a batch.", 4, 256)
    learning_rate: float = option(0.003, "Adam's first learning rate.", 1e-7, 1)
    weight_decay: float = option(0.001, "The L2 penalty.", 0, 10)
    dropout: float = option(0.2, "The share of hidden units dropped in training.", 0, 0.9)


_PAPER = {"ensemble": 1, "preparation": "paper", "min_detected": 0, "learning_rate": 0.001}
_PATHGNN = {"permutations": 40, "weight_decay": 0.0001, "dropout": 0.4}
PRESETS: dict[tuple[str, str], dict[str, Any]] = {
    ("binn", "default"): {},
    ("binn", "paper"): _PAPER
    | {"folds": 3, "layering": "paper", "normalisation": "mean", "heads": "sigmoid"}
    | {"final_validation": False, "batch_size": 8, "background": 1_000_000},
    ("pathgnn", "default"): _PATHGNN | {"ensemble": 5, "learning_rate": 0.001, "patience": 4},
    ("pathgnn", "paper"): _PAPER
    | _PATHGNN
    | {"unmeasured": "impute", "min_measured": 1, "standardise": False, "norm_epsilon": 1e-5, "balance": True}
    | {"epochs": 250, "halve_at": 150, "patience": 0, "validation": 0, "batch_size": 60},
}


def take_settings(given: dict[str, Any]) -> Settings:
    """The settings of the model and preset that the keywords name, with the other keywords on top."""
    return take(Settings, given, PRESETS.get((given.get("model") or "binn", given.get("preset") or "default")))


def choose_settings(**given: Any) -> Settings:
    settings = take_settings(given)
    refuse_others(given, Settings)
    return settings
