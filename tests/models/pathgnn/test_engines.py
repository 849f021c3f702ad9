import pytest
import torch
from hypothesis import given, settings, strategies as st

from encoders import assert_engines_agree, random_encoder, side_by_side
from pathlens.models.pathgnn.architecture import Architecture, kept_count
from pathlens.models.pathgnn.engines import FusedEngine, GeometricEngine
from pathlens.models.pathgnn.geometric import select

graph = st.integers(1, 20).flatmap(
    lambda nodes: st.tuples(
        st.just(nodes), st.sets(st.tuples(*[st.integers(0, nodes - 1)] * 2), max_size=40).map(sorted)
    )
)
architectures = st.builds(
    Architecture, st.integers(1, 4), st.integers(0, 2), st.integers(0, 2), st.sampled_from([1e-5, 0.1])
)
RING = (12, [(node, (node + 1) % 12) for node in range(12)] + [(0, 5), (3, 9)])


@settings(max_examples=80)
@given(st.lists(graph, min_size=1, max_size=4), architectures, st.sampled_from([1, 3, 16, 19]), st.booleans())
def test_the_kernel_equals_pytorch_geometric_in_outputs_and_every_gradient(graphs, architecture, patients, ties):
    arrays = side_by_side(graphs)
    x = torch.randn(arrays[0][-1], patients, dtype=torch.float64, generator=torch.Generator().manual_seed(1))
    assert_engines_agree(arrays, architecture, x.round() if ties else x)


def test_selection_keeps_the_best_four_fifths_and_of_equals_the_first():
    scores = torch.tensor([1.0, 0, 3, 0, 2, 9, 5, 5, 5, 5, 5, 5, 5, 5, 5, 7])
    kept = select(scores, torch.tensor([0] * 5 + [1] + [2] * 10))
    assert kept.int().tolist() == [1, 1, 1, 0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 0, 0, 1]
    assert [kept_count(nodes) for nodes in (1, 4, 5, 15, 400)] == [1, 4, 4, 12, 320]


@pytest.mark.parametrize("graphs", [[RING, (1, [])], [(37, [])]])
def test_the_kernel_keeps_the_nodes_that_the_definition_keeps(graphs):
    arrays, encoder = side_by_side(graphs), random_encoder(Architecture())
    x = torch.randn(arrays[0][-1], 5, dtype=torch.float64)
    if not len(arrays[1]):
        x = x.sign()  # Without edges, equal inputs tie exactly.
    levels = FusedEngine(*arrays, Architecture())(encoder, x)[1]
    assert levels.long().tolist() == GeometricEngine(*arrays)(encoder, x)[1].tolist()


def test_every_parameter_gets_a_gradient_and_scores_are_independent():
    arrays, encoder = side_by_side([RING] * 3), random_encoder(Architecture())
    engine, x = FusedEngine(*arrays, Architecture()), torch.randn(36, 21, dtype=torch.float64)
    scores = engine(encoder, x)[0]
    scores.sum().backward()
    assert all(parameter.grad.abs().min() > 0 for parameter in encoder.parameters())
    alone = FusedEngine(*side_by_side([RING]), Architecture())(encoder, x[12:24, 17:18])[0]
    assert alone.item() == scores[17, 1].item()
