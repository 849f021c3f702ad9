import shutil
import zipfile
from struct import pack

import pandas as pd
import pytest

import pathlens
from examples import command, planted_cohort, write_topologies
from pathlens.errors import InputError
from pathlens.platform.knowledge import readers
from pathlens.platform.knowledge.sources import stored_knowledge
from servers import served

BIOPAX = """<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:bp="http://www.biopax.org/release/biopax-level3.owl#">
{}</rdf:RDF>"""
GENES = {"A": "P04114", "B": "P02647", "C": "P02656", "D": "P08571", "E": "O00206", "F": "P01308"}


def element(kind, id_, **properties):
    parts = [
        f'<bp:{name} rdf:resource="{value}"/>' if value.startswith("#") else f"<bp:{name}>{value}</bp:{name}>"
        for name, values in properties.items()
        for value in values.split()
    ]
    return f'<bp:{kind} rdf:ID="{id_}">{"".join(parts)}</bp:{kind}>'


def edges_of(knowledge, names=None):
    rename = {f"uniprot:{accession}": name for name, accession in (names or {}).items()}
    table = knowledge.interactions.replace({"source": rename, "target": rename})
    return {
        (*(ends if directed else sorted(ends)), directed, sign)
        for *ends, directed, sign in table[["source", "target", "directed", "sign"]].to_numpy()
    }


def test_biopax_follows_graphites_rules(tmp_path):
    parts = [
        element("Protein", name, xref=f"#x{name}") + element("UnificationXref", f"x{name}", db="UniProt", id=id_)
        for name, id_ in GENES.items()
    ]
    parts += [element("SmallMolecule", name, displayName=name) for name in ("ATP", "glucose", "lactate")]
    parts += [
        element("Protein", "set", memberPhysicalEntity="#B #C"),
        element("Complex", "complex", component="#A #set"),
        element("BiochemicalReaction", "first", left="#lactate", right="#glucose #ATP"),
        element("BiochemicalReaction", "second", left="#glucose", right="#lactate"),
        element("BiochemicalReaction", "third", left="#ATP #E", right="#F"),
        element("BiochemicalReaction", "fourth", left="#A #set", right="#complex"),
        element("Catalysis", "one", controller="#D", controlled="#first"),
        element("Catalysis", "two", controller="#E", controlled="#second"),
        element("Control", "three", controller="#A", controlled="#third", controlType="INHIBITION"),
        element("Pathway", "inner", displayName="Inner", pathwayComponent="#fourth"),
        element("Pathway", "outer", displayName="Outer", pathwayComponent="#first #second #third #inner"),
    ]
    (tmp_path / "one.owl").write_text(BIOPAX.format("\n".join(parts)))
    found = readers.biopax(tmp_path / "one.owl")
    bindings, through_compounds = (
        {("A", "B", False, 0), ("A", "C", False, 0)},
        {("D", "E", True, 0), ("E", "D", True, 0)},
    )
    assert edges_of(found, GENES) == bindings | through_compounds | {
        ("E", "F", True, 0),
        ("E", "A", True, -1),
        ("A", "F", True, -1),
    }
    assert found.annotations.groupby("pathway").size().to_dict() == {"Inner": 3, "Outer": 6}


def test_go_keeps_is_a_and_part_of_and_drops_negations(tmp_path):
    terms = [
        ("1", "biological_process", ""),
        ("2", "two", "is_a: GO:1 ! root"),
        ("3", "three", "alt_id: GO:9\nrelationship: part_of GO:2"),
        ("4", "old", "is_obsolete: true"),
    ]
    stanzas = [
        f"[Term]\nid: GO:{id_}\nname: {name}\nnamespace: biological_process\n{more}\n" for id_, name, more in terms
    ]
    (tmp_path / "go.obo").write_text("data-version: releases/2024-01-01\n\n" + "\n".join(stanzas))
    rows = [("P04114", "involved_in", "GO:9"), ("P08571", "NOT|involved_in", "GO:2"), ("P02647", "involved_in", "GO:4")]
    (tmp_path / "go.gaf").write_text(
        "!gaf-version: 2.2\n" + "".join(f"UniProtKB\t{a}\tX\t{b}\t{c}\tref\tIDA\t\tP\n" for a, b, c in rows)
    )
    found = readers.go(tmp_path / "go.obo", tmp_path / "go.gaf")
    assert (found.source.release, found.relations.to_numpy().tolist()) == ("2024-01-01", [["GO:2", "GO:3"]])
    assert found.annotations[["molecule", "pathway"]].to_numpy().tolist() == [["P04114", "GO:3"]]


