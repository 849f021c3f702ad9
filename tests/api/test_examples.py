"""Every GraphQL and Cypher example that users are given."""

import re
from pathlib import Path

import pathlens
from examples import GENES, PLANTED, cypher, score

ROOT = Path(__file__).parents[2]
DOCS = "".join(path.read_text() for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))])


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", DOCS, re.DOTALL)


def answers():
    queries = [query.replace('"study"', '"planted"').replace('"survival"', '"gnn"') for query in blocks("graphql")]
    responses = list(map(pathlens.query, queries))
    assert not any("errors" in response for response in responses)
    return [response["data"] for response in responses]


def names(nodes):
    return [node["name"] for node in nodes]


def test_the_graphql_examples_give_the_planted_answers(planted, gnn):
    first, second, survival, knowledge = answers()
    assert set(names(first["run"]["top"][:3])) == set(PLANTED)
    assert first["run"]["cv"]["scores"][0]["value"] == score(planted, "cv", "roc_auc")
    assert sum(edge["share"] for edge in first["run"]["downstream"]["edges"] if edge["source"] == "CD14") > 0.9
    assert {(names(path["nodes"])[0], names(path["nodes"])[-1]) for path in second["run"]["paths"]} == {
        ("CD14", "Immune System")
    }
    assert set(second["run"]["groups"][0][0]["carriers"]) >= set(PLANTED[:2])
    assert second["run"]["features"] == []
    assert survival["run"]["top"][0]["name"] == "Plasma lipoprotein remodeling"
    assert set(names(survival["run"]["pathwayGraph"]["genes"])) == set(GENES[:12])
    assert names(survival["run"]["downstream"]["nodes"])[0] == "APOB"
    assert survival["run"]["survival"][0]["hazardRatio"] > 1.5
    assert all("toll-like" in name.lower() for name in names(knowledge["search"]))
    assert {tuple(molecule["entrez"]) for molecule in knowledge["molecules"]} == {("929",)}
    assert any("lipoprotein" in pair["a"]["name"] for pair in knowledge["compare"]["pairs"])


def shown(rows):
    """The names in some rows, wherever they stand: as text, or on nodes and paths."""
    cells = [each for row in rows for cell in row for each in getattr(cell, "nodes", None) or [cell]]
    named = (cell.get("displayName") or cell.get("name") if hasattr(cell, "labels") else cell for cell in cells)
    return {name for name in named if isinstance(name, str)}


LIPIDS = "Plasma lipoprotein assembly, remodeling, and clearance"


def test_the_manuals_cypher_shows_what_was_planted(planted):
    pathlens.use_run("planted")
    pathways, molecules = (shown(cypher(query)) for query in blocks("cypher"))
    assert LIPIDS in pathways
    assert set(PLANTED) <= molecules
