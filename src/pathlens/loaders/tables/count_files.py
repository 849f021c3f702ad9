"""Join a folder or archive with a file of counts for each sample: HTSeq, STAR, featureCounts, RSEM, Salmon."""

import re
from collections import Counter
from pathlib import Path

import pandas as pd

from pathlens.errors import InputError, listing
from pathlens.loaders.files import members_of
from pathlens.loaders.tables.delimited import parse_delimited
from pathlens.loaders.tables.numbers import read_numbers
from pathlens.loaders.tables.table import NUMBER, Table
from pathlens.progress import note

_KINDS = (
    r"quant\.genes\.sf|genes\.results|ReadsPerGene(\.out)?(\.tab)?",
    r"quant\.sf|abundance\.tsv",
    r"((rna_seq\.augmented_star_gene_|htseq[._-]?|feature|gene[._-]?|raw[._-]?|read[._-]?)?counts?)?"
    r"(\.(txt|tsv|csv|tab|counts?|htseq|out|results))+",
)
"""How the files' names end. The first kind that a folder has is read, so genes come before transcripts and logs."""
_COUNTS = ("numreads", "expected count", "est counts", "unstranded", "count", "counts", "raw count", "read count")
_STRANDS = ("unstranded", "stranded_first", "stranded_second")
_TRANSCRIPT = re.compile(r"ENS[A-Z]*T\d{11}|[NX][MR]_\d+")


def read_count_files(path: Path, quantity: str | None) -> Table:
    for kind in _KINDS:
        ending = rf"({kind})(\.gz)?$"
        counts, taken, passed = _read_all(path, ending, quantity)
        if counts:
            break
    else:
        cause = f" {next(iter(passed.values()))}" if passed else ""
        raise InputError(f"{path} holds no file of counts, as HTSeq, STAR, featureCounts, RSEM or Salmon write.{cause}")
    # A log or the sample sheet may lie beside the counts. They name other things than the longest file does.
    genes = max(counts.values(), key=len).index
    others = [
        name for name, own in counts.items() if not own.index.equals(genes) and own.index.isin(genes).mean() < 0.5
    ]
    files = [name for name in counts if name not in others]
    if passed or others:
        note(f"{path}: passed over files that are not like the rest: {listing([*passed, *others], 5)}.")
    frame = _by_gene(pd.concat([counts[name] for name in files], axis=1, keys=_sample_names(files, ending)), path)
    columns = listing(f"{name!r} of {count:,}" for name, count in Counter(taken[name] for name in files).items())
    note(f"{path}: joined a file for each sample, and took {columns} (--quantity).")
    return Table.from_frame(frame.rename_axis("gene"), str(path))


def _read_all(
    path: Path, ending: str, quantity: str | None
) -> tuple[dict[str, pd.Series], dict[str, str], dict[str, InputError]]:
    """By file: its counts and their column; or why it is no table."""
    counts: dict[str, pd.Series] = {}
    taken, passed = {}, {}
    for name, content in members_of(path, ending):
        try:
            table = _with_header(parse_delimited(content, f"{path}/{name}"))
        except InputError as error:
            passed[name] = error
            continue
        if quantity is None and table.holds_text(-1) and table.first_of(*_COUNTS) is None:
            passed[name] = InputError(f"{table.origin} has no column of counts.")
            continue
        own, taken[name] = _counts(table, quantity)
        # One copy of the genes' names serves all files.
        first = next(iter(counts.values()), own).index
        counts[name] = own.set_axis(first) if own.index.equals(first) else own
    return counts, taken, passed


def _with_header(table: Table) -> Table:
    """HTSeq and STAR write none, so the first gene has been taken for it."""
    if not NUMBER.fullmatch(table.header[-1]):
        return table
    is_star = table.header[0].startswith("N_") and len(table.header) == 4
    header = ("gene", *_STRANDS) if is_star else (*[""] * (len(table.header) - 1), "count")
    return table.with_text(header, [[first, *table.text(index)] for index, first in enumerate(table.header)])


def _counts(table: Table, quantity: str | None) -> tuple[pd.Series, str]:
    """Of STAR's three columns, that of a strand is taken if it has most of the reads, as a stranded library gives."""
    genes = table.text(0)
    named = table.first_of(*_COUNTS) if quantity is None else table.find(quantity)
    strands = [] if quantity else [index for name in _STRANDS[1:] for index in table.named(name)]
    numeric, values = read_numbers(table, [len(table.header) - 1 if named is None else named, *strands], genes)
    if not numeric:
        raise InputError(f"{table.origin} has no counts. Name their column with --quantity: {listing(table.header)}.")
    reads = values[1:, [not gene.startswith("N_") for gene in genes]].sum(1)
    best = 1 + int(reads.argmax()) if len(reads) == 2 and reads.max() > 0.8 * reads.sum() else 0
    own = pd.Series(values[best], genes)
    name = "the last column" if named is None else table.header[numeric[best]]
    return own if own.index.is_unique else own.groupby(level=0, sort=False).sum(), name


def _sample_names(files: list[str], ending: str) -> list[str]:
    """A file's name without its ending, or its folder's if nothing is left; whole paths if those are not distinct."""
    stems = [re.sub(ending, "", name, flags=re.IGNORECASE).rstrip("/._-") or name for name in files]
    short = [stem.rpartition("/")[2] for stem in stems]
    return next(names for names in (short, stems, files) if len(set(names)) == len(files) or names is files)


def _by_gene(frame: pd.DataFrame, path: Path) -> pd.DataFrame:
    """GENCODE's names of transcripts also name the gene, as in ``ENST...|ENSG...|...``."""
    if not _TRANSCRIPT.match(frame.index[0]):
        return frame
    genes = frame.index.str.extract(r"\|(ENS[A-Z]*G\d{11}[^|]*)", expand=False)
    if genes.isna().all():
        raise InputError(
            f"{path} holds counts of transcripts, such as {frame.index[0]}, and pathways hold genes. Sum them by gene "
            "first, with tximport or with Salmon's --geneMap, whose quant.genes.sf is read."
        )
    note(f"{path}: summed the transcripts of each gene.")
    return frame.groupby(genes, sort=False).sum(min_count=1)
