"""Interaction networks, as SIF, Pathway Commons' extended SIF or a table of pairs, cut into pathways."""

import re
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from pathlens.errors import InputError, listing
from pathlens.loaders.files import read_text
from pathlens.loaders.genes.identifiers import describe_feature, keys_of, kind_of
from pathlens.loaders.knowledge.topologies import build_topologies
from pathlens.loaders.tables.delimited import parse_delimited
from pathlens.loaders.tables.table import Table
from pathlens.progress import note
from pathlens.values.knowledge import Knowledge

_UNDIRECTED = r"in-complex-with|in-same-\w+|interacts-with|neighbor-of|co-control|binding|pp|binds"
_CHEMICAL = (
    r"consumption-controlled-by|controls-production-of|controls-transport-of-chemical|chemical-affects"
    r"|used-to-produce|reacts-with"
)
_ENDS = (
    ("participant_a", "source", "from", "protein1", "gene1", "node1", "#node1", "preferredname_a", "a"),
    ("participant_b", "target", "to", "protein2", "gene2", "node2", "preferredname_b", "b"),
)
_HEAD_LINES = 30


def read_network(path: Path, membership: Knowledge | None, **about: str) -> Knowledge:
    """With a ``membership``, each of its pathways takes the edges between its members.

    Without, extended SIF names the pathways of each edge, and any other file is one pathway.
    """
    edges = _edges(path)
    types = edges["type"].str.lower().str.replace(r"[_ ]", "-", regex=True)
    edges, chemical = edges.assign(directed=~types.str.fullmatch(_UNDIRECTED)), types.str.fullmatch(_CHEMICAL)
    if chemical.any():
        note(f"{path}: passed over {chemical.sum():,} edges of small molecules.")
    edges = edges[~chemical]
    edges = edges.assign(source=keys_of(edges["source"]), target=keys_of(edges["target"]))
    if membership is not None:
        names = dict(zip(membership.pathways["id"], membership.pathways["name"], strict=True))
        cut = pd.concat([edges[:0].assign(pathway=""), *_cut(edges, membership)])
        return build_topologies(
            cut,
            {id_: names[id_] for id_ in cut["pathway"].unique()},
            f"{path}, within the pathways of {membership.source},",
            **about,
        )
    if "pathway" not in edges:
        edges["pathway"] = path.name.partition(".")[0]
    elif unplaced := (edges["pathway"] == "").sum():
        note(f"{path}: {unplaced:,} edges name no pathway and are left out. --members places them by membership.")
    edges = edges.assign(pathway=edges["pathway"].str.split(";")).explode("pathway")
    return build_topologies(edges[edges["pathway"].fillna("") != ""], {}, str(path), **about)


def _edges(path: Path) -> pd.DataFrame:
    """The columns source, type, target and perhaps pathway."""
    # Extended SIF describes its nodes after its edges.
    text = re.split(r"^PARTICIPANT\t", read_text(path), maxsplit=1, flags=re.MULTILINE)[0]
    lines = text.splitlines()
    for number, line in enumerate(lines[:_HEAD_LINES]):
        names = set(re.split(r"[\t,; ]", line.lower().replace('"', "")))
        # Further down, A and B are nodes.
        if all(names & set(end[: -1 if number else None]) for end in _ENDS) and not line.startswith(("# ", "##")):
            return _pairs(parse_delimited("\n".join(lines[number:]).encode(), str(path)))
    return _sif(lines, "\t" if "\t" in text[:10_000] else None, path)


def _pairs(table: Table) -> pd.DataFrame:
    indexes = {
        "source": table.first_of(*_ENDS[0]),
        "target": table.first_of(*_ENDS[1]),
        "type": table.first_of("interaction_type", "type", "interaction"),
        "pathway": table.first_of("pathway_names", "pathway"),
    }
    if None in (indexes["source"], indexes["target"]):
        raise InputError(f"{table.origin} needs the columns source and target; found {listing(table.header)}.")
    if table.first_of("weight", "mor") is not None:
        note(f"{table.origin}: a network's weights are not used. `pathlens load tables` reads regulators and signs.")
    frame = pd.DataFrame({name: table.series(index) for name, index in indexes.items() if index is not None})
    frame = frame[(frame["source"] != "") & (frame["target"] != "")]
    return frame if "type" in frame else frame.assign(type="interacts-with")


def _sif(lines: list[str], separator: str | None, path: Path) -> pd.DataFrame:
    rows, expected = [], "expected SIF's 'A type B', or a header with source and target"
    for number, line in enumerate(lines, 1):
        cells = [cell for each in line.split(separator) if (cell := each.strip(' "'))]
        if cells and cells[0].startswith("#"):
            continue
        if len(cells) == 2:
            raise InputError(f"{path}, line {number}: {expected}.")
        rows += [(cells[0], cells[1], target) for target in cells[2:]]
    edges = pd.DataFrame(rows, columns=["source", "type", "target"], dtype=str)
    types = [each for each in edges["type"].unique()[:100] if each not in ("0", "1")]
    if len(genes := list(filter(kind_of, types))) > len(types) / 2 or len(types) == 100:
        raise InputError(
            f"{path}: {expected}. Its second column holds {listing(genes or types, 3)}, which are no types."
        )
    return edges


def _cut(edges: pd.DataFrame, membership: Knowledge) -> Iterator[pd.DataFrame]:
    """Each pathway's edges. A pathway also holds the members of its descendants."""
    nodes: dict[str, list[str]] = {}
    for key in pd.concat([edges["source"], edges["target"]]).unique():
        label = key.upper() if key.startswith("chebi:") else key.partition(":")[2]
        for known in describe_feature(label, membership.source.namespaces).molecules:
            nodes.setdefault(known, []).append(key)
    members: dict[str, set[str]] = {id_: set() for id_ in membership.pathways["id"]}
    for namespace, molecule, pathway in membership.annotations[["namespace", "molecule", "pathway"]].to_numpy():
        members[pathway].update(nodes.get(f"{namespace}:{molecule}", ()))
    deepest = dict(zip(membership.pathways["id"], map(max, membership.pathways["depths"]), strict=True))
    for parent, child in sorted(membership.relations.to_numpy().tolist(), key=lambda pair: -deepest[pair[1]]):
        members[parent] |= members[child]
    leaving = edges.groupby("source").indices
    targets = edges["target"].tolist()
    for pathway, inside in members.items():
        if rows := [row for node in inside for row in leaving.get(node, ()) if targets[row] in inside]:
            yield edges.iloc[rows].assign(pathway=pathway)
