"""The workspace: the folder that holds sources and runs, and the graph that mirrors them."""

import atexit
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from threading import RLock
from urllib.parse import unquote

from filelock import FileLock

from pathlens.cypher import runs, sources
from pathlens.cypher.graph import Graph
from pathlens.errors import DatabaseError, HaltedError, PathlensError
from pathlens.platform.atomic import write_text
from pathlens.platform.environment import Environment
from pathlens.platform.server.process import USER, LocalServer, Running
from pathlens.progress import note, task
from pathlens.values.run import RunInfo
from pathlens.values.stored import read_manifest

REPLACED = ".replaced-"
"""The prefix of a run's folder during the moment in which another takes its place."""


class Workspace:
    """The folders are the record. What the graph lacks of them is written to it on connecting."""

    def __init__(self, environment: Environment) -> None:
        self.environment = environment
        self.home = environment.home.expanduser().resolve()
        self.runs = self.home / "runs"
        self.sources = self.home / "sources"
        self.server = LocalServer(
            self.home / "neo4j", environment.cache.expanduser().resolve(), environment.maven_mirror
        )
        self._file_lock = FileLock(self.home / "write.lock")
        self._connecting = RLock()
        self._graph: Graph | None = None
        self._running: Running | None = None

    @property
    def graph(self) -> Graph:
        """A connection, after starting the workspace's own server if that is needed."""
        with self._connecting:
            if self._graph is None or (self._running and self._running != self.server.status()):
                self.close()
                try:
                    self._graph = self._prepared()
                except HaltedError:
                    if self.environment.neo4j_uri:
                        raise
                    note("Neo4j halted after a fault, such as a full disk, and is started again.")
                    self.server.stop()
                    self._graph = self._prepared()
            return self._graph

    def rebuild(self) -> Graph:
        """Start the workspace's own server on an empty store. A user's server gets what it lacks."""
        if not self.environment.neo4j_uri:
            with self.writing():
                self.close()
                self.server.stop()
                shutil.rmtree(self.server.home / "data", ignore_errors=True)
        return self.graph

    def run_folder(self, name: str) -> Path:
        """A name is any text. What a file system would misread in it is percent-encoded."""
        return self.runs / re.sub(r'[\\/:*?"<>|%]|^\.|\.$', lambda match: f"%{ord(match[0]):02X}", name)

    def run_names(self) -> list[str]:
        return [unquote(folder.name) for folder in _folders(self.runs)]

    def close(self) -> None:
        if self._graph is not None:
            self._graph.close()
        self._graph = None

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Commands take turns to change the workspace. Drafts that lie about then were left by a crash."""
        self._create()
        with self._file_lock:
            if self._file_lock.lock_counter == 1:
                for draft in self.home.glob("*/.draft-*"):
                    shutil.rmtree(draft, ignore_errors=True)
                for old in self.runs.glob(f"{REPLACED}*"):
                    folder = old.with_name(old.name.removeprefix(REPLACED))
                    shutil.rmtree(old) if folder.exists() else old.rename(folder)
            yield

    def remember_active(self, graph: Graph) -> None:
        """Keep the choice of the active run outside the graph too."""
        write_text(self.home / "active", runs.active_run(graph) or "")

    def write_run(self, graph: Graph, name: str, *, activate: bool) -> None:
        from pathlens.platform.run_folder import RunFolder

        runs.write_run(graph, RunFolder(self.run_folder(name)).content, activate=activate)

    def write_source(self, graph: Graph, folder: Path) -> None:
        from pathlens.loaders.identifiers import describe_molecule
        from pathlens.loaders.stored_source import open_source

        knowledge = open_source(folder)
        with task(f"Loading {knowledge.source} into Neo4j", knowledge.source.interactions or None) as advance:
            named = knowledge.annotations[["namespace", "molecule"]].drop_duplicates().to_numpy()
            sources.write_source(graph, knowledge, [describe_molecule(*molecule) for molecule in named], advance)

    def _create(self) -> None:
        # Runs hold patient data.
        self.home.mkdir(mode=0o700, parents=True, exist_ok=True)

    def _prepared(self) -> Graph:
        graph = self._connect()
        try:
            graph.prepare()
            self._mirror(graph)
        except BaseException:
            graph.close()
            raise
        return graph

    def _connect(self) -> Graph:
        given = self.environment
        if given.neo4j_uri:
            password = given.neo4j_password.get_secret_value() if given.neo4j_password else None
            return Graph(given.neo4j_uri, given.neo4j_username, password, given.neo4j_database)
        self._create()
        self._running = self.server.start()
        return Graph(self._running.uri, USER, self.server.password)

    def _mirror(self, graph: Graph) -> None:
        if not (any(self._unwritten(graph)) or any(self.runs.glob(f"{REPLACED}*"))):
            return
        with self.writing():
            missing_sources, missing_runs = self._unwritten(graph)
            for folder in missing_sources:
                with _unless_damaged():
                    self.write_source(graph, folder)
            for name in missing_runs:
                with _unless_damaged(), task(f"Writing run {name!r} from its folder to Neo4j"):
                    self.write_run(graph, name, activate=False)
            if missing_runs and runs.active_run(graph) is None and (names := list(runs.run_uids(graph))):
                path = self.home / "active"
                chosen = path.read_text(encoding="utf-8") if path.exists() else ""
                runs.use_run(graph, chosen if chosen in names else names[0])

    def _unwritten(self, graph: Graph) -> tuple[list[Path], list[str]]:
        """The folders of sources, oldest first, and the names of runs that the graph lacks."""
        loaded, uids = {source.id for source in sources.list_sources(graph)}, runs.run_uids(graph)
        missing = []
        for folder in _folders(self.runs):
            with _unless_damaged():
                info = read_manifest(folder / "run.json", "run", RunInfo)
                if folder != self.run_folder(info.name):
                    raise PathlensError(f"{folder} holds the run {info.name!r}. Give the folder that name.")
                if uids.get(info.name) != info.uid:
                    missing.append(info.name)
        return [folder for folder in _folders(self.sources) if folder.name not in loaded], missing


def _folders(parent: Path) -> list[Path]:
    return sorted((path for path in parent.glob("[!.]*") if path.is_dir()), key=lambda path: path.stat().st_mtime)


@contextmanager
def _unless_damaged() -> Iterator[None]:
    """One bad folder must not keep the others from use."""
    try:
        yield
    except DatabaseError:
        raise
    except PathlensError as error:
        note(str(error))


def current() -> Workspace:
    """The workspace that the environment names."""
    return _open(Environment())


@cache
def _open(environment: Environment) -> Workspace:
    workspace = Workspace(environment)
    atexit.register(workspace.close)
    return workspace
