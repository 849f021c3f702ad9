"""Load knowledge of each kind, one source at a time or from a manifest."""

import inspect
import tomllib
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any, Literal

from pydantic import ValidationError, validate_call

from pathlens.cypher.graphs import lineages
from pathlens.errors import InputError, PathlensError, listing
from pathlens.loaders.files import read_text
from pathlens.loaders.identifiers import describe_molecule
from pathlens.loaders.species import HUMAN
from pathlens.platform.knowledge import add_source, hierarchy_for, is_loaded
from pathlens.platform.readers import READERS
from pathlens.platform.workspace import current
from pathlens.progress import note, task
from pathlens.values.knowledge import Knowledge, Source

MAX_ENTRIES = 10_000


def _read(kind: str, paths: tuple[Any, ...], options: dict[str, Any]) -> Knowledge:
    if kind not in READERS:
        raise InputError(f"There is no kind of source {kind!r}. Kinds: {listing(READERS)}.")
    try:
        with task(f"Reading {kind}"):
            return validate_call(READERS[kind])(*paths, **options)
    except ValidationError as error:
        first, known = error.errors()[0], listing(inspect.signature(READERS[kind]).parameters)
        raise InputError(f"{kind}, {first['loc'][0]}: {first['msg']}. It takes {known}.") from None


def load(kind: str, *paths: str | PathLike[str] | None, dry_run: bool = False, **options: Any) -> Source:
    """Load a source of a kind: reactome, graphite, gmt, go, tables, sif or biopax. Loading it again does nothing.

    The paths and options are those of ``pathlens load KIND``. ``dry_run`` reads and checks, and writes nothing.
    """
    knowledge = _read(kind, paths, options)
    return knowledge.source if dry_run else _add(knowledge)


def _add(knowledge: Knowledge) -> Source:
    return add_source(_joined(knowledge) if knowledge.source.interactions else knowledge)


def _joined(knowledge: Knowledge) -> Knowledge:
    """Topologies whose untitled pathways take the hierarchy's names. Says what could not be joined."""
    source, ids, names = knowledge.source, knowledge.pathways["id"].tolist(), knowledge.pathways["name"]
    molecules = knowledge.annotations[["namespace", "molecule"]].drop_duplicates().to_numpy()
    unknown = [":".join(each) for each in molecules if not describe_molecule(*each).symbols]
    if unknown and source.species == HUMAN:
        note(f"{len(unknown):,} of {len(molecules):,} molecules are not in the gene table: {listing(unknown, 3)}.")
    if (hierarchy := hierarchy_for(source, ids)) is None:
        return knowledge
    found = lineages(current().graph, hierarchy, ids)
    if apart := sorted(set(ids) - set(found)):
        note(f"{len(apart):,} of {len(ids):,} pathways are not in {hierarchy} (no ancestors): {listing(apart, 5)}.")
    named = [found[id_].name if name == id_ and id_ in found else name for id_, name in zip(ids, names, strict=True)]
    return replace(knowledge, pathways=knowledge.pathways.assign(name=named))


@dataclass(frozen=True)
class Entry:
    """What became of one entry of a manifest. ``detail`` is the source's id, or the error."""

    kind: str
    path: str
    status: Literal["loaded", "present", "would load", "failed"]
    detail: str


def load_manifest(path: str | PathLike[str], *, dry_run: bool = False) -> list[Entry]:
    """Load each ``[[source]]`` of a TOML file, going on past bad ones. Paths are relative to the file."""
    path = Path(path)
    try:
        manifest = tomllib.loads(read_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not TOML: {error}") from None
    entries = manifest.pop("source", None)
    if (
        manifest
        or not isinstance(entries, list)
        or not 0 < len(entries) <= MAX_ENTRIES
        or not all(isinstance(each, dict) for each in entries)
    ):
        raise InputError(
            f"{path}: expected 1 to {MAX_ENTRIES:,} [[source]] tables, each with a kind, and nothing else."
        )
    results = []
    for entry in entries:
        kind, given = str(entry.pop("kind", "")).strip().lower(), str(entry.get("path", ""))
        for key in {"path", "annotations", "hierarchy", "titles"} & set(entry):
            entry[key] = path.parent / Path(str(entry[key])).expanduser()
        if "release" in entry:
            entry["release"] = str(entry["release"])
        try:
            knowledge = _read(kind, (), entry)
            present = (current().sources / knowledge.source.id).exists() if dry_run else is_loaded(knowledge.source)
            if not (present or dry_run):
                _add(knowledge)
            results.append(
                Entry(kind, given, "present" if present else "would load" if dry_run else "loaded", knowledge.source.id)
            )
        except PathlensError as error:
            results.append(Entry(kind, given, "failed", str(error)))
    return results
