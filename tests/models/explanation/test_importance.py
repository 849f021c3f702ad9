import numpy as np

from examples import network_of
from pathlens.models.explanation.importance import degree_adjustment, subgraph_adjustment, summarise
from pathlens.models.training.learner import Explanation

NETWORK = network_of([0, 0, 1, 1, 2], [(0, 2), (0, 3), (1, 3), (2, 4), (3, 4)])


def test_equation_3_counts_each_unit_of_the_complete_subgraph_once():
    np.testing.assert_allclose(2 ** subgraph_adjustment(NETWORK), [4, 3, 3, 4, 5])


def test_equation_2_divides_only_hubs():
    edges = [(unit, 50 + unit) for unit in range(50)] + [(0, 50 + unit) for unit in range(10)]
    assert degree_adjustment(network_of([0] * 50 + [1] * 50, edges)).tolist() == [10] + [1] * 99


def test_the_ensemble_is_averaged_before_signs_are_dropped():
    members = np.zeros((2, 4, 2, 5))
    members[:, :, 1, 0] = [[-1, -1, 1, 1], [-3, -3, 3, 3]]
    members[:, :, 1, 1] = [[1, 1, -2, -2], [-1, -1, 0, 0]]
    flows, heads = np.full((2, 2, 5), -2.0), np.tile([1.0, -3, 4], (2, 2, 1))
    blocks = [Explanation.of(members[:, rows], flows, heads) for rows in (slice(2), slice(2, 4))]
    found = summarise(NETWORK, blocks, np.eye(2)[[0, 0, 1, 1]] - 0.5, "subgraph").importances
    np.testing.assert_allclose(found.importance[1, :2], [2, 0.5])
    np.testing.assert_allclose(found.spread[1, :2], [2**0.5, 0.5**0.5])
    assert found.adjusted[1, 0] == 1
    assert found.direction[1, :3].tolist() == [1, -1, 0]
    assert (found.flow == 2).all()
    assert found.head_flow.tolist() == [[2, 4], [2, 4]]
