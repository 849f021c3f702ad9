"""The report in a real browser, held to the command line's answers and to the raw matrix."""

import csv
import json
import re
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.metrics import roc_auc_score

import pathlens
from examples import PLANTED, QUICK, planted_cohort, survival_cohort
from pathlens.api.report.canvas import DIRECTIONS, width_of, wrapped
from pathlens.api.report.performance import curves_of
from pathlens.api.report.quality import components
from pathlens.api.report.results import Results
from pathlens.errors import InputError, NotFoundError
from pathlens.platform.runs.run import Run
from servers import browser_page

SCRIPT, FORMULA, CONTROL = "<script>alert(1)</script>", "=1+1", "li\x01pids"
LONG = (
    "Regulation of Insulin-like Growth Factor (IGF) transport and uptake by Insulin-like Growth Factor Binding Proteins"
)
SVG = "{http://www.w3.org/2000/svg}"


def three_classes(seed=0, shifts=(2, -2, 2)):
    """Five genes are up in the first class, five down in the second, and five up in the third."""
    matrix, sheet = planted_cohort(seed=seed)
    matrix.iloc[:3, 1::2] -= 2
    classes = np.array([SCRIPT, "$=1^{$", "plain"])[np.arange(len(sheet)) % 3]
    for place, shift in enumerate(shifts):
        matrix.iloc[5 * place : 5 * place + 5, place::3] += shift
    return matrix, sheet.assign(state=classes, hospital=np.where(np.arange(len(sheet)) % 2, "North", "South"))


@pytest.fixture(scope="module")
def sets(tmp_path_factory):
    genes, path = planted_cohort()[0].index, tmp_path_factory.mktemp("sets") / "odd.gmt"
    names = [LONG, FORMULA, CONTROL, *(f"set {number}" for number in range(20))]
    path.write_text(
        "".join("\t".join([name, "na", *genes[5 * at : 5 * at + 5]]) + "\n" for at, name in enumerate(names))
    )
    source = pathlens.load("gmt", path)
    options, trained = QUICK | {"source": source.id, "permutations": 100, "write_report": True}, []
    checks = {"site": "hospital", "panel": 3, "test": three_classes(1, (2, -2, 0))}
    trained.append(pathlens.train(*three_classes(), **checks, target="state", name=f"report {SCRIPT}", **options))
    trained.append(pathlens.train(*survival_cohort(), time="days", event="dead", name="report cox", **options))
    yield trained
    for run in trained:
        pathlens.delete_run(run.name)
    pathlens.remove_source(source.id)


@pytest.fixture
def three(sets):
    return sets[0]


@pytest.fixture
def cox(sets):
    return sets[1]


@pytest.fixture(scope="module")
def tab():
    """A page that must log no error, open no dialogue and ask for nothing off this machine."""
    with browser_page() as (page, problems):
        page.on("console", lambda message: message.type == "error" and problems.append(message.text))
        page.on("dialog", problems.append)
        page.set_default_timeout(10_000)
        yield page
    assert problems == []


@pytest.fixture
def opened(tab):
    def open_(run, width=1280, media="screen"):
        tab.set_viewport_size({"width": width, "height": 800})
        tab.emulate_media(media=media)
        tab.goto((run.path / "report.html").as_uri())
        return tab

    return open_


def tables(page, section):
    read = "all => all.map(table => [...table.rows].map(row => [...row.cells].map(cell => cell.textContent)))"
    return [
        pd.DataFrame(rows, columns=headers) for headers, *rows in page.locator(f"#{section} table").evaluate_all(read)
    ]


