"""Inputs about ten times the usual size. Name parts to run only those."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

import pathlens
from benchmarks.harness import DATA, cohort, command, duration, header, row, scratch_workspace, seconds
from pathlens.loaders.identifiers import GENES, describe_feature
from pathlens.loaders.matrix import read_matrix
from pathlens.loaders.species import SPECIES
from pathlens.platform.knowledge import shipped_reactome


def simulate(folder, samples):
    """20,000 genes with a protein, of which one in a hundred follows the outcome."""
    random = np.random.default_rng(0)
    genes = pd.read_parquet(GENES).query("uniprot != ''")["symbol"][:20_000]
    labels, names = np.arange(samples) % 2, [f"S{number}" for number in range(samples)]
    values = random.normal(8, 2, (samples, len(genes))) + 0.5 * labels[:, None] * (np.arange(len(genes)) % 100 == 0)
    pyarrow.csv.write_csv(pa.table([genes, *values.round(3)], ["gene", *names]), folder / "matrix.csv")
    pd.DataFrame({"sample": names, "state": labels}).to_csv(folder / "sheet.csv", index=False)
    return folder / "matrix.csv", folder / "sheet.csv"


def reading(folder):
    matrix, _ = simulate(folder, 1000)
    theirs = seconds(lambda: pd.read_csv(matrix, index_col=0))
    ours = seconds(lambda: [describe_feature(label, ["uniprot"]) for label in read_matrix(matrix).features])
    row("Read and map 20,000 by 1,000", duration(ours), "", f"pandas.read_csv {duration(theirs)}: {ours / theirs:.1f}x")


def binn(folder):
    shipped_reactome()
    for samples in (200, 2000):
        took, peak = command("train", *simulate(folder, samples), "--target=state", f"--name=large {samples}")
        run = pathlens.open_run(f"large {samples}")
        size = (run.path / "report.html").stat().st_size / 1e6
        row(
            f"Default `train`, 20,000 by {samples:,}",
            duration(took),
            f"{peak:.2f} GB",
            f"{run.info.features_used:,} inputs; report {size:.1f} MB",
        )
    took, peak = command("predict", run.name, folder / "matrix.csv")
    row("`predict` on the same", duration(took), f"{peak:.2f} GB", "")
    row(
        "Upstream of Immune System, Python",
        duration(seconds(lambda: pathlens.upstream(run, "Immune System"), 9)),
        "",
        "",
    )


def species(folder):
    took = seconds(lambda: [pathlens.load("reactome", DATA / "reactome", species=name) for name in SPECIES])
    row("Load all 16 species", duration(took), "", f"{pathlens.sources()['annotations'].sum():,} annotations")


def topologies(folder):
    for name in ("reactome_2021_all.tar.gz", "hsapiens-reactome.5pathways.rds", "hsapiens-panther.rds"):
        took, peak = command("load", "graphite", DATA / "graphite" / name)
        source = pathlens.sources().query("interactions > 0").iloc[-1]
        row(
            f"`load graphite {name}`",
            duration(took),
            f"{peak:.2f} GB",
            f"{source['pathways']:,} pathways, {source['interactions']:,} interactions",
        )
        if name.endswith(".gz"):
            found = []
            took = seconds(lambda: found.extend(pathlens.graphs(min_genes=1, max_genes=5000, edges="all")))  # noqa: B023
            row(
                "All its graphs with bindings, from Cypher",
                duration(took),
                "",
                f"{sum(len(graph.sources) for graph in found):,} edges",
            )


def many_runs(folder):
    run = pathlens.train(*cohort("aki"), target="group", permutations=0, baselines="none", write_report=False)
    archive = pathlens.export_run(run, folder / "run.zip")
    each = seconds(lambda: pathlens.import_run(archive, name=f"copy {len(pathlens.runs())}"), 99)
    row("Import and write back one of 100 runs", duration(each), "", "")
    took, peak = command("downstream", run.name, "CD14")
    row("`downstream` with 100 runs stored", duration(took), f"{peak:.2f} GB", "")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (reading, binn, topologies, species, many_runs)}
    with scratch_workspace(), tempfile.TemporaryDirectory() as scratch:
        header("Step", "Time", "Peak memory", "Beside it")
        for chosen in sys.argv[1:] or parts:
            parts[chosen](Path(scratch))
