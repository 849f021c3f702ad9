"""Describe: every value of a run's nodes beyond their importance, as tables.

A measure is a function that gives a table by node. Its columns are stored, written to the graph and served as they
are, once `values.node.Node` has a field of that name. A column ``class_x`` holds a list of x for each class.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from pathlens.loaders.genes.identifiers import band_of
from pathlens.models.explanation.importance import Explained
from pathlens.models.statistics.carriers import activity_weights, carriers, main_locus, ways_of
from pathlens.models.statistics.enrichment import WAYS
from pathlens.models.statistics.leaders import join_leaders
from pathlens.models.statistics.survival import Halves
from pathlens.platform.pipeline.associate import Associations
from pathlens.platform.pipeline.build import Built
from pathlens.platform.pipeline.design import Plan
from pathlens.platform.pipeline.find import Findings
from pathlens.platform.pipeline.kinds import KINDS
from pathlens.platform.pipeline.learn import Learnt
from pathlens.values.arrays import Floats, Ints
from pathlens.values.fitted import Levels
from pathlens.values.network import KEY, SUPPORTED, Importances
from pathlens.values.stored.names import encode


@dataclass(frozen=True)
class Evidence:
    """What the stages before the network's training have given."""

    plan: Plan
    associations: Associations
    built: Built
    findings: Findings

    @property
    def contrast_of(self) -> Ints:
        """For each class, its contrast. Of two classes, the first has the second's with the opposite sign."""
        return np.minimum(np.arange(len(self.plan.design.outcome.classes)), len(self.findings.accounts) - 1)

    def by_node(self, of_rows: Any, of_pathways: Any, dtype: Any = float) -> Floats:
        """``[contrast, node]`` from values of the measured rows and of the pathways. Copies share their value."""
        network, inputs = self.built.structure.network, len(self.built.structure.network.inputs)
        rows, pathways = np.asarray(of_rows, dtype), np.asarray(of_pathways, dtype)
        copies = pathways[:, np.searchsorted(network.shown_pathways, network.shown[inputs:])]
        return np.column_stack([rows[:, :inputs], copies, rows[:, inputs:]])


@dataclass(frozen=True)
class Analysis(Evidence):
    """What all stages so far have given."""

    learnt: Learnt
    explained: Explained
    levels: Levels

    @property
    def importances(self) -> Importances:
        return self.explained.importances

    @cached_property
    def own_measures(self) -> pd.DataFrame:
        """Those that only this kind of model has."""
        settings = self.plan.study.settings
        return KINDS[settings.model].own_measures(self.built.structure, self.explained, settings)


def _evidence(analysis: Evidence) -> pd.DataFrame:
    """With several contrasts and no class chosen, a node shows the one in which its evidence is strongest."""
    findings, rows, classes = analysis.findings, analysis.built.rows, analysis.contrast_of
    tests = [each.of_rows(rows) for each in analysis.associations.tests]
    signed, none = np.array([each.z for each in tests]), np.zeros_like(findings.z)
    z, q = analysis.by_node(np.abs(signed), findings.z), analysis.by_node(analysis.associations.q[:, rows], findings.q)
    strength = np.where(q < SUPPORTED, 100, 0) + np.nan_to_num(z)
    lead, nodes = strength.argmax(0), np.arange(z.shape[1])
    signs = np.array([[-1], [1]] if len(classes) == 2 else 1)
    of_pathways = [np.take(WAYS, ways_of(account)) for account in findings.accounts]
    effect = signs * analysis.by_node(np.sign(np.nan_to_num(signed)), of_pathways, int)[classes]
    values: dict[str, Any] = {"class_effect": effect.T.tolist(), "lead": np.take(analysis.plan.design.outputs, lead)}
    changes = analysis.by_node([each.fold_change for each in tests], none * np.nan)
    values["class_fold_change"] = (signs * changes[classes]).T.tolist()
    detection = analysis.by_node([each.by_detection for each in tests], none, bool)
    values["class_by_detection"] = np.where(detection.any(0), pd.Series(detection[classes].T.tolist()), None)
    if analysis.plan.study.settings.permutations:
        for name, each in (("z", z), ("q", q)):
            values[name], values[f"class_{name}"] = each[lead, nodes], each[classes].T.tolist()
    return pd.DataFrame(values)