def test_each_class_has_the_findings_and_molecules_of_the_command_line_and_the_matrix(three, opened):
    page, (matrix, sheet) = opened(three), three_classes()
    shown = zip(three.info.classes, tables(page, "findings"), tables(page, "molecules"), strict=True)
    for name, findings, molecules in shown:
        leaders, top = pathlens.groups(three, class_name=name), pathlens.top(three, layer=0, first=8, class_name=name)
        for table, listed in ((findings, leaders.dropna(subset="rank")), (molecules, top)):
            assert table.iloc[:, int(table is findings)].tolist() == listed["name"].tolist()
            assert table["change"].str[2:].tolist() == listed["change"].tolist()
            assert table["q"].astype(float).tolist() == pytest.approx(listed["q"].tolist(), rel=0.05, abs=0)
        inside = (sheet["state"] == name).to_numpy()
        raw = (matrix.loc[:, inside].mean(axis=1) - matrix.loc[:, ~inside].mean(axis=1))[molecules["molecule"]]
        assert molecules["log difference"].astype(float).tolist() == pytest.approx(raw.tolist(), abs=0.2)
        assert molecules["change"].str.startswith("↑ up").tolist() == (raw > 0).tolist()


@pytest.mark.parametrize("name", ["planted", "three", "cox", "gnn"])
def test_nodes_come_in_the_order_of_top(request, name):
    run = request.getfixturevalue(name)
    for output in {None, run.info.contrasted[-1]}:
        nodes = Results(run).nodes(output).sort_values("layer", kind="stable")
        top = pathlens.top(run, first=10_000, class_name=None if output is None else run.info.classes[output])
        assert nodes["id"].tolist() == top["id"].tolist()
        assert nodes["effect"].tolist() == top["effect"].tolist()


def test_the_first_screen_is_the_answer(planted, three, opened):
    for run in (planted, three):
        page = opened(run)
        for part in ("#results", "#leading", "#trust", "#figure-findings svg"):
            box = page.locator(part).bounding_box()
            assert box["y"] + box["height"] < 800
        first = pathlens.groups(run, first=1).dropna(subset="rank").iloc[0]
        assert f"{first['name']} was {first['change']} (q = " in page.inner_text("#results")
        assert run.info.cv.verdict in page.inner_text("#trust")
    assert set(PLANTED) <= set(re.findall(r"(\w+)↑", opened(planted).inner_text("#leading")))


def test_the_main_figure_points_each_finding_its_way_and_names_it_whole(three):
    root = ElementTree.fromstring(pathlens.figure(three, "findings").svg)
    assert LONG in " ".join(text.text for text in root.iter(f"{SVG}text"))
    drawn = []
    for path in root.iter(f"{SVG}path"):
        if path.get("fill") in DIRECTIONS.values() and path.get("fill-opacity") == "1":
            _, tip, _, base, *_ = map(float, path.get("d")[1:-1].split())
            drawn.append((path.get("fill"), tip < base))
    leaders = pathlens.groups(three).dropna(subset="rank")
    places = {id_: place for place, id_ in enumerate(dict.fromkeys(leaders["id"]))}
    leaders = leaders.assign(column=pd.factorize(leaders["contrast"])[0], row=leaders["id"].map(places))
    effects = leaders.sort_values(["column", "row"])["effect"]
    assert drawn[: len(effects)] == [(DIRECTIONS[effect], effect > 0) for effect in effects]
    assert set(effects) == {1, -1}


def test_members_that_are_higher_in_the_matrix_stand_right_of_zero_in_red(planted):
    paths = list(ElementTree.fromstring(pathlens.figure(planted, "findings").svg).iter(f"{SVG}path"))
    zero = next(float(path.get("d")[1:].split()[0]) for path in paths if path.get("stroke-dasharray"))
    red = next(path.get("d") for path in paths if path.get("stroke") == DIRECTIONS[1])
    assert [float(x) > zero for x in re.findall(r"M([\d.]+)", red)] == [True] * len(PLANTED)


def test_a_cox_run_says_cox_and_gives_its_hazard_ratios(cox, planted, opened):
    page = opened(cox)
    leader = pathlens.groups(cox).iloc[0]
    assert float(tables(page, "findings")[0]["hazard ratio"][0].split()[0]) == round(leader["hazard_ratio"], 2) > 1
    assert f"Hazard ratio {leader['hazard_ratio']:.2f}" in page.locator("#figure-survival svg").first.text_content()
    text, references = page.inner_text("#methods p"), page.locator("#methods li").all_inner_texts()
    assert references[int(re.search(r"Cox's proportional hazards model \[(\d+)", text)[1]) - 1].startswith("Cox DR")
    assert set(re.findall(r"\[(\w+)\]", text)) == {str(number + 1) for number in range(len(references))}
    assert not re.search("Cox|Kaplan|PathGNN", opened(planted).inner_text("#methods"))


