"""The shipped cohort: 300 breast tumours of TCGA, with their PAM50 subtypes."""

from pathlens.cypher.runs import run_uids
from pathlens.loaders.identifiers import GENES
from pathlens.platform.knowledge import shipped_reactome
from pathlens.platform.run import Run
from pathlens.platform.run_store import free_name
from pathlens.platform.training import train
from pathlens.platform.workspace import current
from pathlens.progress import note

MATRIX = GENES.parent / "demo" / "matrix.tsv.gz"
SAMPLES = GENES.parent / "demo" / "samples.tsv"


def demo() -> Run:
    """Train on the shipped cohort. The run is named ``demo``, with a number if that is taken."""
    note("Demo: which genes and pathways tell the PAM50 subtypes of 300 TCGA breast tumours apart?")
    note("The subtypes' names are model-labelled from marker genes; the source has only codes.")
    source = shipped_reactome()
    return train(MATRIX, SAMPLES, target="subtype", name=free_name("demo", run_uids(current().graph)), source=source.id)
