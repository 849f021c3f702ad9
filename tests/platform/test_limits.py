"""Input past each limit that the manual states, given to a process that may hold 2 GB."""

import gzip
import resource
import socket
import tarfile
import zipfile
from contextlib import ExitStack
from pathlib import Path

import httpx
import numpy as np
import pandas as pd
import pytest

from examples import command, planted_cohort, serving, write_reactome

EDGES = b"src_type\tsrc\tdest_type\tdest\tdirection\ttype\nSYMBOL\tAPOB\tSYMBOL\tINS\tdirected\tProcess\n"


def within_2_gb():
    resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))


def written(name, content):
    Path(name).write_bytes(content)
    return name


def large_file():
    with Path("large.csv").open("wb") as file:
        file.truncate((1 << 30) + 1)
    return "masks", "large.csv"


def large_when_unpacked():
    return "masks", written("packed.csv.gz", gzip.compress(b"1," * (1 << 23)) * 70)


def large_member():
    member = tarfile.TarInfo("edges.tsv")
    member.size = 2 << 30
    return "load", "graphite", written("edges.tar", member.tobuf() + EDGES)


def many_members():
    with zipfile.ZipFile("edges.zip", "w") as archive:
        for number in range(100_001):
            archive.writestr(f"{number}.tsv", EDGES)
    return "load", "graphite", "edges.zip"


def many_columns():
    return "masks", written("wide.csv", (b"x\t" * 200_001 + b"x\n") * 2)


def many_cells():
    return "masks", written("cells.csv.gz", gzip.compress((b"1\t" * 999 + b"1\n") * 1000) * 201)


def train(matrix, sheet, *options):
    matrix.to_csv("matrix.csv")
    sheet.to_csv("sheet.csv", index=False)
    return "train", "matrix.csv", "sheet.csv", *options


def many_samples():
    matrix, sheet = planted_cohort(20_001)
    return train(matrix[:5], sheet, "--target=state")


def many_classes():
    matrix, sheet = planted_cohort(153)
    return train(matrix, sheet.assign(state=[f"kind {number % 51}" for number in range(153)]), "--target=state")


def many_categories():
    matrix, sheet = planted_cohort()
    sites = pd.Series(np.arange(90) % 31).map("site {}".format)
    return train(matrix, sheet.assign(site=sites), "--target=state", "--covariates=site")


def deep_hierarchy():
    relations = [(f"P{number}", f"P{number + 1}") for number in range(101)]
    return "load", "reactome", write_reactome(Path("deep"), relations, [("P04114", "P1")])


def many_entries():
    return "load", "manifest", written("sources.toml", b'[[source]]\nkind = "gmt"\npath = "sets.gmt"\n' * 10_001)


def run_of(packed, unpacked):
    """An archive of about ``packed`` bytes that says it holds ``unpacked``."""
    with Path("run.zip").open("wb") as file:
        file.seek(packed)
        with zipfile.ZipFile(file, "w") as archive:
            archive.writestr("run.json", "{}")
            archive.getinfo("run.json").file_size = unpacked
    return "runs", "import", "run.zip"


def large_run():
    return run_of(1 << 30, 17 << 30)


def tightly_packed_run():
    return run_of(1 << 20, 101 << 20)


@pytest.mark.parametrize(
    ("write", "message"),
    [
        (large_file, "more than 1 GB"),
        (large_when_unpacked, "more than 1 GB"),
        (large_member, "more than 1 GB"),
        (many_members, "more than 100,000 files"),
        (many_columns, "the limit is 200,000"),
        (many_cells, "cells, which is the limit"),
        (many_samples, "at most 20,000"),
        (many_classes, "Expected 2 to 50 classes"),
        (many_categories, "31 categories, and the limit is 30"),
        (deep_hierarchy, "100 levels deep"),
        (many_entries, "1 to 10,000 [[source]] tables"),
        (large_run, "unpacks to more than a run does"),
        (tightly_packed_run, "unpacks to more than a run does"),
    ],
)
def test_a_file_past_a_limit_is_refused(tmp_path, monkeypatch, write, message):
    monkeypatch.chdir(tmp_path)
    done = command(*write(), check=False, prepare=within_2_gb)
    assert (done.returncode, message in done.stderr) == (1, True), done.stderr


@pytest.fixture(scope="module")
def client(reactome):
    with serving(prepare=within_2_gb) as address, httpx.Client(base_url=address, trust_env=False, timeout=60) as opened:
        yield opened


def on_immune_system(*fields):
    return '{ pathway(id: "Immune System") ' + "".join(f"{{ {field} " for field in fields) + "}" * (len(fields) + 1)


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("{ runs { " + "name " * 2000 + "} }", "2000 tokens"),
        (on_immune_system(*["children"] * 10, "name"), "depth of 10"),
        ("{" + " ".join(f"a{number}: runs {{ name }}" for number in range(51)) + "}", "51 aliases"),
        (on_immune_system(*["children"] * 3, *["members(first: 999)", "pathways"] * 2, "name"), "100,000 objects"),
    ],
    ids=["tokens", "depth", "aliases", "objects"],
)
def test_a_query_past_a_limit_is_refused(client, query, message):
    assert message in client.post("/graphql", json={"query": query}).json()["errors"][0]["message"]


def test_a_long_body_and_too_many_connections_are_refused(client):
    assert client.post("/graphql", json=" " * 100_001).status_code == 413
    with ExitStack() as crowd:
        for _ in range(512):
            crowd.enter_context(socket.create_connection((client.base_url.host, client.base_url.port)))
        assert httpx.get(client.base_url, trust_env=False).status_code == 503
