"""Recognise the identifiers of input rows, and translate them with HGNC's table of human genes."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import pyarrow.parquet as pq

from pathlens.values.knowledge import Feature, Molecule, molecule_key

UNKNOWN = "unknown identifier"
GENES = Path(__file__).parents[1] / "data" / "genes.parquet"
_MONTHS = ("", "JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC")
_MONTH_STEMS = {"MAR": ("MARCH", "MARC"), "SEP": ("SEPT", "SEP"), "DEC": ("DEC",), "FEB": ("FEB",), "OCT": ("OCT",)}
_DATE = re.compile(
    r"(?P<day>\d\d?)[-. ]+(?P<month>MAR|SEPT?|DEC|FEB|OCT)"
    r"|(?P<month_first>MAR|SEPT?|DEC|FEB|OCT)[- ](?P<day_last>\d\d?)"
    r"|20\d\d-(?P<month_number>\d\d)-(?P<day_number>\d\d)( 00:00:00)?"
)
GENE_NAMESPACES = ("uniprot", "entrez", "ensembl")
"""In the order in which a source's annotations are preferred."""

_ACCESSION = r"[OPQ]\d[A-Z0-9]{3}\d|[A-NR-Z]\d(?:[A-Z][A-Z0-9]{2}\d){1,2}"
_IDENTIFIER = re.compile(
    rf"(?:(?:SP|TR)\|)?(?P<uniprot>{_ACCESSION})(?:-\d+|-PRO_\d+)?(?:\|\w+_\w+)?"
    r"|(?:[^|]*\|)?(?P<entrez>\d+)(?:\.0)?"
    r"|(?P<ensembl>ENS[A-Z]*\d{11})(?:\.\d+)?"
    r"|CHEBI:(?P<chebi>\d+)"
    r"|(?P<mirbase>MI(?:MAT)?\d{7})"
)


class _Gene(NamedTuple):
    symbol: tuple[str, ...]
    uniprot: tuple[str, ...]
    entrez: tuple[str, ...]
    ensembl: tuple[str, ...]


@cache
def _column(field: str) -> list[str]:
    """A column of the gene table. Several values in a cell are joined by ``;``."""
    return pq.ParquetFile(GENES).read([field])[0].to_pylist()


@cache
def _index(field: str) -> dict[str, tuple[int, ...]]:
    """The rows of the gene table that have each upper-case value."""
    index: dict[str, tuple[int, ...]] = {}
    if field in (*_Gene._fields, "previous", "alias"):
        for row, names in enumerate(_column(field)):
            for name in set(names.upper().split(";")) if names else ():
                index[name] = (*index.get(name, ()), row)
    return index


@cache
def _gene(*rows: int) -> _Gene:
    """The identifiers of one gene, or of the several that encode one protein."""
    cells = (";".join([_column(field)[row] for row in rows]).split(";") for field in _Gene._fields)
    return _Gene._make(tuple(dict.fromkeys(filter(None, values))) for values in cells)


def _recognise(token: str) -> tuple[str, str, tuple[int, ...]]:
    """The namespace, bare identifier and rows in the gene table of one upper-case token."""
    match = _IDENTIFIER.fullmatch(token)
    if match and match.lastgroup:
        namespace, identifier = match.lastgroup, match[match.lastgroup]
        genes = _index(namespace).get(identifier, ())
        # Symbols such as P2RY12 are shaped like accessions, and SYMBOL|Entrez may hold a retired number.
        symbol = token.partition("|")[0]
        if genes or (symbol not in _index("symbol") and symbol not in _index("previous")):
            return namespace, identifier, genes
        token = symbol
    genes = _genes_named(token)
    # A name that several genes have had names none of them.
    return "symbol", token, genes if len(genes) == 1 else ()


def _genes_named(symbol: str) -> tuple[int, ...]:
    """By approved symbol, or else previous symbol, or else alias; or what a spreadsheet has turned into a date."""
    if genes := _index("symbol").get(symbol):
        return genes
    if date := _DATE.fullmatch(symbol):
        month = (date["month"] or date["month_first"] or _MONTHS[int(date["month_number"]) % 13])[:3]
        number = int(date["day"] or date["day_last"] or date["day_number"])
        names = [f"{stem}{number}" for stem in _MONTH_STEMS.get(month, ())]
        return tuple({row for name in names for row in _index("symbol").get(name) or _index("previous").get(name, ())})
    return _index("previous").get(symbol) or _index("alias").get(symbol, ())


