"""The explorer and GraphiQL in a real browser, held to what the command line prints and to the matrix."""

import csv
from itertools import count
from urllib.parse import urlencode
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import pathlens
from examples import GENES, PLANTED, QUICK, cypher, planted_cohort, serving
from servers import browser_page

HOSTILE = ["<script>alert(1)</script>", "'}) DETACH DELETE n //", "=1+1"]
UP, DOWN = "#b2182b", "#2166ac"
REMODELING = "Plasma lipoprotein remodeling"
TOKEN = "a secret, sehr schön"


class Explorer:
    def __init__(self, page, address, problems):
        self.page, self.address, self.problems = page, address, problems
        self.visits = count()

    def open(self, **state):
        """Within the open page, as a click would. The visit's number makes each address a new one."""
        self.page.evaluate("() => document.querySelector('main')?.replaceChildren()")
        self.page.goto(f"{self.address}/#{urlencode(state | {'visit': next(self.visits)})}")
        self.page.locator("main:not([inert]) > div").wait_for()
        return self.page

    def saved(self, within, kind):
        with self.page.expect_download() as saved:
            self.page.locator(within).get_by_role("button", name=kind).click()
        return saved.value.path()

    def numbers(self, within):
        return pd.read_csv(self.saved(within, "CSV"), float_precision="round_trip", keep_default_na=False, na_values="")

    def texts(self, selector):
        return [text.replace("\xa0", " ") for text in self.page.locator(selector).all_text_contents()]

    def fills(self, selector):
        return self.page.locator(selector).evaluate_all("(all) => all.map((each) => each.getAttribute('fill'))")


@pytest.fixture(scope="module")
def opened(planted):
    with serving(PATHLENS_TOKEN=TOKEN) as address, browser_page() as (page, problems):
        page.on(
            "console",
            lambda said: said.type == "error" and "Failed to load" not in said.text and problems.append(said.text),
        )
        page.on("pageerror", problems.append)
        page.goto(f"{address}/pages/explorer.css")
        yield Explorer(page, address, problems)


@pytest.fixture
def explorer(opened):
    """It must log no error, open no dialogue and ask for nothing off this machine."""

    def unasked(dialogue):
        opened.problems.append(dialogue.message)
        dialogue.dismiss()

    opened.page.evaluate("(token) => sessionStorage.setItem('token', token)", TOKEN)
    opened.page.on("dialog", unasked)
    yield opened
    opened.page.remove_listener("dialog", unasked)
    problems = opened.problems.copy()
    opened.problems.clear()
    assert problems == []


@pytest.fixture(scope="module")
def three(reactome, topologies):
    """Three classes in a linear matrix, with sites, a test cohort and a panel. The planted genes are low in 'low'."""

    def cohort(seed):
        matrix, sheet = planted_cohort(90, seed)
        low = (sheet.index % 4 == 0) & (sheet["state"] == "healthy")
        matrix.loc[PLANTED, low.to_numpy()] -= 4
        matrix.loc["MALAT1"], matrix.loc["no such gene"] = matrix.iloc[-1].to_numpy()[::-1], np.nan
        return 2**matrix, sheet.assign(state=sheet["state"].mask(low, "low"), site=np.repeat(["north", "south"], 45))

    options = QUICK | {"permutations": 50, "epochs": 30, "normalisation": "none", "site": "site", "panel": 2}
    yield (
        pathlens.train(*cohort(0), target="state", name="three", source=reactome.id, test=cohort(1), **options),
        *cohort(0),
    )
    pathlens.delete_run("three")


