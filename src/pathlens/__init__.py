"""Pathway-informed neural networks whose importances you explore as a graph.

>>> run = pathlens.train("matrix.tsv", "samples.tsv", target="group")
>>> pathlens.top(run, layer=0)
>>> pathlens.downstream(run, "CD14").nodes

Each name is imported on first use, so that importing pathlens costs nothing.
"""

from importlib import import_module
from typing import Any

_MODULES = {
    "errors": ["PathlensError"],
    "platform.exploring": ["top", "groups", "downstream", "upstream", "subgraph", "pathway_graph"],
    "platform.knowledge": ["sources", "remove_source"],
    "platform.loading": ["load", "load_manifest"],
    "platform.graphs": ["graphs"],
    "platform.masking": ["masks"],
    "platform.run": ["Run", "open_run", "predict"],
    "platform.run_store": ["runs", "use_run", "delete_run"],
    "platform.transfer": ["export_run", "import_run"],
    "api.training": ["train", "demo"],
    "api.report.page": ["report"],
    "api.report.figures": ["figure"],
    "api.graphql.schema": ["query"],
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'pathlens' has no attribute {name!r}")
    return getattr(import_module(f"pathlens.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
