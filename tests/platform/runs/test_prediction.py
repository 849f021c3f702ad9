from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import pathlens
from examples import planted_cohort
from pathlens.errors import InputError

MATRIX, SHEET = planted_cohort(40, seed=1)


def chances(run, matrix):
    return pathlens.predict(run, matrix).set_index("sample")["p_ill"]


def test_new_samples_are_predicted(planted):
    assert (pathlens.predict("planted", MATRIX)["prediction"] == SHEET["state"]).mean() > 0.8


def test_a_prediction_depends_on_no_other_sample_and_on_no_order(planted):
    expected = chances(planted, MATRIX)
    for matrix in (MATRIX.iloc[::-1, [7]], MATRIX.T, MATRIX.rename({"APOB": "P04114", "CD14": " cd14"})):
        found = chances(planted, matrix)
        np.testing.assert_array_equal(found, expected[found.index])


def test_linear_values_are_converted_for_a_run_on_logs(planted):
    np.testing.assert_allclose(chances(planted, 2**MATRIX), chances(planted, MATRIX), atol=1e-5)


def test_another_scale_or_too_few_features_are_refused(planted):
    with pytest.raises(InputError, match="on another scale"):
        pathlens.predict(planted, MATRIX.sub(MATRIX.mean(axis=1), axis=0))
    with pytest.raises(InputError, match="has 30 of the run's 150 features"):
        pathlens.predict(planted, MATRIX[:30])


def test_a_run_takes_a_matrix_or_what_it_prepared(planted, tmp_path):
    MATRIX.to_csv(tmp_path / "new.csv")
    prepared = planted.prepare(MATRIX)
    for given in (MATRIX, MATRIX.T, prepared, str(tmp_path / "new.csv")):
        pd.testing.assert_frame_equal(planted.predict(given), pathlens.predict(planted, MATRIX))
        pd.testing.assert_frame_equal(planted.explain(given), planted.explain(prepared))


def test_a_run_refuses_all_else(planted, gnn):
    prepared = planted.prepare(MATRIX)
    narrow = replace(prepared, values=prepared.values[:, :9])
    for given in (prepared.values, pd.DataFrame(prepared.values), MATRIX[:9], narrow, gnn.inputs_of("S0-001"), 3):
        for method in (planted.predict, planted.explain):
            with pytest.raises(InputError):
                method(given)
