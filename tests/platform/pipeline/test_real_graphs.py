"""The paper's 855 graphs, in a workspace of their own: they are slow to remove, and other tests would meet them."""

import numpy as np
import pandas as pd
import pytest
import torch

import pathlens
from encoders import assert_engines_agree
from examples import QUICK
from pathlens.models.pathgnn.architecture import Architecture
from pathlens.platform.store.workspace import current


@pytest.fixture(scope="module")
def real(data, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATHLENS_HOME", str(tmp_path_factory.mktemp("real graphs")))
        yield pathlens.load("graphite", data / "graphite/reactome_2021_855.tsv.gz")
        current().close()
        current().server.stop(seconds=0)


def test_the_real_graphs_equal_pandas_and_the_kernel_holds_on_them(data, real):
    graphs = pathlens.graphs(source=real.id, pathways=data / "graphite/keep_pathways_details.tsv")
    batch = graphs.to_batch()
    assert (batch.num_graphs, batch.num_nodes, batch.num_edges) == (855, 48_471, 321_143)
    raw = pd.read_csv(data / "graphite/reactome_2021_855.tsv.gz", sep="\t", dtype=str).query("direction == 'directed'")
    found = {
        (graph.id, graph.molecules[a], graph.molecules[b])
        for graph in graphs
        for a, b in zip(graph.sources, graph.targets, strict=True)
    }
    assert found == set(zip(raw["pathway_id"], "entrez:" + raw["src"], "entrez:" + raw["dest"], strict=True))
    assert_engines_agree(
        (batch.ptr.numpy(), *batch.edge_index.numpy()), Architecture(), torch.randn(48_471, 2, dtype=torch.float64)
    )


def test_a_pathway_planted_on_the_real_graphs_ranks_in_the_top_ten(real):
    graphs, random = pathlens.graphs(source=real.id), np.random.default_rng(0)
    # Ten places cannot single out a pathway if more than ten others, such as those of histones, hold most of it.
    members = [set(graph.molecules) for graph in graphs]
    distinct = [
        at
        for at, own in enumerate(members)
        if len(own) >= 15 and sum(2 * len(own & other) > len(own) for other in members) <= 10
    ]
    genes = sorted({key.removeprefix("entrez:") for graph in graphs for key in graph.molecules})
    matrix, chosen = (
        pd.DataFrame(random.normal(size=(len(genes), 96)), genes).add_prefix("S"),
        graphs[random.choice(distinct)],
    )
    matrix.loc[[key.removeprefix("entrez:") for key in chosen.molecules], matrix.columns[::2]] += 1
    sheet = pd.DataFrame({"sample": matrix.columns, "state": np.arange(96) % 2})
    options = {name: value for name, value in QUICK.items() if name != "epochs"} | {"ensemble": 3}
    run = pathlens.train(matrix, sheet, target="state", model="pathgnn", source=real.id, **options)
    assert chosen.id in set(pathlens.top(run, layer=1, first=10)["id"])
