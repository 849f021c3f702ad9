import re

import pytest

from examples import cypher
from pathlens.cypher.graph import QUERIES, query_text

NAMES = sorted(path.stem for path in QUERIES.glob("*.cypher"))
SOURCE_CODE = "".join(path.read_text() for path in QUERIES.parent.glob("*.py"))


@pytest.mark.parametrize("name", NAMES)
def test_a_query_is_used_explained_and_starts_from_our_label(name):
    text = query_text(name)
    assert text.startswith("// ")
    assert f'"{name}"' in SOURCE_CODE or name.startswith(("masks_", "migrate_")) or name.endswith("stream")
    assert cypher(f"EXPLAIN\n{text}") == []
    # Until Neo4j has sampled a newly filled index, it may otherwise scan the whole of it for each row.
    assert text.count("USING INDEX") == text.count("USING INDEX SEEK")
    assert all("Pathlens" in labels for labels in re.findall(r"\(\w*((?::\w+)+)", text))
