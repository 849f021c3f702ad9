from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st

from examples import network_of, random_network
from pathlens.cypher.nodes import top
from pathlens.cypher.runs import delete_run, write_run
from pathlens.errors import NotFoundError
from pathlens.platform.runs import traversal
from pathlens.platform.runs.traversal import strongest_paths
from pathlens.values.network import Importances
from pathlens.values.run import RunContent
from pathlens.values.subgraph import WalkOptions

# g and h are inputs. P has a copy in layer 1 and its own unit in layer 2; C is its child. R and S are roots.
IDS = ["g", "h", "C", "P", "P", "Q", "R", "S"]
FLOWS = {(0, 2): 3, (1, 2): 1, (0, 3): 1, (2, 4): 1, (3, 4): 3, (2, 5): 1, (4, 6): 0, (5, 6): 2, (4, 7): 0}


def write(graph, info, network, flow):
    importance = np.arange(len(network.ids)) + np.array([[0.0], [2.0]])
    signs = np.ones(importance.shape, int)
    found = Importances(importance, importance, importance, signs, flow, np.zeros((2, 3)))
    details = pd.DataFrame({"class_effect": signs.T.tolist()})
    write_run(graph, RunContent(info, network, found, (), details, pd.DataFrame()), activate=False)


@pytest.fixture(scope="module")
def run(workspace, planted):
    network = replace(network_of([0, 0, 1, 1, 2, 2, 3, 3], FLOWS, IDS), names=(*IDS[:6], "Twin", "twin"))
    flow = np.array([[FLOWS[edge] for edge in zip(network.sources, network.targets, strict=True)]] * 2, float)
    flow[:, 0] = 5, 1
    info = replace(planted.info, name="by hand", uid="by-hand")
    write(workspace.graph, info, network, flow)
    yield info
    delete_run(workspace.graph, info.uid)


def traverse(graph, run, node, direction, **options):
    return traversal.traverse(graph, run, node, direction, WalkOptions(**options))


def shares(found):
    return {node.id: pytest.approx(node.share) for node in found.nodes}


def test_downstream_passes_share_in_proportion_to_flow_and_equally_where_there_is_none(graph, run):
    found = traverse(graph, run, "g", "downstream")
    assert shares(found) == {"g": 1, "C": 3 / 4, "P": 5 / 8, "Q": 3 / 8, "R": 11 / 16, "S": 5 / 16}
    edges = {(edge.source, edge.target): edge.share for edge in found.edges}
    assert edges == pytest.approx(
        {("g", "C"): 3 / 4, ("g", "P"): 1 / 4, ("C", "P"): 3 / 8, ("C", "Q"): 3 / 8}
        | {("P", "R"): 5 / 16, ("P", "S"): 5 / 16, ("Q", "R"): 3 / 8}
    )


def test_upstream_of_a_pathway_goes_through_its_copy_once(graph, run):
    assert shares(traverse(graph, run, " p ", "upstream")) == {"P": 1, "C": 1 / 4, "g": 15 / 16, "h": 1 / 16}


def test_the_complete_subgraph_is_both(graph, run):
    found = traverse(graph, run, "C", "complete")
    assert shares(found) == {"C": 1, "g": 3 / 4, "h": 1 / 4, "P": 1 / 2, "Q": 1 / 2, "R": 3 / 4, "S": 1 / 4}


def test_a_class_has_its_own_flows(graph, run):
    assert shares(traverse(graph, run, "g", "downstream", class_name="ILL"))["C"] == 1 / 2


def test_pruning_says_what_it_left_out(graph, run):
    found = traverse(graph, run, "g", "downstream", min_share=0.4)
    assert [node.id for node in found.nodes] == ["g", "C", "R", "P"]
    assert (found.pruned.nodes, found.pruned.edges, found.pruned.share) == (2, 3, pytest.approx(11 / 16))
    assert [node.id for node in traverse(graph, run, "g", "downstream", first=2).nodes] == ["g", "C"]


def test_pruning_can_keep_the_start_connected(graph, run):
    def kept(**options):
        return "".join(node.id for node in traverse(graph, run, "g", "downstream", **options).nodes)

    assert (kept(min_share=0.65), kept(min_share=0.65, connected=True)) == ("gCR", "gCRQ")
    assert (kept(min_share=0.9), kept(min_share=0.9, connected=True)) == ("g", "gC")


def test_an_end_of_the_network_is_alone(graph, run):
    assert shares(traverse(graph, run, "h", "upstream")) == {"h": 1}


def test_a_pathway_is_one_node_with_its_highest_units_values(graph, run):
    nodes = [(node.id, node.layer, node.importance) for node in top(graph, run)]
    assert nodes == [("h", 0, 2), ("g", 0, 1), ("C", 1, 3), ("Q", 2, 6), ("P", 2, 5), ("S", 3, 8), ("R", 3, 7)]
    assert [node.importance for node in top(graph, run, layer=2, offset=1, class_name="ill")] == [6]


def test_names_that_do_not_single_out_a_node_are_errors(graph, run):
    with pytest.raises(NotFoundError, match="Choose by id: 'R', 'S'"):
        traverse(graph, run, "TWIN", "upstream")
    with pytest.raises(NotFoundError, match=r"no node 'twi'\. Similar: 'twin', 'Twin'"):
        traverse(graph, run, "twi", "upstream")
    with pytest.raises(NotFoundError, match="no node"):
        traverse(graph, run, "'}) DETACH DELETE n //", "upstream")


def test_a_path_through_a_copy_names_its_pathway_once(graph, run):
    routes = [
        ("".join(node.id for node in route.nodes), route.share) for route in strongest_paths(graph, run, "g", "R", 5)
    ]
    assert routes == [("gCQR", 3 / 8), ("gCPR", 3 / 16), ("gPR", 1 / 8)]


@settings(max_examples=15)
@given(st.integers(0, 10**6), st.lists(st.integers(1, 6), min_size=2, max_size=5))
def test_shares_and_strongest_paths_equal_networkxs(graph, planted, seed, sizes):
    network, info = random_network(sizes, seed), replace(planted.info, name="random", uid="random")
    flow = np.random.default_rng(seed).random(len(network.sources))
    write(graph, info, network, np.array([flow, flow]))
    forward = nx.DiGraph(
        (network.ids[a], network.ids[b], {"flow": value})
        for a, b, value in zip(network.sources, network.targets, flow, strict=True)
    )

    def routes(walked, start, end):
        parts = (
            (path, np.prod([walked[a][b]["flow"] / walked.out_degree(a, "flow") for a, b in nx.utils.pairwise(path)]))
            for path in nx.all_simple_paths(walked, start, end)
        )
        return sorted(parts, key=lambda route: -route[1])

    for walked, start, direction in (
        (forward, network.ids[0], "downstream"),
        (forward.reverse(), network.ids[-1], "upstream"),
    ):
        expected = {
            node: sum(share for _, share in routes(walked, start, node)) for node in nx.descendants(walked, start)
        }
        assert shares(traverse(graph, info, start, direction, min_share=0)) == expected | {start: 1}
    found = strongest_paths(graph, info, network.ids[0], network.ids[-1], 3)
    expected = [(path, pytest.approx(share)) for path, share in routes(forward, network.ids[0], network.ids[-1])[:3]]
    assert [([node.id for node in route.nodes], route.share) for route in found] == expected
    delete_run(graph, info.uid)
