import pandas as pd
import pytest

from pathlens.loaders.genes.catalogue import GENES
from pathlens.loaders.genes.identifiers import (
    UNKNOWN,
    describe_feature,
    describe_molecule,
    human_share,
    recognised,
    why_unmatched,
)
from pathlens.loaders.genes.species import other_species
from pathlens.loaders.knowledge.stored_source import SNAPSHOT, describe_source
from pathlens.platform.runs.prediction import match_rows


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
        (["Cd14", "Apob", "Akr1c1"], "Mus musculus"),
        (["TRP53", "CD14", "APOB", "H2-K1"], "Mus musculus"),
        (["Tp53", "Cd14", "RT1-Ba"], "Rattus norvegicus"),
        (["24842", "60350"], "Rattus norvegicus"),
        (["P10810_S15", "E9Q414_T7"], "Mus musculus"),
        (["CD14", "apob", "C1orf112", "C3", "P08571"], None),
    ],
)
def test_another_species_is_recognised(labels, species):
    assert other_species(labels, human_share(labels)) == species


@pytest.mark.parametrize(
    "label",
    [
        "ENSG00000170458.5_CD14",
        "CD14.ENSG00000170458",
        "MSTRG.7|CD14",
        "NM_000591|CD14",
        "CD14 (929)",
        "929_CD14",
        "CD14..929.",
        "CD14_P08571",
        "P08571 Monocyte differentiation antigen",
        "1|CD14",
        "CD14|1",
        "CD14.1",
        "CD14__2",
        "CD14--chr5",
    ],
)
def test_an_identifier_may_be_joined_to_a_symbol_or_a_number(label):
    feature = describe_feature(label, ["uniprot"])
    assert (feature.name, feature.molecules, recognised([label])) == ("CD14", ("uniprot:P08571",), 1)


@pytest.mark.parametrize(
    ("label", "name"),
    {
        "IL8_3576": "CXCL8",
        "HLA.DRB1": "HLA-DRB1",
        "MT.CO1": "MT-CO1",
        "X929": "CD14",
        "CD14,TLR4": "CD14;TLR4",
        "P08571_S15": "CD14 [S15]",
        "P08571_10_20_2_1_S15T17": "CD14 [S15T17]",
        "P08571_PEPTIDEK": "CD14 [PEPTIDEK]",
        "P2RY12_Y3": "P2RY12 [Y3]",
        "AKT1-pS473": "AKT1 [pS473]",
        "05. Mrz": "MARCHF5",
        "X2.Sep": "SEPTIN2",
        "9/5/2021": "SEPTIN5",
        "44445": "SEPTIN6",
    }.items(),
)
def test_what_tools_make_of_a_gene_is_read_back(label, name):
    assert describe_feature(label, ["uniprot"]).name == name


@pytest.mark.parametrize("label", ["KRAS_status", "MET stage", "RP11.34P13.7", "TP53-AS9", "REV__P08571", "X1", "ER_1"])
def test_a_name_that_merely_holds_a_gene_is_none(label):
    assert why_unmatched(label) == UNKNOWN


def test_a_date_that_reads_two_ways_lists_both():
    assert why_unmatched("3/9/2021") == "ambiguous: MARCHF9 or SEPTIN3"
    assert why_unmatched("2005-09-01") == "ambiguous: SEPTIN1 or SEPTIN5"


def test_a_number_stays_an_entrez_id_where_the_source_has_such():
    feature = describe_feature("44445", ["entrez"])
    assert (feature.name, feature.molecules) == ("44445", ("entrez:44445",))


@pytest.mark.parametrize("label", ["Trp53", "22059", "ENSMUSG00000059552.3", "ENSMUSG00000059552_Trp53", "TRP53"])
def test_a_mouse_gene_keeps_its_symbol_and_reaches_its_orthologue(label):
    feature = describe_feature(label, ["uniprot"])
    assert (feature.name, feature.molecules) == ("Trp53", ("uniprot:P04637",))
    assert {"trp53", "tp53"} <= set(feature.aliases)


def test_an_orthologue_goes_before_a_human_gene_of_like_spelling():
    assert [describe_feature(label, ["entrez"]).molecules for label in ("Csf2rb2", "Car2", "Tp53")] == [
        ("entrez:1439",),
        ("entrez:760",),
        ("entrez:7157",),
    ]


def test_a_mouse_id_still_reaches_a_source_of_the_mouse():
    assert "entrez:22059" in describe_feature("22059", ["entrez"]).molecules


def test_new_samples_are_matched_by_gene_and_site():
    source = describe_source(SNAPSHOT)
    inputs = [describe_feature(label, source.namespaces) for label in ("P08571_S15", "O00206_S20")]
    assert match_rows(inputs, source, ["O00206_S99", "CD14 [S15]"]).tolist() == [1, -1]
