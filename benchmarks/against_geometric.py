"""A PathGNN training step on the paper's 855 graphs: the fused kernel beside stock PyTorch Geometric layers."""

import resource

import numpy as np
import torch

import pathlens
from benchmarks.harness import load_topologies
from benchmarks.timing import faster, seconds, timing
from pathlens.models.pathgnn.architecture import Architecture
from pathlens.models.pathgnn.engines import FusedEngine, GeometricEngine
from pathlens.models.pathgnn.module import Head, PathGnn
from pathlens.models.training.torch_training import threads
from pathlens.values.graphs import Topology
from pathlens.values.settings import choose_settings


def per_patient(module, genes, patients):
    """Forward, backward and Adam. The first step, which collates the batch or loads the kernel, does not count."""
    optimiser, x, labels = (
        torch.optim.Adam(module.parameters()),
        torch.randn(patients, genes),
        torch.arange(patients) % 2,
    )

    def step():
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(module(x), labels).backward()
        optimiser.step()

    step()
    return seconds(step, 5) / patients


def beside_geometric(folder):
    """Beside stock PyTorch Geometric."""
    load_topologies()
    graphs = pathlens.graphs(min_genes=1, max_genes=5000)
    batch = graphs.to_batch()
    arrays = batch.ptr.numpy(), *batch.edge_index.numpy()
    genes, inputs = np.unique([key for graph in graphs for key in graph.molecules], return_inverse=True)
    topology = Topology(
        *arrays, np.ones(batch.num_edges, bool), np.arange(batch.num_nodes), inputs, np.arange(len(graphs))
    )
    shape, settings = Architecture(), choose_settings(model="pathgnn", preset="paper")

    def module(engine):
        return PathGnn(topology, shape, engine, Head(len(graphs), 0, 2, settings))

    with threads(1):
        ours = per_patient(module(FusedEngine(*arrays, shape)), len(genes), 60)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    # Stock layers need gigabytes at batch 60 and are slower there, so they get the best of some small batches.
    theirs = min(per_patient(module(GeometricEngine(*arrays)), len(genes), patients) for patients in (1, 2, 4))
    work = f"Training step on {len(graphs)} graphs, per patient"
    timing(work, call=ours, beside=faster("Stock layers", theirs, ours), gigabytes=peak)
