"""Read Reactome's flat files, from a folder or from its server."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from pathlens.errors import InputError, listing
from pathlens.loaders.files import read_bytes
from pathlens.loaders.genes.species import HUMAN, latin_name
from pathlens.loaders.knowledge.download import download, release_number
from pathlens.loaders.knowledge.hierarchy import build_hierarchy
from pathlens.loaders.tables.table import canonical
from pathlens.progress import note, task
from pathlens.values.knowledge import Knowledge

PATHWAYS = "ReactomePathways"
RELATIONS = "ReactomePathwaysRelation"
MAPPINGS = {
    "uniprot": "UniProt2Reactome",
    "entrez": "NCBI2Reactome",
    "ensembl": "Ensembl2Reactome",
    "chebi": "ChEBI2Reactome",
    "mirbase": "miRBase2Reactome",
}
_ARCHIVES = {"https://reactome.org": "https://download.reactome.org"}
"""Where earlier releases lie. A mirror keeps them beside the current one."""


def read_reactome(folder: Path, species: str, release: str) -> Knowledge:
    """Read one species from the pathway list, the relations and every mapping file in ``folder``."""
    if not folder.is_dir():
        raise InputError(f"There is no folder {folder}. Expected one that holds Reactome's flat files.")
    names = _read(_only(folder, PATHWAYS), ["id", "name", "species"])
    species = _species(species, set(names["species"].to_pylist()))
    pathways = names.filter(pc.equal(names["species"], species)).select(["id", "name"])

    def ours(path: Path, *columns: str) -> pa.Table:
        table = _read(path, columns)
        ids = table[columns[1]]
        if unlisted := pc.unique(ids.filter(pc.invert(pc.is_in(ids, names["id"])))).to_pylist():
            note(f"{path.name}: passed over {len(unlisted):,} pathways that {PATHWAYS} lacks: {listing(unlisted, 3)}.")
        return table.filter(pc.is_in(ids, pathways["id"]))

    relations = ours(_only(folder, RELATIONS), "parent", "child")
    if unknown := set(relations["parent"].to_pylist()) - set(pathways["id"].to_pylist()):
        raise InputError(
            f"{RELATIONS} names pathways that {PATHWAYS} lacks for {species}: {listing(sorted(unknown))}. "
            "Take both files from one release."
        )
    annotations = [
        _annotations(namespace, ours(path, "molecule", "pathway"))
        for namespace, stem in MAPPINGS.items()
        for path in _files(folder, stem)
    ]
    if not sum(map(len, annotations)):
        expected = listing(f"{stem}.txt" for stem in MAPPINGS.values())
        raise InputError(f"{folder} maps no molecule to a pathway of {species}. Expected one of {expected}.")
    return build_hierarchy(
        pathways.to_pandas(),
        relations.to_pandas(),
        pd.concat(annotations),
        database="Reactome",
        species=species,
        release=release,
    )


def download_reactome(address: str, folder: Path, species: str, release: str | None = None) -> str:
    """Fetch the files of a release, or of the current one, into ``folder``, and return its number."""
    address, otherwise = address.rstrip("/"), "pathlens load reactome FOLDER"
    wanted = None if release is None else release_number(release, "Reactome")
    download(f"{address}/ContentService/data/database/version", folder / "version", otherwise)
    current = (folder / "version").read_text(errors="replace").strip()
    if not current.isdecimal():
        raise InputError(f"{address} gave {current[:40]!r} for Reactome's release; expected a number.")
    if wanted is not None and int(wanted) > int(current):
        raise InputError(f"Reactome has no release {wanted} yet. Its current one is {current}.")
    place = f"{address}/download/current"
    if wanted not in (None, current):
        place = f"{_ARCHIVES.get(address, f'{address}/download')}/{wanted}"
    # For human genes the shipped table translates Entrez and Ensembl ids, which saves the two largest files.
    human = latin_name(species) == HUMAN
    stems = [
        PATHWAYS,
        RELATIONS,
        *(stem for name, stem in MAPPINGS.items() if not (human and name in {"entrez", "ensembl"})),
    ]
    with task(f"Downloading Reactome {wanted or current}", len(stems)) as advance:
        for stem in stems:
            download(f"{place}/{stem}.txt", folder / f"{stem}.txt", otherwise)
            advance(1)
    return wanted or current


def _files(folder: Path, stem: str) -> list[Path]:
    """The files named ``stem``, with any suffix such as ``_All_Levels``, but not those of reactions."""
    paths = []
    for path in sorted(folder.iterdir()):
        name = path.name.lower()
        rest = name.removeprefix(stem.lower())
        if rest != name and rest[:1] in "._ -" and name.endswith((".txt", ".tsv", ".gz")):
            if "_pe_" in rest or "reactions" in rest:
                note(f"Passed over {path.name}: it maps entities or reactions, not molecules to pathways.")
            else:
                paths.append(path)
    return paths


def _only(folder: Path, stem: str) -> Path:
    paths = [path for path in _files(folder, stem) if ".gmt" not in path.name]
    if len(paths) != 1:
        raise InputError(f"Expected one {stem}.txt in {folder}, found {listing(path.name for path in paths)}.")
    return paths[0]


def _read(path: Path, names: Sequence[str]) -> pa.Table:
    """The first columns of a tab-separated file with no header, trimmed."""
    positions = [f"f{index}" for index in range(len(names))]
    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(read_bytes(path)),
            arrow_csv.ReadOptions(autogenerate_column_names=True),
            arrow_csv.ParseOptions(
                delimiter="\t",
                quote_char=False,
                invalid_row_handler=lambda row: "error" if row.text.strip() else "skip",
            ),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(positions, pa.string()), include_columns=positions),
        )
    except (pa.ArrowInvalid, pa.ArrowKeyError) as error:
        raise InputError(
            f"{path} is not as Reactome writes it: expected tab-separated {', '.join(names)}. ({error})"
        ) from None
    return pa.table([pc.utf8_trim_whitespace(column) for column in table.columns], names=list(names))


def _species(asked: str, present: set[str]) -> str:
    wanted = canonical(latin_name(asked))
    for species in present:
        if canonical(species) == wanted:
            return species
    raise InputError(f"Reactome's files have no species {asked!r}. They have {listing(sorted(present), 20)}.")


def _annotations(namespace: str, table: pa.Table) -> pd.DataFrame:
    given = pc.utf8_upper(table["molecule"])
    molecule = pc.replace_substring_regex(given, r"-\d+$", "") if namespace == "uniprot" else given
    columns = {
        "molecule": molecule,
        "pathway": table["pathway"],
        "isoform_only": pc.not_equal(molecule, given),
    }
    return pa.table(columns).to_pandas().assign(namespace=namespace)
