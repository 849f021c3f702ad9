"""What is known of a run without opening its arrays."""

from dataclasses import dataclass

import pandas as pd

from pathlens.errors import NotFoundError, listing
from pathlens.values.cohort import Covariate, Kind, contrast_name
from pathlens.values.knowledge import Feature, Source
from pathlens.values.network import SUPPORTED, Importances, Network
from pathlens.values.node import DIRECTIONS
from pathlens.values.question import Question
from pathlens.values.reading import Reading
from pathlens.values.settings import Settings
from pathlens.values.validation import Evaluation, Panel, Replication, Site

METHOD = 3
"""The statistics of today. Those of pathlens 0.2 were 2, and those of 0.1, which tested attributions, were 1."""
INFERRED_GROUPS = "Inferred: the samples form"
"""The start of the design's sentence on patients that no column's title or barcode stated."""
OPEN_LEVEL = "The data cannot say which molecules are unchanged"
"""The start of the design's sentence on a contrast whose normalisation is in doubt."""


@dataclass(frozen=True)
class Layer:
    """The mask between two layers."""

    inputs: int
    outputs: int
    edges: int


def layers_of(network: Network) -> tuple[Layer, ...]:
    return tuple(map(Layer, network.layer_sizes, network.layer_sizes[1:], network.edge_counts))


@dataclass(frozen=True)
class RunInfo:
    """``uid`` tells a run from an earlier one of its name, and ``matrices`` name those beside the first.

    ``method`` numbers the statistics behind z, q and effect. ``design`` states the study's in words, and ``findings``
    counts those of each contrast. A network may be ``steered`` by the evidence.

    ``models`` are the pathway model and its controls. ``supported`` counts each layer's nodes with a low q, and is
    empty without evidence. ``head_flow`` is by class, then hidden layer. ``absent`` are the inputs that the test
    cohort lacks, and ``absent_share`` their part of the inputs' importance.
    """

    name: str
    uid: str
    created: str
    version: str
    method: int
    design: tuple[str, ...]
    paired: bool
    adjusted_for: tuple[str, ...]
    rows_tested: int
    findings: tuple[int, ...]
    steered: bool
    target: str
    kind: Kind
    classes: tuple[str, ...]
    covariates: tuple[Covariate, ...]
    matrices: tuple[str, ...]
    censored: int
    group_column: str | None
    features_given: int
    features_used: int
    sources: tuple[Source, ...]
    question: Question
    reading: Reading
    settings: Settings
    layers: tuple[Layer, ...]
    models: tuple[str, ...]
    cv: Evaluation
    test: Evaluation | None
    sites: tuple[Site, ...]
    replication: Replication | None
    panel: Panel | None
    absent: tuple[str, ...]
    absent_share: float
    supported: tuple[int, ...]
    head_flow: tuple[tuple[float, ...], ...]
    rand_by_importance: float | None
    rand_by_de_score: float | None

    @property
    def model(self) -> str:
        return self.settings.model

    @property
    def tested_attributions(self) -> bool:
        """Whether z and q are those of pathlens 0.1, which tested no measurements."""
        return self.method == 1

    @property
    def patients_are_inferred(self) -> bool:
        """Whether samples were joined by how alike they are, which pathlens 0.2 said in other words."""
        return any(line.startswith(INFERRED_GROUPS) or "nearly equal measurements" in line for line in self.design)

    @property
    def questions(self) -> list[str]:
        """The design's sentences that ask something, on whose answer the results depend."""
        return [line for line in self.design if line.startswith(OPEN_LEVEL)]

    @property
    def finding(self) -> str:
        """A sentence on what the evidence supports."""
        if self.tested_attributions:
            return (
                f"{self._older_finding} These values come from the older method of pathlens 0.1, which tested held-out "
                "attributions and is too lenient; train again for today's."
            )
        if not self.supported:
            return "No evidence was computed (--permutations 0), so the ranking may be chance."
        if not any(self.supported):
            why = f". {' '.join(self.questions)}" if self.questions else ": no more differs than chance would give."
            return f"Nothing is supported at q < {SUPPORTED}{why}"
        count, beyond = sum(self.findings), " beyond the covariates" if self.covariates else ""
        outcome = "survival" if self.kind == "time" else self.target
        pathways = f"{count:,} pathway findings stand" if count > 1 else f"{'one' if count else 'no'} pathway stands"
        return (
            f"{self.supported[0]:,} of {self.rows_tested:,} molecules differ with {outcome}{beyond}, and "
            f"{pathways} out among them (q < {SUPPORTED})."
        ) + "".join(f" {line}" for line in self.questions)

    @property
    def _older_finding(self) -> str:
        if not self.supported:
            return "No evidence was computed, so the ranking may be chance."
        if not any(self.supported):
            return f"Nothing is supported at q < {SUPPORTED}: the ranking is no better than chance would give."
        beyond = " beyond the covariates" if self.covariates else ""
        return (
            f"{self.supported[0]:,} of {self.features_used:,} molecules and {sum(self.supported[1:]):,} pathways are "
            f"associated with the outcome{beyond} on held-out samples (q < {SUPPORTED})."
        )

    def class_index(self, name: str | None) -> int | None:
        """Where a class stands in per-class lists; ``None`` stands for all classes."""
        if name is None:
            return None
        for index, label in enumerate(self.classes):
            if label.casefold() == str(name).strip().casefold():
                return index
        raise NotFoundError(f"Run {self.name!r} has no class {name!r}. Its classes: {listing(self.classes, 20)}.")

    def signed_index(self, index: int | None) -> int | None:
        """The class whose signs are shown. With two classes there is one contrast, so none needs to be chosen."""
        return len(self.classes) - 1 if index is None and len(self.classes) <= 2 else index

    def contrast(self, index: int) -> str:
        """What a signed value of that class compares."""
        return contrast_name(self.classes, index)

    def change(self, effect: int, index: int) -> str:
        """An effect for that class in words, such as 'up in Basal'."""
        way, name = DIRECTIONS[effect], self.classes[index]
        if self.kind != "classes":
            return f"{way} with {'shorter survival' if self.kind == 'time' else name}"
        if self.question.horizon:
            return f"{way} in {name} survival"
        says_nothing = name.isdecimal() or name.lower() in ("yes", "no", "true", "false")
        return f"{way} in {self.target} {name}" if says_nothing else f"{way} in {name}"

    @property
    def contrasted(self) -> list[int]:
        """The classes that have findings of their own. Two classes share theirs."""
        return [1] if len(self.classes) == 2 else list(range(len(self.classes)))


@dataclass(frozen=True)
class RunContent:
    """``others`` are rows that were tested but are no inputs, and ``details`` has a row per unit and then per other.

    ``signals`` has source, target and a flow per class for a PathGNN's genes.
    """

    info: RunInfo
    network: Network
    importances: Importances
    others: tuple[Feature, ...]
    details: pd.DataFrame
    signals: pd.DataFrame
