"""Every GraphQL and Cypher example that users are given."""

import re
from pathlib import Path

import pytest

import pathlens
from examples import cypher

ROOT = Path(__file__).parents[2]
DOCS = "".join(path.read_text() for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))])
SAVED = sorted((ROOT / "src/pathlens/api/browser/queries").iterdir())


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", DOCS, re.DOTALL)


@pytest.mark.parametrize("query", blocks("graphql"))
def test_a_graphql_example_runs(planted, gnn, query):
    response = pathlens.query(query.replace('"study"', '"planted"').replace('"survival"', '"gnn"'))
    assert "errors" not in response
    assert all(response["data"].values())


@pytest.mark.parametrize("query", blocks("cypher") + [path.read_text() for path in SAVED], ids=lambda query: query[:50])
def test_a_cypher_example_finds_something(planted, gnn, query):
    if "two latest runs" in query:
        for name in ("twin", "other twin"):
            pathlens.import_run(pathlens.export_run(planted, planted.path.parent.parent / "twin.zip"), name=name)
    pathlens.use_run("planted")
    assert cypher(query)