def test_it_opens_on_the_study_with_its_findings_and_leading_molecules(explorer, planted):
    page = explorer.open(run="planted")
    expect(page.locator("#finding")).to_have_text(planted.info.finding)
    expect(page.locator("#verdict")).to_contain_text(planted.info.cv.verdict)
    assert explorer.texts("#design li")[:-1] == list(planted.info.design)
    leaders = pathlens.groups(planted).dropna(subset="rank")
    shown = explorer.numbers("#findings")
    assert shown.to_numpy().tolist() == leaders[["id", "name", "change", "q"]].to_numpy().tolist()
    assert (shown["Change"][0], explorer.fills("#findings .plot a path")[0]) == ("up in ill", UP)
    assert list(explorer.numbers("#levels").columns[2:]) == pathlens.top(planted, layer=0, first=25)["name"].tolist()
    explorer.open(run="planted", view="ranking", layer=2)
    assert explorer.texts("tbody td:first-child") == pathlens.top(planted, layer=2, first=30)["name"].tolist()


def test_each_class_has_its_own_directions_and_they_are_the_matrixs(explorer, three):
    run, matrix, sheet = three
    page = explorer.open(run="three")
    assert len(cells := explorer.numbers("#findings")) == len(explorer.fills("#findings .plot a path")) >= 3
    leader = pathlens.groups(run, class_name="low").iloc[0]
    assert cells.set_index(["Id", "Comparison"]).loc[(leader["id"], "low vs the rest"), "q"] == leader["q"]
    assert {"down in low", "up in ill"} <= set(cells["Change"])

    ways = {"down in low": ("↓ down in low", DOWN), "up in ill": ("↑ up in ill", UP)}
    strongest = pathlens.upstream(run, REMODELING).nodes["change"][0]
    for name, change in (("low", "down in low"), ("ill", "up in ill"), ("", strongest)):
        words, colour = ways[change]
        explorer.open(run="three", node=REMODELING, **{"class": name})
        assert explorer.texts("#change .change") == [words]
        genes = dict(zip(explorer.texts("#genes .node text"), explorer.fills("#genes .node rect"), strict=True))
        assert genes[f"APOB {words[0]}"] == colour
    assert page.get_by_text("Open in Reactome").get_attribute("href").endswith("R-HSA-8963899")
    assert explorer.texts("#hierarchy a")[0] == "Transport of small molecules"

    explorer.open(run="three", node="APOB")
    logs, states = np.log2(matrix.loc["APOB"]), sheet.set_index("sample")["state"]
    levels = explorer.numbers("#levels").set_index("Sample").loc[logs.index]
    assert (levels["APOB"].tolist(), levels["Group"].tolist()) == (pytest.approx(logs.tolist()), states.tolist())
    assert explorer.texts(".median title") == [
        f"median {logs[states == name].median():.2f}" for name in run.info.classes
    ]
    assert "log2 fold change" in explorer.texts("dt")


def test_routes_print_their_shares_stay_connected_and_save_with_their_key(explorer, planted):
    page = explorer.open(run="planted", node="cd14")
    walked = pathlens.downstream(planted, "CD14", min_share=0.02, first=30, connected=True)
    labels = {text.replace(" ↑", "") for text in explorer.texts("#downstream .node text")}
    assert {f"{node.name} {node.share:.0%}" for node in walked.nodes[1:].query("share > 0.005").itertuples()} <= labels
    assert explorer.numbers("#downstream")["Share"].tolist() == walked.edges["share"].tolist()
    picture = "".join(ElementTree.parse(explorer.saved("#downstream", "SVG")).getroot().itertext())
    assert all(part in picture for part in ("Run planted", "ill vs healthy", "not supported", "Immune System"))

    page.locator("#downstream text").get_by_text("Innate Immune").click()
    expect(page.locator("h1")).to_have_text("Innate Immune System")
    page.go_back()
    page.select_option("#share", "0.2")
    few = pathlens.downstream(planted, "CD14", min_share=0.2, connected=True)
    expect(page.locator("#downstream .node")).to_have_count(len(few.nodes))
    assert set(explorer.numbers("#downstream")["To id"]) == set(few.nodes["id"][1:])


