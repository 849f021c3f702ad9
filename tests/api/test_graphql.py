from dataclasses import replace
from pathlib import Path

import httpx
import pytest
from graphql import GraphQLObjectType

import pathlens
from examples import command, serving
from pathlens.api.graphql import context, schema
from pathlens.api.graphql.executor import Executor
from pathlens.errors import NotFoundError
from pathlens.platform.runs.reader import Reader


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
        """query ($of: String!) { run(name: "planted") { classes sources { release } cv { scores { metric value } }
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


@pytest.mark.parametrize(("body", "status"), [(b"{", 400), (b"[]", 400), (b'{"query": 3}', 400)])
def test_a_bad_request_is_refused(client, body, status):
    assert client.post("/graphql", content=body, headers={"Content-Type": "application/json"}).status_code == status


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ('{ run(name: "nope") { name } }', "There is no run 'nope'"),
        ('{ run(name: "planted") { top(first: -1) { id } } }', "first and offset must lie"),
        ('{ run(name: "planted") { top(class: "x") { id } } }', "Its classes: healthy, ill"),
        ('{ run(name: "planted") { top(sample: "x") { id } } }', "has no sample 'x'"),
        ('{ run(name: "planted") { ask(source: "x") { id } } }', "one loaded source"),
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


def test_a_cypher_query_is_ended_at_the_time_limit(graph, monkeypatch):
    endless = (
        "UNWIND range(1, 100000) AS a UNWIND range(1, 100000) AS b MATCH (n:Pathlens {key: a + b}) RETURN count(n)"
    )
    monkeypatch.setattr("pathlens.cypher.graph.READ_SECONDS", 0.1)
    monkeypatch.setattr("pathlens.cypher.graph.query_text", lambda name: endless)
    assert "timeout" in pathlens.query("{ runs { name } }")["errors"][0]["message"]


def test_no_cypher_starts_after_the_time_limit(planted, monkeypatch):
    monkeypatch.setattr(context, "MAX_SECONDS", -1)
    assert "took more than" in pathlens.query("{ runs { name } }")["errors"][0]["message"]


def test_an_internal_error_is_masked(monkeypatch):
    monkeypatch.setattr(schema, "check_page", lambda *_: {}["secret"])
    assert pathlens.query("{ runs { name } }")["errors"][0]["message"].startswith("Internal error")


def test_the_committed_schema_is_current_and_every_field_is_described():
    assert (Path(__file__).parents[2] / "docs/schema.graphql").read_text().strip() == str(schema.schema)
    for name, kind in schema.schema._schema.type_map.items():
        if isinstance(kind, GraphQLObjectType) and not name.startswith("__"):
            assert all(field.description for field in kind.fields.values()), name


def test_knowledge_is_browsed_with_one_query_for_each_field_not_each_object(graph, topologies, monkeypatch):
    asked, read = [], graph.read
    monkeypatch.setattr(graph, "read", lambda query, **parameters: asked.append(query) or read(query, **parameters))
    root = pathlens.query(
        '{ pathway(id: "immune system") { children { children { name members(first: 2) { name } parents { id } } } } }'
    )
    grandchildren = [each for child in root["data"]["pathway"]["children"] for each in child["children"]]
    assert len(grandchildren) > 20
    assert all(each["parents"] for each in grandchildren)
    assert [query for query in asked if query != "search_terms"] == ["sources", "known", *["related"] * 4]
    found = pathlens.query(
        """query ($source: String) { search(text: "cd14", first: 1) { ... on Molecule { name entrez } }
        pathway(id: "R-HSA-8963899", source: $source) {
          interactions(first: 50) { source { name } target { name } sign } } }""",
        {"source": topologies.id},
    )["data"]
    assert found["search"] == [{"name": "CD14", "entrez": ["929"]}]
    assert {"source": {"name": "APOB"}, "target": {"name": "APOA1"}, "sign": -1} in found["pathway"]["interactions"]


def searched(text):
    query = "query ($text: String!) { search(text: $text) { ... on Molecule { name } ... on Pathway { name } } }"
    return [hit["name"] for hit in pathlens.query(query, {"text": text})["data"]["search"]]


def test_search_knows_genes_by_other_names_and_follows_the_loaded_sources(reactome, tmp_path):
    assert [searched(text)[0] for text in ("Albumin", "NGAL", "p02768", "lipocalin 2")] == ["ALB", "LCN2"] * 2
    assert searched("zebra crossing") == []
    (tmp_path / "zebra.gmt").write_text("Zebra crossing\tna\tAPOB\tAPOA1\n")
    source = pathlens.load("gmt", tmp_path / "zebra.gmt")
    assert searched("ra cross") == ["Zebra crossing"]
    pathlens.remove_source(source.id)
    assert searched("zebra crossing") == []


def test_a_gene_answers_to_its_other_names_but_not_to_another_genes_symbol(planted):
    assert pathlens.downstream(planted, "apolipoprotein B").nodes["id"][0] == "APOB"
    assert pathlens.downstream(planted, "cd284").nodes["id"][0] == "TLR4"
    # CAD is an alias of the measured B4GALNT2, and the symbol of a gene that is not measured.
    with pytest.raises(NotFoundError, match="no node 'CAD'"):
        pathlens.downstream(planted, "CAD")


def test_a_samples_top_is_by_its_own_attributions_for_the_class_that_it_was_called(client, planted):
    query = """{ run(name: "planted") { samples(text: "s0-002") { name class call probabilities }
      top(layer: 0, first: 5, sample: "S0-002") { id attribution } } }"""
    run = ask(client, query)["run"]
    (sample,), row = run["samples"], planted.samples.set_index("sample").loc["S0-002"]
    assert (sample["class"], sample["call"]) == ("healthy", "healthy")
    assert sample["probabilities"] == row[["p_healthy", "p_ill"]].tolist()
    expected = planted.explain("S0-002").loc[("S0-002", "healthy"), 0].droplevel("depth")
    expected = expected[expected.abs().nlargest(5).index]
    assert [(node["id"], pytest.approx(node["attribution"])) for node in run["top"]] == list(expected.items())


def test_panels_replication_and_other_sources_are_pythons(client, planted, reactome):
    data = ask(
        client,
        """query ($source: String!) { replicates(a: "planted", b: "planted") { id secondQ replicates }
        run(name: "planted") { stored: panel { formula } panel(size: 2) { formula } riskCurves { p } sites { name }
          ask(source: $source) { id change q } } }""",
        source=reactome.id,
    )
    compared = pathlens.compare(planted, planted).rename(columns={"second_q": "secondQ"})
    assert data["replicates"] == compared[["id", "secondQ", "replicates"]].to_dict("records")
    assert data["run"] == {
        "stored": None,
        "panel": {"formula": pathlens.panel(planted, 2).formula},
        "riskCurves": None,
        "sites": [],
        "ask": pathlens.groups(planted).dropna(subset="rank")[["id", "change", "q"]].to_dict("records"),
    }


def test_an_imported_pathgnn_has_its_gene_networks_without_their_source():
    run = pathlens.import_run(Path(__file__).parents[1] / "stored/format_1_pathgnn.zip", name="sourceless")
    answer = pathlens.query('{ run(name: "sourceless") { geneNetwork(of: "lipids") { edges { source target } } } }')
    pathlens.delete_run(run.name)
    edges = {tuple(edge.values()) for edge in answer["data"]["run"]["geneNetwork"]["edges"]}
    assert edges == {("APOB", "APOA1"), ("APOA1", "APOC3")}


def test_one_samples_traversal_has_that_samples_attributions(client, planted):
    query = """{ run(name: "planted") {
      downstream(of: "APOB", sample: "S0-003", minShare: 0) { nodes { id attribution share layer } } } }"""
    nodes = ask(client, query)["run"]["downstream"]["nodes"]
    assert nodes[0]["attribution"] == pytest.approx(planted.explain("S0-003").loc[("S0-003", "ill"), (0, "APOB", 0)])
    assert sum(node["share"] for node in nodes if node["layer"] == 4) == pytest.approx(1)
    assert [node["share"] for node in nodes] != pathlens.downstream(planted, "APOB", min_share=0).nodes[
        "share"
    ].tolist()


def test_a_run_agrees_with_itself_and_its_mask_is_its_network(planted):
    data = pathlens.query(
        """{ compare(a: "planted", b: "planted", first: 1) { onlyA rankCorrelation pairs { a { id } b { id } } }
        run(name: "planted") { mask(layer: 3, first: 1000) { source }
          features(used: true, first: 3, offset: 1) { id } } }"""
    )["data"]
    assert (data["compare"]["onlyA"], data["compare"]["rankCorrelation"]) == (0, pytest.approx(1))
    assert len(data["run"]["mask"]) == planted.info.layers[3].edges
    assert [row["id"] for row in data["run"]["features"]] == ["APOA1", "APOC3", "CD14"]


def test_beyond_loopback_a_token_is_required(planted):
    assert "set PATHLENS_TOKEN" in command("serve", "--host", "0.0.0.0", check=False).stderr
    with serving(PATHLENS_TOKEN="s" * 16) as address, httpx.Client(base_url=address, trust_env=False) as guarded:
        statuses = [
            guarded.post(
                "/graphql",
                json={"query": "{ runs { name } }"},
                headers={"Host": "lab.example", "Authorization": f"Bearer {token}"},
            ).status_code
            for token in ("wrong", "s" * 16)
        ]
        assert [*statuses, guarded.get("/graphql?query={runs{name}}").status_code] == [401, 200, 401]


def test_plain_objects_are_written_as_graphql_core_writes_them(planted, monkeypatch):
    text = """{ run(name: "planted") { samples { name call probabilities event } levels(ids: ["APOB"]) { id values }
        top { a: id a: id b: id z carriers byDetection spread @skip(if: true) ... on Node { layer } } } }"""
    spoilt = replace(planted.info.cv, verdict=None)
    ours, broken = pathlens.query(text), '{ run(name: "planted") { cv { samples verdict } } }'
    assert len(ours["data"]["run"]["top"]) > 20
    with monkeypatch.context() as patch:
        patch.setattr(Reader, "run", lambda self, name: replace(planted.info, cv=spoilt))
        assert pathlens.query(broken)["errors"][0]["path"] == ["run", "cv", "verdict"]
    monkeypatch.delattr(Executor, "execute_fields")
    assert pathlens.query(text) == ours
