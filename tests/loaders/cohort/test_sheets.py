"""Which row of which sheet means a sample."""

import numpy as np
import pandas as pd
import pytest

from pathlens.errors import InputError
from pathlens.loaders.cohort.join import read_cohort
from pathlens.loaders.cohort.sample_names import match_parts, match_samples
from pathlens.loaders.tables.matrix import read_matrix
from pathlens.values.question import Question
from pathlens.values.reading import Reading

STATE = Question(target="state")
VALUES = [[1.5, 2.5, 3.5], [4.5, 5.5, 6.5]]


def matrix_of(*samples):
    return pd.DataFrame(VALUES, ["CD14", "APOB"], list(samples))


def states(found):
    """In the order of the samples' values."""
    order = np.argsort(found.matrices[0].values[0])
    return [found.outcome.classes[int(value)] for value in found.outcome.values[order]]


@pytest.mark.parametrize(
    ("samples", "names"),
    [
        ("001 002 010", "1 2 10"),
        ("X1 X2 X10", "01 02 10.0"),
        ("X1.wk..a. CD4.hi X.b", "1_wk_(a) CD4+hi +b"),
        ("3-1 4-2 12-5", "01.Mrz 2-avr. 05/12/2024"),
        ("star/A_Aligned.sortedByCoord.out.bam BAligned.out.bam CReadsPerGene.out.tab", "A B C"),
        ("A1.sorted.dedup.bam A10.sorted.dedup.bam A1_2.sorted.dedup.bam", "A1 A10 A1_2"),
        ("out/A/quant.sf out/B/quant.sf out/C/quant.sf", "A B C"),
        ("S3_S1_L001 S1_S2_L001 S2_S3_L001", "S3 S1 S2"),
        ("star.01.bam star.02.bam star.10.bam", "1 2 10"),
        ("A B C", "A_R1.fastq.gz B_R1.fastq.gz C_R1.fastq.gz"),
    ],
)
def test_names_match_as_tools_and_spreadsheets_rewrite_them(samples, names):
    sheet = pd.DataFrame({"sample": names.split(), "state": list("xyz")}).iloc[[2, 0, 1]].reset_index(drop=True)
    assert states(read_cohort(matrix_of(*samples.split()), sheet, STATE)) == list("xyz")


def test_names_that_may_be_others_do_not_match():
    assert match_samples(["1-3", "3-1", "2-5", "CD8+"], ["01-Mar", "5-2", "CD8-"]) == [[], [], [], []]
    assert match_parts(["P1_tumour", "P1_normal", "run_2"], ["P1", "2"]) == [[], [], []]


def numbered(tmp_path, text, **options):
    (tmp_path / "sheet.csv").write_text(text)
    return states(read_cohort(matrix_of("1", "2", "3"), tmp_path / "sheet.csv", STATE, Reading(**options)))


@pytest.mark.parametrize("header", ['"",sample,state', "sample,state", "X,animal,state", "order,Sample ID,state"])
def test_row_numbers_are_not_taken_for_numbered_samples(tmp_path, header):
    assert numbered(tmp_path, f"{header}\n1,3,z\n2,1,x\n3,2,y\n") == list("xyz")


@pytest.mark.parametrize("text", ["tube,rack,state\n1,3,x\n2,1,y\n3,2,z\n", ",sample,state\n1,a,x\n2,b,y\n3,c,z\n"])
def test_two_columns_that_may_name_the_samples_are_asked_about(tmp_path, text):
    with pytest.raises(InputError, match="--sample-column"):
        numbered(tmp_path, text)
    assert numbered(tmp_path, text, sample_column=text.partition(",")[0]) == list("xyz")


