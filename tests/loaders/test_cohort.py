import pandas as pd
import pytest

from pathlens.errors import InputError
from pathlens.loaders.cohort import read_cohort

MATRIX = pd.DataFrame({"s3": [3.0, 6], "s1": [1.0, 4], "s2": [2.0, 5], "s4": [0.0, 9]}, ["CD14", "APOB"])


def cohort(tmp_path, sheet, matrix=MATRIX, **options):
    (tmp_path / "sheet.csv").write_text(sheet)
    return read_cohort(matrix, tmp_path / "sheet.csv", "state", **options)


@pytest.mark.parametrize("matrix", [MATRIX, MATRIX.T])
def test_samples_are_joined_by_name_whatever_their_order_case_and_padding(tmp_path, matrix, capsys):
    found = cohort(tmp_path, "Study 4, wave 2\n State ,id\nill,S2 \nwell,s1\n ILL,s3\nNA,s4\nill,s9\nill,s2\n", matrix)
    assert found.matrix.samples == ("s1", "s2", "s3")
    assert found.matrix.values.tolist() == [[1, 2, 3], [4, 5, 6]]
    assert [found.classes[label] for label in found.labels] == ["well", "ill", "ill"]
    notes = capsys.readouterr().err
    assert "s9" in notes
    assert "no state: s4" in notes


def test_numbers_as_classes_are_read_alike_with_and_without_a_point(tmp_path):
    assert cohort(tmp_path, "sample,state\ns1,2.0\ns2,10\ns3,2\n").classes == ("2", "10")


def test_a_column_of_patients_is_used_unasked(tmp_path):
    sheet = "sample,state,Patient ID\ns1,a,7\ns2,b,7\ns3,a,\ns4,b,\n"
    found = cohort(tmp_path, sheet)
    assert (found.group_column, found.groups.tolist()) == ("Patient ID", [0, 0, 1, 2])
    assert cohort(tmp_path, sheet, group="none").groups.tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        ("sample,state\ns1,a\ns2,b\ns1,b\n", "lists 's1' twice"),
        ("sample,outcome\ns1,a\ns2,b\n", "no column 'state'. Its columns: sample, outcome"),
        ("sample,state\nx1,a\nx2,b\n", "No column .* names the samples"),
        ("sample,state\ns1,\ns2,NA\n", "No sample has both"),
    ],
)
def test_a_sheet_that_does_not_fit_is_refused(tmp_path, sheet, message):
    with pytest.raises(InputError, match=message):
        cohort(tmp_path, sheet)
