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
    "values.settings": ["Settings"],
    "platform.demo": ["demo"],
    "platform.exploring": ["top", "downstream", "upstream", "subgraph"],
    "platform.knowledge": ["load_reactome", "sources", "remove_source"],
    "platform.masking": ["masks"],
    "platform.run": ["Run", "open_run", "predict"],
    "platform.run_store": ["runs", "use_run", "delete_run"],
    "platform.training": ["train"],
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
