"""Real processes, killed and starved, in a workspace of their own. Each test starts with the server up.

What only looks at the outcome is called in this process, on a new connection, as the next command would make one.
"""

import json
import os
import re
import resource
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import httpx
import psutil
import pytest
from typer.testing import CliRunner

from examples import command, planted_cohort, serving, write_reactome
from pathlens.api.cli.app import app
from pathlens.platform.store.workspace import current
from servers import served

pytestmark = pytest.mark.skipif(os.name != "posix", reason="these tests send POSIX signals")
QUICK = [
    "--target=state",
    "--source=sets",
    "--folds=2",
    "--ensemble=1",
    "--baselines=none",
    "--permutations=0",
    "--no-report",
]


@pytest.fixture(scope="module")
def home(tmp_path_factory, workspace):
    folder = tmp_path_factory.mktemp("faults")
    for name, table in zip(["matrix", "sheet"], planted_cohort(), strict=True):
        table.to_csv(folder / name)
    with pytest.MonkeyPatch.context() as patch:
        workspace.graph  # noqa: B018 - the jars are fetched once, by this
        patch.setenv("PATHLENS_HOME", str(folder))
        # These servers never live long enough for Java's optimising compiler to pay.
        patch.setenv("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1")
        (folder / "sets.gmt").write_text("lipids\tset\tAPOB\tAPOA1\tAPOC3\ninnate\tset\tAPOB\tCD14\tTLR4\n")
        called("load", "gmt", folder / "sets.gmt")
        called(*train(folder, "intact"))
        yield folder
        called("db", "stop")
    assert not servers_of(folder)


@pytest.fixture(autouse=True)
def server(home):
    called("db", "start")
    return current().server


def called(*arguments):
    current().close()
    done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done


def asked(*arguments):
    return json.loads(called(*arguments, "--json").stdout)


def servers_of(home):
    return [
        each
        for each in psutil.process_iter(["cmdline"])
        if f"--home-dir={home / 'neo4j'}" in (each.info["cmdline"] or ())
    ]


def train(home, name, *more):
    return ["train", home / "matrix", home / "sheet", "--name", name, *QUICK, *more]


@contextmanager
def reaching(words, *arguments, **options):
    """A command, once it has said those words."""
    line = [sys.executable, "-m", "pathlens", *map(str, arguments)]
    with subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, **options) as process:
        assert any(words in said for said in process.stderr)
        yield process


def kill(server):
    process = psutil.Process(server.status().pid)
    process.kill()
    while server.status():
        time.sleep(0.02)


def names(kind):
    return {row["name" if kind == "runs" else "id"] for row in asked(kind, "list")}


def start_despite_a_kill_during_the_download_and_a_corrupt_jar(home, server, tmp_path):
    (jars,) = server.cache.glob("neo4j-*")
    cached = shutil.copytree(jars, tmp_path / "cache" / jars.name)
    victim = cached / "org.neo4j-neo4j-kernel-5.26.30.jar"
    remote = tmp_path / "mirror/org/neo4j/neo4j-kernel/5.26.30/neo4j-kernel-5.26.30.jar"
    remote.parent.mkdir(parents=True)
    shutil.copyfile(victim, remote)
    victim.write_bytes(b"corrupt")
    cache = {"PATHLENS_CACHE": str(tmp_path / "cache")}
    with socket.create_server(("127.0.0.1", 0)) as silent:
        port = silent.getsockname()[1]
        with reaching(
            "Fetching", "db", "start", env=os.environ | cache | {"PATHLENS_MAVEN_MIRROR": f"http://127.0.0.1:{port}"}
        ) as process:
            silent.accept()[0].close()
            process.kill()
        # The same start meets a taken port and the pid file of a process that is no Neo4j.
        (home / "neo4j/ports").write_text(f"{port} {port}")
        (home / "neo4j/pid").write_text(str(os.getpid()))
        with served(tmp_path / "mirror") as mirror:
            command("db", "start", PATHLENS_MAVEN_MIRROR=mirror, **cache)
    assert victim.read_bytes() == remote.read_bytes()
    assert not asked("db", "status")["uri"].endswith(f":{port}")