def _groups(analysis: Evidence) -> pd.DataFrame:
    """Numbers are 0, and carriers and loci are JSON's null, in the classes in which a pathway has none."""
    findings, membership, classes = analysis.findings, analysis.findings.membership, analysis.contrast_of
    names = [each.name for each in membership.features]
    group, rank = np.zeros((2, *findings.q.shape), int)
    named, effects, loci = np.full((3, len(classes), len(membership.units)), "null", object)
    for contrast, account in enumerate(findings.accounts):
        leaders, supported = account.leaders, np.flatnonzero(findings.q[contrast] < SUPPORTED)
        if first := [leader for leader in leaders if leader.supported]:
            group[contrast, supported] = 1 + join_leaders(membership.members, account.ranked, first, supported)
        for place, leader in enumerate(leaders, 1):
            group[contrast, leader.pathway], rank[contrast, leader.pathway] = place * leader.supported, place
        ways, z = ways_of(account), analysis.associations.tests[contrast].z[analysis.built.rows]
        for pathway in np.flatnonzero(group[contrast] + rank[contrast]).tolist():
            rows = carriers(membership, account, pathway, ways[pathway])
            loci[classes == contrast, pathway] = json.dumps(
                main_locus(membership, account, pathway, ways[pathway], band_of)
            )
            for index in np.flatnonzero(classes == contrast).tolist():
                signs = np.sign(np.nan_to_num(z[rows])).astype(int) * (-1 if (len(classes), index) == (2, 0) else 1)
                named[index, pathway], effects[index, pathway] = (
                    json.dumps([names[row] for row in rows]),
                    json.dumps(signs.tolist()),
                )
    lists = {
        "group": group[classes],
        "rank": rank[classes],
        "carriers": named,
        "carrier_effects": effects,
        "locus": loci,
    }
    table = pd.DataFrame({f"class_{name}": each.T.tolist() for name, each in lists.items()}, membership.units)
    return table[(group + rank).any(0)]


def _sizes(analysis: Evidence) -> pd.DataFrame:
    membership = analysis.findings.membership
    sizes = {"measured_genes": membership.members.sum(1), "total_genes": membership.genes}
    return pd.DataFrame(sizes, membership.units).replace(np.inf, np.nan).astype("Int64")


_HAZARDS = ["hazard_ratio", "hazard_low", "hazard_high", "logrank_p"]


def _survival(analysis: Analysis) -> pd.DataFrame:
    """Of the supported molecules by their level; and of the leading and key pathways, with curves, by their activity.

    A sample's activity weighs the members as the fold that held it out does.
    """
    split, outcome, membership = analysis.learnt.split, analysis.plan.design.outcome, analysis.findings.membership
    if np.isnan(outcome.times).all():
        return pd.DataFrame()
    account, ranks = analysis.findings.accounts[0], analysis.own_measures.get("ig_z", pd.Series(dtype=float))
    leading = [leader.pathway for place, leader in enumerate(account.leaders) if leader.supported or place < 5]
    key = ranks.index[ranks.abs() > KEY]
    pathways = np.union1d(leading, np.searchsorted(membership.units, key)).astype(int)
    ways, activities = ways_of(account)[pathways], np.empty((len(outcome.times), len(pathways)))
    for fold, rows in enumerate(split.left_out[:-1]):
        weights = activity_weights(membership, analysis.learnt.guidance().accounts[fold][0], pathways, ways)
        activities[rows] = split.views[fold][rows, : weights.shape[1]] @ weights.T
    folds, about = split.folds[: len(activities)], (analysis.plan.design.patients, outcome.times, outcome.events)
    compared = zip(membership.units[pathways], Halves.of(activities, folds, *about).with_curves(), strict=True)
    of_pathways = {
        unit: (each.hazard_ratio, each.low, each.high, each.p, json.dumps(encode(each)))
        for unit, each in compared
        if each
    }
    rows, network = np.flatnonzero(analysis.associations.q[0, analysis.built.rows] < SUPPORTED), membership.network
    # Sites differ in their levels, and random folds do not.
    halves = Halves.of(analysis.levels.logs[rows].T, folds * (split.samples.folds is not None), *about)
    nodes = np.where(rows < len(network.inputs), rows, rows + len(network.ids) - len(network.inputs))
    of_molecules = {node: (*each, None) for node, each in zip(nodes, halves.compare().tolist(), strict=True)}
    return pd.DataFrame.from_dict(of_molecules | of_pathways, "index", columns=[*_HAZARDS, "survival"])


MEASURES: list[Callable[[Evidence], pd.DataFrame]] = [_evidence, _groups, _sizes]
TRAINED_MEASURES: list[Callable[[Analysis], pd.DataFrame]] = [lambda analysis: analysis.own_measures, _survival]
"""Those that need the network. Where a column is in both, these come first."""


def describe(analysis: Analysis) -> pd.DataFrame:
    details = describe_evidence(analysis)
    for table in (measure(analysis).reindex(details.index) for measure in TRAINED_MEASURES):
        details = details.assign(
            **{name: each.fillna(details[name]) if name in details else each for name, each in table.items()}
        )
    return _with_nulls(details)


def _with_nulls(details: pd.DataFrame) -> pd.DataFrame:
    return details.astype(object).where(details.notna(), None).astype(details.dtypes)


def describe_evidence(evidence: Evidence) -> pd.DataFrame:
    """A row for each unit, then for each measured row that is no input."""
    nodes = range(len(evidence.built.structure.network.ids) + len(evidence.built.others))
    details = pd.concat([measure(evidence).reindex(nodes) for measure in MEASURES], axis=1)
    # The leading class's values also stand by themselves, for Neo4j Browser and for tables.
    for name in ("group", "rank", "carriers", "carrier_effects", "locus"):
        cells = zip(details[f"class_{name}"], details["lead"], strict=True)
        values = [each[lead] if isinstance(each, list) else None for each, lead in cells]
        own = pd.Series([json.loads(each) if isinstance(each, str) else each or None for each in values], dtype=object)
        details[name] = own.astype("Int64") if name in ("group", "rank") else own
    return _with_nulls(details)
