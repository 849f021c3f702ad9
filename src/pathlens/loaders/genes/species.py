"""The species that Reactome covers: their names, and how to tell their identifiers."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from pathlens.loaders.genes.catalogue import index, rodent_identifiers
from pathlens.loaders.genes.identifiers import sample_of
from pathlens.loaders.genes.matching import read_label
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


def rodents(labels: Sequence[str]) -> list[str]:
    """The mouse or the rat, if the labels reach human genes through its orthologues; both, if they fit both."""
    some = [read_label(label)[0] for label in sample_of(labels, 1000)]
    through = [match.identifier for matches in some for match in matches[:1] if match.rodent]
    # Among mouse symbols that were put in upper case, only a few in a hundred are no human ones.
    if len(through) <= 0.015 * len(some):
        return []
    # Either species may lack a human symbol only because the table does, so those that humans lack must tell.
    telling = set(through) - index("symbol").keys()
    votes = {species: len(telling & own) for species, own in rodent_identifiers().items()}
    return [species for species, count in votes.items() if count == max(votes.values())]


def other_species(labels: Sequence[str], human_share: float) -> str | None:
    """The species other than human that the labels come from, given the share of them that reach human genes."""
    if found := rodents(labels):
        return found[0]
    if human_share > 0.5:
        return None
    some = [label.upper() for label in sample_of(labels, 2000)]
    identifiers = [match.identifier for label in some for match in read_label(label)[0][:1]]
    by_accession = pd.read_parquet(ACCESSIONS).set_index("accession")["species"]
    votes = Counter(by_accession.reindex(identifiers).dropna())
    for latin, (_, suffix, start) in SPECIES.items():
        pattern = re.compile(f"{start}|.*_{suffix}\\b")
        votes[latin] += sum(bool(pattern.match(label)) for label in some)
    species, count = votes.most_common(1)[0]
    return species if species != HUMAN and count > max(human_share, 0.05) * len(some) else None
