"""Inputs about ten times the usual size."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

import pathlens
from benchmarks.explorer import views
from benchmarks.harness import DATA, cohort
from benchmarks.interfaces import WALK, in_run, question, questions, serving, uses, walk, warm
from benchmarks.timing import Cost, command, duration, over, seconds, timing
from pathlens.loaders.genes.identifiers import GENES
from pathlens.loaders.genes.species import SPECIES
from pathlens.platform.knowledge.sources import shipped_reactome

ALL_GRAPHS = DATA / "graphite" / "reactome_2021_all.tar.gz"
CLIENTS = 32
STEPS = {
    "Training the controls": "ridge, elastic net and forest",
    "Training": "the networks",
    "Testing": "tests of molecules",
    "Finding": "findings",
    "Weighing": "the folds' evidence",
    "Preparing": "the folds' inputs",
    "Explaining": "explanation",
    "Writing": "write-back and report",
    "": "reading, masks and storing",
}
"""By the first words of what a command says."""


def simulate(folder, samples):
    """20,000 genes with a protein, of which one in a hundred follows the outcome."""
    random = np.random.default_rng(0)
    genes = pd.read_parquet(GENES).query("uniprot != ''")["symbol"][:20_000]
    labels, names = np.arange(samples) % 2, [f"S{number}" for number in range(samples)]
    values = random.normal(8, 2, (samples, len(genes))) + 0.5 * labels[:, None] * (np.arange(len(genes)) % 100 == 0)
    pyarrow.csv.write_csv(pa.table([genes, *values.round(3)], ["gene", *names]), folder / "matrix.csv")
    pd.DataFrame({"sample": names, "state": labels}).to_csv(folder / "sheet.csv", index=False)
    return folder / "matrix.csv", folder / "sheet.csv"


def by_step(cost):
    found = {name: [] for name in STEPS.values()}
    for said, step in cost.steps.items():
        found[next(name for words, name in STEPS.items() if said.startswith(words))].append(step)
    return {
        name: Cost(sum(step.seconds for step in steps), max(step.gigabytes for step in steps), {})
        for name, steps in found.items()
        if steps
    }


def growth(work, folder, *options):
    """Train the run `large` on 2,000 samples, each step beside that on 200."""
    line = "train", *simulate(folder, 200), "--target=state", *options
    command(*line, "--ensemble=1", "--folds=2", "--no-report")  # Fills the caches of numba and Neo4j.
    small = command(*line)
    simulate(folder, 2000)
    large = command(*line, "--name=large")
    before = by_step(small)
    pairs = {work: (large, small)} | {f"of which {name}": (step, before[name]) for name, step in by_step(large).items()}
    for name, (cost, tenth) in pairs.items():
        beside = (
            f"{cost.seconds / tenth.seconds:.1f}x 200 samples ({duration(tenth.seconds)}, {tenth.gigabytes:.2f} GB)"
        )
        timing(name, cost, beside=beside)


def binn(folder):
    """BINN: 20,000 genes by 2,000 samples."""
    shipped_reactome()
    growth("`train`, with all defaults", folder)
    uses("large", folder / "matrix.csv", folder)
    questions("large")
    views("large")


def pathgnn(folder):
    """PathGNN: 20,000 genes by 2,000 samples."""
    pathlens.load("graphite", ALL_GRAPHS)
    growth("`train`, with all defaults", folder, "--model=pathgnn")
    timing("`predict`", command("predict", "large", folder / "matrix.csv"))
    with serving() as ask:
        walk(ask, "`downstream` of CDK2 via interactions", "large", "downstream", "CDK2", via="interactions")
        question(ask, "`pathwayGraph`", in_run("large", 'pathwayGraph(of: "G1 Phase") { edges { source target } }'))


def load_graphite(what, path):
    cost, source = command("load", "graphite", path), pathlens.sources().iloc[-1]
    timing(f"`load graphite`, {what} ({source['interactions']:,} interactions)", cost)


def knowledge(folder):
    """Knowledge."""
    shipped_reactome()
    load_graphite("all 2,389 pathways", ALL_GRAPHS)
    found = []
    took = seconds(lambda: found.extend(pathlens.graphs(min_genes=1, max_genes=5000, edges="all")))
    timing(f"Their graphs with bindings ({sum(len(graph.sources) for graph in found):,} edges)", call=took)
    load_graphite("PANTHER as `.rds`", DATA / "graphite/hsapiens-panther.rds")
    before = pathlens.sources()["annotations"].sum()
    manifest, entry = folder / "species.toml", "[[source]]\nkind = 'reactome'\npath = '{}'\nspecies = '{}'\n"
    manifest.write_text("".join(entry.format((DATA / "reactome").resolve(), name) for name in SPECIES))
    cost, added = command("load", "manifest", manifest), pathlens.sources()["annotations"].sum() - before
    timing(f"`load manifest`, Reactome's {len(SPECIES)} species ({added:,} annotations)", cost)
    with serving() as ask:
        question(ask, "`search` in all of these", '{ search(text: "toll-like") { ... on Pathway { name } } }')


def many_runs(folder):
    """100 stored runs of AKI."""
    run = pathlens.train(*cohort("aki"), target="group", name="aki")
    archive, query = pathlens.export_run(run, folder / "run.zip"), in_run("aki", f'downstream(of: "CD14") {WALK}')
    with serving() as ask:
        seconds(lambda: ask(query), 2000)
        alone, names = warm(lambda: ask(query)), (f"copy {number}" for number in range(99))
        timing("`runs import`, each", call=seconds(lambda: pathlens.import_run(archive, name=next(names)), 99))
        request = warm(lambda: ask(query))
        cost, call = command("downstream", "aki", "CD14"), warm(lambda: pathlens.downstream("aki", "CD14"))
        timing("`downstream` of CD14", cost, call, request, over("with one run", alone, request))
        with ThreadPoolExecutor(CLIENTS) as pool:
            each = seconds(lambda: list(pool.map(ask, [query] * 10 * CLIENTS))) / (10 * CLIENTS)
        timing(f"The same from {CLIENTS} clients at once, per answer", request=each)
    timing("`db rebuild`", command("db", "rebuild"))
