"""Tools' exports, checked against their raw text as pandas reads it."""

import gzip

import numpy as np
import pandas as pd
import pytest

import pathlens
from examples import QUICK
from pathlens.errors import InputError
from pathlens.loaders.cohort.columns import events, numbers
from pathlens.loaders.cohort.join import read_cohort
from pathlens.loaders.cohort.sheets import read_sheet
from pathlens.loaders.tables.matrix import read_matrix
from pathlens.values.question import Question
from pathlens.values.reading import Reading

SMALL = {
    "DIA-NN 2 matrix": "Protein.Group\tGenes\tN.Sequences\tN.Proteotypic.Sequences\ta\tb\n"
    "P1\tX\t3\t2\t5\t0\ncRAP-P2\tY\t1\t1\t7\t8\n",
    "DIA-NN report": "Run\tProtein.Group\tPrecursor.Id\tPG.MaxLFQ\tGlobal.PG.Q.Value\n"
    "a\tP1\tK2\t5\t0\na\tP1\tK3\t5\t0\nb\tP1\tK2\t9\t0.2\n",
    "MaxQuant": "Protein IDs\tIntensity\tIntensity a\tIntensity b\tLFQ intensity a\tLFQ intensity b\tReverse\n"
    "P1\t9\t4\t5\t5\t0\t\nP2\t1\t1\t1\t1\t1\t+\n",
    "FragPipe": "Protein\tProtein ID\tProtein Probability\ta Unique Intensity\ta Intensity\tb Intensity\n"
    "sp|P1\tP1\t1\t2\t5\t0\ncontam_sp|P2\tP2\t1\t1\t1\t1\n",
    "Spectronaut": "PG.ProteinGroups\t[1] a.PG.Quantity\t[2] b.PG.Quantity\t[1] a.PG.Qvalue\nP1\t5\tFiltered\t0\n",
    "long": "sample\tprotein\tintensity\na\tP1\t5\nb\tP1\t\n",
}


@pytest.mark.parametrize("tool", SMALL)
def test_the_right_quantity_is_taken_and_decoys_are_dropped(tmp_path, tool):
    (tmp_path / "export.txt").write_text(SMALL[tool])
    matrix = read_matrix(tmp_path / "export.txt")
    assert (matrix.features, matrix.samples) == (("P1",), ("a", "b"))
    np.testing.assert_array_equal(matrix.values, [[5, np.nan]])


def test_each_decision_has_its_option(tmp_path):
    (tmp_path / "export.txt").write_text(SMALL["MaxQuant"])
    assert read_matrix(tmp_path / "export.txt").dropped == (("P2", "a decoy"),)
    assert read_matrix(tmp_path / "export.txt", Reading(quantity="Intensity", keep_flagged=True)).values.tolist() == [
        [4, 5],
        [1, 1],
    ]


def assert_same(matrix, expected, shape):
    assert matrix.values.shape == expected.shape == shape
    assert matrix.features == tuple(expected.index)
    np.testing.assert_allclose(matrix.values, expected.to_numpy(float), rtol=1e-12)


@pytest.mark.parametrize(
    ("name", "ids", "columns", "keep", "shape", "first"),
    [
        (
            "diann/report.pg_matrix.tsv",
            "Protein.Group",
            r"\.d$",
            None,
            (3502, 40),
            r"R:\K\Kutichim\211221\62_Slot1-54_1_2674.d",
        ),
        (
            "maxquant/nafld_proteinGroups.txt.gz",
            "Protein IDs",
            "^LFQ",
            ["Reverse", "Potential contaminant", "Only identified by site"],
            (2409, 48),
            "1_31_C6",
        ),
        ("fragpipe/combined_protein.tsv", "Protein ID", "MaxLFQ", None, (4253, 22), "H_1975_1"),
        ("spectronaut/protein_pivot.csv", "PG.ProteinGroups", "Quantity", None, (3297, 18), "Control_1.raw"),
        (
            "proteome_discoverer/pxd001819_PD24_Proteins.txt.gz",
            "Accession",
            "Normalized",
            ["Contaminant"],
            (1286, 27),
            "F1 Sample",
        ),
    ],
)
def test_real_wide_exports(data, name, ids, columns, keep, shape, first):
    path = data / "exports" / name
    raw = pd.read_csv(
        path, sep="," if name.endswith(".csv") else "\t", na_values=["Filtered"], low_memory=False
    ).set_index(ids)
    raw = raw[~raw[keep].isin(["+", True]).any(axis=1)] if keep else raw
    matrix = read_matrix(path)
    assert_same(matrix, raw.filter(regex=columns).replace(0, np.nan), shape)
    assert matrix.samples[0] == first


