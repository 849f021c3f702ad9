"""What the labels of input rows and the identifiers of a source stand for, as keys of molecules."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import chain
from statistics import fmean

import pandas as pd

from pathlens.errors import InputError
from pathlens.loaders.genes.catalogue import GENES as GENES, column, gene, index
from pathlens.loaders.genes.matching import Match, genes_named, read_label, recognise
from pathlens.values.knowledge import Feature, Molecule, molecule_key

UNKNOWN = "unknown identifier"
GENE_NAMESPACES = ("uniprot", "entrez", "ensembl")
"""In the order in which a source's annotations are preferred."""
FORMATTED_NUMBER = re.compile(r"\d{1,3}(?:[,. ]\d{3})+|\d(?:[.,]\d+)?[eE]\+\d+")


def why_unmatched(label: str) -> str:
    """Why a row reached no pathway."""
    matches, _ = read_label(label)
    if any(match.rows for match in matches):
        return "in no pathway"
    if candidates := sorted({gene(row).symbol[0] for match in matches for row in genes_named(match.identifier)}):
        return f"ambiguous: {' or '.join(candidates)}"
    return "in no pathway" if any(match.namespace != "symbol" for match in matches) else UNKNOWN


def kind_of(text: str) -> str | None:
    """The namespace of an accession, a number or a gene's symbol of today."""
    match = recognise(text)
    return match.namespace if match.namespace != "symbol" or match.is_current else None


def keys_of(ids: pd.Series, namespace: str | None = None) -> pd.Series:
    """Molecule keys for a source's identifiers. A symbol becomes its human gene's Entrez id, an isoform its protein."""

    def key(token: str) -> str:
        if namespace not in (None, "symbol", *GENE_NAMESPACES):
            return molecule_key(namespace, token.upper().removeprefix("CHEBI:"))
        if FORMATTED_NUMBER.fullmatch(token):
            raise InputError(f"The identifier {token!r} was formatted as a number. Save the file with plain digits.")
        match = recognise(token)
        if match.namespace == "symbol" and not match.rows and len(found := read_label(token)[0]) == 1:
            (match,) = found
        if match.namespace == "symbol" and (entrez := gene(*match.rows).entrez):
            return molecule_key("entrez", entrez[0])
        return molecule_key(match.namespace if match.namespace != "symbol" else namespace or "symbol", match.identifier)

    return ids.map(
        {token: key(unicodedata.normalize("NFKC", token).strip().removesuffix(".")) for token in ids.unique()}
    )


def describe_feature(label: str, namespaces: Sequence[str]) -> Feature:
    """What a row's label stands for in a source that annotates ``namespaces``.

    Each member of a ``;`` group is translated into the first gene namespace that the source has, so that the
    accession, symbol and Entrez id of a gene reach the same annotations.
    """
    matches, site = read_label(label)
    members = [_member(match, namespaces) for match in matches]
    if len(members) == 1:
        symbols, molecules, aliases = members[0]
    else:
        symbols, molecules, aliases = (
            tuple(dict.fromkeys(chain(*(each[part] for each in members)))) for part in range(3)
        )
    name = _group_name(symbols) + (f" [{site}]" if site else "") if symbols else label
    return Feature(label, name, tuple(sorted(molecules)), (label.lower(), *aliases))


def _member(match: Match, namespaces: Sequence[str]) -> tuple[tuple[str, ...], ...]:
    """The symbols, molecule keys and lower-case aliases of one identifier."""
    token, namespace, identifier, rows, rodent = match
    human, own = gene(*rows), []
    if rows and namespace != "symbol" and identifier not in getattr(human, namespace):
        # The id of a rodent's gene, or a number that may be a date: a source of another species has it as it is.
        own = [molecule_key(namespace, identifier)] * (namespace in namespaces)
        human, namespace = gene() if own and not rodent else human, ""
    for field in (*GENE_NAMESPACES, namespace):
        if field in namespaces and (values := (identifier,) if field == namespace else getattr(human, field)):
            break
    else:
        # Ensembl takes the ids of fly, worm and yeast genes from their own databases.
        field, values = "ensembl", (identifier,) * ("ensembl" in namespaces and not own)
    aliases = "\0".join(chain((token, identifier), (rodent,) if rodent else (), *human)).lower().split("\0")
    keys = [molecule_key(field, value) for value in values] + own
    return (rodent,) if rodent else human.symbol, tuple(keys), tuple(aliases)


def _group_name(symbols: tuple[str, ...]) -> str:
    return ";".join(symbols) if len(symbols) <= 3 else f"{symbols[0]} and {len(symbols) - 1} more"


def describe_molecule(namespace: str, identifier: str) -> Molecule:
    """A molecule with the other identifiers of its genes."""
    own = {namespace: (identifier,)} if namespace in GENE_NAMESPACES else {}
    return Molecule(namespace, identifier, *gene(*index(namespace).get(identifier, ()))._replace(**own))


def band_of(feature: Feature) -> str:
    """The human chromosome band of a row's first gene, such as 9p21; or an empty string."""
    namespace, _, identifier = next(iter(feature.molecules), "").partition(":")
    return next((column("band")[row] for row in index(namespace).get(identifier.upper(), ())), "")


def sample_of(labels: Sequence[str], count: int = 200) -> Sequence[str]:
    """About so many labels, evenly spread."""
    return labels[:: max(1, len(labels) // count)]


def human_share(labels: Sequence[str]) -> float:
    """The share of labels that name a human gene, or an orthologue of one."""
    return fmean([any(match.rows for match in read_label(label)[0]) for label in sample_of(labels)] or [0])


def recognised(labels: Sequence[str]) -> float:
    """The share of labels that name a gene. Aliases and numbers count for little: samples are named like them."""

    def worth(label: str) -> float:
        matches, site = read_label(label)
        if not matches:
            return 0
        token, namespace = matches[0][:2]
        if namespace != "symbol":
            return 0.29 if namespace == "entrez" and not any(map(str.isalpha, label.removeprefix("X"))) else 1
        # C3_1 and C3_2 are replicates more often than they are rows of a gene.
        numbered = len(token) < 4 and not site and label.rstrip("0123456789")[:-1] == token
        return matches[0].is_current * (0.29 if numbered else 1)

    return fmean(map(worth, sample_of(labels)))
