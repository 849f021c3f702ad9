import pytest

from pathlens.errors import InputError
from pathlens.platform.knowledge import readers

CD14, TLR4, APOB = "929", "7099", "338"


def members(reader, folder, text):
    (folder / "sets.txt").write_text(text)
    return reader(folder / "sets.txt").annotations.filter(["pathway", "molecule", "weight"]).to_numpy().tolist()


@pytest.mark.parametrize(
    "text",
    [
        "innate\tna\tCD14\tTLR4\nlipid\tna\tAPOB\n",
        "innate\tCD14\tTLR4\nlipid\tAPOB\n",
        "innate\t929\t7099\nlipid\t338\n",
        "innate\tCd14\tTlr4\nlipid\tApob\t\n",
        "innate\t2\tCD14\tTLR4\nlipid\t1\tAPOB\n",
        "innate\t\tCD14,1.0\tTLR4,0.5\t\nlipid\t\tAPOB,1.0\t\n",
        '# by hand\n"innate"\t"CD14,1.0"\t"TLR4,1.0"\n\t\t\nlipid\t"APOB,1.0"\t\n',
    ],
)
def test_a_gmt_keeps_every_member_with_or_without_descriptions_and_weights(tmp_path, text):
    assert members(readers.gmt, tmp_path, text) == [["lipid", APOB], ["innate", TLR4], ["innate", CD14]]


def test_a_regulator_that_describes_its_set_is_no_member(tmp_path):
    assert members(readers.gmt, tmp_path, "IRF1_targets\tIRF1\tCD14\n") == [["IRF1_targets", CD14]]


@pytest.mark.parametrize(
    ("reader", "text"),
    [
        (readers.tables, "source,target,weight\nIRF1,CD14,1.5\nIRF1,TLR4,-1\nIRF1,APOB,0\n"),
        (readers.tables, "TF;confidence;Target;mor\nIRF1;A;CD14;1,5\nIRF1;A;TLR4;-1\n"),
        (readers.tables, "gene\tpathway\tweight\nCD14\tIRF1\t1\nCD14\tIRF1\t2\nTLR4\tIRF1\t-1\n"),
        (readers.gmt, "IRF1\t\tCD14,1.5\tTLR4,-1\n"),
    ],
)
def test_signed_sets_keep_their_weights_and_an_id_apart_from_their_gene(tmp_path, reader, text):
    assert members(reader, tmp_path, text) == [["set:IRF1", TLR4, -1], ["set:IRF1", CD14, 1.5]]


@pytest.mark.parametrize("weight", ["", "up"])
def test_a_member_without_a_weight_is_named(tmp_path, weight):
    with pytest.raises(InputError, match=r"row 'IRF1 TLR4'.*expected a number"):
        members(readers.tables, tmp_path, f"source,target,weight\nIRF1,CD14,1\nIRF1,TLR4,{weight}\n")


def test_a_set_or_gene_that_was_typed_in_two_ways_is_one(tmp_path):
    text = "gene,pathway\nCD14,Innate\nTLR4.,INNATE\n\N{FULLWIDTH LATIN CAPITAL LETTER A}POB,Innate\n"
    assert members(readers.tables, tmp_path, text) == [["Innate", gene] for gene in (APOB, TLR4, CD14)]


@pytest.mark.parametrize("entrez", ["7,099", "7.099", "7.099E+03"])
def test_an_id_that_a_spreadsheet_formatted_as_a_number_is_refused(tmp_path, entrez):
    with pytest.raises(InputError, match="formatted as a number"):
        members(readers.gmt, tmp_path, f"innate\tna\t929\t{entrez}\n")
