"""Write, list and remove knowledge sources."""

from collections.abc import Sequence
from dataclasses import asdict

import pandas as pd
from pydantic import TypeAdapter

from pathlens.cypher.graph import Graph, Transaction
from pathlens.errors import InputError, listing
from pathlens.values.knowledge import Hierarchy, Molecule, Source, molecule_key, pathway_key


def list_sources(graph: Graph) -> list[Source]:
    """In the order of their loading."""
    return TypeAdapter(list[Source]).validate_python(graph.read("sources"))


def write_hierarchy(graph: Graph, hierarchy: Hierarchy, molecules: Sequence[Molecule]) -> None:
    """Load a source in one transaction, unless it is there."""
    source = hierarchy.source.id
    pathways = [
        {"key": pathway_key(source, id_), "stId": id_, "displayName": name, "depths": list(map(int, depths))}
        for id_, name, depths in _rows(hierarchy.pathways, "id", "name", "depths")
    ]
    relations = [[pathway_key(source, end) for end in ends] for ends in _rows(hierarchy.relations, "parent", "child")]
    members: dict[str, list[tuple[str, bool, bool]]] = {}
    columns = ("namespace", "molecule", "pathway", "direct", "isoform_only")
    for namespace, molecule, pathway, direct, isoform in _rows(hierarchy.annotations, *columns):
        members.setdefault(molecule_key(namespace, molecule), []).append(
            (pathway_key(source, pathway), direct, isoform)
        )

    def work(transaction: Transaction) -> None:
        if transaction.run("create_source", source=asdict(hierarchy.source)):
            transaction.run_batches("create_pathways", pathways, source=source)
            transaction.run_batches("create_relations", relations)
            merge_molecules(transaction, molecules)
            transaction.run_batches("create_annotations", list(members.items()), source=source)

    graph.write(work)


def merge_molecules(transaction: Transaction, molecules: Sequence[Molecule]) -> None:
    rows = [vars(molecule) | {"key": molecule.key, "displayName": molecule.name} for molecule in molecules]
    transaction.run_batches("merge_molecules", rows)


def count_known(graph: Graph, source: Source, molecules: Sequence[str]) -> int:
    """How many of the molecules the source annotates."""
    return graph.read("count_known", source=source.id, molecules=molecules)


def remove_source(graph: Graph, source: str) -> None:
    def work(transaction: Transaction) -> None:
        if runs := transaction.run("source_users", source=source):
            raise InputError(f"{source} is in use. First delete the runs {listing(runs)}.")
        transaction.run("delete_source", source=source)
        transaction.run("delete_lone_molecules")

    graph.write(work)


def _rows(table: pd.DataFrame, *columns: str) -> zip:  # type: ignore[type-arg]
    return zip(*(table[column].tolist() for column in columns), strict=True)
