"""Knowledge sources, and the molecules that they and users' rows name."""

from dataclasses import dataclass

import pandas as pd


def molecule_key(namespace: str, identifier: str) -> str:
    """The key of a molecule, such as ``uniprot:P08571``."""
    return f"{namespace}:{identifier}"


def pathway_key(source: str, identifier: str) -> str:
    """The key of a pathway, which belongs to one source."""
    return f"{source}/{identifier}"


@dataclass(frozen=True)
class Source:
    """One release of one knowledge base for one species."""

    id: str
    database: str
    species: str
    release: str
    checksum: str
    namespaces: tuple[str, ...]
    pathways: int
    annotations: int
    interactions: int
    depth: int

    def __str__(self) -> str:
        return f"{self.database} ({self.species}, release {self.release}, {self.id})"


@dataclass(frozen=True)
class Knowledge:
    """A source's pathways, their members and, if it has topologies, their interactions.

    ``pathways`` has the columns id, name and depths (every depth at which the pathway occurs, ascending;
    a root's is 1). ``relations`` has parent and child. ``annotations`` has namespace, molecule, pathway,
    direct (no descendant has the molecule too) and isoform_only (only an isoform of it is annotated);
    in a signed source, which has no hierarchy, also weight.
    ``interactions`` has source and target (molecule keys), directed, type, sign and pathways (a list of ids).
    """

    source: Source
    pathways: pd.DataFrame
    relations: pd.DataFrame
    annotations: pd.DataFrame
    interactions: pd.DataFrame


@dataclass(frozen=True)
class Molecule:
    """A molecule with every identifier known for it. Several genes may encode one protein."""

    namespace: str
    id: str
    symbols: tuple[str, ...] = ()
    uniprot: tuple[str, ...] = ()
    entrez: tuple[str, ...] = ()
    ensembl: tuple[str, ...] = ()

    @property
    def key(self) -> str:
        return molecule_key(self.namespace, self.id)

    @property
    def name(self) -> str:
        return ";".join(self.symbols) or self.id


@dataclass(frozen=True)
class Feature:
    """One input row: its label as given, the name people see, and the molecules that it may stand for."""

    label: str
    name: str
    molecules: tuple[str, ...]
    aliases: tuple[str, ...]
