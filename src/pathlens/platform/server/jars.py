"""Fetch Neo4j's jars into the user's cache, and check each against the lock."""

import hashlib
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from pathlens.errors import DatabaseError
from pathlens.progress import task

LOCK = Path(__file__).with_name("jars.lock")
_ATTEMPTS = 3


@dataclass(frozen=True)
class Jar:
    group: str
    artifact: str
    version: str
    classifier: str
    sha256: str

    @property
    def filename(self) -> str:
        return "-".join(filter(None, [self.group, self.artifact, self.version, self.classifier])) + ".jar"

    def is_at(self, path: Path) -> bool:
        return path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == self.sha256


def ensure_jars(cache: Path, mirror: str | None, lock: Path = LOCK) -> Path:
    """The folder of the locked jars. Those that are absent or damaged are fetched."""
    text = lock.read_text(encoding="utf-8")
    jars = [Jar(*line.replace(" ", ":").split(":")) for line in text.splitlines()]
    folder = cache / f"neo4j-{hashlib.sha256(text.encode()).hexdigest()[:12]}"
    folder.mkdir(parents=True, exist_ok=True)
    if all(jar.is_at(folder / jar.filename) for jar in jars):
        return folder
    with FileLock(cache / "download.lock"):
        wanted = [jar for jar in jars if not jar.is_at(folder / jar.filename)]
        scratch = cache / "download"
        pool = ThreadPoolExecutor(8)
        try:
            with task(f"Fetching Neo4j Community, once ({len(wanted)} files)", len(wanted)) as advance:
                for _ in pool.map(lambda jar: _fetch(jar, scratch / jar.filename, folder, mirror), wanted):
                    advance(1)
        finally:
            pool.shutdown(cancel_futures=True)
            shutil.rmtree(scratch, ignore_errors=True)
    return folder


def _fetch(jar: Jar, scratch: Path, folder: Path, mirror: str | None) -> None:
    from jgo.maven import MavenContext

    problem = ""
    for _ in range(_ATTEMPTS):
        # jgo trusts whatever an earlier attempt left.
        shutil.rmtree(scratch, ignore_errors=True)
        remote = {"mirror": mirror.rstrip("/")} if mirror else None
        project = MavenContext(repo_cache=scratch, remote_repos=remote, timeout=60).project(jar.group, jar.artifact)
        try:
            path = project.at_version(jar.version).artifact(classifier=jar.classifier).resolve()
        except (OSError, RuntimeError) as error:
            problem = str(error)
            continue
        if jar.is_at(path):
            path.replace(folder / jar.filename)
            return
        problem = "its SHA-256 is not the locked one"
    raise DatabaseError(
        f"Could not fetch {jar.filename}: {problem}. Check the connection, set PATHLENS_MAVEN_MIRROR to a "
        "Maven repository that you can reach, or set NEO4J_URI to a server of your own."
    )
