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
from pathlens.loaders.genes.identifiers import describe_molecule
from pathlens.loaders.genes.species import HUMAN
from pathlens.platform.knowledge.readers import OPTIONS, READERS
from pathlens.platform.knowledge.sources import add_source, hierarchy_for, is_loaded
from pathlens.platform.store.workspace import current
from pathlens.progress import note, task
from pathlens.values.knowledge import Knowledge, Source
from pathlens.values.options import with_parameters

MAX_ENTRIES = 10_000
_Path = str | PathLike[str]


def _read(kind: str, paths: tuple[Any, ...], options: dict[str, Any]) -> Knowledge:
    if kind not in READERS:
        raise InputError(f"There is no kind of source {kind!r}. Kinds: {listing(READERS)}.")
    try:
        with task(f"Reading {kind}"):
            knowledge = validate_call(READERS[kind])(*paths, **options)
    except ValidationError as error:
        first, known = error.errors()[0], listing(inspect.signature(READERS[kind]).parameters)
        raise InputError(f"{kind}, {first['loc'][0]}: {first['msg']}. It takes {known}.") from None
    _note_unknown(knowledge)
    return knowledge


def load(
    kind: Literal["reactome", "graphite", "gmt", "go", "tables", "sif", "biopax"],
    path: _Path | None = None,
    *further: _Path | None,
    annotations: _Path | None = None,
    hierarchy: _Path | None = None,
    species: str | None = None,
    release: str | None = None,
    name: str | None = None,
    database: str | None = None,
    titles: _Path | None = None,
    aspect: Literal["process", "function", "component"] | None = None,
    members: str | None = None,
    dry_run: bool = False,
) -> Source:
    """Load pathway knowledge into the graph. Loading it again does nothing.

    Parameters
    ----------
    kind
        The format, as in ``pathlens load KIND``. Each takes only some of the options.
    further
        `annotations` or `hierarchy`, by position.
    dry_run
        Read and check, but write nothing.

    Returns
    -------
    The source, whose `id` the option `source` takes.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("sets.gmt").write_text("lipids\\tmy set\\tAPOB\\tAPOA1\\tAPOC3\\n")
    >>> pathlens.load("gmt", "sets.gmt").annotations
    3
    """
    options = {option: value for option, value in locals().items() if option in OPTIONS and value is not None}
    knowledge = _read(kind, (options.pop("path", None), *further) if further else (), options)
    return knowledge.source if dry_run else _add(knowledge)


load.__doc__ = with_parameters(load, OPTIONS)


def _add(knowledge: Knowledge) -> Source:
    return add_source(_joined(knowledge) if knowledge.source.interactions else knowledge)


def _note_unknown(knowledge: Knowledge) -> None:
    """Of sets, only names count: Reactome rightly has the accessions of viruses and bacteria."""
    source, molecules = knowledge.source, knowledge.annotations[["namespace", "molecule"]].drop_duplicates()
    some = molecules if source.interactions else molecules[molecules["namespace"] == "symbol"]
    unknown = [":".join(each) for each in some.to_numpy() if not describe_molecule(*each).symbols]
    if unknown and source.species == HUMAN:
        note(f"{len(unknown):,} of {len(molecules):,} molecules are not in the gene table: {listing(unknown, 3)}.")


def _joined(knowledge: Knowledge) -> Knowledge:
    """Topologies whose untitled pathways take the hierarchy's names. Says what could not be joined."""
    source, ids, names = knowledge.source, knowledge.pathways["id"].tolist(), knowledge.pathways["name"]
    if (hierarchy := hierarchy_for(source, ids)) is None:
        return knowledge
    placed = lineages(current().graph, hierarchy, ids)
    if apart := sorted(set(ids) - set(placed)):
        note(f"{len(apart):,} of {len(ids):,} pathways are not in {hierarchy} (no ancestors): {listing(apart, 5)}.")
    named = [placed[id_].name if name == id_ and id_ in placed else name for id_, name in zip(ids, names, strict=True)]
    return replace(knowledge, pathways=knowledge.pathways.assign(name=named))


@dataclass(frozen=True)
class Entry:
    """What became of one entry of a manifest. ``detail`` is the source's id, or the error."""

    kind: str
    path: str
    status: Literal["loaded", "present", "would load", "failed"]
    detail: str


def load_manifest(path: str | PathLike[str], *, dry_run: bool = False) -> list[Entry]:
    """Load many sources, going on past bad ones.

    Parameters
    ----------
    path
        A TOML file with a ``[[source]]`` table for each: its `kind`, and the options of `load`.
        Paths are relative to it.
    dry_run
        Read and check, but write nothing.

    Returns
    -------
    What became of each entry: its `kind`, `path`, `status` and `detail`.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("sources.toml").write_text('[[source]]\\nkind = "gmt"\\npath = "absent.gmt"\\n')
    >>> [entry.status for entry in pathlens.load_manifest("sources.toml")]
    ['failed']
    """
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
