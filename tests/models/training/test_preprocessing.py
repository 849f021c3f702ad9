import numpy as np
import pytest

from pathlens.loaders.tables.matrix import read_matrix
from pathlens.models.training.preprocessing import fit_preprocessing, looks_linear, prepare, unusable_rows
from pathlens.values.settings import Settings, choose_settings

LOGS = np.random.default_rng(0).normal(20, 2, (30, 40))


@pytest.mark.parametrize(
    ("values", "linear"),
    [
        (LOGS, False),
        (2**LOGS, True),
        ((LOGS - 20) ** 5, False),
        (2 ** (2 * LOGS - 60), True),
        (LOGS > 20, False),
        (2 ** (LOGS - 10) - 300, True),
    ],
)
def test_linear_values_are_told_from_logs_and_z_scores(values, linear):
    assert looks_linear(values.astype(float)) == linear


def test_the_real_cohorts_scales_are_recognised(data):
    linear = {path.parent.name for path in data.glob("cohorts/*/matrix.*") if looks_linear(read_matrix(path).values)}
    assert linear == {"covid_charite", "covid_innsbruck", "tcga_gbm_full"}


def test_linear_and_log_files_give_the_same_inputs():
    logs = np.where(LOGS < 17, np.nan, LOGS)
    found = [
        prepare(fit_preprocessing(values, "auto", Settings()), values) for values in (logs, np.nan_to_num(2**logs))
    ]
    np.testing.assert_allclose(*found, atol=1e-5)
    np.testing.assert_allclose([found[0].mean(0) + 1, found[0].std(0)], 1, atol=1e-5)


@pytest.mark.parametrize("settings", [Settings(), Settings(normalisation="median"), choose_settings(preset="paper")])
def test_a_samples_inputs_depend_on_no_other_sample(settings):
    fitted = fit_preprocessing(LOGS[:, :30], "auto", settings)
    np.testing.assert_array_equal(prepare(fitted, LOGS[:, 35:36])[0], prepare(fitted, LOGS)[35])


def test_a_wild_value_is_clipped_and_a_gap_takes_the_lowest():
    values = LOGS - 20
    values[0, 0], values[1, 0] = 7000, np.nan
    x = prepare(fit_preprocessing(values, "auto", Settings()), values)
    assert x[0, 0] == x[:, 0].max() < 4
    assert x[1:, 0].std() > 0.8
    assert x[0, 1] == x[1:, 1].min()


def test_normalisation_removes_a_samples_level():
    fitted = fit_preprocessing(LOGS, "auto", Settings(normalisation="median"))
    np.testing.assert_allclose(prepare(fitted, LOGS + 3), prepare(fitted, LOGS), atol=1e-5)


def test_rows_that_cannot_inform_are_named():
    values = LOGS[:4].copy()
    values[0], values[1], values[2, 2:] = np.nan, 5, np.nan
    assert unusable_rows(values, "auto", 0.1) == ["empty", "constant", "rarely detected", ""]


def test_the_papers_filter_reads_training_samples_only():
    values, labels = LOGS.copy(), np.arange(40) % 2
    values[0, 4:30:2] = np.nan
    fitted = fit_preprocessing(values[:, :30], "auto", choose_settings(preset="paper"), labels[:30])
    assert not prepare(fitted, values)[:, 0].any()
    assert prepare(fitted, values)[:, 1].all()


def test_counts_are_normalised_for_depth_unasked():
    counts = (
        np.random.default_rng(0).poisson(2 ** np.linspace(3, 12, 200)[:, None] * np.linspace(1, 8, 40)).astype(float)
    )
    x = prepare(fit_preprocessing(counts, "auto", Settings()), counts)
    assert abs(np.corrcoef(x[:, 150:].mean(1), np.arange(40))[0, 1]) < 0.6


def test_a_sample_without_values_touches_no_filter_of_warnings(monkeypatch):
    """Folds are prepared in threads, and those filters belong to the whole process."""
    values = np.where(np.arange(40) == 3, np.nan, LOGS)
    with monkeypatch.context() as patch:
        patch.delattr("warnings.catch_warnings")
        x = prepare(fit_preprocessing(values, "auto", Settings(normalisation="median")), values)
    assert np.isfinite(x).all()
