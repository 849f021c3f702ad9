import numpy as np
import pytest

from pathlens.models.statistics.floors import find_floor, shifted_above_floor, zeros_are_gaps
from pathlens.models.statistics.level import find_level
from pathlens.models.statistics.wild_values import wild_values


def level_of(true_changes, error=0.1):
    noise = np.random.default_rng(0).normal(0, error, len(true_changes))
    return find_level(true_changes + noise - 0.3, np.full(len(true_changes), error))


def test_the_level_is_that_of_the_unchanged_rows():
    level = level_of(1.0 * (np.arange(1000) < 250))
    assert (level.estimate, level.is_open) == (pytest.approx(-0.3, abs=0.015), False)


def test_fewer_rows_leave_the_level_less_certain():
    assert 0 < 3 * level_of(np.zeros(3000)).error < level_of(np.zeros(40)).error < 0.1


@pytest.mark.parametrize("risen", [np.ones(60), np.linspace(0.4, 2, 60)])
def test_the_level_is_open_if_most_of_a_panel_may_have_risen(risen):
    level = level_of(np.append(risen, np.zeros(27)))
    assert level.low < -0.25 < 0.6 < level.high


@pytest.mark.parametrize(("base", "constant"), [(2, 1), (np.e, 1), (10, 0.5)])
def test_shifting_logarithms_with_a_floor_is_scaling_what_they_are_of(base, constant):
    amounts = np.random.default_rng(0).poisson(np.geomspace(0.1, 1000, 200)[:, None], (200, 4))
    logs, shifts = np.emath.logn(base, amounts + constant), np.array([-1, 0, 0.3, 2])
    floor = find_floor(logs)
    assert floor == pytest.approx(np.emath.logn(base, constant))
    expected = np.emath.logn(base, amounts / base**shifts + constant)
    np.testing.assert_allclose(shifted_above_floor(logs, shifts, floor, base), expected, atol=1e-9)
    assert not zeros_are_gaps(logs)


def test_plain_logarithms_have_no_floor_and_their_zeros_are_gaps():
    logs = np.random.default_rng(0).normal(20, 2, (300, 20)).round(1)
    assert (find_floor(logs), find_floor(logs - 20), find_floor(np.where(logs > 18, logs, np.nan))) == (None,) * 3
    assert [zeros_are_gaps(each) for each in (logs * (logs > 18), logs - 20, 1.0 * (logs > 20))] == [True, False, False]


@pytest.mark.parametrize("wild", [[249], [-999], [-999] * 15, [9999, -999]])
def test_typing_errors_and_codes_are_wild(wild):
    values = np.concatenate([wild, np.linspace(18, 35, 60), [np.nan]])
    assert np.flatnonzero(wild_values(values)).tolist() == list(range(len(wild)))


@pytest.mark.parametrize(
    "values",
    [10.0 ** np.arange(8), np.r_[np.zeros(50), 1], np.r_[np.linspace(0, 1, 30), np.linspace(9, 10, 10)], np.empty(0)],
)
def test_doses_rare_traits_and_a_second_kind_of_sample_are_not_wild(values):
    assert not wild_values(values).any()