def test_own_tables_read_alike_in_both_layouts(tmp_path):
    found = []
    for members, hierarchy in (("Molecule,Pathway", "child,parent"), ("input,translation", "source,target")):
        (tmp_path / "members.csv").write_text(f"{members}\nCD14,low\nP04114,low\n")
        (tmp_path / "tree.csv").write_text(f"{hierarchy}\nlow,high\n")
        found.append(readers.tables(tmp_path / "members.csv", tmp_path / "tree.csv"))
    assert found[0].source == found[1].source
    assert found[0].relations.to_numpy().tolist() == [["high", "low"]]


def test_a_network_is_cut_into_the_pathways_that_hold_both_ends(tmp_path):
    (tmp_path / "net.sif").write_text("CD14\tcontrols-state-change-of\tTLR4\tAPOA1\nAPOA1\tin-complex-with\tAPOA2\n")
    found = readers.sif(tmp_path / "net.sif", members="reactome").interactions.set_index("target")["pathways"]
    assert {"R-HSA-168256", "R-HSA-166016"} <= set(found["entrez:7099"])
    assert "R-HSA-166016" not in found["entrez:336"]


def test_one_table_a_folder_and_an_archive_are_the_same_topologies(tmp_path):
    whole = write_topologies(tmp_path / "edges.tsv")
    (tmp_path / "each").mkdir()
    with zipfile.ZipFile(tmp_path / "each.zip", "w") as archive:
        for id_, rows in pd.read_csv(whole, sep="\t").groupby("pathway_id"):
            rows.drop(columns="pathway_id").to_csv(tmp_path / "each" / f"{id_}.csv")
            archive.write(tmp_path / "each" / f"{id_}.csv", f"pathways/{id_}.csv")
    assert len({readers.graphite(path).source for path in (whole, tmp_path / "each", tmp_path / "each.zip")}) == 1


def test_graphite_is_downloaded_by_species_database_and_version(data, tmp_path, monkeypatch):
    for version in ("23", "24"):
        (tmp_path / "pathways" / version).mkdir(parents=True)
        given = data / "graphite/hsapiens-reactome.5pathways.rds"
        shutil.copyfile(given, tmp_path / "pathways" / version / "hsapiens-reactome.rds")
    with served(tmp_path) as address:
        monkeypatch.setenv("PATHLENS_GRAPHITE_URL", address)
        found = readers.graphite()
        assert readers.graphite(release="23").source.release == "23"
        with pytest.raises(InputError, match=r"22/mmusculus-kegg\.rds.*404"):
            readers.graphite(species="mouse", database="KEGG", release="22")
    assert (found.source.pathways, found.source.release, found.source.namespaces) == (5, "24", ("uniprot",))
    assert "Interleukin-6 signaling" in set(found.pathways["name"])


def serialised(value, **attributes):
    """As R saves a list, texts, or with None an object whose slots are the attributes."""
    attributes |= {"class": serialised(("Slots",))} if value is None else {}
    pairs = b"".join(pack(">ii", 0x402, 1) + serialised(name) + each for name, each in attributes.items())
    rest, flag = (pairs + pack(">i", 254), 0x300 if "class" in attributes else 0x200) if attributes else (b"", 0)
    if isinstance(value, str):
        return pack(">ii", 0x40009, len(value)) + value.encode()
    if value is None:
        return pack(">i", 25 | flag) + rest
    texts = isinstance(value, tuple)
    return (
        pack(">ii", (16 if texts else 19) | flag, len(value))
        + b"".join(map(serialised, value) if texts else value)
        + rest
    )


