"""Findings and whole runs beside `gseapy.prerank`, which gets the ranked genes and the same pathways ready made."""

import warnings
from functools import partial

import gseapy

import pathlens
from benchmarks.harness import KNOWN, cohort, found_in
from benchmarks.known import members_by_id
from benchmarks.timing import duration, faster, seconds, timing
from pathlens.platform.knowledge.masking import genes_of


def beside_gseapy(folder):
    """Beside `gseapy.prerank` at 1,000 permutations."""
    warnings.simplefilter("ignore")
    for name in KNOWN.index:
        whole = partial(pathlens.train, *cohort(name), target="label")
        run = whole()
        t, sizes = run.biomarkers.set_index("id")["t"].dropna(), genes_of(run.info.sources[0])
        sets = {id_: sorted(genes) for id_, genes in members_by_id(run).items() if sizes[id_] <= 500}
        theirs = seconds(partial(gseapy.prerank, t, sets, min_size=5, permutation_num=1000, threads=2, seed=0))
        findings, took = seconds(partial(found_in, *cohort(name), target="label")), seconds(whole)
        beside = (
            f"{faster('gseapy', theirs, took)}; files to findings {duration(findings)}: **{theirs / findings:.3g}x**"
        )
        timing(f"{name}, {len(t):,} by {run.info.cv.samples}: a whole run", call=took, beside=beside)
