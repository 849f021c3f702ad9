"""The explorer, GraphiQL and the report in a real browser."""

import csv
import warnings
from contextlib import contextmanager
from urllib.parse import quote

import networkx
import numpy as np
import pytest
from playwright.sync_api import expect

import pathlens
from examples import QUICK, cypher, planted_cohort, serving
from servers import browser_page

HOSTILE = ["<script>alert(1)</script>", "'}) DETACH DELETE n //", "=1+1"]


@pytest.fixture(scope="module")
def address(planted):
    with serving() as found:
        yield found


@contextmanager
def clean_page():
    """A page that must log no error, open no dialogue and ask for nothing off this machine."""
    with browser_page() as (page, problems):
        page.on("console", lambda message: message.type == "error" and problems.append(message.text))
        page.on("pageerror", problems.append)
        page.on("dialog", problems.append)
        yield page
    assert problems == []


def test_search_walk_slide_export_and_share(address):
    with clean_page() as page:
        page.goto(f"{address}/#run=planted")
        expect(page.locator("#title")).to_contain_text("APO")
        expect(page.locator("#list h2").first).to_have_text("Findings: ill vs healthy")
        page.fill("#search", "cd14")
        page.press("#search", "Enter")
        expect(page.locator("#title")).to_have_text("CD14")
        page.locator("#sankey text").get_by_text("Immune System", exact=True).click()
        expect(page.locator("#title")).to_have_text("Immune System")
        page.locator("#share").fill("0.2")
        few = len(pathlens.upstream("planted", "Immune System", min_share=0.2).nodes)
        expect(page.locator("#sankey .node")).to_have_count(few)
        with page.expect_download() as saved:
            page.click("#save-svg")
        assert saved.value.path().read_text().count("<rect") == few
        page.reload()
        expect(page.locator("#sankey .node")).to_have_count(few)
        page.go_back()
        expect(page.locator("#title")).to_have_text("CD14")


def test_a_pathgnn_pathway_shows_its_genes_and_a_gene_its_interactions(address, gnn):
    with clean_page() as page:
        page.goto(f"{address}/#run=gnn&node=R-HSA-8963899")
        expect(page.locator("#genes circle")).to_have_count(12)
        expect(page.locator("#evidence")).to_contain_text("12 of 13 genes, 22 of 26 edges")
        page.locator("#genes text").get_by_text("APOB").click()
        page.select_option("#via", "INTERACTIONS")
        expect(page.locator("#sankey")).to_contain_text("APOC3")


def test_graphiql_runs_its_examples_without_internet(address):
    with clean_page() as page:
        page.goto(f"{address}/graphql")
        for tab, field in enumerate(["finding", "downstream", "groups", "parents"]):
            page.locator(".graphiql-tab-button").nth(tab).click()
            page.click(".graphiql-execute-button")
            expect(page.locator(".result-window")).to_contain_text(f'"{field}"')


@pytest.mark.parametrize(("name", "figures"), [("planted", 13), ("gnn", 14)])
def test_the_report_opens_with_its_verdict_and_every_figure(request, name, figures):
    run = request.getfixturevalue(name)
    with clean_page() as page:
        page.goto((run.path / "report.html").as_uri())
        expect(page.locator(".verdict")).to_contain_text(run.info.cv.verdict)
        assert page.evaluate("[...document.images].filter((image) => image.naturalWidth > 200).length") == figures


def test_hostile_names_stay_text_in_the_pages_the_graph_and_the_tables(address, tmp_path):
    (tmp_path / "odd.gmt").write_text(
        "".join(f"{name}\tna\tAPOB\t{gene}\n" for name, gene in zip(HOSTILE, ["APOA1", "APOC3", "CD14"], strict=True))
    )
    matrix, sheet = planted_cohort()
    samples = dict(zip(matrix.columns, HOSTILE, strict=False))
    sheet = sheet.replace({"sample": samples, "state": {"ill": "$=1^{$", "healthy": HOSTILE[0]}})
    source = pathlens.load("gmt", tmp_path / "odd.gmt")
    run = pathlens.train(matrix.rename(columns=samples), sheet, target="state", name="odd", source=source.id, **QUICK)
    assert sorted(cypher("MATCH (u:Unit {run: 'odd', layer: 1}) RETURN u.name")) == [[name] for name in sorted(HOSTILE)]
    assert len(pathlens.upstream(run, HOSTILE[1], sample=HOSTILE[1], min_share=0).nodes) == 3
    for name in [*HOSTILE, "../up"]:
        copy = pathlens.import_run(pathlens.export_run(run, tmp_path / "run.zip"), name=name)
        assert (copy.path.parent, pathlens.open_run(name).name) == (run.path.parent, name)
        assert pathlens.top(name).equals(pathlens.top(run))

    run = pathlens.open_run(HOSTILE[0])
    report = pathlens.report(run, files=tmp_path / "files")
    assert (tmp_path / "files/network.pdf").read_bytes().startswith(b"%PDF")
    with clean_page() as page:
        page.goto(report.as_uri())
        expect(page.locator("table", has_text="Leading pathways")).to_contain_text(HOSTILE[0])
        expect(page.locator("h1")).to_have_text(HOSTILE[0])
        page.goto(f"{address}/#run={quote(HOSTILE[0])}&node=APOB&share=0")
        expect(page.locator("#sankey")).to_contain_text(HOSTILE[0])
        with page.expect_download() as saved:
            page.click("#save-csv")
        for path in (saved.value.path(), tmp_path / "files/nodes.csv", tmp_path / "files/samples.csv"):
            cells = {cell for row in csv.reader(path.read_text().splitlines()) for cell in row}
            assert ("'=1+1" in cells, "=1+1" in cells) == (True, False)


def test_results_leave_for_notebooks_and_other_tools(planted, tmp_path):
    found = pathlens.subgraph(planted, "Plasma lipoprotein remodeling")
    found.to_graphml(tmp_path / "walk.graphml")
    read = networkx.read_graphml(tmp_path / "walk.graphml")
    assert {(a, b, share) for a, b, share in read.edges(data="share")} == set(
        found.edges[["source", "target", "share"]].itertuples(index=False)
    )
    assert "APOB" in pathlens.figure(planted, "downstream", node="APOB")._repr_svg_()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        assert len(found.to_py2neo().relationships) == len(found.edges)
        explanation = planted.to_shap("ill")
    assert np.ptp(explanation.base_values) < 1e-3
    assert explanation.feature_names[np.abs(explanation.values).mean(0).argmax()].startswith("APO")
