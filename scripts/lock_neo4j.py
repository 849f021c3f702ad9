"""Rewrite the list of Neo4j's jars and their SHA-256 values. Needs Maven.

Run it from the repository root: ``.venv/bin/python scripts/lock_neo4j.py``.
"""

import hashlib
import subprocess
import tempfile
from pathlib import Path

LOCK = Path("src/pathlens/platform/server/jars.lock")
WANTED = [("org.neo4j", "neo4j", "5.26.30"), ("org.neo4j.client", "neo4j-browser", "5.24.0")]


def element(group: str, artifact: str, version: str) -> str:
    return f"<groupId>{group}</groupId><artifactId>{artifact}</artifactId><version>{version}</version>"


def main() -> None:
    dependencies = "".join(f"<dependency>{element(*wanted)}</dependency>" for wanted in WANTED)
    with tempfile.TemporaryDirectory() as name:
        Path(name, "pom.xml").write_text(
            f"<project><modelVersion>4.0.0</modelVersion>{element('pathlens', 'lock', '1')}"
            f"<dependencies>{dependencies}</dependencies></project>"
        )
        options = ["-DincludeScope=runtime", "-DoutputFile=list", "-DoutputAbsoluteArtifactFilename=true"]
        subprocess.run(["mvn", "--quiet", "--batch-mode", "dependency:list", *options], cwd=name, check=True)
        listed = [line.split()[0] for line in Path(name, "list").read_text().splitlines() if ":jar:" in line]
    rows = []
    for entry in listed:
        group, artifact, _, *classifier, version, _, path = entry.split(":")
        digest = hashlib.sha256(Path(path).read_bytes()).hexdigest()
        rows.append(f"{group}:{artifact}:{version}:{''.join(classifier)} {digest}\n")
    LOCK.write_text("".join(sorted(rows)))


if __name__ == "__main__":
    main()
