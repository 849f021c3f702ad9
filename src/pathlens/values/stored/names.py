"""The name under which each field is stored. A field may be renamed in the code; its stored name stays.

An entry lists the stored names of a value's fields, with ``stored=field`` where the two differ. Every name must be
present in what is read, so no default of today stands in for what an older run lacks: `migrations` supplies that.
"""

from collections.abc import Mapping
from dataclasses import is_dataclass
from functools import cache
from typing import Any, TypeVar, get_args, get_type_hints

from pathlens.values.cohort import Covariate
from pathlens.values.design import Tests
from pathlens.values.fitted import Fitted, HeldOut, Levels, Preprocessing, Routes, Weights
from pathlens.values.graphs import Topology
from pathlens.values.knowledge import Source
from pathlens.values.network import Importances
from pathlens.values.options import adapter
from pathlens.values.question import Question
from pathlens.values.reading import Reading
from pathlens.values.run import Layer, RunInfo
from pathlens.values.settings import Settings
from pathlens.values.survival import Curve, Survival
from pathlens.values.validation import Evaluation, Panel, Replication, Score, Site, Term

Value = TypeVar("Value")

STORED: dict[type, str] = {
    Source: "id database species release checksum namespaces pathways annotations interactions depth",
    RunInfo: """name uid created version method design paired adjusted_for rows_tested findings steered
        target kind classes covariates matrices censored group_column features_given
        features_used sources question reading settings layers models cv test
        sites replication panel absent absent_share supported head_flow
        rand_by_importance rand_by_de_score""",
    Covariate: "name kind levels",
    Question: "target outcome positive contrast time event time_unit horizon covariates group batch site where",
    Reading: "layout quantity id_column sample_column rows zeros decimal keep_flagged duplicates worksheet",
    Settings: """model preset seed folds ensemble permutations baselines panel align device scheduler scale
        normalisation min_detected preparation layers layering heads initial_spread background adjustment min_genes
        max_genes min_measured edges unmeasured convolution blocks readout norm_epsilon standardise epochs patience
        halve_at validation final_validation balance batch_size learning_rate weight_decay dropout""",
    Layer: "inputs outputs edges",
    Evaluation: "samples patients scores verdict confusion",
    Score: "model metric value low high",
    Site: "name evaluation",
    Replication: "molecules molecules_replicated findings findings_replicated",
    Panel: "molecules covariates intercepts formula by_size cv test",
    Term: "id name chosen fill low high weights",
    Survival: "hazard_ratio low high p curves",
    Curve: "group times survival low high at_risk",
    Preprocessing: """linear normalisation level fill middle reach centre weight counts anchors reference reference_sd
        floor base""",
    Weights: "parameters means variances",
    Fitted: "blocks inputs background sharpness=inverse_temperature offsets priors centre spread=sd",
    HeldOut: "folds predictions losses",
    Levels: "logs tested clinical shifts",
    Tests: "fold_change t ordinary_p z by_detection tests draws",
    Importances: "importance spread adjusted direction flow head_flow",
    Routes: "shares",
    Topology: "starts sources targets directed member_nodes member_inputs unit_graphs",
}


def fields_by_name(kind: type) -> dict[str, str]:
    """Each stored name's field."""
    return {entry.partition("=")[0]: entry.rpartition("=")[2] for entry in STORED[kind].split()}


def encode(value: Any) -> Any:
    """Dataclasses as dictionaries by their stored names, at any depth."""
    if is_dataclass(value):
        return {name: encode(getattr(value, field)) for name, field in fields_by_name(type(value)).items()}
    return list(map(encode, value)) if isinstance(value, tuple) else value


@cache
def _nested(kind: type) -> dict[str, type]:
    """The fields that hold stored values: one, perhaps one, or a tuple of them."""
    hints = get_type_hints(kind).items()
    return {field: inner for field, hint in hints for inner in (hint, *get_args(hint)) if inner in STORED}


def _by_field(kind: type, stored: Any) -> Any:
    if isinstance(stored, tuple):
        return [_by_field(kind, each) for each in stored]
    if stored is None:
        return None
    values = {field: stored[name] for name, field in fields_by_name(kind).items()}
    values = {field: tuple(value) if isinstance(value, list) else value for field, value in values.items()}
    return values | {field: _by_field(inner, values[field]) for field, inner in _nested(kind).items()}


def decode(kind: type[Value], stored: Mapping[str, Any]) -> Value:
    """The checked value of what `encode` gave. Raises KeyError, TypeError or ValueError if it is not that."""
    return adapter(kind).validate_python(_by_field(kind, stored))
