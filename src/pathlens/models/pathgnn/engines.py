"""Two ways to run one encoder on a fixed set of graphs: the fused kernel, and PyTorch Geometric."""

import threading
from collections.abc import Callable
from functools import lru_cache
from typing import Any, Protocol

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from pathlens.models.compute.lanes import LaneArray, lane_array, scalars
from pathlens.models.compute.parallel import in_threads, workers
from pathlens.models.pathgnn.architecture import WIDTH, Architecture, Convolution, Readout
from pathlens.models.pathgnn.geometric import Encoder
from pathlens.models.pathgnn.kernel import score_graphs, score_graphs_back
from pathlens.models.pathgnn.layout import GATE_ROWS, Scratch, index_graphs, new_scratch
from pathlens.models.pathgnn.rows import PATIENTS
from pathlens.values.arrays import Ints

_SHARD_NODES = 3000
"""A thread takes about this many nodes at once. Shards do not follow the number of cores, so neither do sums."""


class Engine(Protocol):
    def __call__(self, encoder: Encoder, x: Tensor, levels: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """Scores ``[patient, graph]`` from ``x[node, patient]``, and the levels ``[node, patient]``: see `Encoder`."""

    def scores(self, encoder: Encoder, x: Tensor) -> Tensor:
        """Without the levels."""

    def of_graph(self, graph: int) -> "Engine":
        """For that graph alone."""


def _one_graph(starts: Ints, sources: Ints, targets: Ints, graph: int) -> tuple[Ints, Ints, Ints]:
    first, last = starts[graph : graph + 2]
    inside = (sources >= first) & (sources < last)
    return np.array([0, last - first]), sources[inside] - first, targets[inside] - first


class GeometricEngine:
    """Every patient gets a copy of the graphs, in a batch that is collated once for each number of patients."""

    def __init__(self, starts: Ints, sources: Ints, targets: Ints) -> None:
        self._given = starts, sources, targets
        self._edges = torch.as_tensor(np.array([sources, targets])).long()
        self._graph_of = torch.repeat_interleave(torch.as_tensor(np.diff(starts)))
        self._batches: dict[tuple[int, torch.device], tuple[Tensor, Tensor]] = {}

    def __call__(self, encoder: Encoder, x: Tensor, levels: Tensor | None = None) -> tuple[Tensor, Tensor]:
        nodes, patients = x.shape
        if (patients, x.device) not in self._batches:
            copies = torch.arange(patients)[:, None]
            edges = (self._edges[:, None] + nodes * copies).flatten(1)
            graph_of = (self._graph_of + (self._graph_of[-1] + 1) * copies).flatten()
            self._batches[patients, x.device] = edges.to(x.device), graph_of.to(x.device)
        fixed = None if levels is None else levels.T.flatten()
        scores, survived = encoder(x.T.flatten(), *self._batches[patients, x.device], fixed)
        return scores.view(patients, -1), survived.view(patients, nodes).T

    def scores(self, encoder: Encoder, x: Tensor) -> Tensor:
        return self(encoder, x)[0]

    def of_graph(self, graph: int) -> "GeometricEngine":
        return GeometricEngine(*_one_graph(*self._given, graph))


def packed(encoder: Encoder) -> Tensor:
    """The encoder's parameters in the kernel's rows. Gradients flow back through this to the parameters."""
    shape, zero = encoder.architecture, encoder.score.bias.new_zeros(1, WIDTH)

    def matrix(weight: Tensor) -> Tensor:
        return pad(weight.T, (0, 0, 0, WIDTH - weight.shape[1]))

    def row(vector: Tensor) -> Tensor:
        return pad(vector.flatten(), (0, WIDTH - vector.numel()))[None]

    rows: list[Tensor] = []
    block: Any
    for block in encoder.blocks:
        layer, scorer, norm = block.convolution, block.scorer, block.norm
        if shape.convolution == Convolution.SAGE:
            rows += [matrix(layer.lin_l.weight), matrix(layer.lin_r.weight), row(layer.lin_l.bias)]
        else:
            rows += [matrix(layer.lin.weight), zero.expand(WIDTH, -1), row(layer.bias)]
        attends = shape.convolution == Convolution.GAT
        rows += [row(half @ layer.lin.weight) for half in (layer.att_src, layer.att_dst)] if attends else [zero] * 2
        rows += [scorer.lin_rel.weight, scorer.lin_root.weight, row(scorer.lin_rel.bias)]
        rows += [zero] * 3 if norm is None else [norm.weight[None], norm.bias[None], norm.mean_scale[None]]
        if shape.readout == Readout.SET2SET:
            lstm = block.readout.lstm
            # The LSTM's state is also the first half of its input, so one matrix serves both.
            gates = [
                lstm.weight_ih_l0 + pad(lstm.weight_hh_l0, (0, WIDTH)),
                (lstm.bias_ih_l0 + lstm.bias_hh_l0)[:, None],
            ]
            rows += [gate.T for gate in torch.cat(gates, 1).split(WIDTH)]
        else:
            rows.append(zero.expand(4 * GATE_ROWS, -1))
    units = torch.cat([encoder.hidden.weight, encoder.hidden.bias[:, None], encoder.score.weight.T], 1)
    return torch.cat([*rows, *(eight.T for eight in units.split(WIDTH)), row(encoder.score.bias)]).flatten()


def _to_lanes(values: Tensor, dtype: Any) -> LaneArray:
    """``[item, patient]`` as ``[vector, item]``, padded with zeros."""
    lanes, given = lane_array((-(-values.shape[1] // PATIENTS), len(values)), PATIENTS, dtype), values.detach().numpy()
    for vector, own in enumerate(scalars(lanes)):
        chunk = given[:, vector * PATIENTS : (vector + 1) * PATIENTS]
        own[:, : chunk.shape[1]] = chunk
    return lanes


def _from_lanes(lanes: LaneArray, patients: int) -> Tensor:
    return torch.from_numpy(scalars(lanes)).transpose(0, 1).flatten(1)[:, :patients]


@lru_cache(8 * workers())
def _scratch(thread: int, architecture: Architecture, nodes: int, dtype: Any) -> Scratch:
    return new_scratch(architecture, nodes, dtype)


class FusedEngine:
    def __init__(self, starts: Ints, sources: Ints, targets: Ints, architecture: Architecture) -> None:
        self.graphs = index_graphs(starts, sources, targets, architecture)
        self.architecture, self._given = architecture, (starts, sources, targets)
        shards = np.array_split(np.arange(len(starts) - 1), max(2, starts[-1] // _SHARD_NODES))
        self._shards = [shard for shard in shards if len(shard)]
        self._largest = 1 << int(np.diff(starts).max()).bit_length()  # Few sizes, so that engines share scratch.

    def __call__(self, encoder: Encoder, x: Tensor, levels: Tensor | None = None) -> tuple[Tensor, Tensor]:
        lanes = _to_lanes(torch.zeros_like(x) if levels is None else levels, x.detach().numpy().dtype)
        scores = _Fused.apply(self, packed(encoder), x, lanes, levels is None)
        return scores, _from_lanes(lanes, x.shape[1]) if levels is None else levels

    def scores(self, encoder: Encoder, x: Tensor) -> Tensor:
        return _Fused.apply(self, packed(encoder), x, None, True)

    def of_graph(self, graph: int) -> "FusedEngine":
        return FusedEngine(*_one_graph(*self._given, graph), self.architecture)

    def each_shard(self, vectors: int, dtype: Any, work: Callable[[int, Ints, Scratch], Any]) -> list[Any]:
        """``work(vector of patients, graphs, scratch)`` for all of them, on all cores."""

        def in_scratch(job: tuple[int, Ints]) -> Any:
            return work(*job, _scratch(threading.get_ident(), self.architecture, self._largest, dtype))

        return list(in_threads(in_scratch, [(vector, shard) for vector in range(vectors) for shard in self._shards]))


class _Fused(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any, engine: FusedEngine, rows: Tensor, x: Tensor, given: LaneArray | None, choose: bool
    ) -> Tensor:
        """The ``given`` levels are set if ``choose``, and else obeyed."""
        p = rows.detach().numpy()
        inputs = _to_lanes(x, p.dtype)
        levels = lane_array(inputs.shape, PATIENTS, p.dtype) if given is None else given
        scores = lane_array((len(inputs), len(engine.graphs.starts) - 1), PATIENTS, p.dtype)
        common = p, engine.architecture, engine.graphs

        def work(vector: int, shard: Ints, scratch: Scratch) -> None:
            score_graphs(*common, shard, inputs[vector], levels[vector], choose, scratch, scores[vector])

        engine.each_shard(len(inputs), p.dtype, work)
        context.saved = engine, common, inputs, levels
        return _from_lanes(scores, x.shape[1]).T

    @staticmethod
    def backward(context: Any, *of_outputs: Tensor) -> tuple[None, Tensor, Tensor | None, None, None]:
        engine, common, inputs, levels = context.saved
        p = common[0]
        of_scores, wanted = _to_lanes(of_outputs[0].T, p.dtype), context.needs_input_grad[2]
        of_x = lane_array((len(inputs), inputs.shape[1] * wanted), PATIENTS, p.dtype)

        def work(vector: int, shard: Ints, scratch: Scratch) -> np.ndarray:
            gradients = lane_array(len(p) // WIDTH, WIDTH * PATIENTS, p.dtype)
            score_graphs_back(
                *common, shard, inputs[vector], levels[vector], scratch, of_scores[vector], gradients, of_x[vector]
            )
            return np.einsum("pl->p", scalars(gradients).reshape(-1, PATIENTS))

        of_rows = torch.from_numpy(np.sum(engine.each_shard(len(inputs), p.dtype, work), axis=0))
        return None, of_rows, _from_lanes(of_x, len(of_outputs[0])) if wanted else None, None, None
