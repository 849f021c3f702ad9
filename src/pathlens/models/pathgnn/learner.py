"""A PathGNN as a `Learner`."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from pathlens.models.pathgnn.architecture import Architecture, Convolution, Readout
from pathlens.models.pathgnn.attribution import Routes
from pathlens.models.pathgnn.engines import Engine, FusedEngine, GeometricEngine
from pathlens.models.pathgnn.module import Head, PathGnn
from pathlens.models.pathgnn.steered import ENCODED, SteeredPathGnn
from pathlens.models.steered.guidance import Guidance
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
    """It is steered if it has ``guidance`` for the views that it trains on, or is ``given`` the routes of one."""

    def __init__(
        self,
        network: Network,
        topology: Topology,
        covariates: int,
        outputs: int,
        loss: Loss,
        settings: Settings,
        guidance: Guidance | None = None,
        given: Floats | None = None,
    ) -> None:
        self.network, self.topology, self.loss, self.settings = network, topology, loss, settings
        self._covariates, self._outputs, self.guidance = covariates, outputs, guidance
        self._edge_routes = guidance.routes() if guidance else None if given is None else given[None]
        self._predictor = self._on(topology, self._edge_routes)

    @property
    def routes(self) -> Floats | None:
        return None if self._edge_routes is None else self._edge_routes[-1]

    def _on(self, topology: Topology, edge_routes: Floats | None) -> TorchPredictor:
        settings, graphs = self.settings, len(topology.starts) - 1
        kinds = Convolution[settings.convolution.upper()], Readout[settings.readout.upper()]
        shape = Architecture(settings.blocks, int(kinds[0]), int(kinds[1]), settings.norm_epsilon)
        scores = graphs if edge_routes is None else min(graphs, ENCODED)
        head, inputs = partial(Head, scores, self._covariates, self._outputs, settings), len(self.network.inputs)

        def engine_for(part: Topology) -> Engine:
            ends = part.starts, part.sources, part.targets
            return FusedEngine(*ends, shape) if settings.device == "cpu" else GeometricEngine(*ends)

        if edge_routes is None:
            engine = engine_for(topology)
            return TorchPredictor(lambda: PathGnn(topology, shape, engine, head()), self.loss, settings, threads=1)
        routes = self._carrier.of_members(edge_routes, topology.member_inputs)
        return TorchPredictor(
            lambda: SteeredPathGnn(topology, shape, engine_for, head(), routes, inputs), self.loss, settings, threads=1
        )

    def _with(self, topology: Topology, edge_routes: Floats | None) -> "PathGnnLearner":
        other = copy(self)
        other._edge_routes, other._predictor = edge_routes, self._on(topology, edge_routes)
        other.topology = topology
        return other

    def of_view(self, view: int) -> "PathGnnLearner":
        return self if self._edge_routes is None else self._with(self.topology, self._edge_routes[view, None])

    def in_torch(self) -> TorchPredictor:
        return self._predictor

    def weight_shapes(self) -> list[tuple[int, ...]]:
        return [array.shape[1:] for array in vars(self._predictor.build().weights()).values()]

    def fit(self, views: Floats, jobs: Sequence[Job], advance: Advance) -> tuple[Weights, Floats]:
        started = self.guidance.started(self.loss, views, jobs) if self.guidance else jobs
        return self._predictor.fit(views, started, advance)

    def outputs(self, weights: Weights, x: Floats) -> Floats:
        outputs = self._predictor.outputs(weights, x)
        return outputs - outputs.mean(1, keepdims=True) if self.loss == Loss.SOFTMAX else outputs

    def control_networks(self) -> dict[str, Predictor]:
        topology, settings, network = self.topology, self.settings, self.network.shuffled(self.settings.seed)
        places = np.arange(len(network.ids))
        places[self.network.sources] = network.sources
        shuffled = replace(topology, member_inputs=places[topology.member_inputs])
        bare = replace(
            topology, sources=topology.sources[:0], targets=topology.targets[:0], directed=topology.directed[:0]
        )
        networks: dict[str, Predictor] = {
            "shuffled": self._with(shuffled, self.guidance.over(network).routes() if self.guidance else None),
            "no_edges": self._with(bare, self._edge_routes),
        }
        if settings.baselines == "all":
            networks |= dense_controls(self.network, self._covariates, self._outputs, self.loss, settings)
        return networks

    @cached_property
    def _carrier(self) -> Routes:
        return Routes(self.network, self.topology)

    def explain(self, weights: Weights, x: Floats, background: Floats) -> Iterator[Explanation]:
        """Integrated gradients start at zero, and need no background."""
        carrier, centred = self._carrier, self.loss == Loss.SOFTMAX
        for first in range(0, len(x), _BLOCK):
            block, members = self._predictor.tensor(x[first : first + _BLOCK]), []
            sums: list[Floats] = [np.zeros((), np.float32)] * 2
            with threads(1):
                for module in self._predictor.models(weights):
                    assert isinstance(module, PathGnn)
                    parts = carrier.attribute(module, block, centred=centred)
                    members.append(carrier.units(*parts).reshape(len(block), self._outputs, -1))
                    sums = [total + part / len(weights) for total, part in zip(sums, parts, strict=True)]
            yield Explanation.of(
                members, *(each.reshape(len(block), self._outputs, -1) for each in carrier.flows(*sums))
            )
