"""What a run says beyond importances: groups, key pathways, survival and biomarkers, as tables."""

import json
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from pathlens.models import biomarkers
from pathlens.models.groups import group_pathways
from pathlens.models.preprocessing import CLINICAL, logged
from pathlens.models.split import Split
from pathlens.models.study import Study, contrasts
from pathlens.values.arrays import Floats, Ints
from pathlens.values.cohort import contrast_name
from pathlens.values.network import KEY, SUPPORTED, Network

_CURVES = 10
"""A BINN has no key pathways; so many of its leading pathways get survival curves."""


@dataclass(frozen=True)
class Findings:
    """``details`` has a row per unit, ``markers`` a row per input and contrast, ``levels`` is ``[input, sample]``."""

    details: pd.DataFrame
    markers: pd.DataFrame
    levels: Floats
    rand_by_importance: float | None
    rand_by_de_score: float | None


def find(network: Network, split: Split, found: Study, coverage: pd.DataFrame | None) -> Findings:
    """``coverage`` describes a PathGNN's scored units."""
    samples, rows, inputs = split.samples, split.trains[-1], len(network.inputs)
    levels = np.empty((inputs, len(found.fitted.inputs)), np.float32)
    for block, fitted in enumerate(found.fitted.preprocessings[:CLINICAL]):
        levels[samples.blocks[:inputs] == block] = logged(
            fitted, samples.values[samples.blocks == block, : levels.shape[1]]
        )
    markers = _markers(network, split, found, levels[:, rows].astype(np.float64))
    best = markers.groupby("input").agg({"de_q": "min", "de_score": "max"})
    # A feature has a chance in each contrast, so its best q pays for their number.
    hits = (best["de_q"] * markers["contrast"].nunique() < SUPPORTED).to_numpy()
    parts = [biomarkers.over_representation(network, hits, best["de_q"].notna().to_numpy())]
    importance = found.importances.importance.mean(0)
    if found.evidence is not None:
        parts.append(group_pathways(network, found.importances.flow, found.evidence))
    if coverage is None:
        pathways = parts[0].index.to_numpy()
        leading = pathways[
            np.argsort(-(importance if found.evidence is None else found.evidence.z[-1])[pathways])[:_CURVES]
        ]
    else:
        own = pd.Series(importance[coverage.index], coverage.index)
        ranks = (own - own.drop_duplicates().mean()) / own.drop_duplicates().std()
        parts += [coverage, ranks.to_frame("ig_z")]
        leading = ranks.index[ranks > KEY].to_numpy()
    if not np.isnan(samples.outcome.times).all():
        parts.append(_survival(split, found, leading))
    details = pd.concat([part.reindex(range(len(network.ids))) for part in parts], axis=1)

    rands: list[float | None] = [None, None]
    if samples.outcome.kind == "classes":
        panels = (
            np.argsort(-values, kind="stable")[: biomarkers.PANEL]
            for values in (importance[:inputs], best["de_score"].to_numpy())
        )
        rands = [
            biomarkers.ward_rand_index(found.fitted.inputs[np.ix_(rows[:5000], panel)], samples.strata[rows[:5000]])
            for panel in panels
        ]
    return Findings(details.astype({"members": "Int64", "hits": "Int64"}), markers, levels, *rands)


def _markers(network: Network, split: Split, found: Study, logs: Floats) -> pd.DataFrame:
    samples, rows, inputs = split.samples, split.trains[-1], len(network.inputs)
    outcome, evidence, against = samples.outcome, found.evidence, contrasts(split)
    classes = outcome.classes if outcome.kind == "classes" else ()
    detection = {
        f"detected:{name}": (~np.isnan(logs))[:, outcome.values[rows] == index].mean(1)
        for index, name in enumerate(classes)
    }
    tables = []
    for index in [1] if len(classes) == 2 else range(len(outcome.classes)):
        contrast = (outcome.values[rows] == index).astype(float) if classes else against[:, 0]
        described = {
            "input": range(inputs),
            "id": network.ids[:inputs],
            "name": network.names[:inputs],
            "molecules": [";".join(feature.molecules) for feature in network.inputs],
            "contrast": contrast_name(outcome.classes, index),
            "importance": found.importances.importance[index, :inputs],
            "z": np.nan if evidence is None else evidence.z[index, :inputs],
            "q": np.nan if evidence is None else evidence.q[index, :inputs],
        }
        tested = biomarkers.differential_expression(
            logs, contrast, split.clinical(split.final)[rows], samples.groups[rows]
        )
        tables.append(
            pd.concat(
                [pd.DataFrame(described), tested, pd.DataFrame(detection or {"detected": (~np.isnan(logs)).mean(1)})],
                axis=1,
            )
        )
    return pd.concat(tables, ignore_index=True)


def _survival(split: Split, found: Study, units: Ints) -> pd.DataFrame:
    """A high attribution is one toward the hazard, or toward short survival."""
    from pathlens.models.survival import median_split

    attributions, outcome = found.held_out.attributions, split.samples.outcome
    output = outcome.classes.index("short") if "short" in outcome.classes else 0
    about: list[Any] = [
        each[: len(attributions)] for each in (split.folds, split.samples.groups, outcome.times, outcome.events)
    ]
    splits = {unit: compared for unit in units if (compared := median_split(attributions[:, output, unit], *about))}
    rows = [(each.hazard_ratio, each.p, json.dumps(asdict(each))) for each in splits.values()]
    return pd.DataFrame(rows, list(splits), ["hazard_ratio", "logrank_p", "survival"])
