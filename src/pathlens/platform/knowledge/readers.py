"""The kinds of knowledge. Each function's signature and docstring also make its command and its manifest entry.

They import their loaders when called, so that `--help` is quick.
"""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from pathlens.values.knowledge import Knowledge
else:
    Knowledge = object

HUMAN = "human"
UNKNOWN = "unknown"
OPTIONS = {
    "path": "The file or folder.",
    "annotations": "The GAF file.",
    "hierarchy": "The table of parents and children.",
    "species": "A Latin or common name.",
    "release": "The release to download; or that of the given files, for the record.",
    "name": "The source's name. Left out: the file's.",
    "database": "Such as reactome, kegg or panther.",
    "titles": "A table of pathway ids and their titles.",
    "aspect": "Which of GO's three ontologies.",
    "members": "The id of a loaded source, or 'reactome'.",
}
"""What each parameter of a reader means."""


def _about(path: Path, name: str | None, species: str, release: str) -> dict[str, str]:
    from pathlens.loaders.genes.species import latin_name

    return {"database": name or path.name.partition(".")[0], "species": latin_name(species), "release": release}


def _asked(release: str) -> str | None:
    return None if release.strip().lower() in (UNKNOWN, "current", "latest") else release


def reactome(path: Path | None = None, *, species: str = HUMAN, release: str = UNKNOWN) -> Knowledge:
    """Reactome's flat files from a folder; with no folder, the current release or --release is downloaded."""
    from pathlens.loaders.knowledge.reactome import download_reactome, read_reactome
    from pathlens.loaders.knowledge.stored_source import SNAPSHOT, describe_source
    from pathlens.platform.store.environment import Environment

    with TemporaryDirectory() as scratch:
        if path is None:
            path = Path(scratch)
            release = download_reactome(Environment.read().reactome_url, path, species, _asked(release))
        knowledge, shipped = read_reactome(path, species, release), describe_source(SNAPSHOT)
    return replace(knowledge, source=shipped) if knowledge.source.checksum == shipped.checksum else knowledge


def graphite(
    path: Path | None = None,
    *,
    species: str = HUMAN,
    database: str = "Reactome",
    titles: Path | None = None,
    release: str = UNKNOWN,
) -> Knowledge:
    """graphite's topologies: an edge table, a folder or archive of them, or an .rds file; with no path, downloaded."""
    from pathlens.loaders.knowledge.graphite import download_graphite, read_graphite
    from pathlens.platform.store.environment import Environment

    if path is None:
        return download_graphite(Environment.read().graphite_url, species, database, _asked(release))
    return read_graphite(path, species=species, database=database, release=release, titles=titles)


def gmt(path: Path, *, name: str | None = None, species: str = HUMAN, release: str = UNKNOWN) -> Knowledge:
    """Gene sets in a GMT file."""
    from pathlens.loaders.knowledge.gene_sets import read_gmt

    return read_gmt(path, **_about(path, name, species, release))


def go(
    path: Path,
    annotations: Path,
    *,
    aspect: Literal["process", "function", "component"] = "process",
    species: str = HUMAN,
    release: str = UNKNOWN,
) -> Knowledge:
    """Gene Ontology, from an OBO file and a GAF file."""
    from pathlens.loaders.knowledge.gene_sets import read_go

    return read_go(path, annotations, aspect, **_about(path, "GO", species, release))


def tables(
    path: Path, hierarchy: Path | None = None, *, name: str | None = None, species: str = HUMAN, release: str = UNKNOWN
) -> Knowledge:
    """Tables of molecule and pathway, and perhaps of parent and child; or signed sets, as source, target and weight."""
    from pathlens.loaders.knowledge.gene_sets import read_tables

    return read_tables(path, hierarchy, **_about(path, name, species, release))


def sif(
    path: Path, *, members: str | None = None, name: str | None = None, species: str = HUMAN, release: str = UNKNOWN
) -> Knowledge:
    """A network as SIF, extended SIF or pairs. --members names a source whose pathways cut it into graphs."""
    from pathlens.loaders.knowledge.networks import read_network
    from pathlens.platform.knowledge.sources import stored_knowledge

    return read_network(
        path, None if members is None else stored_knowledge(members), **_about(path, name, species, release)
    )


def biopax(path: Path, *, name: str | None = None, species: str = HUMAN, release: str = UNKNOWN) -> Knowledge:
    """BioPAX level 3, a file or a folder or archive of them, turned into gene graphs by graphite's rules."""
    from pathlens.loaders.knowledge.biopax import read_biopax

    return read_biopax(path, **_about(path, name, species, release))


READERS: dict[str, Callable[..., Knowledge]] = {
    each.__name__: each for each in (reactome, graphite, gmt, go, tables, sif, biopax)
}
