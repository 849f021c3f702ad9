"""Check a pathway hierarchy and put it into one form, whichever files it came from."""

import hashlib
import re
from graphlib import CycleError, TopologicalSorter

import pandas as pd

from pathlens.errors import InputError
from pathlens.values.knowledge import Knowledge, Source

MAX_DEPTH = 100


def memberships(members: pd.DataFrame) -> pd.DataFrame:
    """Annotations from the columns key (of a molecule), pathway and perhaps weight."""
    parts = members["key"].str.partition(":")
    return pd.DataFrame(
        {"namespace": parts[0], "molecule": parts[2], "pathway": members["pathway"], "isoform_only": False}
        | dict(members.filter(["weight"]).items())
    )


def build_hierarchy(
    pathways: pd.DataFrame,
    relations: pd.DataFrame | None,
    annotations: pd.DataFrame,
    interactions: pd.DataFrame | None = None,
    *,
    database: str,
    species: str,
    release: str,
) -> Knowledge:
    """Make a source from the tables of `Knowledge`, less the columns depths and direct.

    The source's id follows from its content, not from how the files were ordered or packed.
    """
    relations = pd.DataFrame({"parent": [], "child": []}, dtype=str) if relations is None else relations
    interactions = pd.DataFrame() if interactions is None else interactions
    pathways = pathways.drop_duplicates("id").sort_values("id", ignore_index=True)
    relations = relations.drop_duplicates().sort_values(["parent", "child"], ignore_index=True)
    merged = {"isoform_only": "all"} | ({"weight": "mean"} if "weight" in annotations else {})
    annotations = annotations.groupby(["namespace", "molecule", "pathway"], as_index=False).agg(merged)
    digest = hashlib.sha256()
    for table in (pathways, relations, annotations, interactions):
        for name in table.columns:
            cells = map(" ".join if name == "pathways" else str, table[name].tolist())
            digest.update("\0".join([name, *cells]).encode())

    ancestors, depths = _ancestry(pathways, relations)
    source = Source(
        id=re.sub(r"[^a-z0-9]+", "-", f"{database[:40]} {species[:40]} {digest.hexdigest()[:8]}".lower()).strip("-"),
        database=database,
        species=species,
        release=release,
        checksum=digest.hexdigest(),
        namespaces=tuple(annotations["namespace"].unique()),
        pathways=len(pathways),
        annotations=len(annotations),
        interactions=len(interactions),
        depth=max(map(max, depths.values())),
    )
    return Knowledge(
        source,
        pathways.assign(depths=[sorted(depths[pathway]) for pathway in pathways["id"]]),
        relations,
        annotations.assign(direct=_direct(annotations, ancestors)),
        interactions,
    )


def _ancestry(pathways: pd.DataFrame, relations: pd.DataFrame) -> tuple[dict[str, set[str]], dict[str, set[int]]]:
    """Each pathway's ancestors, and the depths at which it occurs."""
    parents: dict[str, list[str]] = {pathway: [] for pathway in pathways["id"]}
    for parent, child in zip(relations["parent"], relations["child"], strict=True):
        parents[child].append(parent)
    try:
        order = list(TopologicalSorter(parents).static_order())
    except CycleError as error:
        names = dict(zip(pathways["id"], pathways["name"], strict=True))
        cycle = " -> ".join(f"{pathway} ({names[pathway]})" for pathway in error.args[1])
        raise InputError(f"The hierarchy has a cycle: {cycle}. Remove one of these relations.") from None
    ancestors: dict[str, set[str]] = {}
    depths: dict[str, set[int]] = {}
    for pathway in order:
        above = parents[pathway]
        ancestors[pathway] = set(above).union(*(ancestors[parent] for parent in above))
        depths[pathway] = {depth + 1 for parent in above for depth in depths[parent]} or {1}
        if max(depths[pathway]) > MAX_DEPTH:
            raise InputError(f"{pathway} lies more than {MAX_DEPTH} levels deep, which is the limit.")
    return ancestors, depths


def _direct(annotations: pd.DataFrame, ancestors: dict[str, set[str]]) -> list[bool]:
    """For each annotation, whether no descendant of the pathway has the molecule too."""
    rows = list(zip(*(annotations[name].tolist() for name in ("namespace", "molecule", "pathway")), strict=True))
    inherited: dict[tuple[str, str], set[str]] = {}
    for namespace, molecule, pathway in rows:
        inherited.setdefault((namespace, molecule), set()).update(ancestors[pathway])
    return [pathway not in inherited[namespace, molecule] for namespace, molecule, pathway in rows]
