"""Gene graphs from BioPAX level 3, by the rules published for graphite (Sales et al. 2012).

A complex becomes a clique of bindings, and the members of a set stay unconnected. A reaction leads from what it uses
to what it makes; its controllers stand between the two. Small molecules are taken out, and the signal is passed on
through them, except through those that nearly every reaction shares.
"""

import io
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import combinations, product
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd

from pathlens.errors import InputError
from pathlens.loaders.files import is_archive, members_of, read_bytes
from pathlens.loaders.genes.identifiers import keys_of
from pathlens.loaders.knowledge.topologies import EDGE_COLUMNS, build_topologies
from pathlens.values.knowledge import Knowledge

MAX_GENES = 1000
"""Larger pathways are branches of the hierarchy, whose edges would run to many millions; they get no graph."""

_RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
_COMPOUND = "compound "
_COMMON = re.compile(
    r"h2o|water|h\+|hydron|proton|[acgu][tdm]p|pi|ppi|(ortho|pyro|di)?phosphate|nadp?[h+]?|fad(h2)?|o2|oxygen|co2|coa(-sh)?"
    r"|(na|k)\+|(ca|mg|zn|mn)2\+|cl-"
)

_Edge = tuple[str, str, bool, str]


class _Document:
    """The elements of one file: each one's class, and its properties as lists of text or of other elements' ids."""

    def __init__(self, content: bytes, origin: str) -> None:
        self.kinds: dict[str, str] = {}
        self._properties: dict[tuple[str, str], list[str]] = defaultdict(list)
        self.controls: dict[str, list[str]] = defaultdict(list)
        try:
            for _, element in ElementTree.iterparse(io.BytesIO(content)):
                if id_ := _id(element):
                    self._add(id_, element)
        except ElementTree.ParseError as error:
            raise InputError(f"{origin} is not BioPAX: {error}.") from None
        self.nodes = cache(self._nodes)
        self.bindings = cache(self._bindings)

    def _add(self, id_: str, element: ElementTree.Element) -> None:
        self.kinds[id_] = element.tag.rpartition("}")[2]
        for child in element:
            name = child.tag.rpartition("}")[2]
            if name != "comment":
                value = child.get(f"{_RDF}resource") or (_id(child[0]) if len(child) else child.text) or ""
                self._properties[id_, name].append(value.strip().removeprefix("#"))
        for controlled in self.get(id_, "controlled"):
            self.controls[controlled].append(id_)
        del element[:]

    def get(self, id_: str, *names: str) -> list[str]:
        return [value for name in names for value in self._properties.get((id_, name), ())]

    def name(self, id_: str) -> str:
        return next(iter(self.get(id_, "displayName", "standardName", "name")), id_)

    def references(self, id_: str) -> Iterator[tuple[str, str]]:
        """(database, id) of what the element is, not of what it is related to."""
        for xref in self.get(id_, "xref"):
            if self.kinds.get(xref) == "UnificationXref":
                yield from zip(map(str.lower, self.get(xref, "db")), self.get(xref, "id"), strict=False)

    def _nodes(self, entity: str) -> frozenset[str]:
        """The genes and the specific small molecules in an entity."""
        if parts := self.get(entity, "component", "memberPhysicalEntity", "memberEntityReference"):
            members = self.union(parts)
            # A complex's cofactors carry no signal of their own.
            return frozenset(
                node for node in members if not (self.get(entity, "component") and node.startswith(_COMPOUND))
            )
        if self.kinds.get(entity) == "SmallMolecule":
            common = _COMMON.fullmatch(self.name(entity).lower())
            return frozenset(() if common else [_COMPOUND + next(iter(self.get(entity, "entityReference")), entity)])
        own = [id_ for database, id_ in self.references(entity) if database.startswith(("uniprot", "ensembl"))]
        return frozenset(own[:1]) or self.union(self.get(entity, "entityReference"))

    def union(self, entities: Iterable[str]) -> frozenset[str]:
        return frozenset().union(*map(self.nodes, entities))

    def _bindings(self, entity: str) -> frozenset[_Edge]:
        components = self.get(entity, "component")
        inner = map(self.bindings, components + self.get(entity, "memberPhysicalEntity"))
        pairs = (pair for two in combinations(components, 2) for pair in product(*map(self.nodes, two)))
        genes = ((a, b) for a, b in pairs if a != b and not a.startswith(_COMPOUND) and not b.startswith(_COMPOUND))
        return frozenset((a, b, False, "Binding") for a, b in genes).union(*inner)

    def reactions(self, pathway: str) -> set[str]:
        """Those of a pathway and of the pathways within it."""
        seen, waiting = set(), [pathway]
        while waiting:
            if (step := waiting.pop()) not in seen:
                seen.add(step)
                waiting += self.get(step, "pathwayComponent", "pathwayOrder", "stepProcess", "stepConversion")
        return {step for step in seen if self.get(step, "left", "right", "product")}

    def participants(self, reaction: str) -> list[str]:
        controllers = [entity for control in self.controls[reaction] for entity in self.get(control, "controller")]
        return self.get(reaction, "left", "right", "template", "product") + controllers

    def edges(self, reaction: str) -> set[_Edge]:
        used, made = (
            self.union(self.get(reaction, "left", "template")),
            self.union(self.get(reaction, "right", "product")),
        )
        if self.get(reaction, "conversionDirection") in (["RIGHT-TO-LEFT"], ["RIGHT_TO_LEFT"]):
            used, made = made, used
        kind = self.kinds[reaction]
        steps = [(used, made - used, f"Process({kind})")]
        for control in self.controls[reaction]:
            effect = "INHIBITION" if "INHIBITION" in "".join(self.get(control, "controlType")) else "ACTIVATION"
            controllers = self.union(self.get(control, "controller"))
            steps += [
                (used, controllers, f"Control(In: {effect} of {kind})"),
                (controllers, made, f"Control(Out: {effect} of {kind})"),
            ]
        directed = {
            (a, b, True, name) for sources, targets, name in steps for a, b in product(sources, targets) if a != b
        }
        return directed.union(*map(self.bindings, self.participants(reaction)))


