"""Load, list, choose and remove knowledge sources."""

import tempfile
from collections.abc import Sequence
from dataclasses import asdict, replace
from os import PathLike
from pathlib import Path

import pandas as pd

from pathlens.cypher import sources as stored
from pathlens.errors import NotFoundError, listing
from pathlens.loaders.identifiers import describe_feature
from pathlens.loaders.reactome import HUMAN, download_reactome, read_reactome
from pathlens.loaders.stored_source import SNAPSHOT, describe_source, open_source, save_source
from pathlens.platform.atomic import draft_folder, publish, remove_folder
from pathlens.platform.workspace import current
from pathlens.progress import note
from pathlens.values.knowledge import Hierarchy, Source


def load_reactome(
    folder: str | PathLike[str] | None = None, *, species: str = HUMAN, release: str | None = None
) -> Source:
    """Load Reactome's flat files from a folder, or download the current release.

    The files do not state their release, so ``release`` names it. Loading the same content again does nothing.
    """
    if folder is not None:
        hierarchy = read_reactome(Path(folder).expanduser(), species, release or "unknown")
    else:
        with tempfile.TemporaryDirectory() as name:
            number = download_reactome(current().environment.reactome_url, Path(name), species)
            hierarchy = read_reactome(Path(name), species, number)
    if release is None and hierarchy.source.checksum == (shipped := describe_source(SNAPSHOT)).checksum:
        hierarchy = replace(hierarchy, source=shipped)
    return add_source(hierarchy)


def add_source(hierarchy: Hierarchy) -> Source:
    """Keep a source's tables in the workspace, and write it to the graph."""
    workspace = current()
    graph, folder = workspace.graph, workspace.sources / hierarchy.source.id
    with workspace.writing():
        if not folder.exists():
            with draft_folder(workspace.sources) as draft:
                save_source(hierarchy, draft)
                publish(draft, folder)
        loaded = {source.id: source for source in stored.list_sources(graph)}
        if folder.name in loaded:
            note(f"{loaded[folder.name]} is loaded already.")
            return loaded[folder.name]
        workspace.write_source(graph, folder)
        return describe_source(folder)


def shipped_reactome() -> Source:
    """The human snapshot that comes with pathlens, loaded if it is not yet."""
    shipped = describe_source(SNAPSHOT)
    loaded = [source for source in stored.list_sources(current().graph) if source.id == shipped.id]
    return loaded[0] if loaded else add_source(open_source(SNAPSHOT))


def choose_source(name: str | None, labels: Sequence[str]) -> Source:
    """The source named; or else, of each species' latest Reactome, the one that knows most of the rows."""
    if name is not None:
        return find_source(name)
    graph = current().graph
    latest = {source.species: source for source in stored.list_sources(graph) if source.database == "Reactome"}
    if len(latest) <= 1:
        return next(iter(latest.values()), None) or shipped_reactome()

    def known(source: Source) -> tuple[int, bool]:
        keys = {key for label in labels[:2000] for key in describe_feature(label, source.namespaces).molecules}
        return stored.count_known(graph, source, list(keys)), source.species == HUMAN

    return max(latest.values(), key=known)


def find_source(name: str) -> Source:
    """The source whose id is ``name``, or the only one whose id starts so."""
    loaded = stored.list_sources(current().graph)
    found = [source for source in loaded if source.id.startswith(name.strip().lower())]
    if len(found) != 1 or not name.strip():
        raise NotFoundError(f"{name!r} does not name one source. Sources: {listing((s.id for s in loaded), 30)}.")
    return found[0]


def sources() -> pd.DataFrame:
    """The loaded sources, oldest first."""
    return pd.DataFrame(map(asdict, stored.list_sources(current().graph)), columns=list(Source.__annotations__))


def remove_source(name: str) -> Source:
    """Remove a source that no run uses, from the graph and the workspace."""
    workspace, source = current(), find_source(name)
    graph = workspace.graph
    with workspace.writing():
        stored.remove_source(graph, source.id)
        if (workspace.sources / source.id).exists():
            remove_folder(workspace.sources / source.id)
    return source
