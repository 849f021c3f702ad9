import json
import shutil
from dataclasses import replace
from threading import Thread

import pytest

import pathlens
from examples import QUICK, command, command_json, cypher, planted_cohort, write_reactome
from pathlens.cypher import units
from pathlens.cypher.runs import delete_run, listed_runs, write_run
from pathlens.errors import DatabaseError, InputError, PathlensError
from pathlens.platform.runs.run import Run
from pathlens.platform.store.workspace import current
from servers import behind_tls, served

MARKED = "MATCH (n:Pathlens) WHERE n.importance IS NOT NULL AND NOT n:Unit RETURN DISTINCT n.activeRun"


def small_run(reactome, name, **options):
    matrix, sheet = planted_cohort()
    return pathlens.train(matrix[:20], sheet, target="state", name=name, source=reactome.id, **QUICK | options)


def test_only_the_active_run_stands_on_molecules_and_pathways(planted, reactome):
    small_run(reactome, "small")
    assert cypher(MARKED) == [["small"]]
    pathlens.use_run("planted")
    assert cypher(MARKED) == [["planted"]]
    best = pathlens.top(planted, layer=0).iloc[0]
    assert cypher("MATCH (m:Molecule {displayName: $name}) RETURN max(m.importance)", name=best["name"]) == [
        [best["importance"]]
    ]
    pathlens.use_run("small")
    pathlens.delete_run("small")
    assert cypher(MARKED) == [[pathlens.runs()["name"][0]]]
    assert cypher("MATCH (n {run: 'small'}) RETURN count(n)") == [[0]]


def test_a_failed_write_leaves_the_graph_as_it_was(graph, planted):
    pathlens.use_run("planted")
    count = "MATCH (n) OPTIONAL MATCH (n)-[r]->() RETURN count(DISTINCT n), count(r)"
    before = cypher(count)
    # Neo4j refuses a list of lists as a property, which it meets after the new units are written.
    broken = replace(planted.info, uid="other", created=(("a",), ("b",)))
    with pytest.raises(DatabaseError):
        write_run(graph, replace(planted.content, info=broken), activate=True)
    assert cypher(count) == before
    assert cypher(MARKED) == [["planted"]]


def test_a_write_that_was_cut_short_leaves_no_trace_once_it_is_done_again(graph, planted, monkeypatch):
    count, top = "MATCH (n) OPTIONAL MATCH (n)-[r]->() RETURN count(DISTINCT n), count(r)", pathlens.top(planted)
    pathlens.use_run("planted")
    before = cypher(count)
    monkeypatch.setattr(units, "_UNITS_AT_ONCE", 70)
    monkeypatch.setattr(units, "_EDGES_AT_ONCE", 200)
    delete_run(graph, planted.info.uid)
    units.write_units(graph, planted.content)
    assert not listed_runs(graph, "planted")
    pathlens.use_run("planted")
    assert cypher(count) == before
    assert pathlens.top(planted).equals(top)


def test_a_run_is_replaced_only_when_asked(reactome):
    first = small_run(reactome, "twice")
    before = pathlens.top(first)
    second = small_run(reactome, "twice", seed=1, replace=True)
    assert not pathlens.top(second).equals(before)
    for stale in (pathlens.top, Run.explain):
        with pytest.raises(PathlensError, match="was replaced"):
            stale(first)
    assert cypher("MATCH (n:Unit {run: 'twice'}) RETURN count(n)") == [[len(second.network.ids)]]
    assert cypher("MATCH (n:Pathlens) WHERE n.key IS NULL RETURN count(n)") == [[0]]