def test_a_paired_study_with_gaps_and_batches_that_follow_the_outcome_is_told_so(three, opened):
    matrix, sheet = planted_cohort(40)
    matrix.iloc[100:120, 1::2] = np.nan
    run_day = np.where((sheet["state"] == "ill") ^ (sheet.index < 3), "Monday", "Friday")
    options = QUICK | {"source": three.info.sources[0].id, "baselines": "default", "permutations": 2}
    run = pathlens.train(matrix, sheet.assign(patient=sheet.index // 2, batch=run_day), target="state", **options)
    pathlens.report(run)
    page = opened(run)
    pathlens.delete_run(run.name)
    assert "in 40 paired samples from 20 patients, adjusting for batch." in page.inner_text("#results")
    assert "within patients, adjusted for batch" in page.inner_text("#methods")
    assert re.findall(r"Caution. (.*) alone", page.inner_text("#trust")) == [
        "The pattern of missing values",
        "The batch",
    ]
    assert "Gaps by batch" in page.locator("#figure-depth").text_content()


OVERFLOWING = """() => [...document.querySelectorAll("svg text")]
  .filter((text) => {
    const inner = text.getBoundingClientRect(), outer = text.ownerSVGElement.getBoundingClientRect();
    return inner.width &&
      (inner.left < outer.left - 1 || inner.right > outer.right + 1 || inner.bottom > outer.bottom + 1);
  }).map((text) => text.textContent)"""


@pytest.mark.parametrize("name", ["three", "cox", "gnn"])
def test_nothing_is_cut_off_on_a_phone_or_on_paper(request, name, opened):
    run, a4 = request.getfixturevalue(name), int((210 - 24) / 25.4 * 96)
    for width, media in ((400, "screen"), (a4, "print")):
        page = opened(run, width, media)
        assert page.evaluate("document.documentElement.scrollWidth") == width
    right = "all => Math.max(...all.map(each => each.getBoundingClientRect().right))"
    assert page.locator("table, svg").evaluate_all(right) <= a4
    assert page.evaluate(OVERFLOWING) == []
    assert not re.search(r"\b(nan|None|inf)\b|\N{HORIZONTAL ELLIPSIS}", page.inner_text("body"))
    assert not any("_" in header for header in page.locator("th").all_inner_texts())


def test_files_are_one_runs_with_tables_by_class_and_text_as_text(three, cox, tmp_path, opened):
    assert opened(three).inner_text("h1") == three.name
    folder = tmp_path / "files"
    pathlens.report(three, tmp_path / "report.html", files=folder)
    written = {path.name: path.read_bytes() for path in folder.iterdir()}
    assert set(json.loads(written["figures.json"])["files"]) == set(written) - {"figures.json"}
    texts = "".join("".join(ElementTree.parse(path).getroot().itertext()) for path in folder.glob("*.svg"))
    assert (SCRIPT in texts, "li pids" in texts, b"/ToUnicode" in written["findings.pdf"]) == (True, True, True)
    cells = {cell for row in csv.reader(written["findings.csv"].decode().splitlines()) for cell in row}
    assert (f"'{FORMULA}" in cells, FORMULA in cells) == (True, False)
    assert (folder / "samples.csv").stat().st_mode & 0o077 == 0
    plain = pd.read_csv(folder / "nodes_by_class.csv").query("`class` == 'plain' and layer == 0")[:20]
    top = pathlens.top(three, layer=0, class_name="plain")
    assert plain[["name", "change"]].to_numpy().tolist() == top[["name", "change"]].to_numpy().tolist()

    with pytest.raises(InputError, match="holds the figures of run"):
        pathlens.report(cox, tmp_path / "report.html", files=folder)
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == written
    # A run that was trained again under its name takes the folder over, and leaves nothing of the former.
    (folder / "notes.txt").write_text("mine")
    (folder / "figures.json").write_text(json.dumps(json.loads(written["figures.json"]) | {"run": cox.name}))
    pathlens.report(cox, tmp_path / "report.html", files=folder)
    assert [(folder / name).exists() for name in ("curves.svg", "survival.svg", "notes.txt")] == [False, True, True]


def test_files_never_overwrite_what_the_report_did_not_write(planted, tmp_path):
    (tmp_path / "samples.csv").write_text("my sheet")
    with pytest.raises(InputError, match=r"already has samples\.csv"):
        pathlens.report(planted, tmp_path / "report.html", files=tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["my sheet"]


def test_a_figure_is_saved_as_its_name_says(planted, tmp_path):
    figure = pathlens.figure(planted, "downstream", node="apob")
    assert "Downstream of APOB" in figure._repr_svg_()
    for name, start in (("a.svg", b"<svg"), ("a.PDF", b"%PDF"), ("a.png", b"\x89PNG")):
        figure.savefig(tmp_path / name, dpi=72)
        assert (tmp_path / name).read_bytes().startswith(start)
    with pytest.raises(InputError, match="svg, pdf or png"):
        figure.savefig(tmp_path / "a.tiff")
    with pytest.raises(NotFoundError, match="nothing for the figure 'survival'"):
        pathlens.figure(planted, "survival")


def test_sites_replication_and_the_panel_are_those_of_the_run(three, opened):
    page, panel = opened(three), pathlens.panel(three)
    of_sites = page.locator("#figure-sites svg").nth(1).locator("text").all_text_contents()
    for site, value in three.sites.query("metric == 'sensitivity'")[["site", "value"]].to_numpy():
        assert {f"{site} (n=45)", f"{value:.3f}"} <= set(of_sites)
    assert "By hospital" in page.locator("#figure-pca").text_content()
    assert three.info.replication.verdict in page.inner_text("#trust")
    held = three.replication.query("finding").set_index(["contrast", "name"])["replicates"]
    for output, table in enumerate(tables(page, "findings")):
        shown = table["replicates"].str.startswith("yes").tolist()
        assert shown == held[three.info.contrast(output)][table["pathway"]].tolist()
    assert set(held) == {True, False}
    rows = page.locator("#figure-panel text").all_text_contents()
    assert [row.split()[1] for row in rows[:3]] == [term.name for term in panel.molecules]
    assert rows[-3:] == [f"{score.value:.3f}" for score in panel.by_size]
    assert page.locator("#prediction p > code").all_text_contents()[:3] == panel.formula.splitlines()


def test_a_run_of_format_1_says_what_it_lacks(tmp_path, opened):
    with zipfile.ZipFile(Path(__file__).parents[1] / "stored/format_1_workspace.zip") as archive:
        archive.extractall(tmp_path)
    run = Run(tmp_path / "runs/classes")
    pathlens.report(run)
    page = opened(run)
    assert "It lacks findings by class" in page.inner_text("#trust")
    assert "change" not in tables(page, "findings")[0]
    molecules = tables(page, "molecules")[0].set_index("molecule")
    raised = run.biomarkers.set_index("name")["fold_change"][molecules.index] > 0
    assert molecules["change"].eq("↑ up in ill").tolist() == raised.tolist()


def test_components_and_curves_are_scikit_learns():
    random = np.random.default_rng(0)
    x = random.normal(size=(200, 60)) + random.normal(size=(200, 2)) * [1, 0.6] @ random.normal(size=(2, 60))
    scores, shares = components(x)
    assert np.abs(scores) == pytest.approx(np.abs((pca := PCA(2)).fit_transform(x)), abs=1e-3)
    assert shares == pytest.approx(pca.explained_variance_ratio_)
    inside, tied = x[:, 0] > 0, np.round(x[:, 0] + 2 * x[:, 1])
    assert np.trapezoid(curves_of(inside, tied)[0], dx=0.01) == pytest.approx(roc_auc_score(inside, tied), abs=0.005)


def test_wrapping_loses_no_letter_and_keeps_to_its_width():
    for text in (LONG, "X" * 90, "基底細胞様" * 9):
        lines = wrapped(text, 100)
        assert "".join(lines).replace(" ", "") == text.replace(" ", "")
        assert max(map(width_of, lines)) <= 100
