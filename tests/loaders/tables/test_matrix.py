import gzip
import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st

from pathlens.errors import InputError
from pathlens.loaders.tables.matrix import read_matrix
from pathlens.values.reading import Reading

CLEAN = "id,A,B,C\nCD14,1.5,,3\nC4A;C4B,1200.25,5,-6e-1\n"
VALUES = [[1.5, np.nan, 3], [1200.25, 5, -0.6]]
VARIANTS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "decimal commas": 'id;A;B;C\nCD14;1,5;;3\n"C4A;C4B";1.200,25;5;-0,6\n',
    "thousands": CLEAN.replace("1200.25", '"1,200.25"'),
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "title": "Plasma, batch 2\n\n" + CLEAN,
    "padded title": "Plasma,,,\n,,,\n" + CLEAN,
    "empty rows": CLEAN.replace("\nC4", "\n\n,,,\n  \nC4") + ",,,\n",
    "padding": CLEAN.replace(",", " , "),
    "R header": CLEAN.removeprefix("id,").replace(",,", ",NA,"),
    "trailing separators": CLEAN.replace("3\n", "3,\n").replace("-1\n", "-1,\n"),
    "row numbers": ",id,A,B,C\n0,CD14,1.5,NaN,3\n1,C4A;C4B,1200.25,5,-0.6\n",
    "totals": CLEAN + "Total,1201.75,5,2.4\n",
    "a footnote": CLEAN + "Measured in May\n",
    "files end to end": CLEAN.replace("\nC4", "\nid,A,B,C\nC4"),
    "merged cells above the header": "Protein,Controls,,Cases\n" + CLEAN,
    "old Mac": CLEAN.replace("\n", "\r"),
    "comments": "# Made by: the core facility\n" * 70 + CLEAN + "# The end\n",
    "a comment, then a header like one": "# From biom\n#" + CLEAN,
    "a comment as wide as the table": "# plasma, log2, batch 2, May\n" + CLEAN,
    "spaces": CLEAN.replace(",,", ",NA,").replace(",", " "),
    "a description first": "about,id,A,B,C\nan antigen,CD14,1.5,,3\na complement,C4A;C4B,1200.25,5,-0.6\n",
    "a row of classes": CLEAN.replace("\nCD14", "\nclass,ill,well,ill\nCD14"),
    "labels last": "A,B,C,id\n1.5,,3,CD14\n1200.25,5,-0.6,C4A;C4B\n",
    "a column of text": "id,about,A,B,C\nCD14,antigen,1.5,Filtered,3\nC4A;C4B,complement,1200.25,5,-0.6\n",
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, variant):
    path = tmp_path / "matrix.csv.gz"
    path.write_bytes(gzip.compress(VARIANTS[variant].encode()))
    matrix = read_matrix(path)
    assert (matrix.features, matrix.samples) == (("CD14", "C4A;C4B"), ("A", "B", "C"))
    np.testing.assert_array_equal(matrix.values, VALUES)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "holds no table"),
        (b"id,A\n", "holds no table"),
        (b"id,A\n\x81\x8d,1\n\x90", "not text in UTF-8"),
        (b"id,A,B\nX,1,2\nY,1\nZ,3,4\n", "line 3.*expected 3 fields, found 2"),
        (b"id,A,B\nX,1,2\nY,oops,3\nZ,3,4\n", "row 'Y', column 'A'.*'oops'"),
        (b"id\tA\tB\nX\t1,234\t2\nY\t5,678\t3\n", "decimals or thousands.*--decimal"),
        (b"id;A;B\nX;1.234;987\nY;5.678;3\n", "decimals or thousands.*--decimal"),
        (b"id,A,B\nX,a,b\nY,c,d\n", "holds no numbers"),
        (b"id,A,B\nX,1,2\nY,3,-Inf\n", "row 'Y', column 'B'.*-inf"),
        (b"id,A,a\nCD14,1,2\nALB,3,4\n", "several samples named A, a"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, content, message):
    (tmp_path / "matrix.csv").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_matrix(tmp_path / "matrix.csv")


@settings(max_examples=40)
@given(
    values=st.lists(st.lists(st.floats(-1e12, 1e12), min_size=3, max_size=3), min_size=2, max_size=5),
    marks=st.sampled_from([(",", "."), ("\t", "."), (";", "."), (";", ","), ("\t", ",")]),
)
def test_numbers_survive_any_separator(tmp_path, values, marks):
    frame = pd.DataFrame([*values, [0.5] * 3], columns=list("ABC")).rename(index=lambda row: f"G{row}")
    frame.to_csv(tmp_path / "matrix.txt", sep=marks[0], decimal=marks[1])
    np.testing.assert_array_equal(read_matrix(tmp_path / "matrix.txt").values, frame.to_numpy())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
def test_text_is_read_as_excel_saves_it(tmp_path, encoding):
    (tmp_path / "m.txt").write_bytes("id\tsévère\tGröße 5 µl\r\nCD14\t1\t2\r\n".encode(encoding))
    assert read_matrix(tmp_path / "m.txt").samples == ("sévère", "Größe 5 µl")


