import gzip
import shutil

import pytest

from examples import write_reactome
from pathlens.errors import InputError
from pathlens.loaders.knowledge.reactome import read_reactome
from pathlens.loaders.knowledge.stored_source import SNAPSHOT, describe_source

RELATIONS = [("A", "B"), ("B", "C"), ("A", "C")]


def test_depths_direct_members_and_isoforms(tmp_path):
    write_reactome(tmp_path, RELATIONS, [("P11111", "A"), ("P11111-2", "C"), ("P22222", "B")])
    found = read_reactome(tmp_path, "human", "1")
    assert found.pathways.to_numpy().tolist() == [
        ["A", "Name of A", [1]],
        ["B", "Name of B", [2]],
        ["C", "Name of C", [2, 3]],
    ]
    rows = found.annotations[["molecule", "pathway", "direct", "isoform_only"]].to_numpy().tolist()
    assert rows == [["P11111", "A", False, False], ["P11111", "C", True, True], ["P22222", "B", True, False]]


def test_packing_and_order_do_not_change_the_source(tmp_path):
    members = [("P11111", "C"), ("P22222", "B")]
    plain = write_reactome(tmp_path / "plain", RELATIONS, members)
    packed = write_reactome(tmp_path / "packed", RELATIONS[::-1], members[::-1])
    for path in list(packed.iterdir()):
        path.with_suffix(".txt.gz").write_bytes(gzip.compress(path.read_bytes().replace(b"\n", b"\r\n")))
        path.unlink()
    assert read_reactome(plain, "human", "1").source == read_reactome(packed, "Homo sapiens", "1").source


def test_a_cycle_is_refused_by_name(tmp_path):
    write_reactome(tmp_path, [("A", "B"), ("B", "C"), ("C", "B")], [("P11111", "C")])
    with pytest.raises(InputError, match=r"cycle: B \(Name of B\) -> C \(Name of C\) -> B"):
        read_reactome(tmp_path, "human", "1")


def test_what_is_absent_is_named(tmp_path):
    write_reactome(tmp_path, RELATIONS, [("P11111", "C")])
    with pytest.raises(InputError, match=r"no species 'yeti'.*Homo sapiens"):
        read_reactome(tmp_path, "yeti", "1")
    (tmp_path / "UniProt2Reactome.txt").unlink()
    with pytest.raises(InputError, match="maps no molecule"):
        read_reactome(tmp_path, "human", "1")
    (tmp_path / "ReactomePathwaysRelation.txt").unlink()
    with pytest.raises(InputError, match="Expected one ReactomePathwaysRelation"):
        read_reactome(tmp_path, "human", "1")


def test_the_shipped_snapshot_is_the_real_release(data):
    assert read_reactome(data / "reactome", "human", "2025-01").source == describe_source(SNAPSHOT)


def test_real_files_of_other_species_and_namespaces_read(data, tmp_path):
    for path in [*(data / "reactome").iterdir(), *(data / "knowledge").glob("*2Reactome*")]:
        shutil.copyfile(path, tmp_path / path.name)
    assert set(read_reactome(tmp_path, "human", "1").source.namespaces) == {"uniprot", "ensembl", "chebi", "mirbase"}
    mouse = read_reactome(tmp_path, "mus_musculus", "1")
    assert mouse.annotations["pathway"].str.startswith("R-MMU-").all()
    assert "P10810" in set(mouse.annotations["molecule"])
