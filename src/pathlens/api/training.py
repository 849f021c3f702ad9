"""Training as users call it: the run, and then its report."""

from functools import wraps
from typing import Any

from pathlens.api.report.page import report
from pathlens.cypher.runs import run_uids
from pathlens.loaders.identifiers import GENES
from pathlens.platform import training
from pathlens.platform.knowledge import shipped_reactome
from pathlens.platform.run import Run
from pathlens.platform.run_store import free_name
from pathlens.platform.workspace import current
from pathlens.progress import note

DEMO_MATRIX = GENES.parent / "demo" / "matrix.tsv.gz"
DEMO_SAMPLES = GENES.parent / "demo" / "samples.tsv"


@wraps(training.train)
def train(*arguments: Any, write_report: bool = True, **options: Any) -> Run:
    run = training.train(*arguments, **options)
    if write_report:
        report(run)
    return run


def demo() -> Run:
    """Train on the shipped cohort. The run is named ``demo``, with a number if that is taken."""
    note("Demo: which genes and pathways tell the PAM50 subtypes of 300 TCGA breast tumours apart?")
    note("The subtypes' names are model-labelled from marker genes; the source has only codes.")
    source, name = shipped_reactome().id, free_name("demo", run_uids(current().graph))
    return train(DEMO_MATRIX, DEMO_SAMPLES, target="subtype", name=name, source=source)
