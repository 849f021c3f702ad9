"""Read pathway topologies as graphite (Sales et al. 2012) gives them: edge tables, or its own ``.rds`` files."""

import re
import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from pathlens.errors import InputError, listing
from pathlens.loaders.files import is_archive, members_of, read_bytes
from pathlens.loaders.genes.identifiers import keys_of
from pathlens.loaders.genes.species import latin_name, short_name
from pathlens.loaders.knowledge.download import download, release_number
from pathlens.loaders.knowledge.topologies import build_topologies
from pathlens.loaders.tables.delimited import parse_delimited, read_delimited
from pathlens.loaders.tables.table import Table, canonical
from pathlens.values.knowledge import Knowledge

VERSION = "24"
_COLUMNS = ("src_type", "src", "dest_type", "dest", "direction", "type")
_PATHWAY_COLUMNS = ("pathway_id", "native id", "pathway id", "pathway", "id")
_NAMESPACES = {"entrezid": "entrez"}


def read_graphite(path: Path, *, species: str, database: str, release: str, titles: Path | None = None) -> Knowledge:
    """Read one table with a pathway column, a folder or archive with a table per pathway, or an ``.rds`` file."""
    names: dict[str, str] = {}
    if path.suffix.lower() == ".rds":
        edges, names, species, database = _read_rds(path)
    elif path.is_dir() or is_archive(path):
        tables = dict(_per_pathway(path))
        names = dict.fromkeys(tables, "")
        edges = pd.concat([table for table in tables.values() if len(table)] or [pd.DataFrame(columns=_COLUMNS)])
    else:
        edges = _edge_frame(read_delimited(path, "src"), _stem(path.name))
    if titles is not None:
        present = {*names, *edges.get("pathway", pd.Series()).unique()}
        names |= {id_: title for id_, title in read_titles(titles).items() if id_ in present}
    about = {"database": f"graphite {database}", "species": latin_name(species), "release": release}
    return build_topologies(_keyed(edges, path) if len(edges) else edges, names, str(path), **about)


def download_graphite(address: str, species: str, database: str, release: str | None = None) -> Knowledge:
    version = VERSION if release is None else release_number(release, "graphite")
    name = f"{short_name(species)}-{database.lower()}.rds"
    if not re.fullmatch(r"[a-z]+-[a-z]+\.rds", name):
        raise InputError(f"graphite has no database {database!r} for {species!r}. Expected such as reactome or kegg.")
    with tempfile.TemporaryDirectory() as folder:
        download(f"{address.rstrip('/')}/pathways/{version}/{name}", Path(folder, name), "pathlens load graphite FILE")
        return read_graphite(Path(folder, name), species=species, database=database, release=version)


def read_titles(path: Path) -> dict[str, str]:
    """Pathway ids with their titles, from a table. R prints a title as ``"Apoptosis" pathway``."""
    table = read_delimited(path)
    ids = table.first_of(*_PATHWAY_COLUMNS) or 0
    others = [index for index in range(len(table.header)) if index != ids]
    named = [index for index in others if canonical(table.header[index]) in {"title", "name", "pathway"}]
    titles = (re.sub(r'^"(.*)" pathway$', r"\1", title) for title in table.text((named or others)[0]))
    return dict(zip(table.text(ids), titles, strict=True))


def _stem(name: str) -> str:
    return re.sub(r"(\.(txt|tsv|csv|gz))+$", "", Path(name).name, flags=re.IGNORECASE)


def _per_pathway(path: Path) -> Iterator[tuple[str, pd.DataFrame]]:
    for name, content in members_of(path):
        if name.lower().endswith((".txt", ".tsv", ".csv")):
            empty = len(content.strip().splitlines()) < 2
            table = None if empty else parse_delimited(content, f"{path}: {name}", "src")
            yield _stem(name), pd.DataFrame() if table is None else _edge_frame(table, _stem(name))


def _edge_frame(table: Table, pathway: str) -> pd.DataFrame:
    frame = pd.DataFrame({name: table.series(table.find(name)) for name in _COLUMNS})
    column = table.first_of(*_PATHWAY_COLUMNS)
    return frame.assign(pathway=pathway if column is None else table.series(column))


def _keyed(edges: pd.DataFrame, origin: Path) -> pd.DataFrame:
    """A node is the pair of its type and id: ChEBI's 156377 is not the Entrez gene of that number."""
    edges = edges.reset_index(drop=True)
    direction = edges["direction"].str.lower()
    if odd := set(direction.unique()) - {"directed", "undirected"}:
        raise InputError(f"{origin}: a direction must be 'directed' or 'undirected', not {listing(map(repr, odd))}.")
    if (gaps := (edges[["pathway", *_COLUMNS[:4]]] == "").any(axis=1)).any():
        raise InputError(f"{origin}: an edge lacks its pathway or an end: {' '.join(edges[gaps].iloc[0])}")
    keyed = edges[["pathway", "type"]].assign(directed=direction == "directed", source="", target="")
    for end, column in (("source", "src"), ("target", "dest")):
        for kind, ids in edges[column].groupby(edges[f"{column}_type"]):
            keyed.loc[ids.index, end] = keys_of(ids, _NAMESPACES.get(name := canonical(kind).removesuffix("."), name))
    return keyed


def _read_rds(path: Path) -> tuple[pd.DataFrame, dict[str, str], str, str]:
    """The gene view of a PathwayList: its protein edges, and those propagated through metabolites."""
    import rdata

    content = read_bytes(path)
    try:
        with warnings.catch_warnings():
            # rdata knows none of graphite's classes, and hands over their slots, which is all we need.
            warnings.simplefilter("ignore")
            parsed = rdata.parser.parse_data(content, extension=".rds")
            _drop_names(parsed.object.attributes)
            listed: Any = rdata.conversion.convert(parsed)
        frames = [
            frame[list(_COLUMNS)].astype(str).assign(pathway=str(entry.id[0]))
            for entry in listed.entries
            for frame in (entry.protEdges, entry.protPropEdges)
        ]
        names = {str(entry.id[0]): str(entry.title[0]) for entry in listed.entries}
        return pd.concat(frames), names, str(listed.species[0]), str(listed.name[0])
    except Exception as error:  # rdata raises whatever its parser meets.
        raise InputError(f"{path} is not a PathwayList saved by graphite ({type(error).__name__}: {error}).") from None


def _drop_names(slots: Any) -> None:
    """The pathways are named by their titles, and rdata would keep only one of each name."""
    while slots.value is not None:
        slot, slots = slots.value
        if slot.info.type.name == "VEC":
            slot.attributes = None
