"""How well held-out samples were predicted."""

import numpy as np
from scipy.stats import rankdata

from pathlens.values.arrays import Floats, Ints


def class_metrics(labels: Ints, probabilities: Floats, folds: Ints) -> dict[str, float]:
    """ROC-AUC (one class against the rest, averaged) and accuracy.

    Only samples of one fold are ranked against each other, since each fold has its own model.
    """
    areas = []
    for label in np.unique(labels):
        wins = pairs = 0.0
        for fold in np.unique(folds):
            inside = labels[folds == fold] == label
            count = inside.sum()
            wins += rankdata(probabilities[folds == fold, label])[inside].sum() - count * (count + 1) / 2
            pairs += count * (len(inside) - count)
        if pairs:
            areas.append(wins / pairs)
    accuracy = {"accuracy": float((probabilities.argmax(1) == labels).mean())}
    return {"roc_auc": float(np.mean(areas))} | accuracy if areas else accuracy
