import numpy as np
import pandas as pd
import pytest

from examples import planted_cohort
from pathlens.errors import InputError
from pathlens.loaders.cohort.join import read_cohort
from pathlens.loaders.cohort.sample_names import match_samples
from pathlens.values.options import take
from pathlens.values.question import Question

MATRIX = pd.DataFrame({"s3": [3.0, 6], "s1": [1.0, 4], "s2": [2.0, 5], "s4": [0.0, 9]}, ["CD14", "APOB"])
CLINICAL = """sample,state,OS_MONTHS,OS_STATUS,stage,sex,age
s1,a,40,0:LIVING,Stage IIB,F,61
s2,b,12.5,1:DECEASED,STAGE IV,m,
s3,c,20,0:LIVING,Stage X,f,47
s4,a,50,1:DECEASED,IA,,70
"""


def cohort(tmp_path, sheet, matrix=MATRIX, **options):
    (tmp_path / "sheet.csv").write_text(sheet, "utf-8")
    return read_cohort(
        matrix, tmp_path / "sheet.csv", take(Question, options, {} if "time" in options else {"target": "state"})
    )


def labels(found):
    return [None if np.isnan(value) else found.outcome.classes[int(value)] for value in found.outcome.values]


@pytest.mark.parametrize("matrix", [MATRIX, MATRIX.T])
def test_samples_are_joined_by_name_whatever_their_order_case_and_padding(tmp_path, matrix, capsys):
    found = cohort(tmp_path, "Study 4, wave 2\n State ,id\nill,S2 \nwell,s1\n ILL,s3\nNA,s4\nill,s9\n", matrix)
    assert found.samples == ("s1", "s2", "s3")
    assert found.matrices[0].values.tolist() == [[1, 2, 3], [4, 5, 6]]
    assert labels(found) == ["well", "ill", "ill"]
    notes = capsys.readouterr().err
    assert "s9" in notes
    assert "no State: s4" in notes


def test_names_match_across_paths_prefixes_and_barcodes_only_where_certain():
    samples = [
        r"D:\runs\a_1.raw",
        "[2] b-2.mzML.gz",
        "X3.c",
        "one/d.d",
        "two/d.d",
        "TCGA.AB.0001.01A",
        "TCGA-AB-0001-11A",
        "TCGA-AB-0002-01",
    ]
    names = ["A_1", "b-2", "3-c", "d", "TCGA-AB-0001", "TCGA-AB-0002-01A", "TCGA-AB-0002-06A"]
    assert match_samples(samples, names) == [[0], [1], [2], [], [], [4], [], [5]]


def test_numbers_as_classes_are_read_alike_with_and_without_a_point(tmp_path):
    assert cohort(tmp_path, "sample,state\ns1,2.0\ns2,10\ns3,2\n").outcome.classes == ("2", "10")


def test_a_column_of_patients_is_used_unasked(tmp_path):
    sheet = "sample,state,Patient ID\ns1,a,7\ns2,b,7\ns3,a,\ns4,b,\n"
    found = cohort(tmp_path, sheet)
    assert (found.group_column, found.groups.tolist()) == ("Patient ID", [0, 0, 1, 2])
    assert cohort(tmp_path, sheet, group="none").groups.tolist() == [0, 1, 2, 3]


def test_identical_samples_under_two_names_are_one_patient(capsys):
    matrix, sheet = planted_cohort(6)
    matrix["S0-004"] = matrix["S0-001"]
    assert read_cohort(matrix, sheet, Question(target="state")).groups.tolist() == [0, 1, 2, 3, 1, 4]
    assert "identical under several names, and count as one patient: S0-001, S0-004" in capsys.readouterr().err


def test_a_horizon_labels_survivors_and_keeps_the_censored_without_a_label(tmp_path):
    found = cohort(tmp_path, CLINICAL, time="os_months", event="OS_STATUS", horizon="3y", covariates="stage,sex,age")
    assert labels(found) == ["long", "short", None, "long"]
    assert found.outcome.times[0] == 1217.5
    np.testing.assert_array_equal(found.clinical, [[2, 4, np.nan, 1], [0, 1, 0, np.nan], [61, np.nan, 47, 70]])


