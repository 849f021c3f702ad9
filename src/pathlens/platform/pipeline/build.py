"""Build the network: Cypher makes it over the usable rows, and their measurements are put in its order."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pathlens.loaders.cohort.patients import NONE
from pathlens.loaders.genes.identifiers import describe_feature
from pathlens.loaders.tables.table import canonical
from pathlens.models.training.split import Samples
from pathlens.platform.knowledge.sources import knowledge_statement
from pathlens.platform.pipeline.associate import Associations
from pathlens.platform.pipeline.design import Plan, site_folds
from pathlens.platform.pipeline.inputs import account_for_rows, samples_of, screen_rows
from pathlens.platform.pipeline.kinds import KINDS, Structure
from pathlens.platform.runs.prediction import with_test_cohort
from pathlens.platform.runs.sample_tables import batch_table, batches_in
from pathlens.progress import note
from pathlens.values.arrays import Ints
from pathlens.values.knowledge import Feature


@dataclass(frozen=True)
class Built:
    """``others`` were tested but are no inputs. ``rows`` gives the place among all rows of each input, then of those.

    ``features`` says what became of each row that was given.
    """

    structure: Structure
    others: tuple[Feature, ...]
    rows: Ints
    features: pd.DataFrame
    samples: Samples
    statement: tuple[str, ...]


def build(plan: Plan, associations: Associations) -> Built:
    study, cohort, settings = plan.study, plan.study.cohort, plan.study.settings
    rows = screen_rows(cohort, settings)
    structure = KINDS[settings.model].structure(rows.usable, study.naming.source, study.pathways, settings)
    network, source = structure.network, structure.sources[0]
    statement = knowledge_statement(rows.labels, source)
    note(" ".join([f"Knowledge: {'; '.join(map(str, structure.sources))}.", *statement]))
    features, samples = account_for_rows(cohort, rows, network), samples_of(cohort, rows, network, settings)
    samples = replace(samples, batches=batches_in(batch_table(cohort)))
    if study.question.site is not None:
        samples = replace(samples, folds=site_folds(cohort)[0])
    if study.tested is not None:
        owners = None if canonical(study.question.group or "") == NONE else cohort.owners
        samples = with_test_cohort(samples, owners, study.tested, network, source, settings)
    place, tested = {label: row for row, label in enumerate(rows.labels)}, np.isfinite(associations.q).sum(0)
    labels = {label for label, row in place.items() if tested[row]} - set(network.ids[: len(network.inputs)])
    others = tuple(describe_feature(label, source.namespaces) for label in sorted(labels))
    places = np.array([place[each.label] for each in (*network.inputs, *others)])
    return Built(structure, others, places, features, samples, statement)
