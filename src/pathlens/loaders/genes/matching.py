"""From the text of a label to the genes that it names."""

import re
from typing import NamedTuple

from pathlens.loaders.genes.catalogue import Rows, gene, index, orthologues
from pathlens.loaders.genes.dates import symbols_of_date

_ACCESSION = r"[OPQ]\d[A-Z0-9]{3}\d|[A-NR-Z]\d(?:[A-Z][A-Z0-9]{2}\d){1,2}"
_IDENTIFIER = re.compile(
    rf"(?:(?:SP|TR)\|)?(?P<uniprot>{_ACCESSION})(?:-\d+|-PRO_\d+)?(?:\|\w+_\w+)?"
    r"|(?P<entrez>\d+)(?:\.0)?"
    r"|(?P<ensembl>ENS[A-Z]*\d{11})(?:\.\d+)?"
    r"|CHEBI:(?P<chebi>\d+)"
    r"|(?P<mirbase>MI(?:MAT)?\d{7})"
)
_STABLE = re.compile(rf"(?<![A-Z0-9])(ENS[A-Z]*\d{{11}}|{_ACCESSION})(?![A-Z0-9])", re.IGNORECASE)
_JOINT = re.compile(r"[\s_|:,/()]+|--|\.+(?=\d+\.?$)|[.-](?=(?:ENS[A-Z]*\d{11}|p?[STYK]\d+[sty]?$))")
_SITE = re.compile(r"(?:P?(?:[STYK]|SER|THR|TYR|LYS)\d+[STY]?)+", re.IGNORECASE)
_PEPTIDE = re.compile(r"[AC-IK-NP-TVWY]{7,}")
_FILLER = re.compile(r"\?|NA|M\d|CHR\w\w?|(?:MSTRG|STRG|XLOC|[NX][MRP]|HGNC|ENS[A-Z]*|ILMN)?[\d.]*", re.IGNORECASE)
"""Parts that may stand beside a symbol. Other words make it the name of something else, as in KRAS_status."""
_DECOY = re.compile(r"(?:REV|REVERSE|DECOY|XXX|CON|CONT|CONTAM)[_|]", re.IGNORECASE)


class Match(NamedTuple):
    """One identifier, bare and in upper case, with its human genes; and a mouse's or rat's own symbol for it."""

    token: str
    namespace: str
    identifier: str
    rows: Rows
    rodent: str = ""

    @property
    def is_current(self) -> bool:
        """Whether it is a gene's symbol of today. Old ones, such as RP11, also begin the names of much else."""
        of_rodent = self.rodent == self.token and len(self.token) > 1  # The mouse has a gene named "a".
        return self.namespace == "symbol" and (self.identifier in index("symbol") or of_rodent)


def recognise(token: str) -> Match:
    """A single identifier. A name that several genes have had names none of them."""
    upper = token.upper()
    if (shaped := _IDENTIFIER.fullmatch(upper)) and (namespace := shaped.lastgroup):
        identifier = shaped[namespace]
        if rows := index(namespace).get(identifier):
            return Match(token, namespace, identifier, rows)
        # Symbols such as P2RY12 are shaped like accessions.
        if namespace != "uniprot" or not (upper in index("symbol") or upper in index("previous")):
            rows, rodent = ((), "") if identifier.startswith("ENSG") else orthologues(namespace, identifier)
            dated = genes_named(identifier) if namespace == "entrez" else ()
            return Match(token, namespace, identifier, rows or _only(dated), rodent)
    rows = index("symbol").get(upper, ())
    # Mouse and rat write their symbols as Cd14, and give some of them to another gene than humans do.
    if token != upper and not (rows and gene(*rows).symbol == (token,)):
        through, rodent = orthologues("symbol", upper)
        if rodent == token:
            return Match(token, "symbol", upper, through, rodent)
    if rows := rows or genes_named(upper):
        return Match(token, "symbol", upper, _only(rows))
    return Match(token, "symbol", upper, *orthologues("symbol", upper))


