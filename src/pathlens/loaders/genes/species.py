"""The species that Reactome covers: their names, and how to tell their identifiers."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from pathlens.loaders.tables.table import canonical

HUMAN = "Homo sapiens"
ACCESSIONS = Path(__file__).parents[1] / "data" / "species.parquet"

SPECIES = {
    HUMAN: ("human", "HUMAN", "ENSG\\d"),
    "Mus musculus": ("mouse", "MOUSE", "ENSMUSG"),
    "Rattus norvegicus": ("rat", "RAT", "ENSRNOG"),
    "Bos taurus": ("cow", "BOVIN", "ENSBTAG"),
    "Sus scrofa": ("pig", "PIG", "ENSSSCG"),
    "Canis familiaris": ("dog", "CANLF", "ENSCAFG"),
    "Gallus gallus": ("chicken", "CHICK", "ENSGALG"),
    "Xenopus tropicalis": ("frog", "XENTR", "ENSXETG"),
    "Danio rerio": ("zebrafish", "DANRE", "ENSDARG"),
    "Drosophila melanogaster": ("fly", "DROME", "FBGN"),
    "Caenorhabditis elegans": ("worm", "CAEEL", "WBGENE"),
    "Saccharomyces cerevisiae": ("yeast", "YEAST", "Y[A-P][LR]\\d{3}[WC]"),
    "Schizosaccharomyces pombe": ("fission yeast", "SCHPO", "SP[ABC][CP]"),
    "Dictyostelium discoideum": ("slime mould", "DICDI", "DDB_G"),
    "Plasmodium falciparum": ("plasmodium", "PLAF7", "PF3D7_"),
    "Mycobacterium tuberculosis": ("tuberculosis", "MYCTU", "RV\\d{4}"),
}
"""For each: its common name, the suffix of its UniProt entry names, and how its gene ids begin."""


def short_name(species: str) -> str:
    """As graphite spells it: hsapiens."""
    words = latin_name(species).lower().split()
    return words[0][0] + words[-1] if len(words) > 1 else "".join(words)


def latin_name(species: str) -> str:
    """A species given by its Latin, common or short name. One that is not listed stays as given."""
    wanted = canonical(species.replace("_", " "))
    for latin, (common, *_) in SPECIES.items():
        if wanted in (canonical(latin), common, latin[0].lower() + latin.split()[1]):
            return latin
    return species.strip()


_RODENT_SYMBOL = re.compile(r"\w+Rik\d*|Gm\d{3,}|Trp53\w*|H2-\w+|Zfp\d{3}|Serpina[13][a-n]|Mup\d+|Olfr\d+|Ly6[acg]\d?")


def other_species(labels: Sequence[str], human_share: float) -> str | None:
    """The species other than human that the labels come from, given the share of them that name human genes."""
    # Most mouse symbols are human ones in other letter case, so the few that are not must tell.
    if sum(bool(_RODENT_SYMBOL.fullmatch(label)) for label in labels) > max(2, 0.005 * len(labels)):
        return "Mus musculus"
    if human_share > 0.5:
        return None
    tokens = [re.split(r"[; ]", label.upper())[0] for label in labels[:: max(1, len(labels) // 2000)]]
    by_accession = pd.read_parquet(ACCESSIONS).set_index("accession")["species"]
    votes = Counter(by_accession.reindex([(token.split("|") * 2)[1].partition("-")[0] for token in tokens]).dropna())
    for latin, (_, suffix, start) in SPECIES.items():
        pattern = re.compile(f"{start}|.*_{suffix}$")
        votes[latin] += sum(bool(pattern.match(token)) for token in tokens)
    species, count = votes.most_common(1)[0]
    return species if species != HUMAN and count > max(human_share, 0.05) * len(tokens) else None
