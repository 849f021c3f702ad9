from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
import torch

import pathlens
from examples import PLANTED, QUICK, command, planted_cohort, score, survival_cohort
from pathlens.errors import InputError, NotFoundError
from pathlens.models.pathgnn import attribution
from pathlens.models.pathgnn.attribution import member_parts
from pathlens.models.pathgnn.engines import GeometricEngine
from pathlens.platform.knowledge import sources as knowledge

LIPIDS = "R-HSA-8963899"


def test_the_planted_pathway_leads_with_its_coverage_and_survival(gnn):
    best = pathlens.top(gnn, layer=1).iloc[0]
    assert (best["id"], best["name"], best["effect"]) == (LIPIDS, "Plasma lipoprotein remodeling", -1)
    assert best[["measured_genes", "total_genes", "measured_edges", "total_edges"]].tolist() == [12, 13, 22, 26]
    assert (best["ig_z"] > 1.96, best["rank"], best["hazard_ratio"] > 1.5) == (True, 1, True)
    assert score(gnn, "cv", "roc_auc") > score(gnn, "cv", "roc_auc", "covariates")
    assert {"shuffled", "no_edges", "covariates"} <= set(gnn.info.models)
    curves = pathlens.query('{ run(name: "gnn") { survival { curves { atRisk } } } }')["data"]["run"]["survival"][0][
        "curves"
    ]
    assert (
        sum(curve["atRisk"][0] for curve in curves)
        == 160
        == gnn.info.cv.samples + gnn.info.censored
        > gnn.info.cv.samples
    )


def test_the_command_says_nothing_after_its_last_step(topologies, tmp_path):
    matrix, sheet = survival_cohort()
    matrix.to_csv(tmp_path / "matrix.csv")
    sheet.to_csv(tmp_path / "sheet.csv", index=False)
    options = "--model=pathgnn --time=days --event=dead --min-genes=5 --folds=2 --ensemble=1 --epochs=2 --no-report"
    line = "train", tmp_path / "matrix.csv", tmp_path / "sheet.csv", "--source", topologies.id, *options.split()
    assert command(*line, "--name=from a command", PATHLENS_QUIET="").stderr.splitlines()[-1].startswith("Writing")


def test_identical_graphs_are_scored_once_under_all_their_names(gnn):
    nodes = pathlens.top(gnn, layer=1).set_index("id")
    assert (len(nodes), len(gnn.topology.starts) - 1, nodes["same_as"]["OWN-2"]) == (8, 7, ["OWN-3"])
    assert nodes["importance"]["OWN-2"] == nodes["importance"]["OWN-3"] > 0


def test_genes_are_traversed_by_membership_and_by_interaction(gnn, planted):
    nodes = pathlens.downstream(gnn, "APOB").nodes
    assert nodes["share"].tolist() == pytest.approx([1] * len(nodes))
    assert {"R-HSA-174824", "R-HSA-382551"} <= set(nodes["id"])
    walked = pathlens.downstream(gnn, "APOB", via="interactions", min_share=0)
    assert set(walked.nodes["name"]) == {*PLANTED, "CD14", "TLR4"}
    assert walked.edges.query("source == 'APOB'")["share"].sum() == pytest.approx(1)
    assert "APOB" in set(pathlens.upstream(gnn, "APOA1", via="interactions", steps=1, min_share=0).nodes["name"])
    genes, edges = pathlens.pathway_graph(gnn, LIPIDS)
    flows = pathlens.upstream(gnn, LIPIDS, min_share=0).edges.set_index("source")["flow"]
    assert (len(genes), len(edges)) == (12, 22)
    np.testing.assert_allclose(genes["importance"], flows[genes["id"]])
    with pytest.raises(InputError, match="is a BINN"):
        pathlens.downstream(planted, "APOB", via="interactions")
    with pytest.raises(NotFoundError, match="not a pathway that a PathGNN scored"):
        pathlens.pathway_graph(gnn, "R-HSA-382551")


