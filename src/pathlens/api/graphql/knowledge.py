"""Sources, pathways and molecules."""

from collections.abc import Callable
from dataclasses import dataclass, field as data_field
from typing import Annotated, Any

import strawberry
from strawberry import field

from pathlens.api.graphql.context import First, Info, Offset
from pathlens.platform.runs.reader import Properties, Relation

_PATHWAYS = list[Annotated["Pathway", strawberry.lazy(__name__)]]


@dataclass
class Family:
    """Objects that came from one query. What is asked of one is fetched for all, so no object costs a query."""

    members: list[Any] = data_field(default_factory=list)
    answers: dict[object, dict[str, list[Any]]] = data_field(default_factory=dict)

    def adopt(self, properties: Properties) -> Any:
        made = Pathway(properties, self) if "stId" in properties else Molecule(properties, self)
        self.members.append(made)
        return made

    def answer(
        self, asker: "_Known", question: object, info: Info, fetch: Callable[[list[str], "Family"], list[list[Any]]]
    ) -> Any:
        if question not in self.answers:
            keys = list({each.properties["key"] for each in self.members if isinstance(each, type(asker))})
            self.answers[question] = dict(zip(keys, fetch(keys, Family()), strict=True))
        return info.context.counted(self.answers[question][asker.properties["key"]])


class _Known:
    def __init__(self, properties: Properties, family: Family) -> None:
        self.properties, self.family = properties, family

    def related(self, info: Info, relation: Relation, first: int, offset: int) -> Any:
        def fetch(keys: list[str], family: Family) -> list[list[Any]]:
            pages = info.context.reader.related(keys, relation, first, offset, info.context.remaining + 1)
            return [list(map(family.adopt, page)) for page in pages]

        return self.family.answer(self, (relation, first, offset), info, fetch)


def _property(name: str, kind: Any, description: str) -> Any:
    def resolve(root: Any) -> Any:
        return root.properties.get(name)

    return field(resolver=resolve, graphql_type=kind, description=description, init=False)


def _importance() -> Any:
    def resolve(root: Any, info: Info) -> float | None:
        return root.properties.get("importance") if info.context.reader.active else None

    return field(resolver=resolve, description="In the active run.")


def _related(relation: Relation, kind: Any, description: str) -> Any:
    def resolve(root: Any, info: Info, first: First = 100, offset: Offset = 0) -> Any:
        return root.related(info, relation, first, offset)

    return field(resolver=resolve, graphql_type=kind, description=description)


@strawberry.type(description="One release of one knowledge base for one species.")
class Source:
    id: str = field(description="Follows from its content.")
    database: str = field(description="Such as Reactome.")
    species: str = field(description="The Latin name.")
    release: str = field(description="'unknown' if the files did not say and nobody named it.")
    checksum: str = field(description="SHA-256 of its parsed tables.")
    pathways: int = field(description="The number of pathways.")
    annotations: int = field(description="The number of memberships.")
    interactions: int = field(description="The number of distinct interactions; 0 if it has no topologies.")


@strawberry.type(description="A protein, gene or small molecule, shared by all sources.")
class Molecule(_Known):
    __init__ = _Known.__init__
    id = _property("key", str, "Its namespace and identifier, such as uniprot:P08571.")
    name = _property("displayName", str, "Its gene symbols, or else its identifier.")
    symbols = _property("symbols", list[str], "Approved symbols of its genes.")
    uniprot = _property("uniprot", list[str], "UniProt accessions.")
    entrez = _property("entrez", list[str], "Entrez ids.")
    ensembl = _property("ensembl", list[str], "Ensembl gene ids.")
    importance = _importance()
    pathways = _related("pathways", _PATHWAYS, "The pathways to which it is annotated.")


@strawberry.type(description="An edge of a pathway's topology.")
class Interaction:
    source: Molecule = field(description="What acts.")
    target: Molecule = field(description="What is acted on.")
    type: str = field(description="As the source names it.")
    sign: int = field(description="1 for activation, -1 for inhibition, and else 0.")
    directed: bool = field(description="False for a binding.")


@strawberry.type(description="A pathway of one source.")
class Pathway(_Known):
    __init__ = _Known.__init__
    id = _property("stId", str, "Unique within its source.")
    name = _property("displayName", str, "Its title.")
    source = _property("source", str, "Its source's id.")
    importance = _importance()
    parents = _related("parents", _PATHWAYS, "The pathways that it is part of.")
    children = _related("children", _PATHWAYS, "Its parts.")
    members = _related("members", list[Molecule], "The molecules annotated to it, not counting its children's.")

    @field(description="The ways down to it: each from a root to one of its parents.", graphql_type=list[_PATHWAYS])
    def trails(self, info: Info, first: First = 10) -> Any:
        found, family = (
            info.context.reader.trails(self.properties["key"], min(first, info.context.remaining + 1)),
            Family(),
        )
        return [list(map(family.adopt, info.context.counted(trail))) for trail in found]

    @field(description="Its edges, directed ones first; empty unless its source has topologies.")
    def interactions(self, info: Info, first: First = 100, offset: Offset = 0) -> list[Interaction]:
        def fetch(keys: list[str], family: Family) -> list[list[Any]]:
            pages = info.context.reader.interactions(keys, first, offset, info.context.remaining + 1)
            ends = ("source", "target")
            return [
                [Interaction(**row | {end: family.adopt(row[end]) for end in ends}) for row in page] for page in pages
            ]

        return self.family.answer(self, ("interactions", first, offset), info, fetch)


Hit = Annotated[Pathway | Molecule, strawberry.union("Hit", description="What a search finds.")]
