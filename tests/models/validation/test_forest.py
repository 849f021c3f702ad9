import numpy as np
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

from pathlens.models.validation.forest import forest

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(500, 16)).astype(np.float32)
Y = X[:, 0] + np.abs(X[:, 1]) + (X[:, 2] > 0) * X[:, 3] + RANDOM.normal(0, 0.3, 500)
OLD, NEW = np.arange(400), np.arange(400, 500)


def test_it_predicts_a_number_as_scikit_learns_does():
    theirs = RandomForestRegressor(max_features="sqrt", random_state=0).fit(X[OLD], Y[OLD]).predict(X[NEW])
    ours = forest(X, OLD, Y[OLD, None], NEW, 0)[:, 0]
    assert np.corrcoef(ours, theirs)[0, 1] > 0.98
    assert np.std(ours - Y[NEW]) < 1.05 * np.std(theirs - Y[NEW])


def test_it_predicts_classes_as_scikit_learns_does():
    labels = np.searchsorted([0, 1.5], Y[OLD])
    theirs = RandomForestClassifier(random_state=0).fit(X[OLD], labels).predict_proba(X[NEW])
    ours = forest(X, OLD, np.eye(3)[labels], NEW, 0)
    np.testing.assert_allclose(ours.sum(1), 1)
    assert np.abs(ours - theirs).mean() < 0.05
