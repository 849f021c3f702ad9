"""How proteomics tools lay out their tables. Column names are matched without regard to case or punctuation."""

import re
from dataclasses import dataclass
from functools import cache

from pathlens.errors import InputError
from pathlens.loaders.tables.axes import has_named_rows
from pathlens.loaders.tables.table import Table
from pathlens.values.reading import Reading


@dataclass(frozen=True)
class Export:
    """Where there are several candidates, the first that the table has is taken.

    ``mark`` is a pattern that some column must match. ``wide`` are patterns of quantity columns, whose group is the
    sample; they come after the column ``last_fact``. A long table has one of ``samples`` and one of ``values``.
    ``q_values`` are (column, the highest allowed). ``flags`` are (column, pattern, why) for rows to drop; the column
    ``""`` is the identifiers'. ``controls`` are (column, pattern) for samples to drop, and ``warnings`` are (column,
    what it warns of) for rows to keep and name.
    """

    name: str
    mark: str
    ids: tuple[str, ...]
    wide: tuple[str, ...] = ()
    last_fact: str | None = None
    samples: tuple[str, ...] = ()
    values: tuple[str, ...] = ()
    q_values: tuple[tuple[str, float], ...] = ()
    flags: tuple[tuple[str, str, str], ...] = ()
    controls: tuple[tuple[str, str], ...] = ()
    warnings: tuple[tuple[str, str], ...] = ()
    qualifiers: tuple[str, ...] = ()


@cache
def header_pattern(pattern: str) -> re.Pattern[str]:
    """A space stands for any one mark, since R writes ``LFQ.intensity.A`` and others ``lfq_intensity_a``."""
    return re.compile(pattern.replace(" ", r"[\W_]"), re.IGNORECASE)


RUN_NUMBER = r"(?:x?\W\d+\W\W)?"
"""Spectronaut's ``[1] ``, which R makes ``X.1..``."""
_ID_FLAGS = (("", r"(rev_|decoy_|reverse_).*", "a decoy"), ("", r"(con__|cont_|contam_|crap-).*", "a contaminant"))
_DIANN_FACTS = r"protein |genes$|first protein|n (all |proteotypic )?sequences|proteotypic|stripped|modified|precursor"
_TMT_FACTS = r"(index|numberpsm|gene|protein( ?id| length)?|start|end|maxpepprob|spectrum number|referenceintensity)$"
_OLINK_QC = (("qc warning", "sample"), ("sample qc", "sample"), ("assay warning", "label"), ("assay qc", "label"))

EXPORTS = {
    "diann": Export(
        "DIA-NN",
        r"protein[._]group|n proteotypic sequences|(pg|genes) maxlfq",
        ("protein.group", "genes", "protein.ids"),
        wide=(rf"((?!{_DIANN_FACTS}).+)",),
        samples=("run", "file.name"),
        values=("pg.maxlfq", "pg.normalised", "pg.quantity", "genes.maxlfq", "genes.maxlfq.unique"),
        q_values=(("global.pg.q.value", 0.01), ("lib.pg.q.value", 0.01), ("pg.q.value", 0.01)),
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
            r"ratio h l normalized (.+)",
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
        r"referenceintensity|numberpsm|maxpepprob",
        ("index",),
        wide=(rf"((?!{_TMT_FACTS}|refint_).+)",),
        last_fact="referenceintensity",
        flags=_ID_FLAGS,
    ),
    "spectronaut": Export(
        "Spectronaut",
        r"pg (proteingroups|proteinaccessions|uniprotids|genes)",
        ("pg.proteingroups", "pg.proteinaccessions", "pg.uniprotids", "pg.genes"),
        wide=tuple(
            rf"{RUN_NUMBER}(.+) pg {name}" for name in ("quantity", "ms2quantity", "ms1quantity", "log2quantity")
        ),
        samples=("r.filename", "r.label"),
        values=("pg.quantity", "pg.ms2quantity", "pg.log2quantity"),
        q_values=(("pg.qvalue", 0.01), ("pg.qvalue (run-wise)", 0.05)),
        flags=(*_ID_FLAGS, ("eg.isdecoy", "true", "a decoy")),
    ),
    "discoverer": Export(
        "Proteome Discoverer",
        r"abundances? +(normali[sz]ed +)?f\d+.*",
        ("accession",),
        wide=(r"abundances +normali[sz]ed +(.+)", r"abundance +(f\d+.*)"),
        flags=(
            ("contaminant", "true", "a contaminant"),
            ("master", "none|ismasterproteincandidate|master protein candidate|.*rejected", "not a master protein"),
        ),
    ),
    "olink": Export(
        "Olink",
        r"olink ?id|(pcnormalized)?npx",
        ("uniprot", "uniprot id", "assay", "protein", "gene"),
        samples=("sample id", "sample", "sample name"),
        values=("npx", "pcnormalizednpx", "quantified value"),
        flags=(
            ("assaytype", ".*ctrl", "a control assay"),
            ("assay", r".* (control|ctrl)( \d)?", "a control assay"),
            ("normalization", "excluded", "failed by Olink's QC"),
            *((name, "(manual_)?fail(ed)?|excluded", "failed by Olink's QC") for name, _ in _OLINK_QC),
        ),
        controls=(
            ("sample id", r"(control.sample|(neg|plate).ctrl|(negative|plate|sample).control|ipc).*"),
            ("sample type", ".*control"),
        ),
        warnings=_OLINK_QC,
        qualifiers=("olinkid",),
    ),
}

