"""Recognise the identifiers of input rows, and translate them with HGNC's table of human genes."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pyarrow.parquet as pq

from pathlens.values.knowledge import Feature, Molecule, molecule_key

GENES = Path(__file__).parent / "data" / "genes.parquet"
GENE_NAMESPACES = ("uniprot", "entrez", "ensembl")
"""In the order in which a source's annotations are preferred."""

_ACCESSION = r"[OPQ]\d[A-Z0-9]{3}\d|[A-NR-Z]\d(?:[A-Z][A-Z0-9]{2}\d){1,2}"
_IDENTIFIER = re.compile(
    rf"(?:(?:SP|TR)\|)?(?P<uniprot>{_ACCESSION})(?:-\d+|-PRO_\d+)?(?:\|\w+_\w+)?"
    r"|(?:[^|]*\|)?(?P<entrez>\d+)(?:\.0)?"
    r"|(?P<ensembl>ENS[A-Z]*\d{11})(?:\.\d+)?"
    r"|CHEBI:(?P<chebi>\d+)"
    r"|(?P<mirbase>MI\d{7})"
)


class _Gene(NamedTuple):
    """A row of the gene table. Several accessions or previous symbols are joined by ``;``."""

    symbol: str
    uniprot: str
    entrez: str
    ensembl: str
    previous: str


@cache
def _genes() -> list[_Gene]:
    table = pq.ParquetFile(GENES).read(_Gene._fields)
    return list(map(_Gene._make, zip(*(column.to_pylist() for column in table.columns), strict=True)))


@cache
def _index(field: str) -> dict[str, list[_Gene]]:
    index: dict[str, list[_Gene]] = {}
    if field in _Gene._fields:
        for gene in _genes():
            if names := getattr(gene, field):
                for name in names.upper().split(";"):
                    index.setdefault(name, []).append(gene)
    return index


def _values(genes: Iterable[_Gene], field: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(value for gene in genes for value in getattr(gene, field).split(";") if value))


def _recognise(token: str) -> tuple[str, str, list[_Gene]]:
    """The namespace, bare identifier and genes of one upper-case token."""
    match = _IDENTIFIER.fullmatch(token)
    if match and match.lastgroup:
        namespace, identifier = match.lastgroup, match[match.lastgroup]
        genes = _index(namespace).get(identifier, [])
        # Symbols such as P2RY12 are shaped like accessions, and SYMBOL|Entrez may hold a retired number.
        symbol = token.partition("|")[0]
        if genes or symbol not in _index("symbol"):
            return namespace, identifier, genes
        token = symbol
    genes = _index("symbol").get(token) or _index("previous").get(token, [])
    # A previous symbol that several genes have had names none of them.
    return "symbol", token, genes if len(genes) == 1 else []


def describe_feature(label: str, namespaces: Sequence[str]) -> Feature:
    """What a row's label stands for in a source that annotates ``namespaces``.

    Each member of a ``;`` group is translated into the first gene namespace that the source has, so that the
    accession, symbol and Entrez id of a gene reach the same annotations.
    """
    names: list[str] = []
    molecules: list[str] = []
    aliases = [label]
    for token in filter(None, map(str.strip, label.split(";"))):
        namespace, identifier, genes = _recognise(token.upper())
        known = {field: _values(genes, field) for field in GENE_NAMESPACES}
        known[namespace] = (identifier,)
        chosen = next((field for field in GENE_NAMESPACES if known[field] and field in namespaces), namespace)
        if chosen in namespaces:
            molecules += [molecule_key(chosen, value) for value in known[chosen]]
        elif "ensembl" in namespaces:
            # Ensembl takes the ids of fly, worm and yeast genes from their own databases.
            molecules.append(molecule_key("ensembl", identifier))
        symbols = [gene.symbol for gene in genes]
        names += symbols
        aliases += [token, *symbols, *(value for values in known.values() for value in values)]
    return Feature(
        label=label,
        name=_group_name(list(dict.fromkeys(names))) or label,
        molecules=tuple(sorted(set(molecules))),
        aliases=tuple(dict.fromkeys(alias.lower() for alias in aliases)),
    )


def _group_name(symbols: list[str]) -> str:
    return ";".join(symbols) if len(symbols) <= 3 else f"{symbols[0]} and {len(symbols) - 1} more"


def describe_molecule(namespace: str, identifier: str) -> Molecule:
    """A molecule with the other identifiers of its genes."""
    genes = _index(namespace).get(identifier, [])
    known = {field: _values(genes, field) for field in GENE_NAMESPACES}
    if namespace in known:
        known[namespace] = (identifier,)
    return Molecule(namespace, identifier, _values(genes, "symbol"), **known)


def recognised(labels: Sequence[str]) -> float:
    """The share of labels that name a gene. A bare number counts for less, since samples are numbered too."""
    some = [label.partition(";")[0].upper() for label in labels[:: max(1, len(labels) // 200)]]
    return sum((0.4 if label.isdigit() else 1) for label in some if _recognise(label)[2]) / len(some)
