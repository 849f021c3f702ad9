"""The table of biomarkers, with the BINN paper's own measures of them; and each sample's activities."""

import numpy as np
import pandas as pd
from scipy import special

from pathlens.models.statistics import biomarkers
from pathlens.models.statistics.association import Measurements, associate_rows
from pathlens.models.statistics.carriers import activity_weights
from pathlens.models.statistics.contrasts import Contrast
from pathlens.platform.pipeline.describe import Analysis
from pathlens.values.cohort import contrast_name
from pathlens.values.design import Tests


def marker_table(analysis: Analysis) -> pd.DataFrame:
    """A row for each measured row and contrast."""
    plan, built, associations = analysis.plan, analysis.built, analysis.associations
    inputs, tables = built.structure.network.inputs, []
    features = (*inputs, *built.others)
    described = {
        "input": range(len(features)),
        "id": [each.label for each in features],
        "name": [each.name for each in features],
        "molecules": [";".join(each.molecules) for each in features],
    }
    for output, every, q in zip(plan.design.outputs, associations.tests, associations.q, strict=True):
        tests = every.of_rows(built.rows)
        values = {
            "contrast": contrast_name(plan.design.outcome.classes, output),
            "importance": np.pad(analysis.importances.importance[output, : len(inputs)], (0, len(built.others))),
            "effect": np.sign(np.nan_to_num(tests.z)).astype(int),
            "z": np.abs(tests.z) if plan.study.settings.permutations else np.nan,
            "q": q[built.rows] if plan.study.settings.permutations else np.nan,
            "by_detection": tests.by_detection,
            "fold_change": tests.fold_change,
            "t": tests.t,
            "p": 2 * special.ndtr(-np.abs(tests.z)),
        }
        own = _as_in_the_paper(analysis, output) if plan.study.settings.preparation == "paper" else tests
        papers = {
            "de_q": biomarkers.two_stage(own.ordinary_p),
            "de_score": biomarkers.de_score(own.fold_change, own.ordinary_p),
        }
        detected = {name: shares[built.rows] for name, shares in associations.detected.items()}
        tables.append(pd.DataFrame(described | values).join(pd.DataFrame(papers)).assign(**detected))
    return pd.concat(tables, ignore_index=True)


def _as_in_the_paper(analysis: Analysis, output: int) -> Tests:
    """Among the network's inputs alone, as it normalises them."""
    rows, inputs = np.flatnonzero(analysis.plan.design.is_complete), len(analysis.built.structure.network.inputs)
    contrast = Contrast.of(analysis.plan.design.testable(), output)
    return associate_rows(contrast, Measurements(analysis.levels.logs[:inputs, rows], np.zeros(len(rows)))).tests


def rand_indices(analysis: Analysis, markers: pd.DataFrame) -> list[float | None]:
    """Of Ward's clusters on the inputs of highest importance, and on those of highest DE score."""
    split, inputs = analysis.learnt.split, len(analysis.built.structure.network.inputs)
    if split.samples.outcome.kind != "classes":
        return [None, None]
    rows, x = split.trains[-1][:5000], analysis.learnt.fitted.inputs
    orders = analysis.importances.importance.mean(0), markers.groupby("input")["de_score"].max().to_numpy()
    panels = (np.argsort(-values[:inputs], kind="stable")[: biomarkers.PANEL] for values in orders)
    return [biomarkers.ward_rand_index(x[np.ix_(rows, panel)], split.samples.strata[rows]) for panel in panels]


def activity_table(analysis: Analysis) -> pd.DataFrame:
    """Each finding's output and unit, with the inputs and the weights that make its activity."""
    membership, rows = analysis.findings.membership, list[tuple[object, ...]]()
    for output, account in zip(analysis.plan.design.outputs, analysis.findings.accounts, strict=True):
        pathways, ways = (
            np.array([(each.pathway, each.way) for each in account.leaders if each.supported], int).reshape(-1, 2).T
        )
        weights = activity_weights(membership, account, pathways, ways)
        rows += zip(
            [output] * len(ways), membership.units[pathways], weights.tolil().rows, weights.tolil().data, strict=True
        )
    return pd.DataFrame(rows, columns=["output", "unit", "inputs", "weights"])
