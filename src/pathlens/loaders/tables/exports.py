"""How proteomics tools lay out their tables. Column names are matched without regard to case."""

import re
from dataclasses import dataclass
from typing import Literal

from pathlens.loaders.tables.table import Table, canonical


@dataclass(frozen=True)
class Export:
    """Where there are several candidates, the first that the table has is taken.

    ``mark`` is a pattern that some column must match. ``wide`` are patterns of quantity columns, whose group is the
    sample. A long table has one of ``samples`` and one of ``values``. ``flags`` are (column, pattern, why) for rows to
    drop; the column ``""`` is the identifiers'. ``controls`` are (column, pattern) for samples to drop.
    """

    name: str
    mark: str
    ids: tuple[str, ...]
    wide: tuple[str, ...] = ()
    samples: tuple[str, ...] = ()
    values: tuple[str, ...] = ()
    q_values: tuple[str, ...] = ()
    flags: tuple[tuple[str, str, str], ...] = ()
    controls: tuple[tuple[str, str], ...] = ()
    qualifiers: tuple[str, ...] = ()
    scale: Literal["auto", "linear", "log"] = "auto"


_ID_FLAGS = (("", r"(rev_|decoy_|reverse_).*", "a decoy"), ("", r"(con__|cont_|contam_|crap-).*", "a contaminant"))
_DIANN_FACTS = (
    r"protein\.|genes$|first\.protein|n\.(all\.|proteotypic\.)?sequences|proteotypic|stripped|modified|precursor"
)

EXPORTS = {
    "diann": Export(
        "DIA-NN",
        r"protein\.group|n\.proteotypic\.sequences",
        ("protein.group", "genes"),
        wide=(rf"((?!{_DIANN_FACTS}).+)",),
        samples=("run", "file.name"),
        values=("pg.maxlfq", "pg.normalised", "pg.quantity"),
        q_values=("global.pg.q.value", "pg.q.value"),
        flags=(*_ID_FLAGS, ("decoy", "1", "a decoy")),
        qualifiers=("precursor.id",),
    ),
    "maxquant": Export(
        "MaxQuant",
        r"(majority )?protein ids",
        ("majority protein ids", "protein ids"),
        wide=(
            r"lfq intensity (.+)",
            r"reporter intensity corrected (\d+ .+)",
            r"reporter intensity corrected (\d+)",
            r"intensity (.+)",
        ),
        flags=(
            ("reverse", r"\+", "a decoy"),
            ("decoy", r"\+", "a decoy"),
            ("potential contaminant", r"\+", "a contaminant"),
            ("contaminant", r"\+", "a contaminant"),
            ("only identified by site", r"\+", "only identified by site"),
            *_ID_FLAGS,
        ),
    ),
    "fragpipe": Export(
        "FragPipe",
        r"protein probability|top peptide probability",
        ("protein id", "protein"),
        wide=(
            r"(.+) maxlfq intensity",
            r"(.+) maxlfq razor intensity",
            r"(.+) razor intensity",
            r"(.+?)(?<! unique)(?<! total)(?<! maxlfq) intensity",
        ),
        flags=tuple(("protein", pattern, why) for _, pattern, why in _ID_FLAGS),
    ),
    "fragpipe tmt": Export(
        "FragPipe's TMT-Integrator",
        r"referenceintensity",
        ("index",),
        wide=(r"((?!(index|numberpsm|gene|protein|proteinid|maxpepprob|referenceintensity|protein length)$).+)",),
        flags=_ID_FLAGS,
        scale="log",
    ),
    "spectronaut": Export(
        "Spectronaut",
        r"pg\.protein(groups|accessions)|pg\.genes",
        ("pg.proteingroups", "pg.proteinaccessions", "pg.uniprotids", "pg.genes"),
        wide=tuple(
            rf"(?:\[\d+\] )?(.+)\.pg\.{name}" for name in ("quantity", "ms2quantity", "ms1quantity", "log2quantity")
        ),
        samples=("r.filename", "r.label"),
        values=("pg.quantity", "pg.ms2quantity", "pg.log2quantity"),
        q_values=("pg.qvalue",),
        flags=(*_ID_FLAGS, ("eg.isdecoy", "true", "a decoy")),
    ),
    "discoverer": Export(
        "Proteome Discoverer",
        r"abundances? ?[(:]?( ?normali[sz]ed\)?:?)? f\d+.*",
        ("accession",),
        wide=(r"abundances \(?normali[sz]ed\)?:? (.+)", r"abundance:? (f\d+.*)"),
        flags=(
            ("contaminant", "true", "a contaminant"),
            ("master", "none|ismasterproteincandidate|master protein candidate|.*rejected", "not a master protein"),
        ),
    ),
    "olink": Export(
        "Olink",
        r"olinkid",
        ("uniprot", "assay"),
        samples=("sampleid",),
        values=("npx", "pcnormalizednpx"),
        flags=(("assaytype", ".*ctrl", "a control assay"), ("assay", ".* control( \\d)?", "a control assay")),
        controls=(
            ("sampleid", "(control_sample|neg_ctrl|plate_ctrl|ipc).*"),
            ("sampletype", ".*control"),
            ("sample_type", ".*control"),
        ),
        qualifiers=("olinkid",),
        scale="log",
    ),
}

LONG = Export(
    "a long table",
    "",
    (
        "uniprot",
        "accession",
        "protein",
        "protein_id",
        "gene",
        "gene_id",
        "gene_name",
        "symbol",
        "feature",
        "analyte",
        "id",
    ),
    samples=("sample", "sample_id", "sampleid", "sample id", "sample_name", "run", "patient", "subject"),
    values=("value", "intensity", "abundance", "expression", "quantity", "count", "counts", "tpm", "fpkm"),
)


def recognise_export(table: Table, layout: str) -> Export | None:
    """The layout asked for, or the one that the header shows; ``None`` for a plain wide table."""
    if layout != "auto":
        return LONG if layout == "long" else EXPORTS.get(layout)
    names = [canonical(name) for name in table.header[:300]]
    for export in EXPORTS.values():
        marked = table.first_of(*export.ids) is not None and any(re.fullmatch(export.mark, name) for name in names)
        wide = (re.fullmatch(pattern, canonical(name)) for pattern in export.wide for name in table.header)
        if marked and (is_long(table, export) or any(wide)):
            return export
    return LONG if is_long(table, LONG) and table.first_of(*LONG.ids) is not None else None


def is_long(table: Table, export: Export) -> bool:
    return table.first_of(*export.samples) is not None and table.first_of(*export.values) is not None