def _tokens(label: str) -> list[str]:
    """The identifiers in a label: those of a ``;`` group, or the genes before the ``|`` of ``AKT1 AKT2|Akt_pS473``."""
    label = label.partition(" [")[0] if label.endswith("]") else label
    if "|" in label and ";" not in label and not _IDENTIFIER.fullmatch(label.upper()):
        return label.partition("|")[0].split()
    return [token for token in map(str.strip, label.replace("///", ";").split(";")) if token]


def why_unmatched(label: str) -> str:
    """Why a row reached no pathway."""
    tokens = [(token, *_recognise(token)) for token in _tokens(label.upper())]
    if any(rows or namespace != "symbol" for _, namespace, _, rows in tokens):
        return "in no pathway"
    candidates = sorted({_column("symbol")[row] for token, *_ in tokens for row in _genes_named(token)})
    return f"ambiguous: {' or '.join(candidates)}" if candidates else UNKNOWN


def keys_of(ids: pd.Series, namespace: str | None = None) -> pd.Series:
    """Molecule keys for a source's identifiers. A human symbol becomes its Entrez id, and an isoform its protein."""

    def key(token: str) -> str:
        if namespace not in (None, "symbol", "uniprot", "entrez", "ensembl"):
            return molecule_key(namespace, token.removeprefix("CHEBI:"))
        kind, identifier, rows = _recognise(token)
        if kind == "symbol" and (entrez := _gene(*rows).entrez):
            return molecule_key("entrez", entrez[0])
        return molecule_key(kind if kind != "symbol" else namespace or kind, identifier)

    return ids.map({token: key(token.strip().upper()) for token in ids.unique()})


def describe_feature(label: str, namespaces: Sequence[str]) -> Feature:
    """What a row's label stands for in a source that annotates ``namespaces``.

    Each member of a ``;`` group is translated into the first gene namespace that the source has, so that the
    accession, symbol and Entrez id of a gene reach the same annotations.
    """
    members = [_member(token, namespaces) for token in _tokens(label)]
    if len(members) == 1:
        symbols, molecules, aliases = members[0]
    else:
        symbols, molecules, aliases = (
            tuple(dict.fromkeys(chain(*(each[part] for each in members)))) for part in range(3)
        )
    qualifier = "".join(label.partition(" [")[1:]) if label.endswith("]") else ""
    return Feature(
        label,
        _group_name(symbols) + qualifier if symbols else label,
        tuple(sorted(molecules)),
        (label.lower(), *aliases),
    )


def _member(token: str, namespaces: Sequence[str]) -> tuple[tuple[str, ...], ...]:
    """The symbols, molecule keys and lower-case aliases of one identifier."""
    namespace, identifier, rows = _recognise(token.upper())
    gene = _gene(*rows)
    for field in (*GENE_NAMESPACES, namespace):
        if field in namespaces and (values := (identifier,) if field == namespace else getattr(gene, field)):
            break
    else:
        # Ensembl takes the ids of fly, worm and yeast genes from their own databases.
        field, values = "ensembl", (identifier,) * ("ensembl" in namespaces)
    aliases = "\0".join(chain((token, identifier), *gene)).lower().split("\0")
    return gene.symbol, tuple([molecule_key(field, value) for value in values]), tuple(aliases)


def _group_name(symbols: tuple[str, ...]) -> str:
    return ";".join(symbols) if len(symbols) <= 3 else f"{symbols[0]} and {len(symbols) - 1} more"


def describe_molecule(namespace: str, identifier: str) -> Molecule:
    """A molecule with the other identifiers of its genes."""
    gene = _gene(*_index(namespace).get(identifier, ()))
    own = {namespace: (identifier,)} if namespace in GENE_NAMESPACES else {}
    return Molecule(namespace, identifier, *gene._replace(**own))


def human_share(labels: Sequence[str]) -> float:
    """The share of labels that name a human gene."""
    some = labels[:: max(1, len(labels) // 200)]
    return sum(any(_recognise(token)[2] for token in _tokens(label.upper())) for label in some) / max(len(some), 1)


def recognised(labels: Sequence[str]) -> float:
    """The share of labels that name a gene. Aliases and numbers count for little: samples are named like them."""
    some = [(_tokens(label.upper()) or [""])[0] for label in labels[:: max(1, len(labels) // 200)]]
    plain = [
        token for token in some if token in _index("symbol") or (not token.isdigit() and _IDENTIFIER.fullmatch(token))
    ]
    return (len(plain) + 0.29 * sum(token.isdigit() for token in some)) / len(some)
