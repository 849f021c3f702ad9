import hashlib

import psutil
import pytest

from pathlens.errors import DatabaseError
from pathlens.platform.server.jars import ensure_jars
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
