"""Replicate: a test cohort goes through the same tests by itself, and is held against what the study supports."""

from dataclasses import replace

import pandas as pd

from pathlens.errors import InputError
from pathlens.platform.pipeline.associate import associate
from pathlens.platform.pipeline.build import build
from pathlens.platform.pipeline.describe import Evidence, describe_evidence
from pathlens.platform.pipeline.design import design
from pathlens.platform.pipeline.find import find
from pathlens.platform.runs.evidence import evidence_table, replication_table
from pathlens.progress import note


def replicate(evidence: Evidence, details: pd.DataFrame) -> pd.DataFrame | None:
    """``None`` without a test cohort, or if that one cannot be tested by itself."""
    study = evidence.plan.study
    if study.tested is None or not study.settings.permutations:
        return None
    note("The test cohort by itself:")
    naming = replace(study.naming, name=None, source=evidence.built.structure.sources[0].id)
    question = replace(study.question, site=None)
    try:
        plan = design(replace(study, cohort=study.tested, tested=None, naming=naming, question=question))
        associations = associate(plan)
        built = build(plan, associations)
    except InputError as error:
        note(f"It cannot be tested, so no finding is checked in it. {error}")
        return None
    second = Evidence(plan, associations, built, find(plan, built, associations))
    return replication_table(_table(evidence, details), _table(second, describe_evidence(second)))


def _table(evidence: Evidence, details: pd.DataFrame) -> pd.DataFrame:
    built = evidence.built
    return evidence_table(built.structure.network, built.others, details, evidence.plan.design.outcome.classes)
