import pandas as pd
import pytest

from pathlens.loaders.identifiers import GENES, describe_feature, describe_molecule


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


def test_all_shipped_data_stays_under_4_mb():
    assert sum(path.stat().st_size for path in GENES.parent.rglob("*") if path.is_file()) < 4_000_000
