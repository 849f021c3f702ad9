"""Pathway-informed neural networks whose importances you explore as a graph.

Start with `train`, then ask `top` and `downstream`. Each name is imported on first use, so that importing pathlens
costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING

_MODULES = {
    "errors": ["PathlensError"],
    "platform.runs.exploring": ["top", "groups", "downstream", "upstream", "subgraph", "pathway_graph", "Traversal"],
    "platform.runs.asking": ["ask"],
    "platform.knowledge.sources": ["sources", "remove_source"],
    "platform.knowledge.loading": ["load", "load_manifest"],
    "platform.knowledge.graphs": ["graphs"],
    "platform.knowledge.masking": ["masks"],
    "platform.runs.run": ["Run", "open_run", "predict"],
    "platform.runs.validating": ["panel", "compare"],
    "platform.store.run_store": ["runs", "use_run", "delete_run"],
    "platform.store.transfer": ["export_run", "import_run"],
    "api.training": ["train", "demo", "demo_cohort"],
    "api.report.page": ["report"],
    "api.report.figures": ["figure"],
    "api.graphql.schema": ["query"],
    "values.prepared": ["Prepared"],
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}

if TYPE_CHECKING:
    from pathlens.api.graphql.schema import query as query
    from pathlens.api.report.figures import figure as figure
    from pathlens.api.report.page import report as report
    from pathlens.api.training import demo as demo, demo_cohort as demo_cohort, train as train
    from pathlens.errors import PathlensError as PathlensError
    from pathlens.platform.knowledge.graphs import graphs as graphs
    from pathlens.platform.knowledge.loading import load as load, load_manifest as load_manifest
    from pathlens.platform.knowledge.masking import masks as masks
    from pathlens.platform.knowledge.sources import remove_source as remove_source, sources as sources
    from pathlens.platform.runs.asking import ask as ask
    from pathlens.platform.runs.exploring import (
        Traversal as Traversal,
        downstream as downstream,
        groups as groups,
        pathway_graph as pathway_graph,
        subgraph as subgraph,
        top as top,
        upstream as upstream,
    )
    from pathlens.platform.runs.run import Run as Run, open_run as open_run, predict as predict
    from pathlens.platform.runs.validating import compare as compare, panel as panel
    from pathlens.platform.store.run_store import delete_run as delete_run, runs as runs, use_run as use_run
    from pathlens.platform.store.transfer import export_run as export_run, import_run as import_run
    from pathlens.values.prepared import Prepared as Prepared
else:
    __all__ = sorted(_HOMES)

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module 'pathlens' has no attribute {name!r}")
        return getattr(import_module(f"pathlens.{_HOMES[name]}"), name)

    def __dir__():
        return __all__