def missed_by_parts(module, x):
    """For each sample, the share of its scores' changes."""
    parts = member_parts(module, x)[1]
    nodes = module.node_values(x)
    scores, levels = module.engine(module.encoder, nodes)
    changes = ((scores - module.engine(module.encoder, 0 * nodes, levels)[0]) * module.precision).numpy()
    sums = parts @ np.eye(7)[module.graph_of[module.members[0]]]
    return np.abs(sums - changes).sum(1) / np.abs(changes).sum(1)


def test_a_rough_encoder_gets_more_steps(gnn, monkeypatch):
    x, module = torch.tensor(gnn.fitted.inputs[:20]), gnn.to_torch()
    for parameter in module.encoder.blocks.parameters():
        parameter *= 3
    assert missed_by_parts(module, x).max() < 0.01
    monkeypatch.setattr(attribution, "_GENE_STEPS", (4,))
    assert missed_by_parts(module, x).max() > 0.02


def test_integrated_gradients_add_up_within_one_percent(gnn):
    x, module = torch.tensor(gnn.fitted.inputs[:20]), gnn.to_torch()
    assert missed_by_parts(module, x).max() < 0.01
    inputs = member_parts(module, x)[0]
    (found,) = gnn.learner.explain(gnn.fitted.weights[:1], x.numpy(), x.numpy())
    change = np.diff((module(x) - module.head(0 * inputs)).numpy())[:, 0] / 2
    total = found.head_flows[:, 1].sum(1) + found.attributions[:, 1, len(gnn.network.ids) :].sum(1)
    assert np.abs(total - change).max() < 0.01 * np.abs(change).mean()


def test_a_prediction_depends_on_no_other_patient(gnn):
    matrix, sheet = survival_cohort(20, seed=1)
    together, alone = (pathlens.predict(gnn, part, sheet)["p_long"] for part in (matrix, matrix.iloc[:, 17:18]))
    assert alone[0] == pytest.approx(together[17], abs=1e-6)


def test_the_papers_protocol_excludes_selects_and_explains_without_covariates(topologies):
    matrix, sheet = survival_cohort()
    options = QUICK | {
        "time": "days",
        "event": "dead",
        "horizon": "2y",
        "covariates": "age,stage",
        "ensemble": 1,
        "epochs": 2,
    }
    run = pathlens.train(matrix, sheet, model="pathgnn", preset="paper", source=topologies.id, min_genes=5, **options)
    assert len(run.samples) == sheet["stage"].notna().sum()
    assert (run.info.models, run.info.covariates) == (("pathgnn", "pathgnn_without_covariates"), ())
    assert run.topology.starts[-1] == 7 * 13


def test_the_papers_preset_scales_each_sample_to_its_range_and_signs_its_key_pathways(topologies):
    matrix, sheet = survival_cohort(60)
    fpkm = np.exp2(3 * (matrix - 23)).round(1)
    options = QUICK | {"model": "pathgnn", "preset": "paper", "ensemble": 1, "min_genes": 5, "source": topologies.id}
    run = pathlens.train(fpkm, sheet, target="state", **options | {"write_report": True})
    assert "scaled from 0 to 1" in (run.path / "report.html").read_text()
    given = fpkm.loc[[each.label for each in run.network.inputs]]
    assert (given == 0).any(axis=None)
    np.testing.assert_allclose(run.fitted.inputs.T, (given - given.min()) / (given.max() - given.min()), atol=1e-6)
    np.testing.assert_array_equal(run.prepare(fpkm).values, run.fitted.inputs)
    igz = run.units.set_index("id")["ig_z"].dropna()
    means = run.explain().xs("ill", level="class").mean().droplevel(["layer", "depth"])[igz.index]
    assert np.corrcoef(igz, means)[0, 1] == pytest.approx(1)
    assert means.min() < 0 < means.max()