def test_real_long_exports(data):
    raw = pd.read_csv(data / "exports/spectronaut/long_report.tsv", sep="\t").groupby("PG.ProteinGroups", sort=False)
    assert_same(
        read_matrix(data / "exports/spectronaut/long_report.tsv"), raw[["PG.Quantity"]].first(), (raw.ngroups, 1)
    )
    raw = pd.read_csv(data / "exports/olink/Example_NPX_Data_3K.csv", sep=";")
    matrix = read_matrix(data / "exports/olink/Example_NPX_Data_3K.csv")
    assert (matrix.samples, matrix.scale, matrix.features[0]) == (("S01", "S02"), "log", "P16860 [OID20049]")
    expected = raw.pivot(index="OlinkID", columns="SampleID", values="NPX").loc[
        [label[-9:-1] for label in matrix.features]
    ]
    assert len(expected) + len(matrix.dropped) == 2943
    np.testing.assert_array_equal(matrix.values, expected[["S01", "S02"]])


def test_real_somascan_and_gct_files_are_matrix_and_sheet_in_one(data):
    path = data / "exports/somascan/example_data.adat.gz"
    found = read_cohort(path, path, Question(target="Sex", covariates=("Age",)))
    matrix, lines = (
        found.matrices[0],
        [line.split("\t") for line in gzip.decompress(path.read_bytes()).decode().splitlines()],
    )
    assert (matrix.values.shape, len(matrix.dropped), found.outcome.classes) == ((4979, 170), 305, ("F", "M"))
    assert (matrix.features[0], matrix.samples[0], matrix.values[0, 0]) == (
        "P43320 [10000-28]",
        "1",
        float(lines[66][35]),
    )

    path = data / "exports/gct/test_p100.gct"
    raw = pd.read_csv(path, sep="\t", skiprows=2, dtype=str)[19:]
    assert_same(read_matrix(path), raw.iloc[:, 12:].set_axis(raw["pr_gene_symbol"] + " [" + raw["id"] + "]"), (96, 96))
    sheet = read_sheet(path, Reading())
    assert sheet.text(sheet.find("cell_id")) == ["MCF7"] * 96


def test_real_cbioportal_xena_and_sdrf_files(data):
    folder = data / "exports"
    raw = pd.read_csv(folder / "cbioportal/data_expression_median.txt", sep="\t", index_col=0)
    assert_same(read_matrix(folder / "cbioportal/data_expression_median.txt"), raw.iloc[:, 1:], (6, 526))
    raw = pd.read_csv(folder / "cbioportal/data_rppa_zscores.txt", sep="\t", index_col=0)
    assert_same(read_matrix(folder / "cbioportal/data_rppa_zscores.txt"), raw, (198, 455))
    for name in ("TCGA-OV.survival.tsv", "LUAD_clinicalMatrix.gz"):
        raw, sheet = pd.read_csv(folder / "xena" / name, sep="\t"), read_sheet(folder / "xena" / name, Reading())
        np.testing.assert_array_equal(
            [numbers(sheet, sheet.find("OS.time")), events(sheet, sheet.find("OS"))], raw[["OS.time", "OS"]].T
        )
    luad = read_cohort(
        data / "cohorts/tcga_luad/matrix.tsv.gz",
        folder / "xena/LUAD_clinicalMatrix.gz",
        Question(time="OS.time", event="OS"),
    )
    assert len(luad.samples) > 440
    sheet = read_sheet(folder / "sdrf/PXD011839.sdrf.tsv", Reading())
    assert (len(sheet.header), len(sheet.columns[0]), sheet.text(sheet.find("disease"))[0]) == (38, 399, "normal")


def test_real_exports_train_or_are_refused_for_their_cause(data, reactome):
    folder = data / "exports"
    run = pathlens.train(
        folder / "maxquant/nafld_proteinGroups.txt.gz",
        folder / "maxquant/nafld_metadata.xlsx",
        target="disease",
        **QUICK,
    )
    assert {"APOB", "APOA2", "CFB"} <= {name for feature in run.network.inputs for name in feature.name.split(";")}
    assert (run.info.features_given, (run.features["status"] == "empty").sum()) == (2611, 1453)

    sheets = [folder / f"cbioportal/data_clinical_{name}.txt" for name in ("patient", "sample")]
    outcome = {"time": "OS_MONTHS", "event": "OS_STATUS", "covariates": "AGE,GRADE", **QUICK}
    assert pathlens.train(folder / "cbioportal/data_rppa_zscores.txt", sheets, **outcome).info.cv.patients == 455
    with pytest.raises(InputError, match="shares no sample with"):
        pathlens.train(folder / "cbioportal/data_expression_median.txt", sheets, **outcome)
    with pytest.raises(InputError, match="are of Saccharomyces cerevisiae"):
        pathlens.masks(folder / "proteome_discoverer/pxd001819_PD24_Proteins.txt.gz")