def test_row_numbers_neither_name_a_matrixs_rows_nor_join_two_sheets(tmp_path):
    files = {
        "matrix": ",animal,CD14,APOB\n1,3,3.5,6.5\n2,1,1.5,4.5\n3,2,2.5,5.5\n",
        "cages": ",animal,cage\n1,2,p\n2,3,q\n3,1,r\n",
        "states": ",animal,state\n1,1,x\n2,2,y\n3,3,z\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert states(read_cohort(tmp_path / "matrix", [tmp_path / "cages", tmp_path / "states"], STATE)) == list("xyz")


ONE_TABLE = {
    "named": "sample,state,HER2,OS,CD14,APOB\na,x,1,6.1,1.5,4.5\nb,y,0,5.2,2.5,5.5\nc,x,1,4.4,3.5,6.5\n",
    "with stages": "sample,state,stage,CD14,APOB\na,x,1,1.5,4.5\nb,y,2,2.5,5.5\nc,x,3a,3.5,6.5\n",
    "nameless": "state,CD14,APOB\nx,1.5,4.5\ny,2.5,5.5\nx,3.5,6.5\n",
    "outcome last": "CD14,APOB,state\n1.5,4.5,x\n2.5,5.5,y\n3.5,6.5,x\n",
    "outcome as a row": "gene,a,b,c\nstate,x,y,x\nage,61,50,44\nCD14,1.5,2.5,3.5\nAPOB,4.5,5.5,6.5\n",
    "outcome above the names": "state,x,y,x\ngene,a,b,c\nCD14,1.5,2.5,3.5\nAPOB,4.5,5.5,6.5\n",
    "long": "sample,gene,level,state\na,CD14,1.5,x\nb,CD14,2.5,y\nc,CD14,3.5,x\na,APOB,4.5,x\nb,APOB,5.5,y\n"
    "c,APOB,6.5,x\n",
    "Perseus": "a,b,c,Genes\n#!{Type}E,E,E,T\n#!{C:state}x,y,x,\n1.5,2.5,3.5,CD14\n4.5,5.5,6.5,APOB\n",
}


@pytest.mark.parametrize("kind", ONE_TABLE)
def test_one_table_holds_the_measurements_and_the_outcome(tmp_path, kind):
    (tmp_path / "table.csv").write_text(ONE_TABLE[kind])
    found = read_cohort(tmp_path / "table.csv", None, STATE)
    assert (found.matrices[0].features, found.matrices[0].values.tolist()) == (("CD14", "APOB"), VALUES)
    assert states(found) == list("xyx")


def test_a_forgotten_sheet_is_named():
    with pytest.raises(InputError, match="no column or row 'state', and no sample sheet is given"):
        read_cohort(matrix_of(*"abc"), None, STATE)


@pytest.mark.parametrize(
    "text",
    [
        "sample,a,b,c\nstate,x,y,x\nage,61,50,44\n",
        "sample,state,age\n,,years\na,x,61\nb,y,50\nc,x,44\n",
        "file,patient,assay,state,age\na,p,RNA,x,61\nb,p,RNA,y,50\nc,q,RNA,x,44\n",
    ],
    ids=["samples in columns", "a row of units", "like a long table"],
)
def test_a_sheet_has_many_shapes(tmp_path, text):
    (tmp_path / "sheet.csv").write_text(text)
    found = read_cohort(matrix_of(*"abc"), tmp_path / "sheet.csv", Question(target="state", covariates=("age",)))
    assert (states(found), found.clinical.tolist()) == (list("xyx"), [[61, 50, 44]])


def test_a_nameless_table_keeps_its_first_gene_and_loses_its_numbered_outcome():
    table = pd.DataFrame({"CD14": [7, 9, 8], "HER2": [0, 1, 0], "APOB": [4, 5, 6]})
    assert read_cohort(table, None, Question(target="HER2")).matrices[0].features == ("CD14", "APOB")
    assert read_matrix(table).samples == ("row 1", "row 2", "row 3")


def test_nameless_tables_of_two_lengths_are_not_joined():
    sheet = pd.DataFrame({"state": list("xyxy"), "sex": list("ffmm")})
    with pytest.raises(InputError, match="name no samples, and have 3 and 4 rows"):
        read_cohort(matrix_of(*"abc").T.reset_index(drop=True), sheet, STATE)


def test_one_workbook_holds_a_cover_the_sheet_and_the_matrix(tmp_path):
    with pd.ExcelWriter(tmp_path / "study.xlsx") as book:
        pd.DataFrame({"column": ["state", "age"], "meaning": ["the arm", "years"]}).to_excel(book, index=False)
        pd.DataFrame({"state": list("xyx"), "age": [61, 50, 44]}, list("abc")).to_excel(book, sheet_name="people")
        matrix_of(*"abc").to_excel(book, sheet_name="levels")
    found = read_cohort(tmp_path / "study.xlsx", None, STATE)
    assert (found.matrices[0].values.tolist(), states(found)) == (VALUES, list("xyx"))


def test_a_test_cohort_has_the_batches_that_its_sheet_has():
    sheet = pd.DataFrame({"state": list("xyx"), "day": list("ppq"), "centre": list("uuu")}, list("abc"))
    question = Question(target="state", batch="day,machine", site="centre", group="donor")
    found = read_cohort(matrix_of(*"abc"), sheet, question, lenient=True)
    assert ([batch.name for batch in found.batches], found.sites) == (["centre", "day"], None)
