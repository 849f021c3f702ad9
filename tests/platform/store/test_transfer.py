import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from safetensors.numpy import load, save

import pathlens
from examples import planted_cohort, survival_cohort
from pathlens.errors import InputError, PathlensError

STORED = Path(__file__).parents[2] / "stored"


@pytest.mark.parametrize("name", ["planted", "gnn"])
def test_an_imported_run_predicts_and_traverses_the_same(request, tmp_path, name):
    run = request.getfixturevalue(name)
    copy = pathlens.import_run(pathlens.export_run(run, tmp_path / "run.zip"), name="copy")
    new = survival_cohort(9, seed=2)
    pd.testing.assert_frame_equal(pathlens.predict(copy, *new), pathlens.predict(run, *new))
    pd.testing.assert_frame_equal(pathlens.subgraph(copy, "APOB").nodes, pathlens.subgraph(run, "APOB").nodes)
    with pytest.raises(InputError, match="There is a run 'copy' already"):
        pathlens.import_run(tmp_path / "run.zip", name="copy")
    pathlens.delete_run("copy")


def fewer_weights(content):
    return save({name: array[:, :-1].copy() for name, array in load(content).items()})


@pytest.mark.parametrize(
    ("member", "change", "message"),
    [
        ("../escape.json", lambda content: b"{}", "is not an exported run: it holds '../escape.json'"),
        ("report.html", lambda content: b"<script>", "is not an exported run"),
        ("padding.parquet", lambda content: bytes(1 << 29), "unpacks to more than a run does"),
        ("edges.parquet", lambda content: content[:99], "edges.parquet is damaged"),
        ("weights.safetensors", fewer_weights, "weights.safetensors is damaged"),
        ("run.json", lambda content: content.replace(b'"format": ', b'"format": 9'), "has format 9"),
        ("run.json", lambda content: content.replace(b'"healthy"', b'"ill"'), "run.json is damaged"),
    ],
)
def test_a_damaged_or_hostile_archive_is_refused_and_leaves_nothing(
    planted, workspace, tmp_path, member, change, message
):
    with zipfile.ZipFile(pathlens.export_run(planted, tmp_path / "good.zip")) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(tmp_path / "bad.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in (members | {member: change(members.get(member))}).items():
            archive.writestr(name, content)
    before = set(workspace.runs.iterdir())
    with pytest.raises(PathlensError, match=message):
        pathlens.import_run(tmp_path / "bad.zip", name="bad")
    assert set(workspace.runs.iterdir()) == before


@pytest.mark.parametrize("model", ["binn", "pathgnn"])
@pytest.mark.parametrize("version", [1, 2])
def test_a_run_of_each_format_opens_whole_without_its_sources(version, model, tmp_path):
    """Every later release must pass this with the files as they are."""
    expected = json.loads((STORED / f"format_{version}_expected.json").read_text())[model]
    run = pathlens.import_run(STORED / f"format_{version}_{model}.zip")
    assert not {source.id for source in run.info.sources[:1]} & set(pathlens.sources()["id"])
    np.testing.assert_allclose(
        pathlens.predict(run, planted_cohort(4, seed=5)[0])["p_ill"], expected["p_ill"], atol=1e-4
    )
    nodes = pathlens.downstream(run, "APOB").nodes
    assert dict(zip(nodes["id"], nodes["share"], strict=True)) == pytest.approx(expected["shares"])
    assert run.info.cv.verdict in pathlens.report(run, tmp_path / "report.html").read_text()
    pathlens.delete_run(run.name)


def mostly_zero(content):
    arrays = load(content)
    arrays["parameters"][:, arrays["parameters"].shape[1] // 4 :] = 0
    return save(arrays)


@pytest.mark.parametrize(
    ("change", "message"), [(fewer_weights, "do not fit together"), (mostly_zero, "weights.safetensors is damaged")]
)
def test_an_archive_without_checksums_is_checked_as_far_as_it_can_be(tmp_path, change, message):
    with zipfile.ZipFile(STORED / "format_1_binn.zip") as good, zipfile.ZipFile(tmp_path / "bad.zip", "w") as bad:
        for name in good.namelist():
            bad.writestr(name, change(good.read(name)) if name == "weights.safetensors" else good.read(name))
    with pytest.raises(InputError, match=message):
        pathlens.import_run(tmp_path / "bad.zip", name="bad")


def test_a_damaged_folder_neither_predicts_nor_exports(planted, tmp_path):
    folder = pathlens.import_run(pathlens.export_run(planted, tmp_path / "run.zip"), name="rotten").path
    (folder / "weights.safetensors").write_bytes(mostly_zero((folder / "weights.safetensors").read_bytes()))
    with pytest.raises(PathlensError, match=r"weights\.safetensors is damaged"):
        pathlens.predict("rotten", planted_cohort()[0])
    with pytest.raises(PathlensError, match=r"weights\.safetensors is damaged"):
        pathlens.export_run("rotten", tmp_path / "rotten.zip")
    (folder / "run.json").unlink()
    with pytest.raises(PathlensError, match=r"run\.json is damaged \(it is missing"):
        pathlens.export_run("rotten", tmp_path / "rotten.zip")
    assert not (tmp_path / "rotten.zip").exists()
    pathlens.delete_run("rotten")
