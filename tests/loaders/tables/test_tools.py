"""Small files with the traits of each tool's own."""

import gzip
import tarfile

import numpy as np
import pandas as pd
import pytest

from pathlens.errors import InputError
from pathlens.loaders.cohort.join import read_cohort
from pathlens.loaders.tables.matrix import read_matrix
from pathlens.loaders.tables.rodent_labels import without_symbol
from pathlens.values.question import Question
from pathlens.values.reading import Reading

GAP = np.nan


def saved(folder, text, name="export.txt"):
    """Bars stand for tabs."""
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(text.replace("|", "\t").replace("¦", "|"))
    return folder / name


ALIKE = {
    "MaxQuant through R": "Protein.IDs|LFQ.intensity.a|LFQ.intensity.b|Potential.contaminant\n"
    "P08571|5|0|\nP02768|1|1|+\n",
    "MaxQuant through janitor": "protein_ids|lfq_intensity_a|lfq_intensity_b|reverse\nP08571|5|0|\nP02768|1|1|+\n",
    "Spectronaut through R": "PG.ProteinGroups|X.1..a.PG.Quantity|X.2..b.PG.Quantity\nP08571|5|Filtered\n",
    "Spectronaut's q by row": "PG.ProteinGroups|PG.Qvalue|[1] a.PG.Quantity|[2] b.PG.Quantity\n"
    "P08571|0|5|NaN\nP02768|0.3|1|2\n",
    "Spectronaut's q by run": "PG.ProteinGroups|[1] a.PG.Qvalue|[2] b.PG.Qvalue|[1] a.PG.Quantity|[2] b.PG.Quantity\n"
    "P08571|0.001|0.2|5|6\n",
    "DIA-NN's q by run": "Run|Protein.Group|Channel|PG.MaxLFQ|Global.PG.Q.Value|PG.Q.Value\n"
    "a|P08571||5|0|0\nb|P08571||6|0|0.2\n",
    "DIA-NN trimmed": "Run|Protein.Ids|PG.MaxLFQ\na|P08571|5\nb|P08571|0\n",
    "Perseus": "a|b|Peptides|Protein IDs\n#!{Type}E|E|N|T\n#!{C:Group}x|y||\n5|NaN|7|P08571\n",
    "Perseus with prefixes": "a|b|N: Peptides|T: Protein IDs\n5|NaN|7|P08571\n",
    "Olink's QC": "SampleID|UniProt|NPX|SampleQC\na|P08571|5|WARN\nb|P08571|6|FAIL\nIPC1|P08571|6|PASS\n",
    "pivot_longer": "Protein.ID|name|value\nP08571|a|5\nP08571|b|NA\n",
    "MSstats": "RUN|Protein|LogIntensities|originalRUN\n1|P08571|5|a\n2|P08571|NA|b\n",
    "GEO": '!Series_title|"x"\n!Sample_title|"1"|"2"\n!series_matrix_table_begin\n"ID_REF"|"a"|"b"\n"P08571"|5|null\n'
    "!series_matrix_table_end\n",
}