def test_kills_during_a_load_leave_no_half_source_however_hard_the_next_start(home, server, tmp_path):
    members = [(f"Z{number:05}", f"P{number % 50}") for number in range(30_000)]
    folder = write_reactome(
        tmp_path, [("top", f"P{number}") for number in range(50)], [*members, ("P04114", "P1"), ("P08571", "P2")]
    )
    with reaching("Loading", "load", "reactome", folder) as process:
        time.sleep(0.5)
        process.kill()
    with reaching("Loading", "load", "reactome", folder) as process:
        time.sleep(0.5)
        kill(server)
        assert "cannot be reached" in process.stderr.read()
    start_despite_a_kill_during_the_download_and_a_corrupt_jar(home, server, tmp_path / "start")
    (source,) = [each for each in asked("sources", "list") if each["database"] == "Reactome"]
    assert source["annotations"] == 30_002
    assert asked("masks", home / "matrix", "--source", source["id"])["features"]["used"] == 2


def test_two_commands_at_once_and_a_full_disk(home):
    line = [sys.executable, "-m", "pathlens", "train", home / "matrix", home / "sheet", *QUICK]
    processes = [subprocess.Popen(line, stdout=subprocess.DEVNULL) for _ in range(2)]
    assert [process.wait() for process in processes] == [0, 0]

    def without_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (6000, 6000))

    before = (home / "runs/matrix-state/run.json").read_text()
    done = command(*train(home, "matrix-state", "--replace"), check=False, prepare=without_room)
    assert (done.returncode, bool(re.search(r"Error: .*too large", done.stderr)), "Traceback" in done.stderr) == (
        1,
        True,
        False,
    )
    assert (home / "runs/matrix-state/run.json").read_text() == before
    assert {path.name for path in (home / "runs").iterdir()} == names("runs") >= {"matrix-state", "matrix-state-2"}


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGKILL])
def test_ctrl_c_or_a_kill_during_training_leaves_nothing(home, server, sent):
    running, endless = server.status(), ["--epochs=10000", "--patience=0", "--ensemble=200"]
    with reaching(
        "Training",
        *train(home, "cut", *endless),
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        time.sleep(1)
        os.killpg(process.pid, sent)
        assert process.wait(20) != 0
        assert "Traceback" not in process.stderr.read()
    assert server.status() == running
    assert not list(home.glob("runs/*cut*"))


def test_a_trained_model_survives_kills_during_training_and_write_back(home, server):
    with reaching("Writing importances", *train(home, "first")) as process:
        process.kill()
    with reaching("Training", *train(home, "second")) as process:
        kill(server)
        assert any("Writing importances" in said for said in process.stderr)
        process.send_signal(signal.SIGSTOP)
        kill(server)
        process.send_signal(signal.SIGCONT)
        assert process.wait() == 0 or "is safe in" in process.stderr.read()
    assert {"first", "second"} <= names("runs")
    assert asked("top", "first") == asked("top", "second")
    assert len(servers_of(home)) == 1


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can limit a running process")
def test_a_server_that_halts_on_a_full_disk_is_started_again(home, server):
    psutil.Process(server.status().pid).rlimit(resource.RLIMIT_FSIZE, (0, 0))
    assert "Run 'third' is safe in" in command(*train(home, "third"), check=False).stderr
    assert asked("db", "status")["running"] is False
    assert "Neo4j halted" in called("runs", "list").stderr
    assert asked("top", "third") == asked("top", "intact")
    assert len(servers_of(home)) == 1


def test_the_api_outlives_its_server_and_a_deleted_database_is_rebuilt(home, server):
    query = {"query": '{ run { name downstream(of: "APOB") { nodes { id share } } } }'}
    called("runs", "use", "intact")
    with serving() as address, httpx.Client(base_url=address, trust_env=False, timeout=120) as client:
        before = client.post("/graphql", json=query).json()
        kill(server)
        shutil.rmtree(home / "neo4j/data")
        assert client.post("/graphql", json=query).json() == before
    assert before["data"]["run"]["name"] == "intact"


def test_a_server_with_a_corrupt_transaction_log_is_rebuilt_from_the_workspace(home, server):
    before = asked("top", "intact")
    called("runs", "use", "intact")
    kill(server)
    log = max((home / "neo4j/data/transactions/neo4j").glob("neostore.transaction.db.*"))
    log.write_bytes(log.read_bytes()[:-40] + b"\xff" * 4000)
    assert "rebuilt from the workspace" in called("runs", "list").stderr
    assert asked("top", "intact") == before
    assert len(servers_of(home)) == 1
