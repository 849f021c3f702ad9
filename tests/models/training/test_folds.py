import numpy as np
from hypothesis import given, settings, strategies as st

from pathlens.models.training.folds import assign_folds, hold_out
from pathlens.models.training.schedule import Plateau
from pathlens.values.settings import Settings


@settings(max_examples=50)
@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 25)), min_size=10, max_size=80), st.integers(2, 5))
def test_a_patient_is_never_on_both_sides(samples, count):
    labels, groups = np.array(samples).T
    folds = assign_folds(labels, groups, count, (0,))
    assert len(set(zip(groups, folds, strict=True))) == len(set(groups))
    rows = np.flatnonzero(folds != 0)
    fit, validation = hold_out(rows, labels, groups, 0.2, (0,), 3)
    assert sorted([*fit, *validation]) == rows.tolist()
    assert not set(groups[fit]) & set(groups[validation])


def test_every_fold_gets_its_part_of_each_class():
    labels = np.repeat([0, 1, 2], [50, 5, 10])
    folds = assign_folds(labels, np.arange(65), 5, (1,))
    assert [np.bincount(labels[folds == fold]).tolist() for fold in range(5)] == [[10, 1, 2]] * 5


def test_a_plateau_halves_the_rate_and_then_stops_that_model_alone():
    schedule = Plateau(2, Settings(learning_rate=1, patience=4))
    seen = []
    for epoch in range(6):
        schedule.update(np.array([1.0, 1 - epoch / 10]))
        seen.append((schedule.rates.tolist(), schedule.active.tolist()))
    assert seen == [([1, 1], [True, True])] * 2 + [([0.5, 1], [True, True])] * 2 + [([0.5, 1], [False, True])] * 2
