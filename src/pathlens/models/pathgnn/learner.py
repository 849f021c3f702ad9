"""A PathGNN as a `Learner`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import torch

from pathlens.models.pathgnn.architecture import Architecture, Convolution, Readout
from pathlens.models.pathgnn.attribution import Routes, head_multipliers, member_parts
from pathlens.models.pathgnn.engines import Engine, FusedEngine, GeometricEngine
from pathlens.models.pathgnn.module import Head, PathGnn
from pathlens.models.training.learner import Explanation, Job, Predictor
from pathlens.models.training.objective import Loss
from pathlens.models.training.torch_training import TorchPredictor, threads
from pathlens.models.validation.dense import dense_controls
from pathlens.progress import Advance
from pathlens.values.arrays import Floats
from pathlens.values.fitted import Weights
from pathlens.values.graphs import Topology
from pathlens.values.network import Network
from pathlens.values.settings import Settings

_BLOCK = 32


class PathGnnLearner:
    routes = None

    def __init__(
        self, network: Network, topology: Topology, covariates: int, outputs: int, loss: Loss, settings: Settings
    ) -> None:
        self.network, self.topology, self.loss, self.settings = network, topology, loss, settings
        self._covariates, self._outputs = covariates, outputs
        self._predictor = self._on(topology)

    def _head(self) -> Head:
        return Head(len(self.topology.starts) - 1, self._covariates, self._outputs, self.settings)

    def _on(self, topology: Topology) -> TorchPredictor:
        settings, graphs = self.settings, (topology.starts, topology.sources, topology.targets)
        kinds = Convolution[settings.convolution.upper()], Readout[settings.readout.upper()]
        shape = Architecture(settings.blocks, int(kinds[0]), int(kinds[1]), settings.norm_epsilon)
        engine: Engine = FusedEngine(*graphs, shape) if settings.device == "cpu" else GeometricEngine(*graphs)
        return TorchPredictor(lambda: PathGnn(topology, shape, engine, self._head()), self.loss, settings, threads=1)

    def of_view(self, view: int) -> "PathGnnLearner":
        return self

    def in_torch(self) -> TorchPredictor:
        return self._predictor

    def weight_shapes(self) -> list[tuple[int, ...]]:
        return [array.shape[1:] for array in vars(self._predictor.build().weights()).values()]

    def fit(self, views: Floats, jobs: Sequence[Job], advance: Advance) -> tuple[Weights, Floats]:
        return self._predictor.fit(views, jobs, advance)

    def outputs(self, weights: Weights, x: Floats) -> Floats:
        outputs = self._predictor.outputs(weights, x)
        return outputs - outputs.mean(1, keepdims=True) if self.loss == Loss.SOFTMAX else outputs

    def control_networks(self) -> dict[str, Predictor]:
        topology, settings = self.topology, self.settings
        places = np.random.default_rng(settings.seed).permutation(len(self.network.inputs))
        networks: dict[str, Predictor] = {
            "shuffled": self._on(replace(topology, member_inputs=places[topology.member_inputs])),
            "no_edges": self._on(replace(topology, sources=topology.sources[:0], targets=topology.targets[:0])),
        }
        if settings.baselines == "all":
            networks |= dense_controls(self.network, self._covariates, self._outputs, self.loss, settings)
        return networks

    @cached_property
    def _routes(self) -> Routes:
        return Routes(self.network, self.topology)

    def _modules(self, weights: Weights) -> Iterator[PathGnn]:
        return (module for module in self._predictor.models(weights) if isinstance(module, PathGnn))

    def _multipliers(self, head: Head, inputs: torch.Tensor) -> tuple[Floats, Floats]:
        return head_multipliers(head, inputs, centred=self.loss == Loss.SOFTMAX), inputs.cpu().numpy()

    def explain(self, weights: Weights, x: Floats, background: Floats) -> Iterator[Explanation]:
        """Integrated gradients start at zero, and need no background."""
        for first in range(0, len(x), _BLOCK):
            members, flows = [], []
            with threads(1):
                for module in self._modules(weights):
                    inputs, parts = member_parts(module, self._predictor.tensor(x[first : first + _BLOCK]))
                    chain = *self._multipliers(module.head, inputs), parts
                    members.append(self._routes.units(*chain))
                    flows.append(self._routes.flows(*chain))
            yield Explanation.of(members, *(np.mean(part, axis=0) for part in zip(*flows, strict=True)))
