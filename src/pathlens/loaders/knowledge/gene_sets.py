"""Pathways as sets: GMT files, Gene Ontology, and a user's own tables."""

import re
from pathlib import Path

import pandas as pd

from pathlens.errors import InputError, listing
from pathlens.loaders.files import read_text
from pathlens.loaders.genes.identifiers import keys_of
from pathlens.loaders.knowledge.hierarchy import build_hierarchy, memberships
from pathlens.loaders.tables.formats import read_table
from pathlens.loaders.tables.table import Table
from pathlens.progress import note
from pathlens.values.knowledge import Knowledge

ASPECTS = {"process": "biological_process", "function": "molecular_function", "component": "cellular_component"}
_SET_ID = re.compile(r"R-[A-Z]{3}-\d+|WP\d+|GO:\d+|hsa\d{5}")


def _knowledge(
    names: dict[str, str], relations: pd.DataFrame | None, members: pd.DataFrame, origin: Path, **about: str
) -> Knowledge:
    """``members`` has the columns molecule, as the file gives it, and pathway."""
    members = members[(members != "").all(axis=1)]
    if members.empty:
        raise InputError(f"{origin} puts no molecule in any pathway.")
    ids = {*members["pathway"], *(() if relations is None else relations.to_numpy().ravel())}
    pathways = pd.DataFrame([(id_, names.get(id_) or id_) for id_ in ids], columns=["id", "name"])
    return build_hierarchy(pathways, relations, memberships(members.assign(key=keys_of(members["molecule"]))), **about)


def read_gmt(path: Path, **about: str) -> Knowledge:
    """A line for each set: its name, a description, then its members. The id is a known kind in either, or the name."""
    names: dict[str, str] = {}
    members = []
    for number, line in enumerate(read_text(path).splitlines(), 1):
        cells = [cell.strip() for cell in line.split("\t")]
        if not any(cells):
            continue
        if len(cells) < 2:
            raise InputError(f"{path}, line {number}: expected a name, a description and members, separated by tabs.")
        known = _SET_ID.search(f"{cells[0]} {cells[1]}")
        id_ = known[0] if known and known[0] not in names else cells[0]
        if id_ in names:
            raise InputError(f"{path}, line {number}: the set {id_!r} is there twice. Keep one, or rename it.")
        names[id_] = cells[0].partition("%")[0] if cells[0].count("%") > 1 else cells[0]
        members += [(molecule, id_) for molecule in cells[2:]]
    return _knowledge(names, None, pd.DataFrame(members, columns=["molecule", "pathway"]), path, **about)


def read_go(ontology: Path, annotations: Path, aspect: str, *, database: str, species: str, release: str) -> Knowledge:
    """One aspect's terms by is_a and part_of. Its root says nothing and is left out, as are NOT and ND annotations."""
    head, *stanzas = re.split(r"^\[", read_text(ontology), flags=re.MULTILINE)
    names, links = {}, []
    current: dict[str, str] = {}
    for stanza in stanzas:
        facts = re.findall(r"^(\w+): *(.*?)\s*$", stanza, re.MULTILINE)
        term = dict(facts)
        live = stanza.startswith("Term]") and "id" in term and term.get("is_obsolete") != "true"
        if live and term.get("namespace") == ASPECTS[aspect] != term.get("name"):
            names[term["id"]] = term.get("name", "")
            current |= {value: term["id"] for key, value in facts if key in ("id", "alt_id")}
            parents = re.findall(r"^(?:is_a:|relationship: part_of) *(\S+)", stanza, re.MULTILINE)
            links += [(parent, term["id"]) for parent in parents]
    if not names:
        raise InputError(f"{ontology} has no term of {ASPECTS[aspect]}. Expected an OBO file of Gene Ontology.")
    members, outside = [], 0
    for number, line in enumerate(read_text(annotations).splitlines(), 1):
        if line.strip() and not line.startswith("!"):
            if len(cells := line.split("\t")) < 9:
                raise InputError(
                    f"{annotations}, line {number}: expected GAF's 17 tab-separated fields, found {len(cells)}."
                )
            if cells[4] in current and "NOT" not in cells[3].split("|") and cells[6] != "ND":
                members.append((cells[1] if cells[0] == "UniProtKB" else cells[2], current[cells[4]]))
            outside += cells[4] not in current and cells[8] == aspect[0].upper()
    if outside:
        note(f"{annotations}: passed over {outside:,} annotations to terms that {ontology} lacks.")
    relations = pd.DataFrame([link for link in links if link[0] in names], columns=["parent", "child"], dtype=str)
    version = re.search(r"^data-version: *(?:releases/)?(\S+)", head, re.MULTILINE)
    about = {
        "database": f"{database} {aspect}",
        "species": species,
        "release": version[1] if version and release == "unknown" else release,
    }
    return _knowledge(names, relations, pd.DataFrame(members, columns=["molecule", "pathway"]), annotations, **about)


def _pair(table: Table, first: tuple[str, ...], second: tuple[str, ...]) -> tuple[pd.Series, pd.Series]:
    indexes = table.first_of(*first), table.first_of(*second)
    if indexes[0] is None or indexes[1] is None:
        raise InputError(
            f"{table.origin} needs a header with one of {listing(first)} and one of {listing(second)}; "
            f"found {listing(table.header)}."
        )
    return table.series(indexes[0]), table.series(indexes[1])


def read_tables(members: Path, hierarchy: Path | None, **about: str) -> Knowledge:
    """Tables of molecule and pathway, and of parent and child. In `binn`'s layout, a source is its target's child."""
    table = read_table(members, sheet=True)
    molecules, pathways = _pair(
        table,
        ("molecule", "input", "member", "gene", "protein", "symbol"),
        ("pathway", "translation", "pathway_id", "set", "term"),
    )
    title = table.first_of("name", "pathway_name")
    names = {} if title is None else dict(zip(pathways, table.text(title), strict=True))
    relations = None
    if hierarchy is not None:
        parents, children = _pair(read_table(hierarchy, sheet=True), ("parent", "target"), ("child", "source"))
        relations = pd.DataFrame({"parent": parents, "child": children}).query("parent != '' and child != ''")
    return _knowledge(names, relations, pd.DataFrame({"molecule": molecules, "pathway": pathways}), members, **about)