@pytest.mark.parametrize(
    ("options", "classes", "expected"),
    [
        ({"contrast": "a,B:c"}, ("c", "a+b"), ["a+b", "a+b", "c", "a+b"]),
        ({"contrast": "b:c"}, ("c", "b"), ["b", "c"]),
        ({"positive": "A"}, ("not a", "a"), ["a", "not a", "not a", "a"]),
        ({"where": ["sex=f", "age>50"]}, ("a", "b", "c"), ["a"]),
        ({"where": "sex!=F"}, ("a", "b", "c"), ["b"]),
    ],
)
def test_classes_and_samples_are_chosen(tmp_path, options, classes, expected):
    found = cohort(tmp_path, CLINICAL, **options)
    assert (found.outcome.classes, labels(found)) == (classes, expected)


@pytest.mark.parametrize(
    ("sheet", "options", "message"),
    [
        ("sample,state\ns1,a\ns2,b\ns1,b\n", {}, "sheet.csv lists the sample 's1' twice, in rows 1, 3"),
        ("sample,status\ns1,a\ns2,b\n", {}, "no column 'state'. Did you mean 'status'"),
        ("sample,state\nx1,a\nx2,b\n", {}, "shares no sample with"),
        ("sample,state\ns1,\ns2,NA\n", {}, "0 samples have both"),
        (CLINICAL, {"time": "age", "event": "sex"}, "row 's2', column 'sex': expected 1"),
        (CLINICAL, {"time": "age", "event": "OS_STATUS", "horizon": "3y"}, "pass --time-unit"),
        (CLINICAL, {"time": "age", "event": "OS_STATUS", "horizon": "3"}, "a number with a unit"),
        (CLINICAL, {"where": "sex=x"}, "No sample has 'x'"),
    ],
)
def test_a_sheet_that_does_not_fit_is_refused(tmp_path, sheet, options, message):
    with pytest.raises(InputError, match=message):
        cohort(tmp_path, sheet, **options)


@pytest.mark.parametrize(
    ("column", "cells", "event"),
    [
        ("alive", "no yes yes no", "alive"),
        ("is_censored", "0 1 1 0", "is_censored"),
        ("alive_or_dead", "dead alive alive dead", "alive_or_dead"),
        ("Alive", "Deceased Living Living Deceased", "alive"),
        ("status", "2 1 1 2", "status"),
        ("relapsed", "Yes No No Yes", "relapsed"),
        ("disease_free_status", "1 0 0 1", "disease_free_status"),
        ("status", "1 2 2 1", "status=1"),
        ("censor", "0 1 1 0", "censor=0"),
    ],
)
def test_the_event_is_read_as_its_column_means_it(tmp_path, column, cells, event):
    sheet = f"sample,days,{column}\n" + "".join(f"s{at},9,{cell}\n" for at, cell in enumerate(cells.split(), 1))
    assert cohort(tmp_path, sheet, time="days", event=event).outcome.events.tolist() == [1, 0, 0, 1]


@pytest.mark.parametrize(
    ("column", "cells"),
    [("censor", "1 0"), ("relapse_free", "Yes No"), ("relapse_free", "1 0"), ("survival", "yes no"), ("cured", "y n")],
)
def test_a_column_that_may_mean_either_is_asked_about(tmp_path, column, cells):
    sheet = f"sample,days,{column}\n" + "".join(f"s{at},9,{cell}\n" for at, cell in enumerate(cells.split(), 1))
    with pytest.raises(InputError, match=f"--event '{column}=VALUE'"):
        cohort(tmp_path, sheet, time="days", event=column)


def test_gdcs_two_columns_of_times_are_joined(tmp_path):
    sheet = (
        "sample,vital_status,days_to_death,days_to_last_follow_up\ns1,Dead,90,'--\ns2,Alive,'--,400\ns3,Dead,70,60\n"
    )
    for time in ("days_to_death", "days_to_death,days_to_last_follow_up"):
        assert cohort(tmp_path, sheet, time=time, event="vital_status").outcome.times.tolist() == [90, 400, 70]
    with pytest.raises(InputError, match="no time for those without the event"):
        cohort(tmp_path, sheet.replace("last_follow_up", "x"), time="days_to_death", event="vital_status")


@pytest.mark.parametrize(
    "classes",
    [
        ("biochemical control", "biochemical AD"),
        ("before", "after"),
        ("wild_type", "mutant"),
        ("uninfected", "TB"),
        ("ER-", "ER+"),
        ("témoin", "sévère"),
    ],
)
def test_the_reference_class_comes_first(tmp_path, classes):
    assert cohort(tmp_path, "sample,state\ns1,{}\ns2,{}\n".format(*classes)).outcome.classes == classes
