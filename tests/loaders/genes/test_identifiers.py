import pandas as pd
import pytest

from pathlens.loaders.genes.identifiers import GENES, describe_feature, describe_molecule, human_share, why_unmatched
from pathlens.loaders.genes.species import other_species


@pytest.mark.parametrize(
    "label",
    ["P08571", "p08571-2", "sp|P08571|CD14_HUMAN", "CD14", "cd14", "929", "CD14|929", "?|929", "ENSG00000170458.14"],
)
def test_every_identifier_of_a_gene_reaches_the_same_molecule(label):
    feature = describe_feature(label, ["uniprot", "entrez"])
    assert (feature.label, feature.name, feature.molecules) == (label, "CD14", ("uniprot:P08571",))
    assert describe_feature(label, ["entrez"]).molecules == ("entrez:929",)


def test_a_group_stands_for_all_its_members():
    feature = describe_feature("C4A; NOSUCHGENE;P08571", ["uniprot"])
    assert (feature.name, feature.molecules) == ("C4A;CD14", ("uniprot:P08571", "uniprot:P0C0L4"))


def test_a_symbol_shaped_like_an_accession_is_a_symbol():
    assert describe_feature("P2RY12", ["uniprot"]).molecules == ("uniprot:Q9H244",)


def test_a_previous_symbol_counts_unless_several_genes_had_it():
    assert describe_feature("IL8", ["uniprot"]).name == "CXCL8"
    genes = pd.read_parquet(GENES)
    previous = genes["previous"].str.upper().str.split(";").map(set).explode()
    shared = previous[previous.duplicated() & ~previous.isin(genes["symbol"].str.upper()) & (previous != "")]
    assert len(shared) > 50
    assert not any(describe_feature(symbol, ["uniprot"]).molecules for symbol in shared)


def test_a_chebi_number_is_not_an_entrez_id():
    assert describe_feature("CHEBI:929", ["uniprot", "chebi"]).molecules == ("chebi:929",)


def test_a_molecule_carries_its_other_identifiers():
    molecule = describe_molecule("entrez", "929")
    assert (molecule.symbols, molecule.uniprot, molecule.ensembl) == (("CD14",), ("P08571",), ("ENSG00000170458",))


def test_all_shipped_data_stays_under_4_and_a_half_mb():
    assert sum(path.stat().st_size for path in GENES.parent.rglob("*") if path.is_file()) < 4_500_000


def test_dates_and_aliases_are_read_only_where_one_gene_fits():
    assert [describe_feature(label, ["uniprot"]).name for label in ("2-Sep", "Sep-07", "2024-03-05", "NGAL")] == [
        "SEPTIN2",
        "SEPTIN7",
        "MARCHF5",
        "LCN2",
    ]
    assert describe_feature("1-Mar", ["uniprot"]).molecules == ()
    assert why_unmatched("1-Mar") == "ambiguous: MARCHF1 or MTARC1"


def test_sites_and_antibodies_keep_their_labels():
    assert describe_feature("AKT1 AKT2|Akt_pS473", ["uniprot"]).name == "AKT1;AKT2"
    assert describe_feature("P08571 [S12]", ["uniprot"]).name == "CD14 [S12]"


@pytest.mark.parametrize(
    ("labels", "species"),
    [
        (["Cd14", "Apob", "Trp53", "1700001C19Rik", "Gm10801", "H2-K1"], "Mus musculus"),
        (["ENSDARG00000000001", "ENSDARG00000000002"], "Danio rerio"),
        (["P10810", "E9Q414", "Q00623"], "Mus musculus"),
        (["Cd14", "Apob", "P08571"], None),
    ],
)
def test_another_species_is_recognised(labels, species):
    assert other_species(labels, human_share(labels)) == species
