"""The one way in which the command line, Python and GraphQL read the graph."""

from collections.abc import Sequence
from functools import cached_property, lru_cache, partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from pathlens.cypher import knowledge, nodes, runs
from pathlens.cypher.comparison import compare
from pathlens.cypher.knowledge import Properties, Relation
from pathlens.cypher.nodes import check_page
from pathlens.cypher.search import trails
from pathlens.cypher.sources import list_sources
from pathlens.errors import NotFoundError
from pathlens.platform.runs import search
from pathlens.platform.runs.traversal import strongest_paths, traverse
from pathlens.platform.store.workspace import current
from pathlens.values.node import Node
from pathlens.values.run import RunInfo
from pathlens.values.subgraph import Direction, SampleView, Subgraph, WalkOptions

if TYPE_CHECKING:
    from pathlens.platform.runs.run import Run

__all__ = ["Properties", "Reader", "Relation", "check_page", "folder_of"]


class Reader:
    """What the current workspace sees of the graph, for one call or request."""

    def __init__(self) -> None:
        self._workspace = current()
        self._graph = graph = self._workspace.graph
        self.runs = partial(runs.run_records, graph)
        self.sources = partial(list_sources, graph)
        self.top = partial(nodes.top, graph)
        self.groups = partial(nodes.groups, graph)
        self.search_nodes = partial(search.search_nodes, graph)
        self.resolve = partial(search.resolve, graph)
        self.mask = partial(nodes.mask, graph)
        self.survival = partial(nodes.survival, graph)
        self.paths = partial(strongest_paths, graph)
        self.compare = partial(compare, graph)
        self.search_knowledge = partial(search.search_knowledge, graph)
        self.trails = partial(trails, graph)
        self.member_edges = partial(nodes.member_edges, graph)
        self.related = partial(knowledge.related, graph)
        self.interactions = partial(knowledge.interactions, graph)

    def run(self, run: "str | Run | None") -> RunInfo:
        """By its name, or the active one. An opened run stands for itself, never for a later one of its name."""
        if run is None or isinstance(run, str):
            return self._workspace.find_run(run)
        if (info := self._workspace.find_run(run.name)).uid != run.info.uid:
            raise NotFoundError(f"Run {run.name!r} was replaced after it was opened. Open it again by its name.")
        return info

    @cached_property
    def active(self) -> str | None:
        """The uid of the run that stands on molecules and pathways, if it is this workspace's."""
        uid = runs.active_uid(self._graph)
        return uid if uid in {run.uid for run in runs.listed_runs(self._graph)} else None

    def traverse(self, run: RunInfo, of: str, direction: Direction, options: WalkOptions) -> Subgraph:
        view = self._view(run, options.sample, run.class_index(options.class_name))
        return traverse(self._graph, run, of, direction, options, view)

    def node(self, run: RunInfo, of: str, class_name: str | None) -> Node:
        number = self.resolve(run, of)
        return nodes.fetch(self._graph, run, {number: None}, run.class_index(class_name))[number]

    def nodes(self, run: RunInfo, ids: Sequence[str], class_name: str | None, sample: str | None) -> list[Node]:
        index = _explained_class(run, class_name, sample)
        return nodes.by_id(self._graph, run, ids, index, self._view(run, sample, index))

    def members(self, run: RunInfo, of: str, class_name: str | None, first: int, offset: int = 0) -> list[Node]:
        return nodes.members(self._graph, run, self.resolve(run, of), run.class_index(class_name), first, offset)

    def top_of_sample(
        self, run: RunInfo, sample: str, layer: int | None, first: int, offset: int, class_name: str | None
    ) -> list[Node]:
        """The nodes of one layer or of each that move one sample's output most, whichever way."""
        nodes.check_layer(run, layer)
        check_page(first, offset)
        index, network = _explained_class(run, class_name, sample), folder_of(run).network
        view = _explained(self._workspace.run_folder(run.name), run.uid, sample.strip(), index)
        shown = np.unique(network.shown)
        ordered = shown[np.argsort(-np.abs(view.attributions[index or 0])[shown], kind="stable")]
        layers = range(len(run.layers) + 1) if layer is None else [layer]
        pages = (ordered[network.layers[ordered] == each][offset : offset + first].tolist() for each in layers)
        numbers = dict.fromkeys(chain(*pages))
        found = nodes.fetch(self._graph, run, numbers, index, view)
        return [found[number] for number in numbers]

    def _view(self, run: RunInfo, sample: str | None, index: int | None) -> SampleView | None:
        path = self._workspace.run_folder(run.name)
        return None if sample is None else _explained(path, run.uid, sample.strip(), index)


def _explained_class(run: RunInfo, class_name: str | None, sample: str | None) -> int | None:
    """One sample's reasons are for one class: the chosen one, or else the one that it was called."""
    if class_name is None and sample is not None and run.kind == "classes":
        folder = folder_of(run)
        folder.inputs_of(sample.strip())
        class_name = folder.samples.drop_duplicates("sample").set_index("sample")["prediction"][sample.strip()]
    return run.class_index(class_name)


def folder_of(info: RunInfo) -> "Run":
    """The folder of a run in the graph, for what the graph does not hold."""
    return _opened(current().run_folder(info.name), info.uid)


@lru_cache(4)
def _opened(path: Path, uid: str) -> "Run":
    from pathlens.platform.runs.run import Run

    if not path.is_dir() or Run(path).info.uid != uid:
        raise NotFoundError(
            f"The folder of run {path.name!r} is in another workspace. `pathlens runs import` brings it here."
        )
    return Run(path)


@lru_cache(8)
def _explained(path: Path, uid: str, sample: str, index: int | None) -> SampleView:
    """The explorer asks for the same sample again at each click."""
    run = _opened(path, uid)
    (explained,) = run.explanations(run.inputs_of(sample))
    flows = abs(explained.flows[0]).mean(0) if index is None else abs(explained.flows[0, index])
    edges = zip(run.network.sources.tolist(), run.network.targets.tolist(), strict=True)
    return SampleView(dict(zip(edges, flows.tolist(), strict=True)), explained.attributions[0].tolist())
