"""Pathways as sets: GMT files, Gene Ontology, and a user's own tables."""

import re
import unicodedata
from pathlib import Path

import numpy as np
import pandas as pd

from pathlens.errors import InputError, listing
from pathlens.loaders.files import read_text
from pathlens.loaders.genes.identifiers import FORMATTED_NUMBER, keys_of, kind_of
from pathlens.loaders.knowledge.hierarchy import build_hierarchy, memberships
from pathlens.loaders.tables.formats import read_table
from pathlens.loaders.tables.numbers import read_numbers
from pathlens.loaders.tables.table import Table, canonical
from pathlens.progress import note
from pathlens.values.arrays import Floats
from pathlens.values.knowledge import Knowledge

ASPECTS = {"process": "biological_process", "function": "molecular_function", "component": "cellular_component"}
_SET_ID = re.compile(r"R-[A-Z]{3}-\d+|WP\d+|GO:\d+|hsa\d{5}")
_QUOTED = re.compile(r'^"(.*)"$')
_WEIGHTED = re.compile(r"([^,]+), ?([+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d{1,2})?)")
_MOLECULES = ("molecule", "input", "member", "gene", "protein", "symbol", "target", "genesymbol", "gene_symbol")
_PATHWAYS = ("pathway", "translation", "pathway_id", "set", "term", "geneset", "gs_name", "tf", "regulator", "source")


def _knowledge(
    names: dict[str, str], relations: pd.DataFrame | None, members: pd.DataFrame, origin: Path, **about: str
) -> Knowledge:
    """``members`` has the columns molecule, as the file gives it, pathway and perhaps weight."""
    members = members[(members != "").all(axis=1) & (members.get("weight", 1) != 0)]
    if members.empty:
        raise InputError(f"{origin} puts no molecule in any pathway.")
    ids = {*members["pathway"], *(() if relations is None else relations.to_numpy().ravel())}
    # The targets of IRF1 and the gene itself may stand in one network, and need ids of their own.
    own = {id_: f"set:{id_}" if kind_of(id_) == "symbol" else id_ for id_ in ids}
    pathways = pd.DataFrame([(own[id_], _plain(names.get(id_) or id_)) for id_ in ids], columns=["id", "name"])
    members = members.assign(key=keys_of(members["molecule"]), pathway=members["pathway"].map(own))
    return build_hierarchy(
        pathways, None if relations is None else relations.map(own.get), memberships(members), **about
    )


def _plain(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).split())


def read_gmt(path: Path, **about: str) -> Knowledge:
    """A line for each set: its name, perhaps a description, then its members, each perhaps as ``GENE,weight``.

    The id is a known kind in the name or description, or the name. Weights count only if they have both signs.
    """
    lines = _gmt_lines(path)
    first = 1 if sum(map(_begins_with_member, lines.values())) > len(lines) / 2 else 2
    if first == 1:
        note(f"{path} has no descriptions, so each set's second field is a member.")
    names: dict[str, str] = {}
    rows = []
    for number, cells in lines.items():
        known = _SET_ID.search(" ".join(cells[:first]))
        id_ = known[0] if known and known[0] not in names else cells[0]
        if id_ in names:
            raise InputError(f"{path}, line {number}: the set {id_!r} is there twice. Keep one, or rename it.")
        names[id_] = cells[0].partition("%")[0] if cells[0].count("%") > 1 else cells[0]
        rows += [(id_, *_member(cell)) for cell in cells[first:]]
    members = pd.DataFrame(rows, columns=["pathway", "molecule", "weight"])
    return _knowledge(
        names, None, members if (members["weight"] < 0).any() else members.drop(columns="weight"), path, **about
    )


def _gmt_lines(path: Path) -> dict[int, list[str]]:
    """The fields of each set's line, by its number. A spreadsheet pads the lines, and quotes some fields."""
    lines = {}
    for number, line in enumerate(read_text(path).splitlines(), 1):
        cells = [_QUOTED.sub(r"\1", cell.strip()).strip() for cell in line.split("\t")]
        if not any(cells) or (cells[0].startswith("#") and not any(cells[2:])):
            continue
        if len(cells) < 2 or not cells[0]:
            raise InputError(f"{path}, line {number}: expected a name, a description and members, separated by tabs.")
        lines[number] = [_plain(cells[0]), *cells[1:]]
    return lines


