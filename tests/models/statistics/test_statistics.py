"""Our own arithmetic against scipy, statsmodels and scikit-learn."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from sklearn import metrics as reference
from sklearn.linear_model import ElasticNet, LogisticRegression
from statsmodels.stats.multitest import multipletests

from pathlens.models.statistics import biomarkers
from pathlens.models.statistics.survival import Halves
from pathlens.models.training.calibration import fit_calibration
from pathlens.models.training.elastic_net import elastic_net_path
from pathlens.models.training.linear import fit_linear
from pathlens.models.training.objective import Loss, measure, predictions
from pathlens.models.validation.metrics import concordance, metrics, resampled, score_models
from pathlens.values.cohort import Outcome

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(120, 3))
LABELS = (X[:, 0] + RANDOM.normal(size=120) > 0).astype(int)
TIMES, EVENTS = np.ceil(20 * RANDOM.exponential(np.exp(-X[:, 0]))), (RANDOM.random(120) < 0.7).astype(float)
ONE_FOLD, EACH = np.zeros(120, int), np.arange(120)


def classes(labels):
    return Outcome("classes", "y", tuple(map(str, range(labels.max() + 1))), labels.astype(float), TIMES, EVENTS)


@pytest.mark.parametrize("count", [2, 3])
def test_class_metrics_are_scikit_learns_under_any_resampling(count):
    labels, chances = EACH % count, predictions(Loss.SOFTMAX, (X[:, :count] + np.eye(count)[EACH % count]).round())
    weights = resampled(EACH // 2, 0)[:3]
    found, called, average = (
        metrics(classes(labels), chances, ONE_FOLD, weights, np.ones(count)),
        chances.argmax(1),
        "binary" if count == 2 else "macro",
    )
    scores, truth = (chances[:, 1], labels) if count == 2 else (chances, np.eye(3)[labels])
    for row, weight in enumerate(weights):
        precision, recall, f1, _ = reference.precision_recall_fscore_support(
            labels, called, average=average, sample_weight=weight
        )
        expected = {
            "roc_auc": reference.roc_auc_score(truth, scores, sample_weight=weight),
            "pr_auc": reference.average_precision_score(truth, scores, sample_weight=weight),
            "balanced_accuracy": reference.balanced_accuracy_score(labels, called, sample_weight=weight),
        } | {"precision": precision, "recall": recall, "f1": f1}
        assert {name: found[name][row] for name in expected} == pytest.approx(expected, rel=1e-5)


def test_copies_of_a_patient_do_not_narrow_an_interval_and_the_verdict_follows_it():
    good, blind = (predictions(Loss.SOFTMAX, np.column_stack([0 * each, each])) for each in X.T[:2])
    once, verdict = score_models({"binn": good, "ridge": blind}, classes(LABELS), ONE_FOLD, EACH, 0, 1)
    rows = EACH.repeat(4)
    copied, _ = score_models({"binn": good[rows]}, classes(LABELS).of_samples(rows), ONE_FOLD[rows], rows, 0, 1)
    assert (copied[0].low, copied[0].high) == pytest.approx((once[0].low, once[0].high))
    assert verdict.startswith("BINN beat the best control, ridge")
    assert "did worse" in score_models({"binn": blind, "ridge": good}, classes(LABELS), ONE_FOLD, EACH, 0, 1)[1]


def test_the_c_index_without_censoring_is_somers_d():
    times = TIMES + RANDOM.random(120)
    found = concordance(X[:, 0], times, np.ones(120, bool), ONE_FOLD, np.ones((1, 120)))
    assert found[0] == pytest.approx((1 - stats.somersd(times, X[:, 0]).statistic) / 2)


def test_linear_models_and_the_cox_loss_are_the_libraries():
    logits = fit_linear(Loss.SOFTMAX, X, np.column_stack([LABELS, np.ones(120)]), 2)
    np.testing.assert_allclose(
        logits[1:, 1] - logits[1:, 0], LogisticRegression(C=2).fit(X, LABELS).coef_[0], atol=5e-3
    )
    cox, targets = sm.PHReg(TIMES, X, EVENTS, ties="breslow"), np.column_stack([TIMES, EVENTS])
    loss, gradients = measure(Loss.COX, X @ [[0.5], [0.1], [-0.2]], targets)
    assert -120 * loss == pytest.approx(cox.loglike(np.array([0.5, 0.1, -0.2])))
    np.testing.assert_allclose(-120 * X.T @ gradients[:, 0], cox.score(np.array([0.5, 0.1, -0.2])))


def test_the_elastic_net_is_scikit_learns():
    wide = np.column_stack([X, RANDOM.normal(size=(120, 300))])
    y, ones = X[:, 0] - X[:, 1] + RANDOM.normal(size=120), np.ones(120)
    fourth = list(
        elastic_net_path(Loss.SQUARES, wide, np.column_stack([y, ones]), np.arange(len(y)), outputs=1, covariates=0)
    )[3]
    penalty = 2 * np.abs(wide.T @ (y - y.mean())).max() / 120 * 0.6**4
    np.testing.assert_allclose(fourth[1:, 0], ElasticNet(penalty).fit(wide, y).coef_, atol=5e-3)


@pytest.mark.parametrize(
    ("loss", "outputs", "targets"),
    [(Loss.COX, 1, (TIMES, EVENTS)), (Loss.SOFTMAX, 2, (LABELS, EACH >= 0)), (Loss.SOFTMAX, 3, (EACH % 3, EACH >= 0))],
)
def test_the_elastic_net_reaches_the_optimum_of_each_loss(loss, outputs, targets):
    wide, targets = np.column_stack([X, RANDOM.normal(size=(120, 300))]), np.column_stack(targets).astype(float)
    third = list(elastic_net_path(loss, wide, targets, np.arange(len(wide)), outputs=outputs, covariates=0))[2]
    slopes, weights = (wide.T @ measure(loss, third[0] + wide @ third[1:], targets)[1])[:, -1], third[1:, -1]
    penalties = -slopes[weights != 0] / (np.sign(weights) + weights)[weights != 0]
    assert 3 < len(penalties) < 150
    np.testing.assert_allclose(penalties, penalties.mean(), rtol=0.05)
    assert np.abs(slopes[weights == 0]).max() < 1.05 * penalties.mean()


def test_overconfident_probabilities_are_softened():
    logits = np.column_stack([np.zeros(4000), RANDOM.normal(0, 2, 4000)])
    labels = (RANDOM.random(4000) < predictions(Loss.SOFTMAX, logits)[:, 1]).astype(int)
    factor, offsets = fit_calibration(predictions(Loss.SOFTMAX, 3 * logits + [0, 3]), labels, with_offsets=True)
    assert (factor, offsets[1] - offsets[0]) == (pytest.approx(1 / 3, abs=0.03), pytest.approx(-1, abs=0.15))


def test_corrections_for_many_tests_are_statsmodels():
    p = np.concatenate([RANDOM.random(80), RANDOM.random(20) / 500])
    np.testing.assert_allclose(biomarkers.two_stage(p), multipletests(p, method="fdr_tsbh")[1])


def test_the_de_score_is_equation_4():
    np.testing.assert_allclose(biomarkers.de_score(np.array([-2, 1]), np.array([0.1, 0.01])), np.hypot(1, 0.5))


def test_a_median_split_agrees_with_scipy_and_statsmodels():
    found, high = Halves.of(X, ONE_FOLD, EACH, TIMES, EVENTS).with_curves()[0], X[:, 0] > np.median(X[:, 0])
    sides = [stats.CensoredData.right_censored(TIMES[side], EVENTS[side] == 0) for side in (high, ~high)]
    assert found.p == pytest.approx(stats.logrank(*sides).pvalue)
    cox = sm.PHReg(TIMES, high[:, None].astype(float), EVENTS, ties="efron").fit()
    assert (found.hazard_ratio, found.low, found.high) == pytest.approx(np.exp([*cox.params, *cox.conf_int()[0]]))
    curve, expected = found.curves[0], stats.ecdf(sides[0]).sf
    np.testing.assert_allclose(curve.survival, expected.evaluate(curve.times))
    assert (curve.at_risk[0], curve.low[1] < curve.survival[1] < curve.high[1]) == (60, True)
