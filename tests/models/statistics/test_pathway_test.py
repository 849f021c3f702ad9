"""The pathway test on 60 pathways of 20 genes, whose members rise and fall together whatever the outcome."""

import numpy as np
import pytest
from scipy import sparse

from examples import network_of
from pathlens.models.statistics.association import Measurements, associate_rows
from pathlens.models.statistics.contrasts import Contrast
from pathlens.models.statistics.pathway_test import distinctness, empirical_q, shuffled_effects
from pathlens.models.statistics.pathways import Membership
from pathlens.values.cohort import Outcome
from pathlens.values.design import Design

GENES, PATHWAYS = 1200, 60
MEMBERSHIP = Membership(
    network_of([0] * GENES + [1] * PATHWAYS, [(gene, GENES + gene // 20) for gene in range(GENES)]),
    (),
    np.full(PATHWAYS, 20),
)


def coexpressed(random, samples, together=0.7):
    return random.normal(size=(GENES, samples)) + together * random.normal(size=(PATHWAYS, samples)).repeat(20, 0)


def supported(logs, labels):
    count = len(labels)
    outcome = Outcome("classes", "y", ("a", "b"), labels.astype(float), *np.full((2, count), np.nan))
    contrast = Contrast.of(Design(outcome, np.empty((count, 0)), np.arange(count)), 1)
    tests = associate_rows(contrast, Measurements(logs, np.zeros(count)), 200).tests
    return np.flatnonzero(MEMBERSHIP.test([tests], 0)[1][0] < 0.05).tolist()


@pytest.mark.parametrize("share", [0, 0.05, 0.2])
def test_hits_that_are_scattered_at_random_make_no_pathway(share):
    random, labels = np.random.default_rng(0), np.arange(20) % 2
    hits = (random.choice([-2.5, 2.5], GENES) * (random.random(GENES) < share) for _ in range(30))
    assert sum(bool(supported(coexpressed(random, 20) + np.outer(each, labels), labels)) for each in hits) <= 4


def test_a_pathway_is_found_among_scattered_hits_and_seldom_another():
    random, labels = np.random.default_rng(1), np.arange(20) % 2
    hits = (2.5 * ((random.random(GENES) < 0.05) | (np.arange(GENES) // 20 == 7)) for _ in range(30))
    found = [supported(coexpressed(random, 20) + np.outer(each, labels), labels) for each in hits]
    assert sum(7 in each for each in found) >= 24
    assert np.mean([1 - (7 in each) / len(each) for each in found if each]) < 0.1


def test_a_perfect_pathway_is_found_in_three_against_three_when_all_variances_are_alike():
    labels = np.arange(6) % 2
    logs = coexpressed(np.random.default_rng(2), 6, 0) + np.outer(12 * (np.arange(GENES) < 20), labels)
    assert supported(logs, labels) == [0]


@pytest.mark.parametrize("outliers", [2, 5])
def test_a_few_outlying_samples_make_no_pathway(outliers):
    labels = np.arange(80) % 2
    for seed in range(3, 9):
        logs = coexpressed(np.random.default_rng(seed), 80, 0)
        logs[:20, 1 : 2 * outliers : 2] += 10
        assert 0 not in supported(logs, labels)


def test_effects_stay_among_precise_molecules_if_they_are_found_there():
    z, errors = np.where(np.arange(1000) < 100, 9.0, 0), np.linspace(1, 2, 1000)
    assert (shuffled_effects(z, errors, 20, 0)[:100] > 8).all()
    assert (shuffled_effects(z, errors[::-1], 20, 0)[:100] > 8).mean() == pytest.approx(0.1, abs=0.03)


def test_copies_of_a_true_pathway_buy_no_room_for_a_false_one():
    members = np.eye(100).repeat(5, 1)
    z = np.abs(np.random.default_rng(4).normal(size=(100, 201)))
    z[:, 0] = [9, 2.8, *[0] * 98]
    copies = np.r_[:100, [0] * 30]
    once, often = (
        empirical_q([z[rows]], distinctness(sparse.csr_array(members[rows])))[0, :2] for rows in (np.r_[:100], copies)
    )
    np.testing.assert_allclose(often[1], once[1])
    assert once[0] < 0.001 < 0.2 < once[1]
