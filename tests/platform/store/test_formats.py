"""A workspace that the release of format 1 left: its folders, its graph, and the answers that it gave.

Every later release must pass this with the archive as it is.
"""

import json
import zipfile
from dataclasses import fields
from pathlib import Path

import neo4j
import pandas as pd
import pytest

import pathlens
from examples import cypher
from pathlens.cypher.graph import query_text
from pathlens.errors import PathlensError
from pathlens.platform.store.workspace import current
from pathlens.values.fitted import Fitted
from pathlens.values.stored.migrations import FORMAT
from pathlens.values.stored.names import STORED, fields_by_name


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    home = tmp_path_factory.mktemp("format 1")
    with zipfile.ZipFile(Path(__file__).parents[2] / "stored/format_1_workspace.zip") as archive:
        archive.extractall(home)
    graph = json.loads((home / "graph.json").read_text())
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATHLENS_HOME", str(home))
        server = current().server
        with neo4j.GraphDatabase.driver(server.start().uri, auth=("neo4j", server.password)) as driver:
            for name in ("schema_key", "schema_run", "schema_source"):
                driver.execute_query(query_text(name))
            driver.execute_query("UNWIND $rows AS row CREATE (n:$(row[0])) SET n = row[1]", rows=graph["nodes"])
            driver.execute_query(
                "UNWIND $rows AS row MATCH (a:Pathlens {key: row[0]}), (b:Pathlens {key: row[2]}) "
                "CREATE (a)-[r:$(row[1])]->(b) SET r = row[3]",
                rows=graph["relationships"],
            )
        yield home
        current().close()
        server.stop()


def test_its_active_run_gets_the_flows_that_neo4j_browser_shows(old):
    edges = pathlens.downstream("classes", "APOB", min_share=0).edges.query("source == 'APOB' and share > 0")
    flows = dict(cypher("MATCH (:Molecule {displayName: 'APOB'})-[edge:flowsTo]->(p) RETURN p.stId, edge.share"))
    assert flows == pytest.approx(dict(zip(edges["target"], edges["share"], strict=True)))
    assert sum(flows.values()) == pytest.approx(1)


@pytest.mark.parametrize("rebuilt", [False, True])
def test_its_runs_give_the_answers_that_they_gave(old, rebuilt, capsys):
    graph = current().rebuild() if rebuilt else current().graph
    assert ("Writing run" in capsys.readouterr().err, graph.read("format")) == (rebuilt, FORMAT)
    assert pathlens.runs().query("active")["name"].tolist() == ["classes"]
    for name, expected in json.loads((old / "expected.json").read_text()).items():
        new = pd.read_csv(old / "new.csv", index_col=0)
        answers = {
            "top": pathlens.top(name),
            "groups": pathlens.groups(name),
            "downstream": pathlens.downstream(name, "APOB").nodes,
            "predict": pathlens.predict(name, 2**new if name == "classes" else new, old / "new_sheet.csv"),
        }
        for view, table in answers.items():
            now = pd.DataFrame(json.loads(table.to_json(orient="records", double_precision=15)))
            pd.testing.assert_frame_equal(now, pd.DataFrame(expected[view]), atol=1e-5, obj=f"{view} of {name}")
        assert pathlens.open_run(name).info.cv.verdict in pathlens.report(name, old / "report.html").read_text()


def test_its_runs_say_what_they_are_and_what_they_lack(old):
    assert "come from the older method" in pathlens.query('{ run(name: "cox") { finding } }')["data"]["run"]["finding"]
    assert pathlens.open_run("cox").info.question.batch == "none"
    with pytest.raises(PathlensError, match="older format, which has no activities"):
        pathlens.open_run("cox").activities  # noqa: B018
    with pytest.raises(PathlensError, match="older method"):
        pathlens.groups("cox", unsupported=True)


@pytest.mark.parametrize("kind", STORED)
def test_every_field_has_a_stored_name(kind):
    apart = {"preprocessings", "weights"} if kind is Fitted else set()
    assert set(fields_by_name(kind).values()) == {each.name for each in fields(kind)} - apart
