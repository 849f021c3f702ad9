"""Interaction networks, as SIF, Pathway Commons' extended SIF or a table of pairs, cut into pathways."""

import re
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from pathlens.errors import InputError
from pathlens.loaders.files import read_text
from pathlens.loaders.genes.identifiers import describe_feature, keys_of
from pathlens.loaders.knowledge.topologies import build_topologies
from pathlens.loaders.tables.delimited import parse_delimited
from pathlens.progress import note
from pathlens.values.knowledge import Knowledge

_UNDIRECTED = r"(?i)in-complex-with|in-same-\w+|interacts[-_ ]with|neighbor-of|co-control|binding|pp|binds"
_CHEMICAL = (
    r"consumption-controlled-by|controls-production-of|controls-transport-of-chemical|chemical-affects"
    r"|used-to-produce|reacts-with"
)
_ENDS = (("source", "from", "protein1", "gene1", "node1", "a"), ("target", "to", "protein2", "gene2", "node2", "b"))


def read_network(path: Path, membership: Knowledge | None, **about: str) -> Knowledge:
    """With a ``membership``, each of its pathways takes the edges between its members.

    Without, extended SIF names the pathways of each edge, and any other file is one pathway.
    """
    edges = _edges(path)
    chemical = edges["type"].str.fullmatch(_CHEMICAL)
    if chemical.any():
        note(f"{path}: passed over {chemical.sum():,} edges of small molecules.")
    edges = edges[~chemical]
    edges = edges.assign(
        source=keys_of(edges["source"]),
        target=keys_of(edges["target"]),
        directed=~edges["type"].str.fullmatch(_UNDIRECTED),
    )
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
    first = set(re.split(r"[\t,; ]", text.lstrip().partition("\n")[0].strip().lower().replace('"', "")))
    if "participant_a" in first or all(first & set(names) for names in _ENDS):
        table = parse_delimited(text.encode(), str(path))
        indexes = {
            "source": table.first_of("participant_a", *_ENDS[0]),
            "target": table.first_of("participant_b", *_ENDS[1]),
            "type": table.first_of("interaction_type", "type", "interaction"),
            "pathway": table.first_of("pathway_names", "pathway"),
        }
        frame = pd.DataFrame({name: table.series(index) for name, index in indexes.items() if index is not None})
        return frame if "type" in frame else frame.assign(type="interacts-with")
    rows = []
    for number, line in enumerate(text.splitlines(), 1):
        cells = [cell.strip() for cell in line.split("\t" if "\t" in text[:10_000] else None) if cell.strip()]
        if len(cells) == 2:
            raise InputError(f"{path}, line {number}: expected SIF's 'A type B', or a header with source and target.")
        rows += [(cells[0], cells[1], target) for target in cells[2:]]
    return pd.DataFrame(rows, columns=["source", "type", "target"], dtype=str)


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
