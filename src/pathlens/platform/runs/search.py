"""Find things by what people call them: a gene also by its full name, such as albumin, or an alias, such as NGAL."""

from functools import cache, lru_cache

import pandas as pd

from pathlens.cypher import nodes, search
from pathlens.cypher.graph import Graph
from pathlens.cypher.knowledge import Properties
from pathlens.loaders.genes.catalogue import column, gene, index
from pathlens.values.network import alias_of, single_node
from pathlens.values.node import Node
from pathlens.values.run import RunInfo

_LEAST_PART = 4
"""Fewer letters are a part of too many full names to mean any."""


@cache
def _full_names() -> list[tuple[str, str]]:
    """(symbol, name) of the genes that have one, in lower case."""
    columns = (map(str.lower, column(field)) for field in ("symbol", "name"))
    return [(symbol, name) for symbol, name in zip(*columns, strict=True) if name]


def _genes_called(text: str) -> dict[str, bool]:
    """The symbols of the genes with the text in another name, each with whether it is the whole of that name."""
    named = {symbol: name == text for symbol, name in _full_names() if text in name} if len(text) >= _LEAST_PART else {}
    rows = (row for field in ("previous", "alias") for row in index(field).get(text.upper(), ()))
    return named | {gene(row).symbol[0].lower(): True for row in rows}


def _meant_by(text: str) -> list[str]:
    """The symbols for which a text stands. An approved symbol never stands for another gene that has it as an alias."""
    return [] if text.upper() in index("symbol") else [symbol for symbol, whole in _genes_called(text).items() if whole]


def search_knowledge(
    graph: Graph, text: str, source: str | None, first: int, offset: int, *, exact: bool = False
) -> list[Properties]:
    """Pathways and molecules with that identifier or name or, unless ``exact``, with the text in a name."""
    text = alias_of(text)
    genes = {} if exact else _genes_called(text)
    return search.search(graph, text, genes, source, first, offset, exact=exact) if text else []


def search_nodes(graph: Graph, run: RunInfo, text: str, first: int, offset: int = 0) -> list[Node]:
    """The same among a run's nodes: the closest matches first, and those by importance."""
    text = alias_of(text)
    return nodes.search(graph, run, text, _genes_called(text), first, offset)


def search_rows(rows: pd.DataFrame, text: str) -> pd.DataFrame:
    """Those of a matrix's ``rows`` with the text in their label, or as a name of their gene."""
    text = alias_of(text)
    names = {text, *_meant_by(text)}
    return rows.loc[[text in label.lower() or not names.isdisjoint(_aliases(label)) for label in rows["id"]]]


@lru_cache(100_000)
def _aliases(label: str) -> tuple[str, ...]:
    from pathlens.loaders.genes.identifiers import describe_feature  # Short commands do without it.

    return describe_feature(label, ()).aliases


def resolve(graph: Graph, run: RunInfo, name: str) -> int:
    """The number of the node with that id or, failing that, that name, identifier or other name of its gene."""
    text = alias_of(name)
    matches = nodes.having(graph, run, [text]) or nodes.having(graph, run, _meant_by(text))
    return single_node(run.name, name, matches, lambda: [node.name for node in search_nodes(graph, run, name, 5)])
