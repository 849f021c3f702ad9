"""The encoder as a composition of PyTorch Geometric layers. This form defines it, and runs on any device."""

import warnings
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from pathlens.models.pathgnn.architecture import (
    HIDDEN,
    LEAK,
    STEPS,
    WIDTH,
    Architecture,
    Convolution,
    Readout,
    kept_count,
)
from pathlens.values.graphs import PathwayGraph

with warnings.catch_warnings():
    # On import it calls torch.jit.script, which torch has deprecated; users can do nothing about that.
    warnings.simplefilter("ignore", FutureWarning)
    from torch_geometric import nn as geometric
    from torch_geometric.data import Batch, Data
    from torch_geometric.utils import subgraph


def to_data(graph: PathwayGraph) -> Data:
    edges = torch.stack([torch.as_tensor(graph.sources), torch.as_tensor(graph.targets)]).long()
    return Data(edge_index=edges, num_nodes=len(graph.molecules), pathway=graph.id, molecules=list(graph.molecules))


def to_batch(graphs: Sequence[PathwayGraph]) -> Batch:
    return Batch.from_data_list([to_data(graph) for graph in graphs])


def select(scores: Tensor, graph_of: Tensor) -> Tensor:
    """Which nodes pooling keeps: the best of each graph, and of equal ones the first."""
    order = scores.argsort(descending=True, stable=True)
    order = order[graph_of[order].argsort(stable=True)]
    sizes = graph_of.bincount()
    ranks = torch.empty_like(order)
    ranks[order] = torch.arange(len(order), device=order.device) - (sizes.cumsum(0) - sizes)[graph_of[order]]
    return ranks < kept_count(sizes)[graph_of]


class Block(nn.Module):
    """A convolution, SAGPool's scoring layer, a readout and, in all blocks but the last, graph normalisation."""

    def __init__(self, architecture: Architecture, index: int) -> None:
        super().__init__()
        inputs = WIDTH if index else 1
        if architecture.convolution == Convolution.GAT:
            self.convolution = geometric.GATConv(inputs, WIDTH, negative_slope=LEAK)
        else:
            sage = architecture.convolution == Convolution.SAGE
            self.convolution = (geometric.SAGEConv if sage else geometric.GCNConv)(inputs, WIDTH)
        self.scorer = geometric.GraphConv(WIDTH, 1)
        if architecture.readout == Readout.SET2SET:
            self.readout = geometric.Set2Set(WIDTH, STEPS)
        else:
            self.readout = (
                geometric.SumAggregation() if architecture.readout == Readout.ADD else geometric.MeanAggregation()
            )
        self.norm = geometric.GraphNorm(WIDTH, architecture.epsilon) if index + 1 < architecture.blocks else None


class Encoder(nn.Module):
    """One score per graph, from weights that all pathways share."""

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        self.architecture = architecture
        self.blocks = nn.ModuleList(Block(architecture, index) for index in range(architecture.blocks))
        summary = architecture.blocks * WIDTH * (2 if architecture.readout == Readout.SET2SET else 1)
        self.hidden = nn.Linear(summary, HIDDEN)
        self.score = nn.Linear(HIDDEN, 1)

    def forward(
        self, x: Tensor, edges: Tensor, graph_of: Tensor, levels: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """The graphs' scores from ``x[node]``, and how many poolings each node survives.

        ``edges`` and ``graph_of`` are a batch's ``edge_index`` and ``batch``. Given ``levels`` fix the kept nodes.
        """
        x, nodes = x[:, None], torch.arange(len(x), device=x.device)
        survived, graphs = torch.zeros_like(nodes), int(graph_of[-1]) + 1
        readouts = []
        for index, block in enumerate(self.blocks):
            assert isinstance(block, Block)
            x = block.convolution(x, edges).tanh()
            scores = block.scorer(x, edges)
            kept = select(scores[:, 0].detach(), graph_of) if levels is None else levels[nodes] > index
            edges = subgraph(kept, edges, relabel_nodes=True, num_nodes=len(x))[0]
            x, graph_of, nodes = (x * scores.tanh())[kept], graph_of[kept], nodes[kept]
            survived[nodes] += 1
            readouts.append(block.readout(x, graph_of, dim_size=graphs))
            if block.norm is not None:
                x = block.norm(x, graph_of, graphs)
        return self.score(self.hidden(torch.cat(readouts, 1)).tanh()).tanh()[:, 0], survived
