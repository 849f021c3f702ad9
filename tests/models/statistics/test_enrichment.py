from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse, stats

from examples import network_of
from pathlens.models.statistics.constants import SHAPES
from pathlens.models.statistics.enrichment import WAYS, Ranked, best_rows, by_side, pathway_p, ranks_of, scores_of
from pathlens.models.statistics.pathways import Membership


@pytest.mark.parametrize("size", [6, 60])
def test_random_sets_stand_out_about_as_often_as_their_p_says(size):
    random = np.random.default_rng(0)
    members = sparse.csr_array((random.random((20_000, 1000)) < size / 1000).astype(float))
    scores = scores_of(members, Ranked.of(3 * random.standard_t(3, 1000)))
    assert scores.shape == (len(SHAPES), len(WAYS), 20_000)
    assert 0.002 < (pathway_p(scores.max((0, 1))) < 0.01).mean() < 0.015


def test_ranks_are_scipys_where_the_changes_are_beyond_chance():
    z = np.random.default_rng(0).permutation(np.append(np.linspace(3, 9, 100), -np.linspace(3.03, 9.03, 100)))
    up, down, both = ranks_of(z[:, None])[..., 0]
    np.testing.assert_array_equal(up[z > 0], stats.rankdata(-z)[z > 0] - 1)
    np.testing.assert_array_equal(down[z < 0], stats.rankdata(z)[z < 0] - 1)
    np.testing.assert_allclose(both, stats.rankdata(-np.abs(z)) - 1, atol=1)


def test_unchanged_molecules_do_not_seem_to_fall_when_many_others_rise():
    z = np.random.default_rng(0).normal(size=3000) + 6 * (np.arange(3000) < 1200)
    unchanged = sparse.csr_array((np.arange(3000) >= 2500).astype(float)[None])
    assert scores_of(unchanged, Ranked.of(z)).max() < 2.5


def test_the_best_of_a_molecules_many_rows_is_no_larger_by_chance():
    z, molecules = np.random.default_rng(0).normal(size=(9000, 1)), np.arange(9000) // 9
    rows, best = best_rows(z, molecules)
    np.testing.assert_array_equal(np.abs(z[rows, 0]), np.abs(z).reshape(-1, 9).max(1))
    assert stats.kstest(best[:, 0], "norm").pvalue > 0.01


def test_random_signed_sets_stand_out_no_more_often_than_their_p_says():
    random = np.random.default_rng(1)
    weights = (random.random((5000, 1000)) < 0.04) * random.standard_t(4, (5000, 1000))
    weights *= np.abs(weights).sum(1, keepdims=True) / (weights**2).sum(1, keepdims=True)
    scores = scores_of(by_side(sparse.csr_array(weights)), Ranked.of(3 * random.standard_t(3, 1000)).by_side())
    assert 0.002 < (pathway_p(scores.max((0, 1))) < 0.01).mean() < 0.015


def test_signed_pathways_that_weigh_every_gene_are_told_apart_by_their_strongest():
    count, random = 3000, np.random.default_rng(2)
    weights = random.normal(0, 0.1, (3, count))
    weights[0, :50], weights[1, 50:100] = random.choice([-5, 5], (2, 50))
    network = network_of([0] * count + [1] * 3, [(gene, count + at) for at in range(3) for gene in range(count)])
    z = random.normal(size=count) + 0.6 * (weights[0] - weights[1]) * (np.arange(count) < 100)
    leaders = Membership(replace(network, weights=weights.ravel()), (), np.full(3, count)).account(z).leaders
    assert sorted((each.pathway, WAYS[each.way]) for each in leaders) == [(0, 1), (1, -1)]