LONG = Export(
    "a long table",
    "",
    (
        *(
            "uniprot",
            "uniprot id",
            "accession",
            "protein",
            "protein id",
            "protein ids",
            "protein group",
            "protein name",
        ),
        *("gene", "gene id", "genes", "gene name", "gene symbol", "symbol", "hugo symbol", "ensembl gene id"),
        *("feature", "feature id", "analyte", "assay", "id", "var1"),
    ),
    samples=(
        *("sample", "sample id", "sample name", "original run", "run", "raw file", "patient", "subject"),
        *("variable", "name", "var2"),
    ),
    values=(
        *("value", "intensity", "lfq intensity", "log intensities", "abundance", "expression", "quantity"),
        *("count", "counts", "tpm", "fpkm"),
    ),
)
"""With the names that MSstats gives, and R's and pandas's ways to make a table long."""


def recognise_export(table: Table, layout: str) -> Export | None:
    """The layout asked for, or the one that the header shows; ``None`` for a plain wide table."""
    if layout != "auto":
        return LONG if layout == "long" else EXPORTS.get(layout)
    for export in EXPORTS.values():
        marked = _has(table.header[:300], export.mark) and table.first_of(*export.ids) is not None
        if marked and (is_long(table, export) or any(_has(table.header, pattern) for pattern in export.wide)):
            return export
    ids, samples = table.first_of(*LONG.ids), table.first_of(*LONG.samples)
    if ids is None or samples is None:
        return None
    # A wide table may have columns of these names too, but there they do not repeat.
    repeats = [3 * table.series(index).nunique() <= 2 * table.height for index in (ids, samples)]
    if is_long(table, LONG):
        return LONG if any(repeats) or len(table.header) == 3 else None
    return LONG if all(repeats) and not has_named_rows(table) else None


def _has(header: tuple[str, ...], pattern: str) -> bool:
    return any(map(header_pattern(pattern).fullmatch, header))


def is_long(table: Table, export: Export) -> bool:
    return table.first_of(*export.values) is not None


def refuse_unfit(table: Table, export: Export | None, reading: Reading) -> None:
    """Files that would pass for a matrix, and be misread."""
    if table.first_of("tumor sample barcode") is not None and table.first_of("hugo symbol") is not None:
        raise InputError(
            f"{table.origin} is a MAF file, which lists mutations. pathlens needs a number for each gene and sample: "
            "make such a table first, as maftools' mutCountMatrix does."
        )
    if export is EXPORTS["maxquant"] and not reading.quantity and _is_silac(table.header):
        raise InputError(
            f"{table.origin} is a SILAC experiment, whose light and heavy channels are not samples. Name what is to be "
            "compared, as in --quantity 'Ratio H/L normalized' --scale linear, or --quantity 'Intensity L'."
        )
    channel = table.first_of("channel") if export is EXPORTS["diann"] else None
    if channel is not None and len(set(table.series(channel).unique()) - {""}) > 1:
        raise InputError(
            f"{table.origin} is multiplexed (plexDIA or SILAC): each run has several values of 'Channel'. Keep one "
            "channel; or, in place of 'Channel', give each run and channel a sample name of its own in 'Run'."
        )


def _is_silac(header: tuple[str, ...]) -> bool:
    """Beside ``Intensity L``, there is ``Intensity L A`` for each experiment. Samples may be named L_1 and H_1."""
    return _has(header, r"ratio [hm] l.*") or all(_has(header, f"intensity {label}") for label in "lh")
