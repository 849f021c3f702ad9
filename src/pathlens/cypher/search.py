"""Find the loaded knowledge's pathways and molecules by name. Their names are held in memory, and read once."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice

from pathlens.cypher.graph import Graph
from pathlens.cypher.knowledge import Properties
from pathlens.cypher.nodes import check_page


@dataclass(frozen=True)
class _Terms:
    """An entry for each pathway and molecule, the shortest names first. ``having`` leads from a term to entries."""

    keys: list[str]
    names: list[str]
    sources: list[str | None]
    having: dict[str, list[int]]


@lru_cache(2)
def _terms(graph: Graph, sources: tuple[str, ...]) -> _Terms:
    """A source's id follows from its content, so the terms hold for as long as the same ``sources`` are loaded."""
    terms = _Terms([], [], [], defaultdict(list))
    for entry, (key, name, source, ids) in enumerate(graph.read("search_terms")):
        terms.keys.append(key)
        terms.names.append(name.lower())
        terms.sources.append(source)
        for term in {name.lower(), *ids.lower().split("\t")}:
            terms.having[term].append(entry)
    return terms


def search(
    graph: Graph, text: str, genes: Mapping[str, bool], source: str | None, first: int, offset: int, *, exact: bool
) -> list[Properties]:
    """Those with a lower-case text as their name or identifier and then, unless ``exact``, as a part of their name.

    ``genes`` has the symbols of which the text is another name (True) or a part of one (False).
    """
    check_page(first, offset)
    terms = _terms(graph, tuple(each["id"] for each in graph.read("sources")))

    def of_genes(whole: bool) -> Iterator[int]:
        entries = (entry for symbol in genes if genes[symbol] is whole for entry in terms.having.get(symbol, ()))
        yield from sorted(entry for entry in entries if terms.sources[entry] is None)

    entries = chain(terms.having.get(text, ()), of_genes(whole=True))
    if not exact:
        entries = chain(entries, (entry for entry, name in enumerate(terms.names) if text in name), of_genes(False))
    wanted = (entry for entry in entries if source is None or terms.sources[entry] in (None, source))
    keys = [terms.keys[entry] for entry in islice(dict.fromkeys(wanted), offset, offset + first)]
    return graph.read("known", keys=keys) if keys else []


def trails(graph: Graph, key: str, first: int) -> list[list[Properties]]:
    """The ways from a root down to a pathway's parents."""
    check_page(first)
    return graph.read("trails", key=key, first=first)
