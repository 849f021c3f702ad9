"""Everything that shapes a model and its training."""

from dataclasses import dataclass
from typing import Any, Literal

from pathlens.values.options import Topic, take

Layering = Literal["complete", "paper"]
Preset = Literal["default", "paper"]
MAX_PANEL = 100


@dataclass(frozen=True, kw_only=True)
class Naming:
    """What a run is called, and which knowledge it takes."""

    name: str | None = Topic.MAIN(None, "The run's name. Left out: from the file and the outcome.")
    source: str | None = Topic.RUN(None, "The id of a loaded source, or its start.")
    replace: bool = Topic.RUN(False, "Overwrite the run of that name.")


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The defaults are a BINN's; `PRESETS` has what differs for PathGNN and for the papers."""

    model: Literal["binn", "pathgnn"] = Topic.MAIN("binn", "The kind of model.")
    preset: Preset = Topic.RUN("default", "'paper' starts from the settings of the model's paper.")
    seed: int = Topic.RUN(0, "The same seed gives the same run.", 0, 2**32 - 1)
    folds: int = Topic.VALIDATION(5, "Folds of the cross-validation.", 2, 100)
    ensemble: int = Topic.VALIDATION(20, "Models in each fold's ensemble and in the final one.", 1, 200)
    permutations: int = Topic.VALIDATION(
        200, "Shuffled and rotated outcomes that calibrate q; 0 gives no z and q.", 0, 1000
    )
    baselines: Literal["none", "default", "all"] = Topic.VALIDATION("default", "The controls; 'all' adds the papers'.")
    panel: int = Topic.VALIDATION(0, "Also choose so many molecules for an assay, with a formula.", 0, MAX_PANEL)
    align: bool = Topic.VALIDATION(
        False, "Move each molecule of a new cohort to its training median. That takes a like mix of classes."
    )
    device: str = Topic.HARDWARE("cpu", "Where models train: cpu or cuda.")
    scheduler: str | None = Topic.HARDWARE(None, "The address of a Dask scheduler whose workers train the models.")

    scale: Literal["auto", "linear", "log"] = Topic.PREPARATION("auto", "The matrix's scale. Linear values are logged.")
    normalisation: Literal["auto", "none", "median", "mean"] = Topic.PREPARATION(
        "auto",
        "How samples are brought to one level; auto: by a robust reference. 'none' keeps a shift of all molecules.",
    )
    min_detected: float = Topic.PREPARATION(0.1, "Drop rows detected in a smaller share of the samples.", 0, 1)
    preparation: Preset = Topic.PREPARATION(
        "default", "'paper' handles missing values and covariates as the paper does."
    )

    layers: int = Topic.BINN(4, "Hidden layers. What lies deeper in the hierarchy joins the first.", 1, 20)
    layering: Layering = Topic.BINN(
        "complete", "'complete': a steered unit for each pathway; 'paper': the paper's masks and network."
    )
    heads: Literal["logit", "sigmoid"] = Topic.BINN(
        "logit", "Paper's layering: average the heads' logits, or their sigmoids."
    )
    initial_spread: float = Topic.BINN(
        0.01, "Paper's layering: the standard deviation of the first edge weights.", 1e-6, 10
    )
    background: int = Topic.BINN(256, "The most background samples of Deep SHAP.", 1, 1_000_000)
    adjustment: Literal["subgraph", "degree"] = Topic.BINN("subgraph", "The BINN paper's equation 3, or 2.")

    min_genes: int = Topic.PATHGNN(15, "The smallest pathway, in genes.", 1, 100_000)
    max_genes: int = Topic.PATHGNN(400, "The largest pathway, in genes.", 1, 5000)
    min_measured: int = Topic.PATHGNN(10, "The fewest measured genes of a pathway.", 1, 5000)
    edges: Literal["directed", "all"] = Topic.PATHGNN("directed", "'all' adds binding edges, both ways.")
    unmeasured: Literal["drop", "impute"] = Topic.PATHGNN("drop", "What becomes of genes that are not measured.")
    convolution: Literal["sage", "gcn", "gat"] = Topic.PATHGNN("sage", "The graph convolution.")
    blocks: int = Topic.PATHGNN(3, "Blocks of convolution and pooling.", 1, 8)
    readout: Literal["set2set", "add", "mean"] = Topic.PATHGNN("set2set", "From nodes to a graph's summary.")
    norm_epsilon: float = Topic.PATHGNN(0.1, "What graph normalisation adds to a variance.", 1e-9, 10)
    standardise: bool = Topic.PATHGNN(True, "Standardise the pathway scores, and steer the network by the evidence.")

    epochs: int = Topic.TRAINING(200, "The most epochs that a model trains.", 1, 10_000)
    patience: int = Topic.TRAINING(5, "Epochs without progress before a model stops; 0 never stops it.", 0, 10_000)
    halve_at: int = Topic.TRAINING(0, "The epoch after which the learning rate is halved; 0 for none.", 0, 10_000)
    validation: float = Topic.TRAINING(0.2, "The share of its training patients on which a model validates.", 0, 0.5)
    final_validation: bool = Topic.TRAINING(True, "Whether the final models also validate on some patients.")
    balance: bool = Topic.TRAINING(False, "Weigh the classes equally in the loss.")
    batch_size: int = Topic.TRAINING(32, "Samples in a batch.", 4, 256)
    learning_rate: float = Topic.TRAINING(0.003, "Adam's first learning rate.", 1e-7, 1)
    weight_decay: float = Topic.TRAINING(0.001, "The L2 penalty.", 0, 10)
    dropout: float = Topic.TRAINING(0.2, "The share of hidden units dropped in training.", 0, 0.9)


_PAPER = {"ensemble": 1, "preparation": "paper", "min_detected": 0, "learning_rate": 0.001}
_PATHGNN = {"weight_decay": 0.0001, "dropout": 0.4}
PRESETS: dict[tuple[str, str], dict[str, Any]] = {
    ("binn", "default"): {},
    ("binn", "paper"): _PAPER
    | {"folds": 3, "layering": "paper", "normalisation": "mean", "heads": "sigmoid"}
    | {"final_validation": False, "patience": 10, "batch_size": 8, "background": 1_000_000},
    ("pathgnn", "default"): _PATHGNN | {"ensemble": 5, "learning_rate": 0.0005, "patience": 2},
    ("pathgnn", "paper"): _PAPER
    | _PATHGNN
    | {"unmeasured": "impute", "min_measured": 1, "standardise": False, "norm_epsilon": 1e-5, "balance": True}
    | {"epochs": 250, "halve_at": 150, "patience": 0, "validation": 0, "batch_size": 60},
}


def choose_settings(**given: Any) -> Settings:
    """The settings of the model and preset that the keywords name, with those that are settings on top."""
    return take(Settings, given, PRESETS.get((given.get("model") or "binn", given.get("preset") or "default")))
