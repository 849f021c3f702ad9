"""Training as users call it: the run, and then its report."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from pathlens.api.report.page import report
from pathlens.loaders.genes.identifiers import GENES
from pathlens.models.steered.first_use import compile_kernels
from pathlens.platform.knowledge.sources import shipped_reactome
from pathlens.platform.pipeline import line
from pathlens.platform.pipeline.read import Training
from pathlens.platform.runs.run import Run
from pathlens.platform.store.run_store import free_name, runs
from pathlens.progress import note
from pathlens.values.options import takes


@takes(Training)
def train(request: Training) -> Run:
    """Cross-validate a pathway network beside its controls, then fit, explain and store an ensemble on all samples.

    The network is a BINN (Hartman et al. 2023) or a PathGNN (Liang et al. 2022). Name the outcome with `target`, or
    with `time` and `event`. The defaults shown are a BINN's; PathGNN and the papers' presets change some.

    Parameters
    ----------
    matrix
        The measurements: a file, a folder with a file of counts per sample, a DataFrame or AnnData.
    samples
        A sheet with a row per sample; several are joined. Left out: the matrix also holds the outcome.
    test
        A second matrix and sheet, on which the final ensemble is scored.
    also
        Further matrices of the same samples, by name.
    test_also
        The test cohort's further matrices.
    pathways
        For a PathGNN: pathway ids, or a file of them.
    write_report
        Write the HTML report into the run's folder.

    Returns
    -------
    The stored run.

    Examples
    --------
    >>> matrix, samples = pathlens.demo_cohort()
    >>> run = pathlens.train(matrix, samples, target="subtype", contrast="Basal:LumA", ensemble=3, baselines="none")
    >>> run.info.classes
    ('LumA', 'Basal')
    """
    return line.train(request, report if request.write_report else lambda run: None)


def demo_cohort() -> tuple[Path, Path]:
    """Find the shipped cohort: 300 TCGA breast tumours and their PAM50 subtypes.

    Returns
    -------
    The paths of its matrix and of its sample sheet.

    Examples
    --------
    >>> [path.name for path in pathlens.demo_cohort()]
    ['matrix.tsv.gz', 'samples.tsv']
    """
    folder = GENES.parent / "demo"
    return folder / "matrix.tsv.gz", folder / "samples.tsv"


def demo() -> Run:
    """Train on the shipped cohort, with all defaults.

    Returns
    -------
    The stored run. It is named ``demo``, with a number if that is taken.

    Examples
    --------
    >>> pathlens.demo()
    Run('demo': binn for 'subtype', 300 samples)
    """
    note("Demo: which genes and pathways tell the PAM50 subtypes of 300 TCGA breast tumours apart?")
    note("The subtypes' names are model-labelled from marker genes; the source has only codes.")
    with ThreadPoolExecutor(1) as pool:
        source = pool.submit(shipped_reactome)
        compile_kernels()
    name = free_name("demo", set(runs()["name"]))
    return train(*demo_cohort(), target="subtype", name=name, source=source.result().id)
