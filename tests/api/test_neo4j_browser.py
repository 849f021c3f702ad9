import re
from pathlib import Path
from urllib.parse import quote

import pathlens
from servers import browser_page

README = (Path(__file__).parents[2] / "README.md").read_text()


def test_the_readmes_query_shows_the_most_important_pathway_first(workspace, planted, tmp_path):
    pathlens.use_run("planted")
    best = pathlens.top(planted).query("layer > 0").nlargest(1, "importance").iloc[0]
    query = re.search(r"```cypher\n(.*?)```", README, re.DOTALL)[1]
    with browser_page() as (page, foreign):
        page.goto(f"{workspace.server.status().browser}&cmd=edit&arg={quote(query)}")
        page.get_by_test_id("password").fill(workspace.server.password)
        page.get_by_test_id("connect").click()
        page.get_by_text("You are connected").first.wait_for()
        page.get_by_test_id("editor-Run").click()
        page.locator("g.node").first.dispatch_event("click")
        inspector = page.get_by_test_id("vizInspector")
        inspector.get_by_text("importance", exact=True).wait_for()
        assert str(best["importance"])[:10] in inspector.inner_text()
        page.screenshot(path=tmp_path / "browser.png")
        page.get_by_test_id("cypherFrameSidebarTable").click()
        assert best["id"] in page.locator("table tbody tr").first.inner_text()
    assert foreign == []
