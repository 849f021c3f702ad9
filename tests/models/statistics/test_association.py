"""The tests of rows against statsmodels and scipy."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import special, stats

from pathlens.models.statistics.association import Measurements, associate_rows
from pathlens.models.statistics.contrasts import Contrast
from pathlens.models.statistics.moderation import fit_prior, normal_scores
from pathlens.models.statistics.normalisation import at_equal_depth
from pathlens.values.cohort import Outcome
from pathlens.values.design import Design

RANDOM = np.random.default_rng(0)
LABELS, EACH = np.arange(24) % 2, np.arange(24)
LOGS = RANDOM.normal(size=(300, 24)) * RANDOM.lognormal(0, 0.4, (300, 1))


def compared(logs, values=LABELS, patients=EACH, nuisance=None, kind="classes"):
    gaps = np.full(len(values), np.nan)
    outcome = Outcome(kind, "y", ("a", "b") if kind == "classes" else ("y",), values.astype(float), gaps, gaps)
    design = Design(outcome, np.empty((len(values), 0)) if nuisance is None else nuisance, patients)
    return associate_rows(Contrast.of(design, design.outputs[0]), Measurements(logs, np.zeros(len(values)))).tests


@pytest.mark.parametrize("paired", [False, True])
def test_the_fit_is_least_squares_where_measured(paired):
    logs, covariates = np.where(RANDOM.random(LOGS.shape) < 0.1, np.nan, LOGS), RANDOM.normal(size=(24, 2))
    tests = compared(logs, patients=EACH // 2 if paired else EACH, nuisance=covariates)
    design = np.column_stack([LABELS, covariates, np.eye(12)[EACH // 2] if paired else np.ones(24)])
    for row in range(10):
        seen = ~np.isnan(logs[row])
        fit = sm.OLS(logs[row, seen], design[seen][:, design[seen].any(0)]).fit()
        assert (tests.fold_change[row], tests.ordinary_p[row]) == pytest.approx(
            (fit.params[0], fit.pvalues[0]), rel=1e-4
        )


def test_a_number_that_varies_within_patients_is_tested_within_them():
    dose = RANDOM.normal(size=24)
    tests = compared(LOGS + 9 * (EACH // 3), dose, EACH // 3, kind="number")
    assert tests.fold_change[0] == pytest.approx(
        sm.OLS(LOGS[0], np.column_stack([dose, np.eye(8)[EACH // 3]])).fit().params[0]
    )


def test_a_number_that_varies_between_patients_is_tested_between_them():
    age = 40.0 + 3 * (EACH // 2) + EACH % 2
    means = LOGS.reshape(300, 12, 2).mean(2)
    expected = sm.OLS(means[0], sm.add_constant(age.reshape(12, 2).mean(1))).fit()
    tests = compared(LOGS, age, EACH // 2, kind="number")
    assert (tests.fold_change[0], tests.ordinary_p[0]) == pytest.approx((expected.params[1], expected.pvalues[1]), 1e-4)


def test_the_draws_hold_the_noise_and_not_the_true_effects():
    random, labels = np.random.default_rng(3), np.arange(6) % 2
    logs = random.normal(size=(2000, 6)) + 12 * np.outer(np.arange(2000) < 200, labels)
    outcome = Outcome("classes", "y", ("a", "b"), labels.astype(float), *np.full((2, 6), np.nan))
    contrast = Contrast.of(Design(outcome, np.empty((6, 0)), np.arange(6)), 1)
    associated = associate_rows(contrast, Measurements(logs, np.zeros(6)), 100)
    assert associated.tests.draws[:200].astype(float).std() == pytest.approx(1, abs=0.1)
    assert associated.null_z[:200].std() > 2


def test_a_level_that_rests_on_few_values_does_not_count_against_the_detection():
    random, labels = np.random.default_rng(4), np.arange(120) % 2
    logs = random.normal(size=(300, 120))
    # Five high values on one side, and three times as many ordinary ones on the other.
    logs[0, 10::2], logs[0, 31::2] = np.nan, np.nan
    logs[0, :10:2] += 2.5
    tests = compared(logs, labels, np.arange(120))
    assert (tests.t[0] < -3, abs(tests.z[0]) < 2) == (True, True)


def test_copies_of_a_patient_add_nothing():
    np.testing.assert_allclose(
        compared(LOGS.repeat(3, 1), LABELS.repeat(3), EACH.repeat(3)).z, compared(LOGS).z, atol=1e-4
    )


def test_the_prior_of_the_variances_is_recovered_and_moderates_t():
    variances = 2.0 * 6 / RANDOM.chisquare(6, 20_000) * RANDOM.chisquare(4, 20_000) / 4
    prior = fit_prior(variances, np.full(20_000, 4.0))
    assert (prior.variance, prior.freedom) == pytest.approx((2, 6), rel=0.08)
    own = (LOGS[:, ::2].var(1, ddof=1) + LOGS[:, 1::2].var(1, ddof=1)) / 2
    prior, tests = fit_prior(own, np.full(300, 22.0)), compared(LOGS)
    pooled = (22 * own + prior.freedom * prior.variance) / (22 + prior.freedom)
    np.testing.assert_allclose(tests.t, tests.fold_change / np.sqrt(pooled / 6), rtol=1e-4)


@pytest.mark.parametrize("freedom", [3.0, 8.0, 200.0])
def test_z_has_the_tail_of_t(freedom):
    t = np.array([[-30, -4, -1, 0.5, 2, 9.0]])
    expected = -np.sign(t) * special.ndtri(special.stdtr(freedom, -np.abs(t)))
    np.testing.assert_allclose(normal_scores(t, np.array([freedom])), expected, rtol=0.01)


def test_one_outlier_in_a_small_class_is_no_difference():
    logs, labels = RANDOM.normal(size=(300, 100)), (np.arange(100) < 5).astype(int)
    logs[0, 0], logs[1, :5] = 60, logs[1, :5] + 3
    tests = compared(logs, labels, np.arange(100))
    assert abs(tests.z[0]) < 3.5 < 4.5 < min(tests.t[0], tests.z[1])


def test_thinned_counts_have_the_binomials_expected_logarithm():
    counts, kept = np.array([[0.0, 1, 3, 40, 9000]]).T * np.ones(3), np.array([0.1, 0.37, 1])
    expected = [
        [stats.binom(count, share).expect(lambda x: np.log2(x + 0.5), maxcount=10_000) for share in kept]
        for count in counts[:, 0]
    ]
    np.testing.assert_allclose(at_equal_depth(counts, kept), expected, atol=0.003)


def test_a_cohort_simulated_from_the_runs_own_seed_shares_no_numbers_with_its_draws():
    outcome = Outcome("number", "y", ("y",), np.arange(90.0), *np.full((2, 90), np.nan))
    contrast = Contrast.of(Design(outcome, np.empty((90, 0)), np.arange(90)), 0)
    assert not np.isin(contrast.with_draws(contrast.basis(), 40, 0), np.random.default_rng(0).normal(size=20_000)).any()
