"""Find: what a run says of its pathways beyond their importance.

A measure is a function that gives a table by unit. Its columns are stored, written to the graph and served as they
are, once `values.node.Node` has a field of that name.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pathlens.models.statistics import biomarkers
from pathlens.models.statistics.groups import group_pathways
from pathlens.platform.pipeline.associate import Associations
from pathlens.platform.pipeline.build import Built
from pathlens.platform.pipeline.explain import Explained
from pathlens.platform.pipeline.kinds import KINDS
from pathlens.platform.pipeline.learn import Learnt
from pathlens.values.network import SUPPORTED
from pathlens.values.stored.names import encode


def _over_representation(
    built: Built, learnt: Learnt, associations: Associations, explained: Explained
) -> pd.DataFrame:
    best = associations.tests.groupby("input")["de_q"].min()
    # A feature has a chance in each contrast, so its best q pays for their number.
    hits = (best * associations.tests["contrast"].nunique() < SUPPORTED).to_numpy()
    counted = biomarkers.over_representation(built.structure.network, hits, best.notna().to_numpy())
    return counted.astype({"members": "Int64", "hits": "Int64"})


def _groups(built: Built, learnt: Learnt, associations: Associations, explained: Explained) -> pd.DataFrame:
    if explained.evidence is None:
        return pd.DataFrame()
    return group_pathways(built.structure.network, explained.importances.flow, explained.evidence)


def _of_the_model(built: Built, learnt: Learnt, associations: Associations, explained: Explained) -> pd.DataFrame:
    return KINDS[learnt.split.settings.model].own_measures(built.structure, explained.importances.importance.mean(0))


def _survival(built: Built, learnt: Learnt, associations: Associations, explained: Explained) -> pd.DataFrame:
    """A high attribution is one toward the hazard, or toward short survival."""
    split, attributions, outcome = learnt.split, explained.held_out, learnt.split.samples.outcome
    if np.isnan(outcome.times).all():
        return pd.DataFrame()
    from pathlens.models.statistics.survival import median_split

    importance = explained.importances.importance.mean(0)
    z = importance if explained.evidence is None else explained.evidence.z[-1]
    units = KINDS[split.settings.model].key_pathways(built.structure, importance, z)
    output = outcome.classes.index("short") if "short" in outcome.classes else 0
    about: list[Any] = [
        each[: len(attributions)] for each in (split.folds, split.samples.groups, outcome.times, outcome.events)
    ]
    splits = {unit: compared for unit in units if (compared := median_split(attributions[:, output, unit], *about))}
    rows = [(each.hazard_ratio, each.p, json.dumps(encode(each))) for each in splits.values()]
    return pd.DataFrame(rows, list(splits), ["hazard_ratio", "logrank_p", "survival"])


MEASURES: list[Callable[[Built, Learnt, Associations, Explained], pd.DataFrame]] = [
    _over_representation,
    _groups,
    _of_the_model,
    _survival,
]


@dataclass(frozen=True)
class Findings:
    """``details`` has a row per unit, and ``markers`` a row per input and contrast."""

    details: pd.DataFrame
    markers: pd.DataFrame
    rand_by_importance: float | None
    rand_by_de_score: float | None


def find(built: Built, learnt: Learnt, associations: Associations, explained: Explained) -> Findings:
    network, tests, evidence = built.structure.network, associations.tests, explained.evidence
    parts = [measure(built, learnt, associations, explained).reindex(range(len(network.ids))) for measure in MEASURES]
    at, importance = (tests["output"], tests["input"]), explained.importances.importance
    described = {
        "input": tests["input"],
        "id": np.array(network.ids, object)[tests["input"]],
        "name": np.array(network.names, object)[tests["input"]],
        "molecules": [";".join(network.inputs[row].molecules) for row in tests["input"]],
        "contrast": tests["contrast"],
        "importance": importance[at],
        "z": np.nan if evidence is None else evidence.z[at],
        "q": np.nan if evidence is None else evidence.q[at],
    }
    markers = pd.DataFrame(described).join(tests.drop(columns=["input", "output", "contrast"]))
    rands: list[float | None] = [None, None]
    if learnt.split.samples.outcome.kind == "classes":
        rows = learnt.split.trains[-1][:5000]
        orders = importance.mean(0)[: len(network.inputs)], tests.groupby("input")["de_score"].max().to_numpy()
        panels = (np.argsort(-values, kind="stable")[: biomarkers.PANEL] for values in orders)
        labels, x = learnt.split.samples.strata[rows], learnt.fitted.inputs
        rands = [biomarkers.ward_rand_index(x[np.ix_(rows, panel)], labels) for panel in panels]
    return Findings(pd.concat(parts, axis=1), markers, *rands)
