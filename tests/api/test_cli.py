import json
import re
import subprocess
import sys

import networkx
import pandas as pd
import pytest

import pathlens
from examples import QUICK, command, command_json, planted_cohort
from pathlens.api.cli.explore import print_nodes
from pathlens.api.cli.findings import print_findings
from pathlens.platform.runs.reader import Reader
from pathlens.platform.store.spreadsheet import as_text


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    for seed in (0, 1):
        matrix, sheet = planted_cohort(seed=seed)
        matrix.to_csv(folder / f"matrix{seed}.csv")
        sheet.to_csv(folder / f"sheet{seed}.tsv", sep="\t", index=False)
    return folder


def test_the_demo_shows_its_findings_and_the_way_on():
    printed = command("demo").stdout
    for part in (
        "ROC-AUC",
        "Findings: Basal",
        "Leading molecules",
        "best control",
        "report.html",
        "Downstream of",
        "serve",
        "/browser/",
        "release 2025-01",
    ):
        assert part in printed
    scores = pathlens.open_run("demo").scores
    assert scores.query("model == 'binn' and metric == 'roc_auc'")["value"].item() > 0.93
    for name, words, effect in (("Basal", "estrogen", -1), ("LumA", "estrogen", 1), ("LumA", "cell cycle", -1)):
        leaders = pathlens.groups("demo", class_name=name, first=3).dropna(subset="rank")
        assert leaders["effect"][leaders["name"].str.lower().str.contains(words)].tolist() == [effect]
    first = pathlens.downstream("demo", "ESR1").edges.query("source == 'ESR1'").iloc[0]
    assert (first["target"], first["share"] > 0.5) == ("R-HSA-9018519", True)


def test_train_top_traverse_and_predict(files, reactome):
    test = ["--test", files / "matrix1.csv", files / "sheet1.tsv"]
    trained = command_json(
        "train", files / "matrix0.csv", files / "sheet0.tsv", "--target", "state", *test, "--folds", 3, "--no-report"
    )
    assert (trained["run"], trained["features"]) == ("matrix0-state", {"given": 150, "used": 150})
    assert min(trained["cv"]["binn"]["roc_auc"], trained["test"]["roc_auc"]) > 0.9

    top = command_json("top", trained["run"])
    assert {"id", "name", "layer", "importance", "z", "q"} <= set(top[0])
    assert [node["layer"] for node in top[19:21]] == [0, 1]
    assert "Immune System" in command("downstream", trained["run"], "P08571").stdout

    predicted = command_json("predict", trained["run"], files / "matrix1.csv", "--attributions", files / "why.csv")
    why = pd.read_csv(files / "why.csv").query("`class` == 'ill'")
    assert why["APOB"][1::2].mean() > 0 > why["APOB"][::2].mean()
    right = [row["prediction"] for row in predicted] == planted_cohort(seed=1)[1]["state"]
    assert right.mean() == trained["test"]["accuracy"]
    assert list(predicted[0]["probabilities"]) == ["healthy", "ill"]


def test_masks_writes_its_edges(files, reactome, tmp_path):
    made = command_json("masks", files / "matrix0.csv", "--layers", 2, "--out", tmp_path / "edges.tsv")
    edges = pd.read_csv(tmp_path / "edges.tsv", sep="\t")
    assert list(edges.columns) == ["layer", "source", "target"]
    assert edges["layer"].value_counts(sort=False).tolist() == [layer["edges"] for layer in made["layers"]]
    assert "is an input" in command("masks", files / "matrix0.csv", "--out", files / "matrix0.csv", check=False).stderr


def test_errors_are_one_message_and_status_1(planted):
    done = command("masks", "absent.csv", check=False)
    assert (done.returncode, done.stdout, done.stderr) == (1, "", "Error: There is no file absent.csv.\n")
    done = command("query", '{ run(name: "absent") { name } }', check=False)
    assert (done.returncode, len(json.loads(done.stdout)["errors"])) == (1, 1)


def test_a_formula_stays_text_in_a_table():
    assert as_text(pd.DataFrame({"@id": ["=1+1", "a"], "value": [-1, 2]})) == "'@id,value\n'=1+1,-1\na,2\n"


@pytest.mark.parametrize(
    ("module", "absent"),
    [
        ("pathlens.api.cli.app", {"torch", "shap", "pandas", "numba"}),
        ("pathlens.platform.runs.exploring", {"torch", "shap", "numba"}),
        ("pathlens.api.server", {"torch", "shap", "numba"}),
        ("pathlens.api.training", {"torch", "shap"}),
    ],
)
def test_heavy_libraries_are_not_imported_without_need(module, absent):
    printed = subprocess.check_output([sys.executable, "-c", f"import sys, {module}; print(*sys.modules)"], text=True)
    assert not absent & set(printed.split())


def test_help_shows_whole_names_and_the_main_options_first():
    text = command("train", "--help", COLUMNS="80").stdout
    names = re.findall(r"^  (--[\w-]+)", text, re.MULTILINE)
    assert {"--target", "--covariates", "--test", "--name"} <= set(names[:10])
    assert names[-1] == "--dropout"
    assert "--no-final-validation" in text
    assert "<bool>" not in text


def test_files_with_patients_values_are_private(planted, files, tmp_path):
    command(
        "predict", "planted", files / "matrix1.csv", "--out", tmp_path / "a.csv", "--attributions", tmp_path / "b.csv"
    )
    pathlens.export_run(planted, tmp_path / "run.zip")
    assert {(tmp_path / name).stat().st_mode & 0o077 for name in ("a.csv", "b.csv", "run.zip")} == {0}


def test_control_characters_in_names_leave_graphml_valid(tmp_path):
    matrix, sheet = planted_cohort()
    (tmp_path / "odd.gmt").write_text("li\x01pids\tset\tAPOB\tAPOA1\tAPOC3\n")
    source = pathlens.load("gmt", tmp_path / "odd.gmt").id
    run = pathlens.train(matrix, sheet.replace("ill", "i\x08ll"), target="state", source=source, **QUICK)
    pathlens.downstream(run, "APOB").to_graphml(tmp_path / "walk.graphml")
    assert set(networkx.read_graphml(tmp_path / "walk.graphml")) == {"APOB", "li pids"}


def test_a_narrow_terminal_keeps_q_and_whole_names_beside_many_accessions(planted, monkeypatch, capsys):
    nodes = pathlens.top(planted, first=2)
    nodes.loc[0, "id"] = ";".join(f"P{number:05}" for number in range(60))
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    for name, value in {"COLUMNS": "80", "TERM": "xterm"}.items():
        monkeypatch.setenv(name, value)
    print_nodes(nodes, "Nodes")
    print_findings(Reader().groups(planted.info, 1, 0), related=2)
    printed = re.sub(r"\x1b\[[\d;]*m", "", capsys.readouterr().out)
    assert max(map(len, printed.splitlines())) <= 80
    assert {f"{q:#.3g}" for q in nodes["q"]} | set(" ".join(nodes["name"]).split()) <= set(printed.split())
    for part in ("P00000 +59", "up in ill", "log difference: ", "q: the false discovery rate", "carried by: APO"):
        assert part in printed
    assert not re.search("_|\N{HORIZONTAL ELLIPSIS}", printed)