@pytest.mark.parametrize("kind", ALIKE)
def test_only_sound_quantities_are_read(tmp_path, kind):
    matrix = read_matrix(saved(tmp_path, ALIKE[kind]))
    assert (matrix.features, matrix.samples) == (("P08571",), ("a", "b"))
    np.testing.assert_array_equal(matrix.values, [[5, GAP]])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Protein IDs|Intensity|Intensity L|Intensity H\nP08571|3|1|2\n", "SILAC.*--quantity"),
        ("Protein IDs|Ratio H/L a|Intensity a|Intensity b\nP08571|3|1|2\n", "SILAC"),
        ("Run|Channel|Protein.Group|PG.MaxLFQ\na|0|P08571|5\na|4|P08571|5\n", "plexDIA"),
        ("#version 2.4\nHugo_Symbol|Start_Position|Tumor_Sample_Barcode\nTP53|7|a\nEGFR|9|a\n", "MAF"),
        ("!Series_title|x\n!series_matrix_table_begin\nID_REF|a|b\n!series_matrix_table_end\n", "supplementary file"),
        ("sample|gene|x|y\na|CD14|1|2\nb|CD14|1|2\na|ALB|1|2\nb|ALB|1|2\n", "Name one with --quantity"),
        ("R.Condition|PG.Genes|PG.Quantity\nx|CD14|1\ny|CD14|2\n", "Name one with --sample-column"),
        ("a|Genes\n#!{Type}E|T\n", "has no rows"),
        ("CD14|7\nALB|9\n", "no header.*give their folder"),
        ("sample|gene|value\na|CD14|1\na|CD14|2\n", "several values"),
    ],
)
def test_what_would_be_misread_is_refused_by_name(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read_matrix(saved(tmp_path, text))


@pytest.mark.parametrize(
    ("cells", "scale"), [("18.2|19.5", "log"), ("-0.4|0.7", "log"), ("301244|90011", "linear"), ("0.8|1.3", "linear")]
)
def test_tmt_integrators_samples_and_scale(tmp_path, cells, scale):
    header = "Index|Gene|Peptide|Start|End|Spectrum Number|New score|ReferenceIntensity|RefInt_p1|a|b"
    matrix = read_matrix(saved(tmp_path, f"{header}\nP08571_S15|CD14|AsK|14|16|3|9|20|20|{cells}\n"))
    assert (matrix.features, matrix.samples, matrix.scale) == (("P08571_S15",), ("a", "b"), scale)


def test_olinks_wide_export_has_a_warning_for_each_panel(tmp_path, capsys):
    text = """study|NPX Signature||||||
NPX data|||||||
Panel|One|One|Two|One|Two|One|Two
Assay|IL6|Inc Ctrl 1|CD14|QC Warning|QC Warning|QC Deviation from median|Plate ID
Uniprot ID|P05231|-|P08571|||Inc Ctrl|
OlinkID|OID1|OID9|OID2||||
|||||||
a|1.5|0|-2|Pass|Warning|0.1|p1
b|2.5|0|No Data|Pass|Pass|0.1|p1
CONTROL_SAMPLE_1|1|0|1|Pass|Pass|0.1|p1
|||||||
LOD|0.1|0|0.1||||
Missing Data freq.|0%||4%||||
Normalization|IPC Normalized||IPC Normalized||||
"""
    matrix = read_matrix(saved(tmp_path, text))
    assert (matrix.features, matrix.samples, matrix.scale) == (("P05231 [OID1]", "P08571 [OID2]"), ("a", "b"), "log")
    np.testing.assert_array_equal(matrix.values, [[1.5, 2.5], [-2, GAP]])
    assert "warns of 1 values, which are kept, as Olink does. They are of a." in capsys.readouterr().err


def test_without_its_olink_ids_a_protein_on_two_panels_is_merged(tmp_path):
    genes = ["IL6", "CD14", "ALB", "TNF", "INS", "IL6"]
    rows = "".join(f"{sample}|{gene}|{at}\n" for sample in "ab" for at, gene in enumerate(genes))
    matrix = read_matrix(saved(tmp_path, f"SampleID|Assay|NPX\n{rows}"))
    assert (matrix.features, matrix.scale, matrix.values[0].tolist()) == (tuple(genes[:5]), "log", [2.5, 2.5])


@pytest.mark.parametrize(
    ("rows", "features"),
    [
        ("1007_s_at|DDR1|1|2\n117_at|na|3|4", ("DDR1 [1007_s_at]", "117_at")),
        ("ENSG00000170458|CD14|1|2\nENSG00000163631|ALB|3|4", ("ENSG00000170458", "ENSG00000163631")),
    ],
)
def test_a_gct_description_names_the_gene_where_the_id_does_not(tmp_path, rows, features):
    assert read_matrix(saved(tmp_path, f"#1.2\n2|2\nName|Description|a|b\n{rows}\n", "m.gct")).features == features


@pytest.mark.parametrize("header", ["Protein.Group|Genes|a|b", "accession|Gene names|a|b"])
def test_a_mouse_accession_takes_its_symbol_and_a_human_one_does_not(tmp_path, header):
    mouse = read_matrix(saved(tmp_path, f"{header}\nP10810|Cd14|1|2\nP02340;Q549C9|Trp53;Trp53|1|2\nP07724||1|2\n"))
    assert mouse.features == ("P10810|Cd14", "P02340|Trp53;Q549C9", "P07724")
    assert list(map(without_symbol, mouse.features)) == ["P10810", "P02340;Q549C9", "P07724"]
    assert read_matrix(saved(tmp_path, f"{header}\nP08571|Cd14|1|2\n")).features == ("P08571",)


def test_a_geo_series_is_its_own_sheet_though_its_traits_are_out_of_line(tmp_path):
    text = """!Series_title|"x"
!Sample_title|"one"|"two"|"three"
!Sample_geo_accession|"GSM1"|"GSM2"|"GSM3"
!Sample_characteristics_ch1|"age: 61"|"disease state: ill"|"age: 40"
!Sample_characteristics_ch1|"disease state: well"|""|"disease state: ill"
!series_matrix_table_begin
"ID_REF"|"GSM1"|"GSM2"|"GSM3"
"CD14"|1|2|3
!series_matrix_table_end
"""
    path, question = saved(tmp_path, text), Question(target="disease state", covariates=("age",))
    found = read_cohort(path, None, question)
    assert (found.outcome.classes, found.outcome.values.tolist()) == (("ill", "well"), [1, 0, 0])
    np.testing.assert_array_equal(found.clinical, [[61, GAP, 40]])
    counts = pd.DataFrame({"two": [1.0], "one": [2.0]}, ["CD14"])
    assert read_cohort(counts, path, question).outcome.values.tolist() == [1, 0]


GENES = "ENSG00000170458", "ENSG00000163631"
COUNT_FILES = {
    "{}.htseq.counts": "{0}|{2}\n{1}|{3}\n__no_feature|99\n",
    "{}_ReadsPerGene.out.tab": "N_unmapped|900|900|900\n{0}|70|1|{2}\n{1}|70|0|{3}\n",
    "{}/ReadsPerGene.out.tab": "N_noFeature|9|900|0\n{0}|{2}|5|5\n{1}|{3}|9|8\n",
    "{}.genes.results": "gene_id|length|expected_count|TPM\n{0}|9|{2}|1\n{1}|9|{3}|1\n",
    "{}.featureCounts.txt": "# Program:featureCounts\nGeneid|Chr|Length|x.bam\n{0}|1|9|{2}\n{1}|1|9|{3}\n",
    "salmon/{}/quant.genes.sf": "Name|Length|TPM|NumReads\n{0}|9|1|{2}\n{1}|9|1|{3}\n",
    "{}/quant.sf": "Name|TPM|NumReads\nENST00000000001¦{0}¦x|1|{2}\nENST00000000002¦{1}¦x|1|{3}\n"
    "ENST00000000003¦{1}¦x|1|0\n",
}


@pytest.mark.parametrize("name", COUNT_FILES)
def test_a_folder_of_counts_is_joined(tmp_path, name):
    for sample, counts in {"a": (10, 20), "b": (30, 40)}.items():
        saved(tmp_path, COUNT_FILES[name].format(*GENES, *counts), name.format(sample))
    saved(tmp_path, "sample|age\nb|61\n", "samples.tsv")
    saved(tmp_path, "Counted on Monday.\n", "README.txt")
    matrix = read_matrix(tmp_path)
    assert (matrix.features, matrix.samples, matrix.values.tolist()) == (GENES, ("a", "b"), [[10, 30], [20, 40]])


def test_an_archive_of_gzipped_counts_is_joined_by_gene(tmp_path):
    with tarfile.open(tmp_path / "raw.tar", "w") as archive:
        for name, text in {"a.txt.gz": b"CD14\t1\nALB\t2\n", "b.txt.gz": b"ALB\t4\nCD14\t3\n"}.items():
            (tmp_path / name).write_bytes(gzip.compress(text))
            archive.add(tmp_path / name, name)
    assert read_matrix(tmp_path / "raw.tar").values.tolist() == [[1, 3], [2, 4]]


def test_a_folder_of_transcripts_or_of_nothing_is_refused(tmp_path):
    with pytest.raises(InputError, match="holds no file of counts"):
        read_matrix(tmp_path)
    saved(tmp_path, "Name|TPM|NumReads\nENST00000000001.2|1|5\n", "a/quant.sf")
    with pytest.raises(InputError, match=r"counts of transcripts.*--geneMap"):
        read_matrix(tmp_path)
    saved(tmp_path, "Name|TPM|NumReads\nCD14|1|5\n", "a/quant.genes.sf")
    assert read_matrix(tmp_path, Reading(quantity="TPM")).values.tolist() == [[1]]
