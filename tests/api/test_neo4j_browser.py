"""What the active run puts on the graph, the saved queries, and Neo4j Browser itself."""

import re
from pathlib import Path
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

import pathlens
from examples import GENES, PLANTED, QUICK, cypher, planted_cohort
from servers import browser_page

ROOT = Path(__file__).parents[2]
SHIPPED = ROOT / "src/pathlens/api/browser"
SAVED = {path.stem: path.read_text() for path in sorted((SHIPPED / "queries").iterdir())}


@pytest.fixture(scope="module")
def paper(reactome):
    """Its pathways have copies, through which share must pass."""
    yield pathlens.train(
        *planted_cohort(), target="state", name="copies", source=reactome.id, layering="paper", layers=6, **QUICK
    )
    pathlens.delete_run("copies")


def names_in(rows):
    """The names in some rows, wherever they stand: as text, or on nodes and paths."""
    cells = [each for row in rows for cell in row for each in getattr(cell, "nodes", None) or [cell]]
    named = (cell.get("displayName") or cell.get("name") if hasattr(cell, "labels") else cell for cell in cells)
    return {name for name in named if isinstance(name, str)}


@pytest.mark.parametrize("run", ["planted", "gnn"])
def test_every_saved_query_answers_for_the_active_run(planted, gnn, run):
    pathlens.use_run(run)
    leader = pathlens.top(run, layer=0, first=1)["name"][0]
    shown = {name: names_in(cypher(query)) for name, query in SAVED.items() if name != "two_runs_compared"}
    assert {"planted", "gnn"} <= shown.pop("runs_and_sources")
    assert {"planted", "gnn", leader} <= shown.pop("a_gene_in_every_run")
    assert shown.pop("supported_pathways") >= set(pathlens.groups(run)["name"].tolist() or ["none is supported"])
    for name in ("ancestors_of_top_pathways", "top_pathways"):
        assert any("lipoprotein" in each for each in shown.pop(name)), name
    for name in ("downstream_of_a_protein", "downstream_shares"):
        assert {leader, pathlens.downstream(run, leader).nodes["name"][1]} <= shown.pop(name), name
    rings = {"R-HSA-8963899": GENES[:12], "R-HSA-174824": GENES[12:24]}
    ranked = pathlens.top(run, first=1000).query("id in @rings").assign(weak=lambda table: table["q"] >= 0.05)
    best = ranked.sort_values(["weak", "importance"], ascending=[True, False])["id"].iloc[0]
    assert shown.pop("topology_of_a_pathway") == {*rings[best], "INS"}
    assert [name for name, names in shown.items() if len(names & set(PLANTED)) < 2] == []
    assert [row[0] for row in cypher(SAVED["top_molecules"])] == pathlens.top(run, layer=0, first=25)["name"].tolist()


def test_the_two_latest_runs_are_compared(paper, reactome):
    latest = pathlens.train(*planted_cohort(), target="state", name="latest", source=reactome.id, **QUICK)
    pathway, runs, importance, _ = cypher(SAVED["two_runs_compared"])[0]
    expected = {
        run.name: pathlens.top(run, first=1000).set_index("name")["importance"][pathway] for run in (paper, latest)
    }
    pathlens.delete_run("latest")
    assert dict(zip(runs, importance, strict=True)) == expected


@pytest.mark.parametrize("run", ["planted", "gnn", "copies"])
def test_the_saved_query_gives_the_shares_of_downstream(planted, gnn, paper, run):
    pathlens.use_run(run)
    for gene in ("APOB", "CD14", "TLR4"):
        nodes = pathlens.downstream(run, gene, min_share=0).nodes[1:].query("share > 0")
        rows = cypher(SAVED["downstream_shares"].replace("WITH null", f"WITH '{gene}'"))
        assert {id_: share for _, id_, _, share in rows} == pytest.approx(
            dict(zip(nodes["id"], nodes["share"], strict=True))
        )


def test_only_the_active_runs_directions_and_flows_stand_on_the_graph(planted, gnn):
    for run, way, words in ((planted, 1, "up in ill"), (gnn, -1, "down in long survival")):
        pathlens.use_run(run.name)
        labelled = "MATCH (m:Molecule) WHERE $label IN labels(m) RETURN DISTINCT m.displayName, m.change, m.activeRun"
        expected = pathlens.top(run, layer=0).query("q < 0.05 and effect == @way")["name"]
        assert sorted(cypher(labelled, label="Up" if way > 0 else "Down")) == [
            [name, words, run.name] for name in sorted(expected)
        ]
        assert set(PLANTED) <= set(expected)
        assert cypher("MATCH (n)-[:flowsTo]-() RETURN DISTINCT n.activeRun") == [[run.name]]


def test_browser_colours_by_direction_and_a_double_click_shows_a_molecules_shares(workspace, planted, tmp_path):
    pathlens.use_run("planted")
    best = pathlens.top(planted).query("layer > 0").nlargest(1, "importance").iloc[0]
    query = re.search(r"```cypher\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)[1]
    with browser_page() as (page, foreign):

        def run(text):
            page.locator("#monaco-main-editor textarea").fill(text)
            page.get_by_test_id("editor-Run").click()

        page.goto(f"{workspace.server.status().browser}&cmd=edit&arg={quote(query)}")
        page.get_by_test_id("password").fill(workspace.server.password)
        page.get_by_test_id("connect").click()
        page.get_by_text("You are connected").first.wait_for()
        page.get_by_test_id("editor-Run").click()
        page.locator("g.node").first.dispatch_event("click")
        expect(page.get_by_test_id("vizInspector")).to_contain_text(str(best["importance"])[:10])

        run(":style " + " ".join((SHIPPED / "style.grass").read_text().split()))
        run("MATCH (m:Molecule:Up {displayName: 'APOB'}) RETURN m")
        frame = page.get_by_test_id("frame").first
        expect(frame.locator("g.node")).to_have_count(1)
        expect(frame.locator("g.node circle.b-outline")).to_have_attribute("fill", "#b2182b")
        frame.locator("g.node").dispatch_event("dblclick")
        share = pathlens.downstream(planted, "APOB").edges.query("source == 'APOB'")["share"].max()
        expect(frame.locator("g.relationship text", has_text=f"{share:.0%}").first).to_be_attached()
        pale = frame.locator("g.node:has(circle[fill='#e6eaee'])")
        expect(pale.first.locator("text").first).to_have_attribute("fill", "#1c2733")
        page.screenshot(path=tmp_path / "browser.png")
    assert foreign == []