def test_a_patient_has_a_call_and_reasons_and_routes_of_its_own(explorer, planted):
    page = explorer.open(run="planted", sample="S0-003")
    chance = planted.samples.set_index("sample").loc["S0-003", "p_ill"]
    expect(page.locator("#call")).to_contain_text("called ill")
    assert explorer.numbers("#probabilities")["Probability"].tolist() == pytest.approx([1 - chance, chance])
    reasons, expected = (
        explorer.numbers("#molecules"),
        planted.explain("S0-003").loc[("S0-003", "ill"), 0].droplevel("depth"),
    )
    assert reasons["Attribution"].tolist() == pytest.approx(expected[reasons["Id"]].tolist())
    assert (reasons["Id"].iloc[0], reasons["Id"].iloc[-1]) == (expected.idxmax(), expected.idxmin())
    page.locator("#pathways a").first.click()
    expect(page.locator("#upstream")).to_contain_text("sample S0-003")
    own = pathlens.upstream(planted, page.inner_text("h1"), sample="S0-003", min_share=0.02, connected=True)
    assert explorer.numbers("#upstream")["Share"].tolist() == own.edges["share"].tolist()


def test_a_pathgnn_has_gene_networks_interactions_and_curves(explorer, gnn):
    page = explorer.open(run="gnn", node=REMODELING, via="INTERACTIONS")
    assert sorted(text.split()[0] for text in explorer.texts("#genes .node text")) == sorted(GENES[:12])
    assert explorer.texts("#genes .key text")[0] == "↓ down in long survival"
    assert (explorer.fills("#genes .node rect").count(DOWN), page.locator("#genes .plot .edge").count()) == (3, 33)
    node = pathlens.top(gnn, layer=1).set_index("name").loc[REMODELING]
    expect(page.locator("#survival")).to_contain_text(
        f"hazard ratio {node['hazard_ratio']:.2f} ({node['hazard_low']:.2f} to"
    )
    page.locator("#genes text").get_by_text("APOB").click()
    expect(page.locator("#acts-on")).to_contain_text("APOC3")
    explorer.open(run="gnn", view="validation")
    assert explorer.numbers("#survival").query("Group == 'high'")["At risk"].tolist() == list(
        next(curve.at_risk for curve in gnn.risk_curves.curves if curve.group == "high")
    )


def test_sites_replication_and_the_panel_fit_a_phone(explorer, three):
    run = three[0]
    explorer.page.set_viewport_size({"width": 400, "height": 800})
    page = explorer.open(run="three", view="validation")
    assert page.evaluate("document.documentElement.scrollWidth") == 400
    assert explorer.numbers("#sites")["ROC-AUC"].tolist() == run.sites.query("metric == 'roc_auc'")["value"].tolist()
    assert explorer.numbers("#panel")["ROC-AUC"].tolist() == [score.value for score in run.info.panel.by_size]
    assert explorer.texts("#replication, #formula") == [run.info.replication.verdict, run.info.panel.formula]
    page.set_viewport_size({"width": 1280, "height": 900})


def test_search_takes_common_names_and_says_what_became_of_a_row(explorer, three):
    page = explorer.open(run="three")
    for text, title in (("Apolipoprotein B", "APOB"), ("s0-004", "S0-004"), ("MALAT1", "MALAT1")):
        page.fill("#search", text)
        page.press("#search", "Enter")
        expect(page.locator("h1")).to_have_text(title)
    expect(page.locator("#outside")).to_contain_text("lies in no pathway")
    expect(page.locator("#levels circle")).to_have_count(90)
    page.fill("#search", "no such")
    expect(page.locator("#matches")).to_contain_text("no such genemeasured, but not used")


