"""Olink's wide export, turned into its long one: rows about the assays, a row for each sample, and rows of limits."""

import re

from pathlens.loaders.tables.table import MISSING, Table, bare

_ABOVE = {"panel", "assay", "uniprotid", "uniprot", "olinkid", "unit"}
_BELOW = re.compile(
    r"((plate|max)?lod|[lu]loq|lowestquantifiablelevel|missingdatafreq|missingfreq|normali[sz]ation|assaywarning)"
)
_ABOUT_SAMPLES = ("Plate ID", "QC Warning")


def from_olink_wide(table: Table) -> Table:
    """Any other table is left as it is."""
    top = {bare(str(cell)) for cell in (table.header[0], *table.columns[0][:10].to_pylist())}
    if "assay" not in top or not top & {"uniprotid", "uniprot", "olinkid"}:
        return table
    rows = [list(table.header), *map(table.row, range(table.height))]
    above = {bare(cells[0]): cells for cells in rows[:11] if bare(cells[0]) in _ABOVE}
    start = max(at for at, cells in enumerate(rows[:11]) if bare(cells[0]) in _ABOVE) + 1
    wells = [cells for cells in rows[start:] if cells[0] and not _BELOW.fullmatch(bare(cells[0]))]
    blank = [""] * len(table.header)
    assays, panels, olink_ids = above["assay"], above.get("panel", blank), above.get("olinkid", blank)
    proteins = above.get("uniprotid") or above.get("uniprot") or assays
    # Each panel has its own columns for the plate and the warning.
    places = {(panel, bare(assay)): at for at, (panel, assay) in enumerate(zip(panels, assays, strict=True))}
    records = [
        (
            well[0],
            assays[at] if proteins[at].lower() in MISSING else proteins[at],
            assays[at],
            olink_ids[at],
            well[at],
            *(well[places[key]] if (key := (panels[at], bare(name))) in places else "" for name in _ABOUT_SAMPLES),
        )
        for at in range(1, len(assays))
        if assays[at] and not bare(assays[at]).startswith(("plateid", "qcwarning", "qcdeviation"))
        for well in wells
    ]
    if not records:
        return table
    quantity = "Quantified_value" if "unit" in above else "NPX"
    header = ("SampleID", "UniProt", "Assay", "OlinkID", quantity, *_ABOUT_SAMPLES)
    return table.with_text(header, list(zip(*records, strict=True)))
