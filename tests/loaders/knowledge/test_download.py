from http.server import SimpleHTTPRequestHandler

import pytest

from examples import write_reactome
from pathlens.errors import InputError
from pathlens.loaders.knowledge import download
from pathlens.platform.knowledge import readers
from servers import served


def test_a_download_is_tried_again_after_a_passing_fault_alone(tmp_path, monkeypatch):
    answers, path = [(503, b"later"), (200, b"wh"), (200, b"whole")], tmp_path / "file"

    def answer(handler):
        status, body = answers.pop(0)
        handler.send_response(status)
        handler.send_header("Content-Length", "5")
        handler.end_headers()
        handler.wfile.write(body)

    monkeypatch.setattr(SimpleHTTPRequestHandler, "do_GET", answer)
    monkeypatch.setattr(download, "PAUSES", (0, 0))
    with served(tmp_path) as address:
        download.download(address, path, "pathlens load")
        assert path.read_bytes() == b"whole"
        for status, left in ((503, 1), (404, 3)):
            answers[:] = [(status, b"never")] * 4
            with pytest.raises(InputError, match=f"Could not download .*{status}"):
                download.download(address, path, "pathlens load")
            assert len(answers) == left


def test_the_release_that_is_asked_for_is_the_one_fetched(tmp_path, monkeypatch):
    (tmp_path / "download").mkdir()
    for folder, pathway in (("current", "new"), ("91", "old")):
        for stem in ("UniProt", "ChEBI", "miRBase"):
            write_reactome(
                tmp_path / "download" / folder,
                [("top", pathway)],
                [("1", pathway)],
                "Homo sapiens",
                f"{stem}2Reactome.txt",
            )
    (tmp_path / "ContentService/data/database").mkdir(parents=True)
    (tmp_path / "ContentService/data/database/version").write_text("97")
    with served(tmp_path) as address:
        monkeypatch.setenv("PATHLENS_REACTOME_URL", address)
        found = [readers.reactome(release=release) for release in ("v91", "97", "unknown")]
        for release, message in (("90", "download/90/.*404"), ("98", "no release 98"), ("../91", "Give --release a")):
            with pytest.raises(InputError, match=message):
                readers.reactome(release=release)
    assert [(each.source.release, each.pathways["id"][0]) for each in found] == [
        ("91", "old"),
        ("97", "new"),
        ("97", "new"),
    ]
