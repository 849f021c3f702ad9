"""Build the network: Cypher makes it over the usable rows, and their measurements are put in its order."""

from dataclasses import dataclass

import pandas as pd

from pathlens.models.training.split import Samples
from pathlens.platform.pipeline.inputs import account_for_rows, samples_of, screen_rows
from pathlens.platform.pipeline.kinds import KINDS, Structure
from pathlens.platform.pipeline.read import Study
from pathlens.platform.runs.prediction import with_test_cohort
from pathlens.progress import note


@dataclass(frozen=True)
class Built:
    """``features`` says what became of each row that was given."""

    structure: Structure
    features: pd.DataFrame
    samples: Samples


def build(study: Study) -> Built:
    cohort, settings, rows = study.cohort, study.settings, screen_rows(study.cohort, study.settings)
    structure = KINDS[settings.model].structure(rows.usable, study.naming.source, study.pathways, settings)
    note(f"Knowledge: {'; '.join(map(str, structure.sources))}.")
    network = structure.network
    features, samples = account_for_rows(cohort, rows, network), samples_of(cohort, rows, network, settings)
    if study.tested is not None:
        samples = with_test_cohort(samples, study.tested, network, structure.sources[0], settings)
    return Built(structure, features, samples)