def _id(element: ElementTree.Element) -> str:
    return (element.get(f"{_RDF}ID") or element.get(f"{_RDF}about") or "").removeprefix("#")


def _without_compounds(edges: set[_Edge]) -> set[_Edge]:
    """Link a gene that leads to a small molecule with each gene that the molecule leads to."""
    fed: dict[str, set[str]] = defaultdict(set)
    for source, target, _, _ in edges:
        if source.startswith(_COMPOUND) and not target.startswith(_COMPOUND):
            fed[source].add(target)
    from_genes = [edge for edge in edges if not edge[0].startswith(_COMPOUND)]
    passed = {
        (edge[0], gene, True, "Control(indirect)")
        for edge in from_genes
        for gene in fed.get(edge[1], ())
        if gene != edge[0]
    }
    return {edge for edge in from_genes if not edge[1].startswith(_COMPOUND)} | passed


def _graphs(document: _Document) -> Iterator[tuple[str, str, set[_Edge]]]:
    edges = cache(document.edges)
    for pathway in [id_ for id_, kind in document.kinds.items() if kind == "Pathway"]:
        ids = [id_.partition(".")[0] for _, id_ in document.references(pathway) if re.match(r"R-[A-Z]{3}-|REACT_", id_)]
        reactions = document.reactions(pathway)
        small = len(document.union(entity for step in reactions for entity in document.participants(step))) <= MAX_GENES
        links = _without_compounds(set().union(*map(edges, reactions))) if small else set()
        yield min(ids, default=document.name(pathway)), document.name(pathway), links


def read_biopax(path: Path, **about: str) -> Knowledge:
    """Read one file, or the ``.owl`` files of a folder or archive."""
    many = path.is_dir() or is_archive(path)
    files = (
        ((name, content) for name, content in members_of(path) if name.lower().endswith(".owl"))
        if many
        else [(str(path), read_bytes(path))]
    )
    names, rows = {}, []
    for name, content in files:
        try:
            for id_, title, edges in _graphs(_Document(content, name)):
                names[id_] = title
                rows += [(id_, *edge) for edge in edges]
        except RecursionError:
            raise InputError(f"{name} has a complex or set that contains itself.") from None
    table = pd.DataFrame(rows, columns=EDGE_COLUMNS)
    table = table.assign(source=keys_of(table["source"]), target=keys_of(table["target"]))
    return build_topologies(table[table["source"] != table["target"]], names, str(path), **about)
