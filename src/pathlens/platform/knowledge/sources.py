"""Keep, list, choose and remove knowledge sources."""

from collections.abc import Sequence
from dataclasses import asdict

import pandas as pd

from pathlens.cypher import sources as stored
from pathlens.errors import InputError, NotFoundError, listing
from pathlens.loaders.genes.identifiers import describe_feature, human_share
from pathlens.loaders.genes.species import HUMAN, other_species, rodents
from pathlens.loaders.knowledge.stored_source import SNAPSHOT, describe_source, open_source, save_source
from pathlens.platform.store.atomic import draft_folder, publish, remove_folder
from pathlens.platform.store.workspace import current
from pathlens.progress import note
from pathlens.values.knowledge import Knowledge, Source


def _loaded() -> list[Source]:
    return stored.list_sources(current().graph)


def is_loaded(source: Source) -> bool:
    return any(each.id == source.id for each in _loaded())


def add_source(knowledge: Knowledge) -> Source:
    """Keep a source's tables in the workspace, and write it to the graph."""
    workspace = current()
    graph, folder = workspace.graph, workspace.sources / knowledge.source.id
    with workspace.writing():
        if not folder.exists():
            with draft_folder(workspace.sources) as draft:
                save_source(knowledge, draft)
                publish(draft, folder)
        if is_loaded(knowledge.source):
            note(f"{describe_source(folder)} is loaded already.")
        else:
            workspace.write_source(graph, folder)
        return describe_source(folder)


def shipped_reactome() -> Source:
    """The human snapshot that comes with pathlens, loaded if it is not yet."""
    shipped = describe_source(SNAPSHOT)
    return shipped if is_loaded(shipped) else add_source(open_source(SNAPSHOT))


def choose_source(name: str | None, labels: Sequence[str], *, topologies: bool = False) -> Source:
    """The source named; or else the latest Reactome, or the latest ``topologies``, of the species of the rows."""
    if name is not None:
        source = find_source(name)
        if topologies and not source.interactions:
            raise InputError(f"{source} has no interactions. `pathlens load graphite` loads a source that has.")
        return source
    latest = {
        each.species: each for each in _loaded() if (each.interactions if topologies else each.database == "Reactome")
    }
    command = f"pathlens load {'graphite' if topologies else 'reactome'}"
    if topologies and not latest:
        raise InputError(f"PathGNN needs pathway topologies, and none is loaded. Run `{command}`, or `{command} PATH`.")

    def known(source: Source) -> tuple[int, bool]:
        keys = {key for label in labels[:2000] for key in describe_feature(label, source.namespaces).molecules}
        return stored.count_known(current().graph, source, list(keys)), source.species == HUMAN

    share = human_share(labels)
    if species := other_species(labels, share) if labels else None:
        has_orthologues = bool(rodents(labels)) and (HUMAN in latest or not topologies)
        if species in latest and (not has_orthologues or known(latest[species])[0]):
            return latest[species]
        if has_orthologues:
            return latest.get(HUMAN) or shipped_reactome()
        raise InputError(
            f"The rows ({listing(labels, 3)}) are of {species}. Run `{command} --species '{species}'`, which takes "
            "UniProt, Entrez and Ensembl ids. Symbols, Entrez and Ensembl ids of mouse and rat also reach human "
            "pathways through orthologues: name such a column with --id-column."
        )
    if not topologies and (not latest or (share > 0.5 and HUMAN not in latest)):
        return shipped_reactome()
    return max(latest.values(), key=known) if len(latest) > 1 else next(iter(latest.values()))


def knowledge_statement(labels: Sequence[str], source: Source) -> tuple[str, ...]:
    """What a reader of the findings must know of how the rows met the source."""
    said = []
    if source.species == HUMAN and (species := rodents(labels)):
        said.append(
            f"The rows are genes of {' or '.join(species)}. They reach human pathways through their orthologues "
            "(HGNC's HCOP)."
        )
    if stored.is_signed(current().graph, source):
        said.append(
            f"{source.database} is signed, so 'up' means more active: what it raises is higher, and what it lowers is "
            "lower."
        )
    return tuple(said)


def hierarchy_for(topologies: Source, ids: Sequence[str]) -> Source | None:
    """The latest Reactome of that species, if the pathways have Reactome's ids."""
    if not any(id_.startswith("R-") for id_ in ids):
        return None
    loaded = [each for each in _loaded() if each.database == "Reactome" and each.species == topologies.species]
    return loaded[-1] if loaded else shipped_reactome() if topologies.species == HUMAN else None


def find_source(name: str) -> Source:
    """The source whose id is ``name``, or the only one whose id starts so. The shipped one is loaded on demand."""
    loaded, wanted = _loaded(), name.strip().lower()
    matches = [source for source in loaded if source.id.startswith(wanted)]
    if not matches and wanted in ("reactome", describe_source(SNAPSHOT).id):
        return shipped_reactome()
    if len(matches) != 1 or not wanted:
        raise NotFoundError(
            f"{name!r} does not name one source. Sources: {listing((each.id for each in matches or loaded), 30)}."
        )
    return matches[0]


def stored_knowledge(name: str) -> Knowledge:
    """The tables of the workspace's source whose id starts so, or of the shipped one. Neo4j is not needed."""
    matches = [path for path in current().sources.glob("[!.]*") if path.name.startswith(name.strip().lower())]
    if len(matches) != 1 and (matches or name != "reactome"):
        raise NotFoundError(
            f"{name!r} does not name one source. "
            f"Sources: {listing(path.name for path in current().sources.glob('[!.]*'))}."
        )
    return open_source(matches[0] if matches else SNAPSHOT)


def sources() -> pd.DataFrame:
    """List the loaded sources of knowledge.

    Returns
    -------
    A row per source, the oldest first, with its id, release and sizes.

    Examples
    --------
    >>> "2025-01" in set(pathlens.sources()["release"])
    True
    """
    return pd.DataFrame(map(asdict, _loaded()), columns=list(Source.__annotations__))


def remove_source(name: str) -> Source:
    """Remove a source that no run uses, from the graph and the workspace.

    Parameters
    ----------
    name
        The source's id, or its start.

    Returns
    -------
    The source that was removed.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("draft.gmt").write_text("innate\\tmy set\\tCD14\\tTLR4\\n")
    >>> pathlens.remove_source(pathlens.load("gmt", "draft.gmt").id).database
    'draft'
    """
    workspace, source = current(), find_source(name)
    graph = workspace.graph
    with workspace.writing():
        stored.remove_source(graph, source.id)
        if (workspace.sources / source.id).exists():
            remove_folder(workspace.sources / source.id)
    return source
