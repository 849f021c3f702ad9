import warnings
from contextlib import contextmanager

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings, strategies as st

import pathlens
from pathlens.cypher.masks import layerize
from pathlens.cypher.sources import remove_source, write_source
from pathlens.errors import InputError
from pathlens.loaders.knowledge.hierarchy import build_hierarchy
from pathlens.values.knowledge import Feature, Molecule

PATHWAYS = [f"W{number}" for number in range(9)]
MOLECULES = [f"m{number}" for number in range(6)]
PAIRS = [(a, b) for a in PATHWAYS for b in PATHWAYS if a < b]
hierarchies = {
    "relations": st.sets(st.sampled_from(PAIRS), min_size=2, max_size=13).map(sorted),
    "members": st.sets(st.tuples(st.sampled_from(MOLECULES), st.sampled_from(PATHWAYS)), min_size=3, max_size=12).map(
        sorted
    ),
    "layers": st.integers(1, 5),
}
MEASURED = [Feature(name, name, (f"test:{name}",), ()) for name in MOLECULES[:5]]


@contextmanager
def loaded(graph, relations, members):
    hierarchy = build_hierarchy(
        pd.DataFrame({"id": PATHWAYS, "name": PATHWAYS}),
        pd.DataFrame(relations, columns=["parent", "child"]),
        pd.DataFrame(members, columns=["molecule", "pathway"]).assign(namespace="test", isoform_only=False),
        database="Test",
        species="None",
        release="1",
    )
    write_source(graph, hierarchy, [Molecule("test", name) for name in MOLECULES], lambda steps: None)
    try:
        yield hierarchy.source
    finally:
        remove_source(graph, hierarchy.source.id)


def edges_of(network):
    return sorted(
        (network.layers[a], network.ids[a], network.ids[b])
        for a, b in zip(network.sources, network.targets, strict=True)
    )


def routes(pathway, relations):
    """Every path from a root down to the pathway."""
    above = [route for parent, child in relations if child == pathway for route in routes(parent, relations)]
    return [[*route, pathway] for route in above or [[]]]


@settings(max_examples=40)
@given(**hierarchies)
def test_a_molecule_reaches_exactly_the_pathways_that_contain_it(graph, relations, members, layers):
    all_routes = [(molecule, route) for molecule, pathway in members for route in routes(pathway, relations)]
    expected = {(m, pathway) for m, route in all_routes if m != MOLECULES[5] for pathway in route}
    assume(expected)
    with loaded(graph, relations, members) as source:
        network = layerize(graph, source, MEASURED, layers, "complete")
    reached = {unit: {name} for unit, name in enumerate(network.ids[: len(network.inputs)])}
    for source_unit, target in zip(network.sources, network.targets, strict=True):
        assert network.layers[target] >= network.layers[source_unit]
        reached.setdefault(target, set()).update(reached[source_unit])
    hidden = range(len(network.inputs), len(network.ids))
    assert {(molecule, network.ids[unit]) for unit in hidden for molecule in reached[unit]} == expected
    assert len(set(network.ids)) == len(network.ids)
    assert (
        set(network.layers[np.setdiff1d(hidden, network.sources)])
        == {network.layers.max()}
        <= set(range(1, layers + 1))
    )
    assert min(network.layer_sizes) > 0

    all_levels = sorted({(molecule, pathway) for molecule, route in all_routes for pathway in route})
    with loaded(graph, relations, all_levels) as source:
        assert edges_of(layerize(graph, source, MEASURED[::-1], layers, "complete")) == edges_of(network)


@settings(max_examples=40)
@given(**hierarchies)
def test_the_papers_layering_is_binns_on_any_hierarchy(graph, relations, members, layers):
    assume(any(molecule != MOLECULES[5] and len(routes(pathway, relations)[0]) > 1 for molecule, pathway in members))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        from binn.model.pathway_network import PathwayNetwork

        masks = PathwayNetwork(MOLECULES[:5], [pair[::-1] for pair in relations], members).get_connectivity_matrices(
            layers
        )
    cells = [(layer, cell) for layer, mask in enumerate(masks[:layers]) for cell in mask.stack().items()]
    with loaded(graph, relations, members) as source:
        network = layerize(graph, source, MEASURED, layers, "paper")
    assert edges_of(network) == sorted((layer, *ends) for layer, (ends, value) in cells if value)


def test_the_papers_masks_for_aki_edge_for_edge(data, reactome):
    made = pathlens.masks(data / "cohorts/aki/matrix.csv", layering="paper", source=reactome.id)
    expected = pd.read_csv(data / "expected/aki_masks_4_layers.tsv", sep="\t")
    assert made.edges.to_numpy().tolist() == sorted(expected.to_numpy().tolist())


def test_the_complete_masks_for_aki(data, reactome):
    network = pathlens.masks(data / "cohorts/aki/matrix.csv", source=reactome.id).network
    assert (network.layer_sizes[0], network.layer_sizes[-1], network.depths.max() > 6) == (462, 28, True)


def test_rows_that_no_pathway_holds_are_refused(reactome):
    with pytest.raises(InputError, match=r"None of the 2 rows \(first, second\) is in a pathway"):
        pathlens.masks(pd.DataFrame({"a": [1.0, 2]}, ["first", "second"]), source=reactome.id)