def test_a_gene_in_every_graph_is_no_more_important_for_that(tmp_path):
    matrix, sheet = planted_cohort()
    genes = np.array(matrix.index[:140]).reshape(70, 2)
    rows = [
        (f"G{number}", "SYMBOL", a, "SYMBOL", b, "directed", "Process")
        for number, own in enumerate(genes)
        for a, b in pairwise([*own, *matrix.index[-3:]])
    ]
    columns = ["pathway_id", "src_type", "src", "dest_type", "dest", "direction", "type"]
    pd.DataFrame(rows, columns=columns).to_csv(tmp_path / "hubs.tsv", sep="\t", index=False)
    source = pathlens.load("graphite", tmp_path / "hubs.tsv")
    options = QUICK | {"model": "pathgnn", "min_genes": 5, "min_measured": 5, "source": source.id, "epochs": 20}
    run = pathlens.train(matrix, sheet, target="state", **options)
    importance = run.biomarkers.set_index("name")["importance"]
    assert importance[PLANTED].min() > 10 * importance[matrix.index[-3:]].max()
    assert list(pathlens.top(run, layer=1, first=2)["id"]) == ["G0", "G1"]
    pathlens.delete_run(run.name)
    pathlens.remove_source(source.id)


def test_the_geometric_path_that_a_gpu_takes_gives_the_kernels_run(topologies, monkeypatch):
    modes, forward = set(), GeometricEngine.__call__

    def noting_modes(*arguments):
        modes.add((torch.backends.cudnn.enabled, torch.are_deterministic_algorithms_enabled()))
        return forward(*arguments)

    monkeypatch.setattr(GeometricEngine, "__call__", noting_modes)
    options = QUICK | {
        "target": "state",
        "model": "pathgnn",
        "source": topologies.id,
        "min_genes": 5,
        "ensemble": 1,
        "epochs": 2,
    }
    fused, geometric = (pathlens.train(*survival_cohort(40), device=device, **options) for device in ("cpu", "cpu:0"))
    np.testing.assert_allclose(geometric.samples["p_ill"], fused.samples["p_ill"], atol=0.01)
    np.testing.assert_allclose(geometric.importances.importance, fused.importances.importance, atol=0.002)
    assert (modes, torch.are_deterministic_algorithms_enabled()) == ({(False, True)}, False)


def test_graphs_come_with_or_without_bindings_and_as_geometric_objects(topologies, reactome, monkeypatch):
    directed, both = (
        pathlens.graphs(source=topologies.id, pathways=[LIPIDS, "OWN-0"], edges=edges) for edges in ("directed", "all")
    )
    assert (directed.to_batch().num_graphs, directed.to_batch().num_edges, both.to_data()[0].num_edges) == (2, 52, 52)
    with pytest.raises(InputError, match="has 15 to 400 genes"):
        pathlens.graphs(source=topologies.id)
    monkeypatch.setattr(knowledge, "_loaded", lambda: [reactome])
    with pytest.raises(InputError, match="Run `pathlens load graphite`"):
        pathlens.graphs()


def test_a_network_of_bindings_alone_trains_on_a_number(tmp_path):
    matrix, sheet = survival_cohort(40)
    pairs = pd.DataFrame({"source": matrix.index[:12], "target": matrix.index[1:13]})
    pairs.to_csv(tmp_path / "pairs.csv", index=False)
    source = pathlens.load("sif", tmp_path / "pairs.csv")
    options = QUICK | {"write_report": True, "permutations": 2, "min_genes": 5, "edges": "all"}
    run = pathlens.train(matrix, sheet, target="age", model="pathgnn", source=source.id, **options)
    assert pathlens.top(run, layer=1)[["id", "measured_edges"]].to_numpy().tolist() == [["pairs", 24]]
    assert len(pathlens.downstream(run, "APOB", via="interactions").nodes) == 1
    pathlens.delete_run(run.name)
    pathlens.remove_source(source.id)
