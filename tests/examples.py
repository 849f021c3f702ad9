"""Small inputs that the tests make for themselves, and ways to call the product."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager

import neo4j
import numpy as np
import pandas as pd

from pathlens.platform.store.workspace import current
from pathlens.values.knowledge import Feature
from pathlens.values.network import Network

PLANTED = ["APOB", "APOA1", "APOC3"]
GENES = """
APOB APOA1 APOC3 CD14 TLR4 AADAC ABCC11 ACKR1 ACVR1C ADCY1 ADH1B AIM2 ALDH1L1 AMPD1 ANPEP AQP4 ARHGEF4 ASRGL1
ATP6V1B1 B4GALNT2 BIRC7 BTNL9 CA3 CACNA2D1 CAMK2B CATSPERB CCL28 CD1A CD3E CDH3 CEMIP CHGB CHRNA6 CITED1 CLDN19 CMA1
COL10A1 COL4A3 COMP CRABP1 CTLA4 CXCL13 CYP11A1 CYP39A1 DCD DES DLL3 DPF3 DSG3 EDN2 ELOVL3 EPHB1 ESRRG FABP4 FBXO2
FGF10 FLG FOXA3 FUT9 GAD1 GATA2 GFAP GJB3 GLYATL2 GPD1 GREB1 GRIN1 GSTM2 H1-3 H3C10 HAS1 HLA-DOB HPD HS6ST3 ICAM5
IGF2BP2 IL1RAPL2 IL36RN IRX2 IVL KCNC3 KCNH2 KCNK2 KIF12 KIT KLK5 KRT13 KRT4 KRT83 LAMB3 LEP LILRB5 LRG1 LY6K MAPT
MESP1 MMP11 MRC1 MUC1 MUC7 MYO3A NCR3 NIPAL1 NOTUM NPY5R NRXN3 NUDT10 OR2W3 P2RY11 PAX3 PCYT1B PFKFB1 PIP5K1B PLAAT1
PLIN4 POMC PPP1R3C PRSS21 PTH2R QRFPR RBP1 RGR RIMS1 RORB RYR1 SBSN SCN4A SCUBE3 SERPINA5 SGCG SIRPG SLC18A2 SLC26A7
SLC38A4 SLC5A11 SLC7A10 SLITRK1 SOX2 SPTSSB ST8SIA2 SULT4A1 TAC1 TDRD9 TH TNFRSF13C TNNI1 TPGS1 TRIM17 TSLP TYRP1
""".split()  # noqa: SIM905
QUICK = {"folds": 2, "ensemble": 2, "epochs": 5, "baselines": "none", "permutations": 0, "write_report": False}


def planted_cohort(samples=90, seed=0):
    """A log2 matrix of 150 genes and its sheet. The planted genes are higher in the ill."""
    random = np.random.default_rng(seed)
    names = [f"S{seed}-{number:03}" for number in range(samples)]
    ill = np.arange(samples) % 2 == 1
    values = random.normal(20 + np.arange(len(GENES))[:, None] % 7, 1, (len(GENES), samples))
    values[: len(PLANTED), ill] += 2
    sheet = pd.DataFrame({"sample": names, "state": np.where(ill, "ill", "healthy")})
    return pd.DataFrame(values, pd.Index(GENES, name="gene"), names), sheet


def survival_cohort(samples=160, seed=0):
    """The planted genes and age shorten survival."""
    matrix, sheet = planted_cohort(samples, seed)
    random = np.random.default_rng(seed)
    age = random.integers(40, 80, samples)
    death = random.exponential(1500 * np.exp(-1.5 * (sheet["state"] == "ill") - (age - 60) / 25))
    followed = random.uniform(200, 5000, samples)
    stage = random.choice(["Stage IA", "Stage IIB", "Stage IV", None], samples)
    return matrix, sheet.assign(
        days=np.minimum(death, followed), dead=(death < followed).astype(int), age=age, stage=stage
    )


def write_topologies(path):
    """Eight graphs of twelve of the planted cohort's genes, in graphite's columns. The first has the planted ones."""
    genes = planted_cohort()[0].index
    ids = ["R-HSA-8963899", "R-HSA-174824", "R-HSA-168898", "R-HSA-109581", *(f"OWN-{number}" for number in range(4))]
    rings = [[*genes[12 * number : 12 * number + 12], "INS"] for number in range(8)]
    rings[7] = rings[6]
    rows = [
        (id_, "SYMBOL", ring[node], "SYMBOL", ring[(node + step) % 13], *kind)
        for id_, ring in zip(ids, rings, strict=True)
        for node in range(13)
        for step, kind in (
            (1, ("directed", "Control(Out: INHIBITION)")),
            (2, ("directed", "Process")),
            (5, ("undirected", "Binding")),
        )
    ]
    columns = ["pathway_id", "src_type", "src", "dest_type", "dest", "direction", "type"]
    pd.DataFrame(rows, columns=columns).to_csv(path, sep="\t", index=False)
    return path


def score(run, split, metric, model=None):
    return run.scores.set_index(["split", "model", "metric"])["value"][split, model or run.info.model, metric]


def network_of(layers, edges, ids=None):
    """A network from each unit's layer and (source, target) pairs."""
    ids = tuple(ids or (f"u{unit}" for unit in range(len(layers))))
    sources, targets = np.array(sorted(set(edges), key=lambda edge: edge[::-1])).T
    inputs = tuple(Feature(id_, id_, (), (id_.lower(),)) for id_, layer in zip(ids, layers, strict=True) if not layer)
    return Network(inputs, ids, ids, ((),) * len(ids), np.array(layers), np.zeros(len(ids), int), sources, targets)