def _begins_with_member(cells: list[str]) -> bool:
    """A description may be a gene too, as a regulator's is; but then the set's name has it."""
    second, *others = (_member(cell)[0] for cell in cells[1:5])
    kind, named = kind_of(second), second.upper() in re.split(r"[\s_()]", cells[0].upper())
    return kind is not None and not named and (kind in map(kind_of, others) or not any(others))


def _member(cell: str) -> tuple[str, float]:
    weighted = _WEIGHTED.fullmatch(cell) if "," in cell and not FORMATTED_NUMBER.fullmatch(cell) else None
    return (weighted[1], float(weighted[2])) if weighted else (cell, 1.0)


def read_go(ontology: Path, annotations: Path, aspect: str, *, database: str, species: str, release: str) -> Knowledge:
    """One aspect's terms by is_a and part_of. Its root says nothing and is left out, as are NOT and ND annotations."""
    head, *stanzas = re.split(r"^\[", "\n".join(read_text(ontology).splitlines()), flags=re.MULTILINE)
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
            if len(cells := [cell.strip(' "') for cell in line.split("\t")]) < 9:
                raise InputError(
                    f"{annotations}, line {number}: expected GAF's 17 tab-separated fields, found {len(cells)}."
                )
            if cells[4] in current and "NOT" not in cells[3].split("|") and cells[6] != "ND":
                members.append((cells[1] if kind_of(cells[1]) == "uniprot" else cells[2], current[cells[4]]))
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


def read_tables(path: Path, hierarchy: Path | None, **about: str) -> Knowledge:
    """Tables of molecule and pathway, perhaps with a weight; and of parent and child.

    In decoupler's table of members, a source acts on its target. In `binn`'s hierarchy, it is its target's child.
    """
    table = read_table(path, sheet=True)
    molecules, pathways = _pair(table, _MOLECULES, _PATHWAYS)
    links = (
        None
        if hierarchy is None
        else _pair(read_table(hierarchy, sheet=True), ("parent", "target"), ("child", "source"))
    )
    usual = _usual_spellings(pd.concat([pathways, *(links or ())]))
    members = pd.DataFrame({"molecule": molecules, "pathway": pathways.map(usual)})
    title, weight = table.first_of("name", "pathway_name"), table.first_of("weight", "mor", "sign")
    names = {} if title is None else dict(zip(members["pathway"], table.text(title), strict=True))
    if links is None:
        signed = members if weight is None else members.assign(weight=_weights(table, weight, members))
        return _knowledge(names, None, signed, path, **about)
    if weight is not None:
        note(f"{path}: its {table.header[weight]!r} is not used, since a hierarchy has no signs.")
    relations = pd.DataFrame({"parent": links[0].map(usual), "child": links[1].map(usual)})
    return _knowledge(names, relations.query("parent != '' and child != ''"), members, path, **about)


def _usual_spellings(ids: pd.Series) -> dict[str, str]:
    """A set that was typed as Hypoxia and as HYPOXIA is one, under its commonest spelling."""
    usual: dict[str, str] = {}
    return {id_: usual.setdefault(canonical(id_).removesuffix("."), _plain(id_)) for id_ in ids.value_counts().index}


def _weights(table: Table, column: int, members: pd.DataFrame) -> Floats:
    rows = (members["pathway"] + " " + members["molecule"]).tolist()
    numeric, values = read_numbers(table, [column], rows)
    weights = values[0] if numeric else np.full(len(rows), np.nan)
    for row in np.flatnonzero(np.isnan(weights) & (members != "").all(axis=1))[:1]:
        raise InputError(
            f"{table.origin}, row {rows[row]!r}: expected a number such as 1 or -1 as its {table.header[column]}, "
            f"found {table.text(column)[row]!r}. Give every row one, or remove the column."
        )
    return weights