def _only(rows: Rows) -> Rows:
    return rows if len(rows) == 1 else ()


def genes_named(symbol: str) -> Rows:
    """By approved symbol, or else previous symbol, or else alias; or what a spreadsheet has turned into a date."""
    if rows := index("symbol").get(symbol):
        return rows
    if names := symbols_of_date(symbol):
        return tuple({row for name in names for row in index("symbol").get(name) or index("previous").get(name, ())})
    return () if symbol.isdecimal() else index("previous").get(symbol) or index("alias").get(symbol, ())


def read_label(label: str) -> tuple[list[Match], str]:
    """The identifiers in a label, which may be a ``;`` group; and the site or peptide that it names, if any."""
    label, _, site = label[:-1].partition(" [") if label.endswith("]") and " [" in label else (label, "", "")
    matches: list[Match] = []
    for token in filter(None, map(str.strip, label.replace("///", ";").split(";"))):
        whole = recognise(token)
        if whole.rows or whole.namespace != "symbol" or genes_named(whole.identifier) or _DECOY.match(token):
            matches.append(whole)
        elif respelled := _respelled(token):
            matches.append(respelled)
        else:
            joined, own_site = _joined(token)
            matches, site = matches + (joined or [whole]), site or own_site
    return matches, site


def _respelled(token: str) -> Match | None:
    """What R's make.names turned into HLA.A, X929 or X2.Sep."""
    bare = re.sub(r"^X(?=\d)", "", token)
    if (spelled := re.sub(r"[._]", "-", bare)) == token:
        return None
    match = recognise(spelled)
    # R names columns without a header X1, X2 and so on.
    sure = match.is_current or (bare != token and len(bare) > 2) or match.identifier in index("previous")
    return match if match.rows and sure else None


def _joined(token: str) -> tuple[list[Match], str]:
    """Of several parts, accessions and Ensembl ids come first, then a number that has that name, then symbols."""
    parts = list(filter(None, _JOINT.split(token)))
    sites = [part for part in parts[1:] if _SITE.fullmatch(part)]
    stable = [match for match in map(recognise, _STABLE.findall(token)) if match.namespace != "symbol"]
    others = [
        recognise(part)
        for part in parts
        if (part not in sites and not _STABLE.match(part)) or part.upper() in index("symbol")
    ]
    if known := [match for match in stable if match.rows]:
        peptides = [each.token for each in others if _PEPTIDE.fullmatch(each.token) and not each.rows]
        return [match for match in known if match.namespace == known[0].namespace], "_".join(sites or peptides)
    names = [each for each in others if each.namespace == "symbol" and not _FILLER.fullmatch(each.token)]
    numbers = [each for each in others if each.namespace == "entrez" and each.rows]
    symbols = [each for each in names if each.is_current]
    # TCGA writes SYMBOL|Entrez, with symbols that no gene has any more.
    chosen = [each for each in numbers if any(_has_name(each, name) for name in names)] or (
        numbers if re.fullmatch(r"[^|]*\|\d+", token) and not symbols else []
    )
    if not chosen and "|" in token and not token[0].isdecimal():
        # An antibody follows its genes, as in AKT1 AKT2|Akt_pS473; a symbol follows an assembler's id.
        before = list(map(recognise, token.partition("|")[0].split()))
        if any(each.rows for each in before):
            return before, ""
    if not chosen and (stable or len(symbols) == len(names)):
        chosen = symbols
    if not chosen and len(names) == 1 and names[0].rows and (stable or sites or "|" in token):
        chosen = names
    # An accession of another species may be in that species' own source.
    return chosen + stable[:1] * (not chosen or bool(chosen[0].rodent)), "_".join(sites)


def _has_name(number: Match, name: Match) -> bool:
    had = (index(field).get(name.identifier, ()) for field in ("symbol", "previous", "alias"))
    return any(number.rows[0] in rows for rows in (name.rows, *had))