def random_network(sizes=(70, 40, 9, 3), seed=0):
    random = np.random.default_rng(seed)
    layers = np.repeat(np.arange(len(sizes)), sizes)
    edges = []
    for layer in range(len(sizes) - 1):
        below, above = np.flatnonzero(layers == layer), np.flatnonzero(layers == layer + 1)
        edges += [(unit, random.choice(above)) for unit in [*below, *below[::2]]]
        edges += [(random.choice(below), unit) for unit in above]
    return network_of(layers, edges)


def write_reactome(folder, relations, annotations, species="Homo sapiens", mapping="UniProt2Reactome.txt"):
    """Reactome's flat files for (parent, child) and (molecule, pathway) pairs."""
    folder.mkdir(exist_ok=True)
    pathways = sorted({end for pair in relations for end in pair} | {pathway for _, pathway in annotations})
    (folder / "ReactomePathways.txt").write_text("".join(f"{id_}\tName of {id_} \t{species}\n" for id_ in pathways))
    (folder / "ReactomePathwaysRelation.txt").write_text("".join(f"{a}\t{b}\n" for a, b in relations))
    (folder / mapping).write_text("".join(f"{m}\t{p}\turl\tName\tTAS\t{species}\n" for m, p in annotations))
    return folder


def cypher(text, **parameters):
    """Rows from the test server, through a connection of the test's own."""
    workspace = current()
    with neo4j.GraphDatabase.driver(workspace.graph.uri, auth=("neo4j", workspace.server.password)) as driver:
        return [record.values() for record in driver.execute_query(text, parameters).records]


def command(*arguments, check=True, prepare=None, **environment):
    line = [sys.executable, "-m", "pathlens", *map(str, arguments)]
    done = subprocess.run(
        line, capture_output=True, text=True, env=os.environ | environment, timeout=600, preexec_fn=prepare
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert not check or done.returncode == 0, done.stderr
    return done


def command_json(*arguments, **environment):
    return json.loads(command(*arguments, "--json", **environment).stdout)


@contextmanager
def serving(*arguments, prepare=None, **environment):
    """The address of a running `pathlens serve`."""
    line = [sys.executable, "-u", "-m", "pathlens", "serve", "--port", "0", *arguments]
    with subprocess.Popen(
        line, stdout=subprocess.PIPE, text=True, env=os.environ | environment, preexec_fn=prepare
    ) as process:
        try:
            yield (
                next(text for text in process.stdout if text.startswith("GraphQL")).split()[1].removesuffix("/graphql")
            )
        finally:
            process.terminate()
