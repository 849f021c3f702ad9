"""Write, list and remove knowledge sources."""

from collections.abc import Sequence
from functools import partial

import pandas as pd

from pathlens.cypher.graph import Graph, Transaction
from pathlens.errors import DatabaseError, InputError, listing
from pathlens.progress import Advance
from pathlens.values.knowledge import Knowledge, Molecule, Source, molecule_key, pathway_key
from pathlens.values.stored.names import decode, encode

_INTERACTIONS_AT_ONCE = 60_000


def list_sources(graph: Graph) -> list[Source]:
    """In the order of their loading."""
    return [decode(Source, each) for each in graph.read("sources")]


def write_source(graph: Graph, knowledge: Knowledge, molecules: Sequence[Molecule], advance: Advance) -> None:
    """Load a source. Its own node and its pathways come last, in one transaction, and nothing reads it without them.

    Interactions may be too many for one transaction, so they go first, in batches.
    """
    source = knowledge.source.id
    genes = knowledge.annotations.query("namespace != 'chebi'")["pathway"].value_counts().to_dict()
    pathways = [
        {"key": pathway_key(source, id_), "stId": id_, "displayName": name, "depths": list(map(int, depths))}
        | ({"genes": genes.get(id_, 0)} if knowledge.source.interactions else {})
        for id_, name, depths in _rows(knowledge.pathways, "id", "name", "depths")
    ]
    relations = [[pathway_key(source, end) for end in ends] for ends in _rows(knowledge.relations, "parent", "child")]
    members: dict[str, list[tuple[object, ...]]] = {}
    columns = ("namespace", "molecule", "pathway", "direct", "isoform_only", *knowledge.annotations.filter(["weight"]))
    for namespace, molecule, pathway, *facts in _rows(knowledge.annotations, *columns):
        members.setdefault(molecule_key(namespace, molecule), []).append((pathway_key(source, pathway), *facts))
    described = [vars(molecule) | {"key": molecule.key, "displayName": molecule.name} for molecule in molecules]

    if knowledge.source.interactions:
        _delete_interactions(graph, source)
        graph.write(lambda transaction: transaction.run_batches("merge_molecules", described))
        for first in range(0, len(knowledge.interactions), _INTERACTIONS_AT_ONCE):
            part = knowledge.interactions[first : first + _INTERACTIONS_AT_ONCE]
            rows = [
                (*row, list(ids))
                for *row, ids in _rows(part, "source", "target", "directed", "type", "sign", "pathways")
            ]
            graph.write(partial(_create_interactions, rows, source))
            advance(len(rows))

    def work(transaction: Transaction) -> None:
        if not transaction.run("create_source", source=encode(knowledge.source)):
            return
        if not knowledge.source.interactions:
            transaction.run_batches("merge_molecules", described)
        elif transaction.run("count_interactions", source=source) != knowledge.source.interactions:
            raise DatabaseError(f"Another workspace is loading {source} into this server. Try again when it is done.")
        transaction.run_batches("create_pathways", pathways, source=source, tree=bool(relations))
        transaction.run_batches("create_relations", relations)
        transaction.run_batches("create_annotations", list(members.items()), source=source)

    graph.write(work)


def _create_interactions(rows: Sequence[object], source: str, transaction: Transaction) -> None:
    transaction.run_batches("create_interactions", rows, source=source)


def _delete_interactions(graph: Graph, source: str) -> None:
    while graph.write(lambda transaction: transaction.run("delete_interactions", source=source)):
        pass


def count_known(graph: Graph, source: Source, molecules: Sequence[str]) -> int:
    """How many of the molecules the source annotates."""
    return graph.read("count_known", source=source.id, molecules=molecules)


def is_signed(graph: Graph, source: Source) -> bool:
    """Whether its members have weights."""
    return source.depth == 1 and graph.read("source_is_signed", source=source.id)


def remove_source(graph: Graph, source: str) -> None:
    def work(transaction: Transaction) -> None:
        if runs := transaction.run("source_users", source=source):
            raise InputError(f"{source} is in use. First delete the runs {listing(runs)}.")
        transaction.run("delete_source", source=source)

    graph.write(work)
    _delete_interactions(graph, source)
    graph.write(lambda transaction: transaction.run("delete_lone_molecules"))


def _rows(table: pd.DataFrame, *columns: str) -> zip:  # type: ignore[type-arg]
    return zip(*(table[column].tolist() for column in columns), strict=True)
