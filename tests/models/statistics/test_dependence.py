import numpy as np
import pytest

from pathlens.models.statistics.dependence import likeness_of

CLASSES, GROUPS = np.arange(48) // 24, np.arange(48) // 4
DESIGN = np.eye(2)[CLASSES]


@pytest.mark.parametrize("correlation", [0, 0.3, 0.7])
def test_the_correlation_within_groups_is_recovered(correlation):
    random = np.random.default_rng(0)
    shared, own = random.normal(size=(12, 500))[GROUPS], random.normal(size=(48, 500))
    alike = likeness_of(GROUPS, np.sqrt(correlation) * shared + np.sqrt(1 - correlation) * own, DESIGN, CLASSES)
    assert (alike.correlation, alike.matters) == (pytest.approx(correlation, abs=0.04), correlation > 0)


def test_an_outlying_sample_in_a_group_of_its_own_makes_no_likeness():
    random = np.random.default_rng(1)
    profiles, groups = random.normal(size=(48, 500)), np.append(np.minimum(np.arange(4), 1), 1 + GROUPS[4:])
    profiles[[0, 10]] *= [[6], [7]]
    assert not likeness_of(groups, profiles, DESIGN, CLASSES).is_real