def test_a_newer_format_and_a_damaged_file_are_named(planted, tmp_path):
    folder = shutil.copytree(planted.path, tmp_path / "copy")
    (folder / "weights.safetensors").write_bytes(b"damaged")
    with pytest.raises(PathlensError, match=r"weights\.safetensors is damaged"):
        Run(folder).explain()
    (folder / "run.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(PathlensError, match=r"has format 99.*Upgrade"):
        Run(folder).explain()


def test_a_users_own_server_keeps_its_other_nodes(workspace, graph, tmp_path):
    own = {"NEO4J_URI": graph.uri.replace("bolt", "neo4j"), "PATHLENS_HOME": str(tmp_path / "home")}
    refused = command("runs", "list", check=False, NEO4J_PASSWORD="wrong", **own)
    assert "refused the user or password" in refused.stderr
    own["NEO4J_PASSWORD"] = workspace.server.password

    theirs = "MATCH (n) WHERE NOT n:Pathlens RETURN labels(n), properties(n)"
    cypher("CREATE (:Pathway:Molecule:Unit:Run:Source {key: 'state', run: 'theirs', stId: 'B', importance: 7})")
    before = cypher(theirs)
    folder = write_reactome(tmp_path / "files", [("A", "B")], [("P04114", "B"), ("P08571", "A")], "Canis familiaris")
    source = command_json("load", "reactome", folder, "--species", "canis familiaris", **own)["id"]
    for name, table in zip(["matrix", "sheet"], planted_cohort(), strict=True):
        table.to_csv(tmp_path / name)
    command(
        "train",
        tmp_path / "matrix",
        tmp_path / "sheet",
        "--target=state",
        "--name=theirs",
        "--no-report",
        "--baselines=none",
        "--source",
        source,
        **own,
    )
    assert "First delete the runs theirs" in command("sources", "remove", source, check=False, **own).stderr
    command("runs", "delete", "theirs", **own)
    command("sources", "remove", source, **own)
    assert cypher(theirs) == before
    assert not (tmp_path / "home" / "neo4j").exists()
    cypher("MATCH (n) WHERE NOT n:Pathlens DELETE n")


def test_a_hosted_server_is_used_over_tls_only_if_its_certificate_is_trusted(workspace, planted, tmp_path):
    archive, certificate = pathlens.export_run(planted, tmp_path / "run.zip"), tmp_path / "certificate.pem"
    with behind_tls(workspace.server.status().bolt, certificate) as port:
        own = {
            "NEO4J_URI": f"neo4j+s://127.0.0.1:{port}",
            "NEO4J_PASSWORD": workspace.server.password,
            "PATHLENS_HOME": str(tmp_path / "home"),
        }
        assert "certificate" in command("runs", "list", check=False, **own).stderr
        own["SSL_CERT_FILE"] = str(certificate)
        command("runs", "import", archive, "--name=hosted", **own)
        walked = command_json("downstream", "hosted", "APOB", **own)
        command("runs", "delete", "hosted", **own)
    assert walked["edges"] == pathlens.downstream(planted, "APOB").edges.to_dict("records")


def test_the_source_that_knows_the_rows_is_chosen_and_loads_once(reactome, tmp_path):
    folder = write_reactome(tmp_path, [("A", "B")], [("12475", "B")], "Mus musculus", "NCBI2Reactome_All_Levels.txt")
    mouse = pathlens.load("reactome", folder, species="mouse", release="90")
    assert pathlens.load("reactome", folder, species="mouse") == mouse
    assert cypher("MATCH (p:Pathway {source: $id}) RETURN count(p)", id=mouse.id) == [[2]]
    matrix, _ = planted_cohort()
    assert pathlens.masks(matrix).source == reactome
    assert pathlens.masks(matrix[:1].rename({"APOB": "12475"})).source == mouse
    with pytest.raises(InputError, match=r"are of Danio rerio\. Run `pathlens load reactome --species"):
        pathlens.masks(matrix[:1].rename({"APOB": "ENSDARG00000000001"}))
    pathlens.remove_source(mouse.id)
    assert cypher("MATCH (n) WHERE n.source = $id OR n.id = '12475' RETURN count(n)", id=mouse.id) == [[0]]


def test_the_current_release_is_downloaded(tmp_path, monkeypatch):
    (tmp_path / "download").mkdir()
    folder = write_reactome(tmp_path / "download/current", [("A", "B")], [("Q63691", "B")], "Rattus norvegicus")
    version = tmp_path / "ContentService/data/database/version"
    version.parent.mkdir(parents=True)
    version.write_text("97")
    with served(tmp_path) as address:
        monkeypatch.setenv("PATHLENS_REACTOME_URL", address)
        with pytest.raises(InputError, match=r"Could not download .*NCBI2Reactome.*404"):
            pathlens.load("reactome", species="rat")
        for stem in ("NCBI", "Ensembl", "ChEBI", "miRBase"):
            write_reactome(folder, [("A", "B")], [("1", "B")], "Rattus norvegicus", f"{stem}2Reactome.txt")
        source = pathlens.load("reactome", species="rat")
    assert (source.release, source.annotations) == ("97", 5)
    pathlens.remove_source(source.id)


@pytest.mark.parametrize("copied", [False, True])
def test_two_workspaces_on_one_server_keep_their_own_runs_of_one_name(
    workspace, reactome, tmp_path, monkeypatch, copied
):
    monkeypatch.setenv("NEO4J_URI", workspace.graph.uri)
    monkeypatch.setenv("NEO4J_PASSWORD", workspace.server.password)

    def enter(name):
        monkeypatch.setenv("PATHLENS_HOME", str(tmp_path / name))

    enter("a")
    of_a = pathlens.top(small_run(reactome, "study"))
    if copied:
        shutil.copytree(tmp_path / "a", tmp_path / "b")
    enter("b")
    of_b = pathlens.top(small_run(reactome, "study", seed=1, replace=True))
    small_run(reactome, "b's own")
    assert not of_a.equals(of_b)
    enter("a")
    assert pathlens.top("study").equals(of_a)
    assert pathlens.runs()["name"].tolist() == ["study"]
    seen = pathlens.query('{ run { name active } molecules(id: "P04114") { importance } }')["data"]
    assert (seen["run"], seen["molecules"][0]) == ({"name": "study", "active": False}, {"importance": None})
    for verb in (pathlens.top, pathlens.use_run, pathlens.delete_run):
        with pytest.raises(PathlensError, match="There is no run"):
            verb("b's own")
    pathlens.delete_run("study")
    current().close()
    enter("b")
    assert pathlens.top("study").equals(of_b)
    for name in ("study", "b's own"):
        pathlens.delete_run(name)
    current().close()


def test_a_password_in_the_address_is_used_and_never_shown(workspace, graph, tmp_path):
    for password in ("se@c/ret", workspace.server.password):
        own = {"NEO4J_URI": graph.uri.replace("//", f"//neo4j:{password}@"), "PATHLENS_HOME": str(tmp_path)}
        done = command("db", "status", check=False, **own)
        assert password[:4] not in done.stdout.replace(str(tmp_path), "").replace(graph.uri, "") + done.stderr
        assert ("refused the user or password" in done.stderr) == (password != workspace.server.password)


def test_a_writer_and_a_connecting_thread_do_not_deadlock(workspace, planted):
    delete_run(workspace.graph, planted.info.uid)
    workspace.close()
    connecting = Thread(target=lambda: workspace.graph, daemon=True)

    def write():
        with workspace.writing():
            connecting.start()
            connecting.join(2)
            workspace.remember_active(workspace.graph)

    writer = Thread(target=write, daemon=True)
    writer.start()
    for thread in (writer, connecting):
        thread.join(60)
        assert not thread.is_alive()
    assert "planted" in set(pathlens.runs()["name"])
