from pathlib import Path

import httpx
import pytest
from graphql import GraphQLObjectType

import pathlens
from examples import serving
from pathlens.api.graphql import context, schema


@pytest.fixture(scope="module")
def client(planted):
    with serving() as address, httpx.Client(base_url=address, trust_env=False, timeout=60) as opened:
        yield opened


def ask(client, query, **variables):
    response = client.post("/graphql", json={"query": query, "variables": variables}).json()
    assert "errors" not in response
    return response["data"]


def test_the_papers_traversals_on_aki(client, aki):
    run = ask(
        client,
        """{ run(name: "aki") {
          downstream(of: "CD14", minShare: 0) { nodes { id name layer share } edges { source target flow share } }
          upstream(of: "Plasma lipoprotein remodeling", minShare: 0) { nodes { name } } } }""",
    )["run"]
    roots = {node["name"]: node["share"] for node in run["downstream"]["nodes"] if node["layer"] == 4}
    assert set(roots) == {"Disease", "Immune System", "Programmed Cell Death"}
    assert sum(roots.values()) == pytest.approx(1)
    assert {"APOB", "APOA1"} <= {node["name"] for node in run["upstream"]["nodes"]}


def test_graphql_and_python_give_the_same_answers(client, planted):
    run = ask(
        client,
        """query ($of: String!) { run(name: "planted") { classes sources { release } cv { metric value }
          top(layer: 0, first: 5, class: "ill", by: ADJUSTED) { id adjusted }
          subgraph(of: $of, minShare: 0.05) { edges { source target flow share } pruned { nodes } } } }""",
        of="r-hsa-8963899",
    )["run"]
    assert (run["classes"], run["sources"]) == (["healthy", "ill"], [{"release": "2025-01"}])
    top = pathlens.top(planted, layer=0, first=5, class_name="ill", by="adjusted")
    assert run["top"] == top[["id", "adjusted"]].to_dict("records")
    assert run["subgraph"]["edges"] == pathlens.subgraph(
        planted, "Plasma lipoprotein remodeling", min_share=0.05
    ).edges.to_dict("records")
    assert {"name": "planted"} in client.get("/graphql", params={"query": "{ runs { name } }"}).json()["data"]["runs"]


@pytest.mark.parametrize("headers", [{"Host": "evil.example"}, {"Origin": "http://evil.example"}, {"Origin": "null"}])
def test_foreign_pages_are_refused(client, headers):
    assert client.post("/graphql", json={"query": "{ runs { name } }"}, headers=headers).status_code == 403


@pytest.mark.parametrize(("body", "status"), [(b"{", 400), (b"[]", 400), (b'{"query": 3}', 400), (b" " * 200_000, 413)])
def test_a_bad_request_is_refused(client, body, status):
    assert client.post("/graphql", content=body).status_code == status


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ('{ run(name: "nope") { name } }', "There is no run 'nope'"),
        ('{ run(name: "planted") { top(first: -1) { id } } }', "first and offset must lie"),
        ('{ run(name: "planted") { top(class: "x") { id } } }', "Its classes: healthy, ill"),
        ("{" + " ".join(f"a{number}: runs {{ name }}" for number in range(60)) + "}", "aliases"),
        ("{ runs { " + "name " * 3000 + "} }", "tokens"),
        ("mutation { x }", "read-only"),
        ("", "Expected a query"),
        ("{ nope", "Syntax Error"),
        ("{ a " * 600 + "}" * 600, "nested too deeply"),
    ],
)
def test_a_bad_query_gets_a_clear_error(planted, query, message):
    assert message in pathlens.query(query)["errors"][0]["message"]


def test_the_size_of_an_answer_is_limited(planted, monkeypatch):
    monkeypatch.setattr(context, "MAX_OBJECTS", 10)
    assert "more than 10 objects" in pathlens.query('{ run(name: "planted") { top { id } } }')["errors"][0]["message"]


def test_an_internal_error_is_masked(monkeypatch):
    monkeypatch.setattr(schema, "check_page", lambda *_: {}["secret"])
    assert pathlens.query("{ runs { name } }")["errors"][0]["message"].startswith("Internal error")


def test_the_committed_schema_is_current_and_every_field_is_described():
    assert (Path(__file__).parents[2] / "docs/schema.graphql").read_text().strip() == str(schema.schema)
    for name, kind in schema.schema._schema.type_map.items():
        if isinstance(kind, GraphQLObjectType) and not name.startswith("__"):
            assert all(field.description for field in kind.fields.values()), name
