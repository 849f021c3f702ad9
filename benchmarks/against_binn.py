"""pathlens beside `binn` 0.1.1: the same data, layers, batch size and epochs, each on all cores."""

import contextlib
import gc
import io
import warnings

import pandas as pd
from binn import BINN, BINNDataLoader, BINNExplainer, BINNTrainer
from binn.model.pathway_network import dataframes_to_pathway_network
from binn.model.util import load_reactome_db

import pathlens
from benchmarks.harness import cohort, prepared
from benchmarks.timing import faster, seconds, timing
from pathlens.loaders.knowledge.stored_source import SNAPSHOT, open_source
from pathlens.models.explanation.importance import summarise
from pathlens.models.training.ensembles import contrasts
from pathlens.platform.knowledge.sources import shipped_reactome

MODELS = 30
EPOCHS = 50


def compare(work, theirs, ours):
    timing(work, call=ours, beside=faster("`binn`", theirs, ours))


def quietly(work):
    with contextlib.redirect_stdout(io.StringIO()):
        return work()


def time_masks(proteins, reactome):
    """Both start from a DataFrame, with their knowledge loaded."""
    table = pd.DataFrame({"Protein": proteins, "value": 1.0})

    def ours():
        return pathlens.masks(table, layering="paper")

    def theirs():
        dataframes_to_pathway_network(table, reactome["pathways"], reactome["mapping"]).get_connectivity_matrices(4)

    first = seconds(ours)
    seconds(ours, 40)
    warm, peer = seconds(ours, 11), seconds(theirs)
    compare(f"Masks, {len(table):,} proteins, first call", peer, first)
    compare(f"Masks, {len(table):,} proteins, warm", peer, warm)


def time_model(matrix, sheet):
    table, design = pd.read_csv(matrix), pd.read_csv(sheet, sep="\t")
    peer = quietly(lambda: BINN(data_matrix=table, network_source="reactome", n_layers=4, dropout=0.2))
    loaders = quietly(
        lambda: BINNDataLoader(peer).create_dataloaders(table, design, batch_size=8, validation_split=0.2)
    )

    # Neither side stops early, and both score a fifth of the samples after each epoch.
    # The paper's filter is left off, so that both networks have the same inputs.
    options = {"preset": "paper", "preparation": "default", "epochs": EPOCHS, "patience": 0, "final_validation": True}
    learner, split = prepared(matrix, sheet, target="group", **options)
    jobs, x = split.jobs(split.final, MODELS), split.views[-1]
    assert learner.network.edge_counts[0] == peer.connectivity_matrices[0].sum().sum()

    def fit(some):
        return learner.fit(split.views, some)[0]

    def explain():
        summarise(learner.network, learner.explain(weights, x, x), contrasts(split), "subgraph")

    weights = fit(jobs[:1])
    explain()
    theirs = seconds(lambda: quietly(lambda: BINNTrainer(peer).fit(loaders, num_epochs=EPOCHS, learning_rate=1e-3)), 3)
    compare(
        f"Training, {EPOCHS} epochs at batch 8, per model of {MODELS}", theirs, seconds(lambda: fit(jobs), 3) / MODELS
    )
    compare("The same, one model alone", theirs, seconds(lambda: fit(jobs[:1]), 3))
    whole = theirs + seconds(lambda: quietly(lambda: BINN(data_matrix=table, network_source="reactome")))
    theirs = seconds(lambda: BINNExplainer(peer.eval()).explain_single(loaders))
    compare(f"Deep SHAP, all layers, {len(x)} samples against {len(x)}", theirs, seconds(explain, 5))

    def default_run():
        pathlens.train(matrix, sheet, target="group")

    default_run()
    compare("A whole default run, against one model built, trained and explained", whole + theirs, seconds(default_run))


def beside_binn(folder):
    """Beside `binn` 0.1.1."""
    warnings.simplefilter("ignore")
    matrix, sheet = cohort("aki")
    annotations = open_source(SNAPSHOT).annotations.query("namespace == 'uniprot'")
    shipped_reactome()
    reactome = load_reactome_db()
    gc.freeze()  # Neither side pays for collecting the other's imports.
    time_masks(pd.read_csv(matrix)["Protein"], reactome)
    time_masks(annotations["molecule"].drop_duplicates().sample(8000, random_state=0).tolist(), reactome)
    time_model(matrix, sheet)
