from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse, stats

from examples import network_of
from pathlens.models.statistics.enrichment import (
    WAYS,
    best_rows,
    by_side,
    competitive_p,
    competitive_z,
    rank_molecules,
    sample_p,
    sample_z,
)
from pathlens.models.statistics.pathways import Membership

RANDOM = np.random.default_rng(0)


def random_sets(count, size, molecules):
    return sparse.csr_array((RANDOM.random((count, molecules)) < size / molecules).astype(float))


@pytest.mark.parametrize("size", [6, 60])
def test_random_sets_stand_out_about_as_often_as_their_p_says(size):
    z = RANDOM.standard_t(3, 1000)
    whole, rest = map(competitive_p, competitive_z(random_sets(20_000, size, 1000), rank_molecules(z, z)))
    assert 0.002 < (whole < 0.01).mean() < 0.015
    assert (rest < 0.01).mean() < 0.002


def test_members_that_move_together_by_chance_do_not_pass_the_test_on_samples():
    members = sparse.csr_array(np.eye(200).repeat(20, 1))
    z = 0.7 * RANDOM.normal(size=(200, 201)).repeat(20, 0) + 0.7 * RANDOM.normal(size=(4000, 201))
    assert (sample_p(sample_z(members, z[:, 0], z[:, 1:])[:, 0]) < 0.05).mean() < 0.08
    assert (sample_p(sample_z(members, z[:, 0] + 3, z[:, 1:])[:, 0]) < 0.05).mean() > 0.9


def test_the_best_of_a_molecules_many_rows_is_no_larger_by_chance():
    z, molecules = RANDOM.normal(size=(9000, 1)), np.arange(9000) // 9
    rows, best = best_rows(z, molecules)
    np.testing.assert_array_equal(np.abs(z[rows, 0]), np.abs(z).reshape(-1, 9).max(1))
    assert stats.kstest(best[:, 0], "norm").pvalue > 0.01


def test_random_signed_sets_stand_out_no_more_often_than_their_p_says():
    random = np.random.default_rng(1)
    weights = (random.random((5000, 1000)) < 0.04) * random.standard_t(4, (5000, 1000))
    weights *= np.abs(weights).sum(1, keepdims=True) / (weights**2).sum(1, keepdims=True)
    z = random.standard_t(3, 1000)
    whole, _ = map(competitive_p, competitive_z(*by_side(sparse.csr_array(weights), rank_molecules(z, z))))
    assert 0.002 < (whole < 0.01).mean() < 0.015


def test_signed_pathways_that_weigh_every_gene_are_told_apart_by_their_strongest():
    count, random = 3000, np.random.default_rng(2)
    weights = random.normal(0, 0.1, (3, count))
    weights[0, :50], weights[1, 50:100] = random.choice([-5, 5], (2, 50))
    network = network_of([0] * count + [1] * 3, [(gene, count + at) for at in range(3) for gene in range(count)])
    z = random.normal(size=count) + 0.6 * (weights[0] - weights[1]) * (np.arange(count) < 100)
    leaders = Membership(replace(network, weights=weights.ravel()), (), np.full(3, count)).account(z, z).leaders
    assert sorted((each.pathway, WAYS[each.way]) for each in leaders) == [(0, 1), (1, -1)]
