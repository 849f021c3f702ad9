"""What a user waits for on the first day, and on cohorts of the usual size."""

import numpy as np

import pathlens
from benchmarks.harness import OUTCOMES, cohort, load_topologies
from benchmarks.interfaces import questions, uses
from benchmarks.timing import Cost, command, duration, over, python, seconds, timing
from pathlens.platform.knowledge.sources import shipped_reactome

QUICK = ("--permutations=0", "--baselines=none", "--no-report", "--folds=2", "--ensemble=1", "--epochs=1")


def first_use(folder):
    """Starting."""
    ours = python("-m", "pathlens", "--help", repeats=21)
    timing("`--help`", Cost(ours, 0, {}), beside=over("a bare Python", python("-c", "pass", repeats=21), ours))
    timing("Start Neo4j with a new store", command("db", "start"))
    command("db", "stop")
    timing("Start it again", command("db", "start"))
    timing("Load the shipped Reactome, once", call=seconds(shipped_reactome))
    load_topologies()
    for model, name in (("binn", "BINN"), ("pathgnn", "PathGNN")):
        line = "train", *cohort("aki"), "--target=group", f"--model={model}", *QUICK
        command(*line)
        cold, cached = (command(*line, NUMBA_CACHE_DIR=str(folder)) for _ in range(2))
        timing(f"Compile the {name} kernels, once", Cost(cold.seconds - cached.seconds, cold.gigabytes, {}))


def binn(folder):
    """AKI: 554 proteins by 197 samples."""
    matrix, sheet = cohort("aki")
    pathlens.train(matrix, sheet, target="group")
    cost = command("train", matrix, sheet, "--target=group", "--name=aki")
    timing("`train`, with all defaults", cost, seconds(lambda: pathlens.train(matrix, sheet, target="group")))
    uses("aki", matrix, folder)
    questions("aki")
    for line in ("runs list", "top aki", "downstream aki CD14"):
        # By turns, since a machine's speed drifts by more than the difference.
        pairs = [
            (python("-c", "import neo4j", repeats=1), python("-m", "pathlens", *line.split(), repeats=1))
            for _ in range(15)
        ]
        driver, more = np.median([(first, second - first) for first, second in pairs], axis=0)
        beside = f"{duration(more)} over importing Neo4j's driver ({duration(driver)})"
        timing(f"`{line}`, the median of 15", Cost(driver + more, 0, {}), beside=beside)


def pathgnn(folder):
    """TCGA LUAD, 22,931 genes by 450 patients, on the paper's 855 graphs."""
    shipped_reactome()
    timing("`load graphite`", call=seconds(load_topologies))
    outcome = (f"--{name}={value}" for name, value in OUTCOMES["tcga_luad"].items())
    timing(
        "`train --model pathgnn`, with all defaults",
        command("train", *cohort("tcga_luad_full"), "--model=pathgnn", *outcome),
    )
