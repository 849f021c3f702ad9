"""Everything that shapes a run. Each field is a keyword of `pathlens.train` and an option of the command."""

from dataclasses import dataclass, field, fields
from typing import Any, Literal

from pydantic import TypeAdapter, ValidationError

from pathlens.errors import InputError, listing

Layering = Literal["complete", "paper"]
Preset = Literal["default", "paper"]


def _setting(default: Any, help: str, low: float | None = None, high: float | None = None) -> Any:
    return field(default=default, metadata={"help": help, "low": low, "high": high})


@dataclass(frozen=True)
class Settings:
    seed: int = _setting(0, "The same seed gives the same run.", 0, 2**32 - 1)
    folds: int = _setting(5, "Folds of the cross-validation.", 2, 100)
    ensemble: int = _setting(10, "Models in each fold's ensemble and in the final one.", 1, 200)
    layers: int = _setting(4, "Hidden layers of a BINN.", 1, 20)
    layering: Layering = _setting("complete", "'complete' loses no annotation; 'paper' is the BINN paper's.")
    preparation: Preset = _setting("default", "'paper' filters rows by class and puts 0 for missing values.")
    scale: Literal["auto", "linear", "log"] = _setting("auto", "The matrix's scale. Linear values are logged.")
    normalisation: Literal["none", "median", "mean"] = _setting("none", "Bring each sample to one level.")
    min_detected: float = _setting(0.1, "Drop rows detected in a smaller share of the samples.", 0, 1)
    heads: Literal["logit", "sigmoid"] = _setting("logit", "Average the heads' logits, or their sigmoids.")
    epochs: int = _setting(200, "The most epochs that a model trains.", 1, 10_000)
    patience: int = _setting(10, "Epochs without progress before a model stops; 0 never stops it.", 0, 10_000)
    validation: float = _setting(0.2, "The share of its training patients that a model watches.", 0, 0.5)
    final_validation: bool = _setting(True, "Whether final models also stop on watched patients.")
    batch_size: int = _setting(32, "Samples in a batch.", 4, 256)
    learning_rate: float = _setting(0.003, "Adam's first learning rate.", 1e-7, 1)
    weight_decay: float = _setting(0.001, "The L2 penalty.", 0, 10)
    dropout: float = _setting(0.2, "The share of hidden units dropped in training.", 0, 0.9)
    initial_spread: float = _setting(0.01, "The standard deviation of the first edge weights.", 1e-6, 10)
    background: int = _setting(256, "The most background samples for attributions.", 1, 1_000_000)
    adjustment: Literal["subgraph", "degree"] = _setting("subgraph", "The BINN paper's equation 3, or 2.")

    def __post_init__(self) -> None:
        for setting in fields(self):
            value, low, high = getattr(self, setting.name), setting.metadata["low"], setting.metadata["high"]
            if low is not None and not low <= value <= high:
                raise InputError(f"{setting.name} must lie between {low:,} and {high:,}, not {value}.")


_PAPER = {
    "folds": 3,
    "ensemble": 1,
    "layering": "paper",
    "preparation": "paper",
    "normalisation": "mean",
    "min_detected": 0,
    "heads": "sigmoid",
    "final_validation": False,
    "batch_size": 8,
    "learning_rate": 0.001,
    "weight_decay": 0.001,
    "background": 1_000_000,
}


def choose_settings(preset: str = "default", **chosen: object) -> Settings:
    """A preset's settings, with those chosen on top. ``None`` leaves a setting as the preset has it."""
    if preset not in ("default", "paper"):
        raise InputError(f"preset must be 'default' or 'paper', not {preset!r}.")
    known = [setting.name for setting in fields(Settings)]
    if unknown := set(chosen) - set(known):
        raise InputError(f"There is no setting {listing(sorted(unknown))}. Settings: {listing(known, 60)}.")
    given = {name: value for name, value in chosen.items() if value is not None}
    try:
        return TypeAdapter(Settings).validate_python({**(_PAPER if preset == "paper" else {}), **given})
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{first['loc'][0]} cannot be {first['input']!r}: {first['msg']}.") from None
