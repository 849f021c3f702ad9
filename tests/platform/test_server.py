import hashlib
import os
import socket

import psutil
import pytest

from pathlens.cypher.graph import Graph
from pathlens.errors import DatabaseError
from pathlens.platform.server.jars import ensure_jars
from pathlens.platform.server.process import LocalServer
from servers import served


def test_the_server_is_private_and_reused(workspace):
    running = workspace.server.start()
    assert workspace.server.start() == running
    process = psutil.Process(running.pid)
    listening = {
        (each.laddr.ip.split(":")[-1], each.laddr.port) for each in process.net_connections() if each.status == "LISTEN"
    }
    assert listening == {("127.0.0.1", running.bolt), ("127.0.0.1", running.http)}
    assert workspace.server.password not in " ".join(process.cmdline())
    assert (workspace.server.home / "password").stat().st_mode & 0o077 == 0


def test_a_taken_port_a_stale_pid_and_a_kill_are_survived(workspace, tmp_path):
    server = LocalServer(tmp_path, workspace.server.cache, workspace.server.mirror)
    (tmp_path / "pid").write_text(str(os.getpid()))
    assert not server.stop()
    try:
        with socket.create_server(("127.0.0.1", 0)) as taken:
            port = taken.getsockname()[1]
            (tmp_path / "ports").write_text(f"{port} {port}")
            first = server.start()
        assert port not in (first.bolt, first.http)
        psutil.Process(first.pid).kill()
        psutil.Process(first.pid).wait()
        graph = Graph(server.start().uri, "neo4j", server.password)
        graph.prepare()
        assert graph.read("format") == 1
        graph.close()
    finally:
        assert server.stop()
    assert server.status() is None


def test_jars_are_checked_when_fetched_and_fetched_again_when_damaged(tmp_path):
    remote = tmp_path / "mirror/org/example/lib/1.0/lib-1.0-linux.jar"
    remote.parent.mkdir(parents=True)
    lock = tmp_path / "lock"
    lock.write_text(f"org.example:lib:1.0:linux {hashlib.sha256(b'right').hexdigest()}\n")
    with served(tmp_path / "mirror") as mirror:
        remote.write_bytes(b"wrong")
        with pytest.raises(DatabaseError, match="SHA-256 is not the locked one"):
            ensure_jars(tmp_path / "cache", mirror, lock)
        assert not list((tmp_path / "cache").rglob("*.jar"))
        remote.write_bytes(b"right")
        (jar,) = ensure_jars(tmp_path / "cache", mirror, lock).iterdir()
        jar.write_bytes(b"rotten")
        ensure_jars(tmp_path / "cache", mirror, lock)
    assert jar.read_bytes() == b"right"
