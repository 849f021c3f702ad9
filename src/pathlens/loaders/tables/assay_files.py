"""GCT and SomaScan's ADAT: files that hold a matrix and a description of its samples in one."""

import re
from collections import Counter
from dataclasses import replace

import pandas as pd

from pathlens.errors import InputError
from pathlens.loaders.tables.axes import gene_column
from pathlens.loaders.tables.delimited import parse_utf8
from pathlens.loaders.tables.table import MISSING, Table
from pathlens.values.cohort import qualified

_GENE_COLUMNS = ("pr_gene_symbol", "gene symbol", "pr_uniprot_id", "pr_gene_id")


def read_gct(content: bytes, origin: str, sheet: bool, id_column: str | None) -> Table:
    """GCT 1.2 and 1.3. A row is labelled by its gene, if the file gives one, and by its own id."""
    _, sizes, body = [*re.split(rb"\r\n?|\n", content, maxsplit=2), b"", b""][:3]
    counts = [int(count) for count in sizes.split() if count.isdigit()]
    if len(counts) not in (2, 4):
        raise InputError(f"{origin}, line 2: expected GCT's numbers of rows and columns, found {sizes[:40]!r}.")
    rows, samples, about_rows, about_samples = [*counts, 1, 0][:4]
    table = parse_utf8(body, origin)
    shape = len(table.columns[0]) - about_samples, len(table.header) - 1 - about_rows
    if shape != (rows, samples):
        raise InputError(f"{origin} announces {rows} rows by {samples} samples, but has {shape[0]} by {shape[1]}.")
    names, cells = table.header[-samples:], table.columns[-samples:]
    if sheet:
        facts = pd.DataFrame(
            [column[:about_samples].to_pylist() for column in cells], names, table.text(0)[:about_samples]
        )
        return Table.from_frame(facts.rename_axis("sample"), origin)
    about = table.of_columns(range(1 + about_rows)).of_rows(range(about_samples, table.height))
    gene = about.first_of(*_GENE_COLUMNS) if id_column is None else about.find(id_column)
    labels = about.text(0)
    if gene := gene_column(about) if gene is None else gene:
        pairs = zip(about.text(gene), labels, strict=True)
        labels = [id_ if symbol.lower() in MISSING else qualified(symbol, id_) for symbol, id_ in pairs]
    columns = [labels, *(column[about_samples:] for column in cells)]
    return table.with_text((id_column or "id", *names), columns)


def read_adat(content: bytes, origin: str, sheet: bool) -> Table:
    """Each aptamer is a row, labelled by its proteins and its SeqId. Control wells and aptamers are flagged."""
    text = content.decode().partition("^TABLE_BEGIN")[2]
    lines = [line.split("\t") for line in text.splitlines()[1:] if line.strip()]
    header = next((number for number, cells in enumerate(lines) if cells[0]), 0)
    if not header:
        raise InputError(f"{origin} is not an ADAT file: it has no table after ^TABLE_BEGIN.")
    split = next(index for index, cell in enumerate(lines[0]) if cell)
    aptamers = {cells[split]: cells[split + 1 :] for cells in lines[:header]}
    wells = pd.DataFrame([cells[:split] for cells in lines[header + 1 :]], columns=lines[header][:split])
    if not {"SeqId", "UniProt"} <= set(aptamers) or "SampleId" not in wells:
        raise InputError(f"{origin} lacks SeqId, UniProt or SampleId, which an ADAT file has.")
    if ragged := [cells for cells in lines[header + 1 :] if len(cells) != len(lines[0])]:
        raise InputError(
            f"{origin}: the row that starts {ragged[0][:4]} has {len(ragged[0])} fields, not {len(lines[0])}."
        )
    kinds = list(wells.get("SampleType", ["Sample"] * len(wells)))
    # Control wells share their names.
    counts = Counter(wells["SampleId"])
    names = [
        name if counts[name] == 1 or kind == "Sample" else qualified(name, f"row {row + 1}")
        for row, (name, kind) in enumerate(zip(wells["SampleId"], kinds, strict=True))
    ]
    if sheet:
        return Table.from_frame(wells.assign(SampleId=names), origin)
    ids = zip(aptamers["UniProt"], aptamers["SeqId"], strict=False)
    labels = [qualified(";".join(re.findall(r"[\w-]+", proteins)), seq_id) for proteins, seq_id in ids]
    described = zip(aptamers.get("Type", []), aptamers.get("Organism", []), strict=False)
    return replace(
        Table.labelled(origin, labels, names, [cells[split + 1 :] for cells in lines[header + 1 :]]),
        flagged_rows=tuple("" if about == ("Protein", "Human") else "a control aptamer" for about in described),
        control_samples=frozenset(name for name, kind in zip(names, kinds, strict=True) if kind != "Sample"),
    )
