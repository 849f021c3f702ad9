"""The workspace: the folder that holds sources and runs, and the graph that mirrors them."""

import atexit
import hashlib
import re
import shutil
import socket
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import cache
from pathlib import Path
from threading import RLock
from urllib.parse import unquote

from filelock import FileLock

from pathlens.cypher import runs, sources
from pathlens.cypher.graph import Graph
from pathlens.errors import DatabaseError, HaltedError, PathlensError
from pathlens.platform.server.process import USER, LocalServer, Running
from pathlens.platform.store.atomic import write_text
from pathlens.platform.store.environment import Environment
from pathlens.platform.store.run_folder import RunFolder
from pathlens.progress import note, task
from pathlens.values.run import RunInfo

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
        self.id = hashlib.sha256(f"{socket.gethostname()} {self.home}".encode(errors="replace")).hexdigest()[:16]
        # Whoever takes both takes the threads' lock first.
        self._threads, self._processes = RLock(), FileLock(self.home / "write.lock")
        self._graph: Graph | None = None
        self._running: Running | None = None

    @property
    def graph(self) -> Graph:
        """A connection, after starting or mending the workspace's own server if that is needed."""
        with self._threads:
            if self._graph is None or (self._running and self._running != self.server.status()):
                self.close()
                self._graph = self._prepared() if self.environment.neo4j_uri else self._mended()
            return self._graph

    def rebuild(self) -> Graph:
        """Start the workspace's own server on an empty store. A user's server gets what it lacks."""
        if not self.environment.neo4j_uri:
            with self.writing():
                self.close()
                self.server.wipe()
        return self.graph

    def answers(self, running: Running) -> bool:
        """Whether the workspace's own server answers a query. Its process may outlive its database."""
        with closing(self._local(running)) as graph:
            try:
                graph.ping()
            except DatabaseError:
                return False
        return True

    def find_run(self, name: str | None) -> RunInfo:
        """The workspace's run of that name; or else its active one, or its newest if another workspace's is active."""
        graph = self.graph
        if name is None:
            listed, active = runs.listed_runs(graph), runs.active_uid(graph)
            name = next((run.name for run in listed if run.uid == active), listed[0].name if listed else "")
        records, held = runs.run_records(graph, name := name.strip()), None
        with suppress(PathlensError):
            held = RunFolder(self.run_folder(name)).info.uid
        if held and [held] != [record.uid for record in records]:
            self.mirror(graph)
            records = [record for record in runs.run_records(graph, name) if record.uid == held]
        if not records:
            raise runs.missing_run(name, [run.name for run in runs.listed_runs(graph)])
        return records[0]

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
        with self._threads, self._processes:
            if self._processes.lock_counter == 1:
                for draft in self.home.glob("*/.draft-*"):
                    shutil.rmtree(draft, ignore_errors=True)
                for old in self.runs.glob(f"{REPLACED}*"):
                    folder = old.with_name(old.name.removeprefix(REPLACED))
                    shutil.rmtree(old) if folder.exists() else old.rename(folder)
            yield

    def remember_active(self, graph: Graph) -> None:
        """Keep the choice of the active run outside the graph too."""
        active = runs.active_uid(graph)
        write_text(self.home / "active", "".join(run.name for run in runs.listed_runs(graph) if run.uid == active))

    def write_run(self, graph: Graph, name: str, *, activate: bool) -> None:
        runs.write_run(graph, RunFolder(self.run_folder(name)).content, activate=activate)

    def write_source(self, graph: Graph, folder: Path) -> None:
        from pathlens.loaders.genes.identifiers import describe_molecule
        from pathlens.loaders.knowledge.stored_source import open_source

        knowledge = open_source(folder)
        with task(f"Loading {knowledge.source} into Neo4j", knowledge.source.interactions or None) as advance:
            named = knowledge.annotations[["namespace", "molecule"]].drop_duplicates().to_numpy()
            sources.write_source(graph, knowledge, [describe_molecule(*molecule) for molecule in named], advance)

    def _create(self) -> None:
        # Runs hold patient data.
        self.home.mkdir(mode=0o700, parents=True, exist_ok=True)

    def _mended(self) -> Graph:
        """A database that halted while it ran is started again. If one cannot start, the folders make a new one."""
        ran = self.server.status()
        with suppress(HaltedError):
            return self._prepared()
        with self.writing():
            if self.server.status():
                with suppress(HaltedError):  # Another command may have mended it meanwhile.
                    return self._prepared()
            if ran:
                note("Neo4j halted after a fault, such as a full disk, and is started again.")
                self.server.stop(seconds=0)
                with suppress(HaltedError):
                    return self._prepared()
            note("Neo4j's store is damaged, and is rebuilt from the workspace.")
            self.server.wipe()
            return self._prepared()

    def _prepared(self) -> Graph:
        graph = self._connect()
        try:
            if not self.environment.neo4j_uri:
                graph.ping()
            graph.prepare()
            self.mirror(graph)
        except BaseException:
            graph.close()
            raise
        return graph

    def _connect(self) -> Graph:
        if self.environment.neo4j_uri:
            return Graph(*self.environment.neo4j_login, self.environment.neo4j_database, self.id)
        self._create()
        self._running = self.server.start()
        return self._local(self._running)

    def _local(self, running: Running) -> Graph:
        return Graph(running.uri, USER, self.server.password, None, self.id)

    def mirror(self, graph: Graph) -> None:
        """Write to the graph what it lacks of the folders."""
        if not (any(self._unwritten(graph)) or any(self.runs.glob(f"{REPLACED}*"))):
            return
        with self.writing():
            missing_sources, missing_runs = self._unwritten(graph)
            for folder in missing_sources:
                with _unless_damaged():
                    self.write_source(graph, folder)
            for info in missing_runs:
                if not runs.claim_run(graph, info):
                    with _unless_damaged(), task(f"Writing run {info.name!r} from its folder to Neo4j"):
                        self.write_run(graph, info.name, activate=False)
            if runs.active_uid(graph) is None and (names := [run.name for run in runs.listed_runs(graph)]):
                path = self.home / "active"
                chosen = path.read_text(encoding="utf-8") if path.exists() else ""
                runs.use_run(graph, chosen if chosen in names else names[0])

    def _unwritten(self, graph: Graph) -> tuple[list[Path], list[RunInfo]]:
        """The folders of sources, oldest first, and the runs that the graph lacks."""
        loaded = {source.id for source in sources.list_sources(graph)}
        written, missing = {run.uid for run in runs.listed_runs(graph) if run.claimed}, []
        for folder in _folders(self.runs):
            with _unless_damaged():
                info = RunFolder(folder).info
                if folder != self.run_folder(info.name):
                    raise PathlensError(f"{folder} holds the run {info.name!r}. Give the folder that name.")
                if info.uid not in written:
                    missing.append(info)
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
    return _open(Environment.read())


@cache
def _open(environment: Environment) -> Workspace:
    workspace = Workspace(environment)
    atexit.register(workspace.close)
    return workspace
