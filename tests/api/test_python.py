"""The Python API as editors, type checkers and its page show it."""

import doctest
import inspect
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

import pathlens

ROOT = Path(__file__).parents[2]
PAGE = runpy.run_path(str(ROOT / "scripts/api_page.py"))
DOCUMENTED = dict(PAGE["documented"]())


def test_the_committed_page_is_current_and_has_every_name():
    assert (ROOT / "docs/api.md").read_text() == PAGE["page"]()
    assert set(pathlens.__all__) <= set(DOCUMENTED)


@pytest.mark.parametrize("name", [name for name in pathlens.__all__ if name.islower()])
def test_a_function_shows_and_describes_each_typed_keyword(name):
    parameters, (_, sections) = inspect.signature(DOCUMENTED[name]).parameters, PAGE["parts_of"](DOCUMENTED[name])
    assert all(each.kind != each.VAR_KEYWORD and each.annotation is not each.empty for each in parameters.values())
    assert {line for line in sections.get("Parameters", "").splitlines() if line[0] != " "} == set(parameters)
    assert ">>>" in sections["Examples"]


def test_mypy_knows_each_name_and_option(tmp_path):
    lines = [
        "import pathlens",
        'run = pathlens.train("m.tsv", samples="s.tsv", target="y", covariates=["age"], folds=3, name="a")',
        'pathlens.predict(run=run, matrix="new.tsv", layout="wide").shape',
        'run.explain(run.prepare("new.tsv", rows="samples"))',
        'pathlens.downstream(run, "CD14", min_share=0.1).pruned.nodes',
        'pathlens.train("m.tsv", "s.tsv", tagret="y")',
        'pathlens.train("m.tsv", "s.tsv", target="y", folds="three")',
        'pathlens.top(run, by="size")',
        "run.scorse",
        'pathlens.trian("m.tsv")',
        *(f"_{name} = pathlens.{name}" for name in pathlens.__all__),
    ]
    (tmp_path / "script.py").write_text("\n".join(lines))
    done = subprocess.run(
        [sys.executable, "-m", "mypy", tmp_path / "script.py"], capture_output=True, text=True, cwd=ROOT
    )
    assert {int(line.split(":")[1]) for line in done.stdout.splitlines() if ": error:" in line} == {6, 7, 8, 9, 10}


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")  # Importing shap.
def test_every_example_gives_what_it_shows(gnn, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pathlens.import_run(pathlens.export_run(gnn, "survival.zip"), name="survival")
    if "demo" in set(pathlens.runs()["name"]):
        pathlens.delete_run("demo")
    runner, parser = doctest.DocTestRunner(), doctest.DocTestParser()
    for name in sorted(DOCUMENTED, key=lambda name: name != "demo"):
        runner.run(parser.get_doctest(inspect.getdoc(DOCUMENTED[name]), {"pathlens": pathlens}, name, None, None))
    assert (runner.failures, runner.tries > 40) == (0, True)
    pathlens.delete_run("demo")
