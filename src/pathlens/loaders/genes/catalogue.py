"""The shipped tables of genes: HGNC's of human ones, and HCOP's of their orthologues in mouse and rat."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

GENES = Path(__file__).parents[1] / "data" / "genes.parquet"
ORTHOLOGUES = GENES.with_name("orthologues.parquet")

Rows = tuple[int, ...]
"""Of the table of human genes."""


class Gene(NamedTuple):
    symbol: tuple[str, ...]
    uniprot: tuple[str, ...]
    entrez: tuple[str, ...]
    ensembl: tuple[str, ...]


@cache
def column(field: str, table: Path = GENES) -> list[str]:
    """Several values in a cell are joined by ``;``."""
    from pyarrow.parquet import ParquetFile  # Short commands do without it.

    return ParquetFile(table).read([field])[0].to_pylist()


@cache
def index(field: str) -> dict[str, Rows]:
    """The human genes that have each upper-case value."""
    rows: dict[str, Rows] = {}
    if field in (*Gene._fields, "previous", "alias"):
        for row, names in enumerate(column(field)):
            for name in set(names.upper().split(";")) if names else ():
                rows[name] = (*rows.get(name, ()), row)
    return rows


@cache
def gene(*rows: int) -> Gene:
    """The identifiers of one gene, or of the several that encode one protein."""
    cells = (";".join([column(field)[row] for row in rows]).split(";") for field in Gene._fields)
    return Gene._make(tuple(dict.fromkeys(filter(None, values))) for values in cells)


@cache
def _rodent_index(field: str) -> dict[str, int]:
    """The first row with each value. The mouse's stands before the rat's."""
    values = column(field, ORTHOLOGUES)
    return dict(zip(map(str.upper, reversed(values)), reversed(range(len(values))), strict=True))


def orthologues(namespace: str, identifier: str) -> tuple[Rows, str]:
    """The human genes of a mouse's or rat's upper-case identifier, and its own symbol."""
    row = (
        _rodent_index(namespace).get(identifier)
        if identifier and namespace in ("symbol", "entrez", "ensembl")
        else None
    )
    if row is None:
        return (), ""
    human = column("human", ORTHOLOGUES)[row].upper().split(";")
    return tuple(index("symbol")[symbol][0] for symbol in human), column("symbol", ORTHOLOGUES)[row]


@cache
def rodent_identifiers() -> dict[str, set[str]]:
    """For the mouse and then the rat, the upper-case identifiers of its genes that have orthologues."""
    owned: dict[str, set[str]] = {}
    for species, *ids in zip(
        *(column(each, ORTHOLOGUES) for each in ("species", "symbol", "entrez", "ensembl")), strict=True
    ):
        owned.setdefault(species, set()).update(map(str.upper, ids))
    return dict(sorted(owned.items()))