def test_a_failed_request_leaves_nothing_of_the_old_view(explorer):
    page = explorer.open(run="planted", node="APOB")
    page.route("**/graphql", lambda route: route.abort(), times=1)
    page.select_option("#share", "0.1")
    expect(page.locator("#message")).to_contain_text("does not answer")
    assert explorer.texts("main svg, main button") == ["Try again"]
    page.get_by_text("Try again").click()
    expect(page.locator("#share")).to_have_value("0.1")


def test_a_run_made_while_the_tab_is_open_is_found_and_its_hostile_names_stay_text(explorer, tmp_path):
    page = explorer.open(run="planted", view="ranking")
    sets = zip(HOSTILE, ["APOA1", "APOC3", "CD14"], strict=True)
    (tmp_path / "odd.gmt").write_text("".join(f"{name}\tna\tAPOB\t{gene}\n" for name, gene in sets))
    matrix, sheet = planted_cohort()
    samples = dict(zip(matrix.columns, HOSTILE, strict=False))
    sheet = sheet.replace({"sample": samples, "state": {"ill": "$=1^{$", "healthy": HOSTILE[0]}})
    source = pathlens.load("gmt", tmp_path / "odd.gmt")
    run = pathlens.train(matrix.rename(columns=samples), sheet, target="state", name="odd", source=source.id, **QUICK)
    assert sorted(cypher("MATCH (u:Unit {run: 'odd', layer: 1}) RETURN u.name")) == [[name] for name in sorted(HOSTILE)]
    for name in [*HOSTILE, "../up"]:
        copy = pathlens.import_run(pathlens.export_run(run, tmp_path / "run.zip"), name=name)
        assert (copy.path.parent, pathlens.open_run(name).name) == (run.path.parent, name)
        assert pathlens.top(name).equals(pathlens.top(run))

    explorer.open(run=HOSTILE[0], node="APOB", share=0, sample=HOSTILE[1])
    expect(page.locator("#run")).to_have_value(HOSTILE[0])
    expect(page.locator("#downstream")).to_contain_text(HOSTILE[0])
    assert HOSTILE[0] in "".join(ElementTree.parse(explorer.saved("#downstream", "SVG")).getroot().itertext())
    for within in ("#downstream", "#levels"):
        cells = {cell for row in csv.reader(explorer.saved(within, "CSV").read_text().splitlines()) for cell in row}
        assert ("'=1+1" in cells, "=1+1" in cells) == (True, False)
    for name in ["odd", *HOSTILE, "../up"]:
        pathlens.delete_run(name)
    pathlens.remove_source(source.id)


def test_a_wrong_token_can_be_corrected_and_curly_quotes_are_no_part_of_one(opened):
    answers, asked = ["“wrong”…", f"“{TOKEN}” "], []

    def answer(dialogue):
        asked.append(dialogue.message)
        dialogue.accept(answers.pop(0))

    opened.page.evaluate("sessionStorage.clear()")
    opened.page.on("dialog", answer)
    expect(opened.open(run="planted", view="samples").locator("h1")).to_have_text("Samples")
    opened.page.remove_listener("dialog", answer)
    assert ["refused" in message for message in asked] == [False, True]


def test_graphiql_has_titled_examples_and_sends_its_own_header(explorer):
    page = explorer.page
    page.goto(f"{explorer.address}/graphql")
    tabs = {"LeadingMolecules": "finding", "Downstream": "downstream", "Findings": "groups", "Knowledge": "parents"}
    for title, field in tabs.items():
        page.locator(".graphiql-tab-button", has_text=title).click()
        page.click(".graphiql-execute-button")
        expect(page.locator(".result-window")).to_contain_text(f'"{field}"')
    page.get_by_role("button", name="Headers").click()
    page.locator(".graphiql-editor-tool .graphiql-editor:not(.hidden) .CodeMirror").evaluate(
        "(editor, text) => editor.CodeMirror.setValue(text)", '{"Authorization": "Bearer another"}'
    )
    page.click(".graphiql-execute-button")
    expect(page.locator(".result-window")).to_contain_text("Send the server's token")
