import numpy as np
import pytest
from numba import njit

from pathlens.models.compute.lanes import exp, lane_array, load, scalars, store, tanh, total, uniform


@njit
def compute(given, found):
    store(found, 0, exp(load(given, 0)))
    store(found, 1, tanh(load(given, 0)))
    store(found, 2, total(load(given, 0) * load(given, 0)))


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float32, 1e-6), (np.float64, 1e-14)])
def test_functions_of_lanes_are_numpys(dtype, tolerance):
    given, found = lane_array(1, 32, dtype), lane_array(3, 32, dtype)
    scalars(given)[0] = x = np.linspace(-9, 8, 32, dtype=dtype)
    compute(given, found)
    np.testing.assert_allclose(scalars(found)[0], np.exp(x), rtol=tolerance)
    np.testing.assert_allclose(scalars(found)[1], np.tanh(x), atol=tolerance)
    np.testing.assert_allclose(scalars(found)[2], (x * x).sum(), rtol=tolerance)


def test_random_lanes_are_uniform_and_unrelated():
    @njit
    def draw(found):
        for index in range(len(found)):
            store(found, index, uniform(found, 12345 + (index << 10)))

    found = lane_array(4000, 32, np.float32)
    draw(found)
    values = scalars(found)
    np.testing.assert_allclose(np.histogram(values, 10, (0, 1))[0] / values.size, 0.1, atol=0.004)
    assert np.abs(np.corrcoef(values.T) - np.eye(32)).max() < 0.07
    assert abs(np.corrcoef(values[:-1].ravel(), values[1:].ravel())[0, 1]) < 0.02
