"""Mouse and rat accessions reach no orthologue, so their labels take the symbol that stands beside them."""

import re

from pathlens.loaders.genes.identifiers import human_share
from pathlens.loaders.genes.species import rodents
from pathlens.loaders.tables.table import MISSING, Table
from pathlens.progress import note

_GENES = ("genes", "gene names", "gene", "pg.genes", "gene symbol", "gene name", "symbol")
_ACCESSION = re.compile(r"^([A-Z]\d[A-Z\d]{4,8}(?:-\d+)?)(?=$|[;_])", re.IGNORECASE)
_JOINED = re.compile(r"^([A-Z]\d[A-Z\d]{4,8}(?:-\d+)?)\|[^;_\s]+", re.IGNORECASE)


def with_rodent_symbols(table: Table, ids: int) -> Table:
    """``P10810`` becomes ``P10810|Cd14``. In a group, the first accession takes the first symbol."""
    genes, some = table.first_of(*_GENES), table.some(ids)
    if genes is None or genes == ids or 2 * sum(bool(_ACCESSION.match(label)) for label in some) < len(some):
        return table
    if human_share(some) > 0.2 or not rodents(table.some(genes)):
        return table
    note(f"{table.origin}: its accessions are not human, so each takes its symbol from {table.header[genes]!r}.")
    pairs = list(zip(table.text(ids), table.text(genes), strict=True))
    joined = {pair: _joined(*pair) for pair in set(pairs)}
    columns = [*table.columns[:ids], [joined[pair] for pair in pairs], *table.columns[ids + 1 :]]
    return table.with_text(table.header, columns)


def _joined(label: str, genes: str) -> str:
    symbol = re.split(r"[;,\s]", genes)[0]
    return label if symbol.lower() in MISSING else _ACCESSION.sub(lambda match: f"{match[1]}|{symbol}", label)


def without_symbol(label: str) -> str:
    """The label as its file has it."""
    return _JOINED.sub(r"\1", label)