@pytest.mark.parametrize(
    ("cells", "decimal", "expected"),
    [
        (["1.234", "987"] * 10, "auto", [1234, 987]),
        (["1,234", "987"] * 10, "auto", [1234, 987]),
        (["1.234.567", "1.234"], "auto", [1234567, 1234]),
        (["1 234 567", "12"], "auto", [1234567, 12]),
        (["9,123", "512,351"], "auto", [9.123, 512.351]),
        (["9.123", "512.351"], "auto", [9.123, 512.351]),
        (["1.234", "987", "2.5"], "auto", [1.234, 987]),
        (["1.234", "987"], "point", [1.234, 987]),
        (["1.234", "12"], "comma", [1234, 12]),
        (["1,234", "987"], "comma", [1.234, 987]),
    ],
)
def test_a_mark_before_three_digits_is_read_by_the_numbers_beside_it(tmp_path, cells, decimal, expected):
    (tmp_path / "m.csv").write_text("id;A\n" + "".join(f"G{row};{cell}\n" for row, cell in enumerate(cells)))
    assert read_matrix(tmp_path / "m.csv", Reading(decimal=decimal)).values[:2, 0].tolist() == expected


def test_a_workbooks_numbers_are_never_thousands(tmp_path):
    pd.DataFrame({"A": [1.234, 987]}, ["CD14", "ALB"]).to_excel(tmp_path / "m.xlsx")
    assert read_matrix(tmp_path / "m.xlsx").values.tolist() == [[1.234], [987]]


def test_the_limit_of_cells_holds_for_any_line_end(tmp_path, monkeypatch):
    monkeypatch.setattr("pathlens.loaders.tables.delimited.MAX_CELLS", 100)
    for end in ("\n", "\r", "\r\n"):
        (tmp_path / "m.tsv").write_bytes(f"id\tA\tB{end}".encode() * 40)
        with pytest.raises(InputError, match="cells, which is the limit"):
            read_matrix(tmp_path / "m.tsv")


def test_a_frame_may_have_its_labels_in_the_index_or_a_column():
    frame = pd.DataFrame(VALUES, pd.Index([929, 720], name="entrez"), list("ABC"))
    for given_frame in (frame, frame.reset_index()):
        matrix = read_matrix(given_frame)
        assert matrix.features == ("929", "720")
        np.testing.assert_array_equal(matrix.values, VALUES)


def test_rows_with_one_label_are_averaged():
    matrix = read_matrix(pd.DataFrame({"A": [1.0, 7, 3], "B": [np.nan, 8, 4]}, ["X", "Y", "x"]))
    assert matrix.features == ("X", "Y")
    assert matrix.values.tolist() == [[2, 4], [7, 8]]


@pytest.mark.parametrize(
    "name",
    ["aki", "covid_charite", "covid_innsbruck", *(f"tcga_{c}" for c in ["brca", "gbm_full", "lgg", "luad", "skcm"])],
)
def test_every_real_cohort_reads_as_pandas_reads_it(data, name):
    path = next((data / "cohorts" / name).glob("matrix.*"))
    expected = pd.read_csv(path, sep="," if name == "aki" else "\t", index_col=0)
    expected = expected.groupby(level=0, sort=False).mean()
    matrix = read_matrix(path)
    assert matrix.features == tuple(expected.index.astype(str))
    assert matrix.samples == tuple(expected.columns)
    np.testing.assert_allclose(matrix.values, expected.to_numpy(float), rtol=1e-12)


def test_every_container_and_shape_gives_the_same_matrix(tmp_path):
    frame = pd.DataFrame(VALUES, pd.Index(["CD14", "C4A;C4B"], name="gene"), list("ABC"))
    frame.to_excel(tmp_path / "m.xlsx", startrow=2)
    frame.to_parquet(tmp_path / "m.parquet")
    frame.T.to_csv(tmp_path / "turned.csv")
    frame.reset_index().melt("gene", var_name="Sample").to_csv(tmp_path / "long.csv", index=False)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        import anndata

        annotated = anndata.AnnData(
            frame.T.astype(float)
            .set_axis(pd.Index(frame.index, object), axis=1)
            .set_axis(pd.Index(list("ABC"), object))
        )
        anndata.settings.allow_write_nullable_strings = True
        annotated.write_h5ad(tmp_path / "m.h5ad")
        for given_matrix in (annotated, *tmp_path.iterdir()):
            matrix = read_matrix(given_matrix)
            assert (matrix.features, matrix.samples) == (("CD14", "C4A;C4B"), ("A", "B", "C")), given_matrix
            np.testing.assert_array_equal(matrix.values, VALUES)


def test_rows_may_leave_off_their_last_empty_cells(tmp_path):
    (tmp_path / "m.tsv").write_text("id\tA\tB\tC\nCD14\t1\nAPOB\t2\nALB\t3\t4\t5\nTP53\t6\n")
    np.testing.assert_array_equal(read_matrix(tmp_path / "m.tsv").values[1:3], [[2, np.nan, np.nan], [3, 4, 5]])


def test_a_truncated_gzip_and_a_damaged_workbook_are_named(tmp_path):
    (tmp_path / "m.csv.gz").write_bytes(gzip.compress(CLEAN.encode() * 50)[:-20])
    (tmp_path / "m.xlsx").write_bytes(b"PK\x03\x04\xff" * 20)
    for path in tmp_path.iterdir():
        with pytest.raises(InputError, match=f"{path.name} could not be read"):
            read_matrix(path)
