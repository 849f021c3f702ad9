"""How a matrix and its sheet are read. Each option overrides something that pathlens otherwise decides and says."""

from dataclasses import dataclass
from typing import Literal

from pathlens.values.options import Topic

Layout = Literal["auto", "wide", "long", "diann", "maxquant", "fragpipe", "spectronaut", "discoverer", "olink"]


@dataclass(frozen=True, kw_only=True)
class Reading:
    layout: Layout = Topic.READING("auto", "The tool that wrote the matrix, or a plain wide or long table.")
    quantity: str | None = Topic.READING(None, "The quantity to take, such as 'iBAQ'; in a long table, its column.")
    id_column: str | None = Topic.READING(None, "The matrix's column of identifiers.")
    sample_column: str | None = Topic.READING(None, "The column of sample names, in the sheet or in a long matrix.")
    rows: Literal["auto", "features", "samples"] = Topic.READING("auto", "What the rows of a wide matrix are.")
    zeros: Literal["auto", "missing"] = Topic.READING("auto", "'missing' also takes zeros on a log scale as gaps.")
    decimal: Literal["auto", "point", "comma"] = Topic.READING(
        "auto", "The decimal mark, where numbers such as 1,234 or 1.234 leave it in doubt."
    )
    keep_flagged: bool = Topic.READING(False, "Keep decoys, contaminants and control wells.")
    duplicates: Literal["mean", "median", "sum", "max"] = Topic.READING("mean", "How rows with one label are merged.")
    worksheet: str | None = Topic.READING(None, "The worksheet to read, in a workbook that has one of that name.")