def test_graphites_pathways_that_share_a_title_are_both_read(tmp_path):
    def pathway(id_, target):
        row = {"src_type": "ENTREZID", "src": "929", "dest_type": "ENTREZID", "dest": target}
        row |= {"direction": "directed", "type": "Process"}
        about = {"names": tuple(row), "class": ("data.frame",), "row.names": ("1",)}
        edges = serialised(
            [serialised((cell,)) for cell in row.values()], **{k: serialised(v) for k, v in about.items()}
        )
        return serialised(
            None, id=serialised((id_,)), title=serialised(("Same",)), protEdges=edges, protPropEdges=edges
        )

    entries = serialised([pathway("R-1", "7099"), pathway("R-2", "338")], names=serialised(("Same", "Same")))
    listed = serialised(None, name=serialised(("Reactome",)), species=serialised(("hsapiens",)), entries=entries)
    (tmp_path / "list.rds").write_bytes(b"X\n" + pack(">iii", 2, 0x40000, 0x20300) + listed)
    assert readers.graphite(tmp_path / "list.rds").pathways["id"].tolist() == ["R-1", "R-2"]


@pytest.mark.parametrize(
    "text",
    [
        "#node1\tnode2\tnode1_string_id\tcombined_score\nCD14\tTLR4\t9606.E1\t0.9\nTLR4\tCD14\t9606.E2\t0.9\n",
        "My network\n\nSource;Target\nCD14;TLR4\n;\n",
        "# made by hand\nCD14 pp TLR4\n",
    ],
)
def test_strings_export_and_other_pairs_are_bindings(tmp_path, text):
    (tmp_path / "net.tsv").write_text(text)
    assert edges_of(readers.sif(tmp_path / "net.tsv")) == {("entrez:7099", "entrez:929", False, 0)}


def test_pairs_under_no_known_header_are_not_taken_for_sif(tmp_path):
    (tmp_path / "net.tsv").write_text("CD14\tTLR4\t0.9\nAPOA1\tAPOB\t0.7\n")
    with pytest.raises(InputError, match="second column holds TLR4, APOB"):
        readers.sif(tmp_path / "net.tsv")
    (tmp_path / "net.tsv").write_text("CD14\t1\tTLR4\nAPOA1\t-1\tAPOB\n")
    assert sorted(readers.sif(tmp_path / "net.tsv").interactions["sign"]) == [-1, 1]


def test_a_manifest_goes_on_past_a_bad_source_and_skips_what_is_there(tmp_path):
    (tmp_path / "sets.gmt").write_text("LIPID\tna\tAPOB\tAPOA1\nINNATE\tna\tCD14\n")
    entries = [("gmt", "absent.gmt", ""), ("gmt", "sets.gmt", "release = 7"), ("gmt", "sets.gmt", "colour = 1")]
    (tmp_path / "all.toml").write_text(
        "".join(f'[[source]]\nkind = "{kind}"\npath = "{path}"\n{more}\n' for kind, path, more in entries)
    )

    def statuses(**options):
        return [entry.status for entry in pathlens.load_manifest(tmp_path / "all.toml", **options)]

    assert statuses(dry_run=True) == ["failed", "would load", "failed"]
    assert statuses() == ["failed", "loaded", "failed"]
    done = command("load", "manifest", tmp_path / "all.toml", check=False)
    assert (done.returncode, done.stdout.splitlines()[-1]) == (1, "2 failed, 1 present.")
    source = pathlens.load_manifest(tmp_path / "all.toml")[1].detail
    assert pathlens.masks(planted_cohort()[0], source=source).edges["target"].tolist() == ["LIPID", "LIPID", "INNATE"]
    pathlens.remove_source(source)


def test_every_real_source_loads_and_gives_masks_or_graphs(data):
    folder, matrix = data / "knowledge", data / "cohorts/aki/matrix.csv"
    sets = [("gmt", path) for path in (folder / "gmt").iterdir()] + [
        ("go", folder / "go/goslim_generic.obo", folder / "go/goa_human_sample.gaf.gz")
    ]
    for entry in sets:
        source = pathlens.load(*entry)
        # The excerpt of GO annotates no protein of that cohort.
        rows = (
            matrix
            if entry[0] == "gmt"
            else pd.DataFrame({"a": 1.0}, stored_knowledge(source.id).annotations["molecule"].unique())
        )
        assert len(pathlens.masks(rows, source=source.id).network.inputs) > 50, entry
        pathlens.remove_source(source.id)
    for entry in [(kind, path) for kind in ("sif", "biopax") for path in (folder / kind).iterdir()]:
        source = pathlens.load(*entry)
        assert max(len(graph.sources) for graph in pathlens.graphs(source=source.id, min_genes=2, edges="all")) >= 2, (
            entry
        )
        pathlens.remove_source(source.id)
