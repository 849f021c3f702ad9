"""From a model's probabilities to calibrated ones, and from those to a call."""

import numpy as np
from scipy import special
from scipy.optimize import minimize

from pathlens.values.arrays import Floats, Ints


def _logits(chances: Floats) -> Floats:
    logs = np.log(np.maximum(chances, 1e-300))
    return logs - logs.mean(1, keepdims=True)


def calibrated(chances: Floats, factor: float, offsets: Floats | float = 0.0) -> Floats:
    return special.softmax(factor * _logits(chances) + offsets, axis=1)


def fit_calibration(chances: Floats, labels: Ints, *, with_offsets: bool) -> tuple[float, Floats]:
    """The factor on the logits that best fits held-out labels, and each class's offset (Platt 1999).

    Labels are softened, so that a cohort with no errors does not ask for certainty.
    """
    logits, classes = _logits(chances), chances.shape[1]
    softened = (np.eye(classes)[labels] * len(labels) + 1) / (len(labels) + classes)

    def entropy(parameters: Floats) -> tuple[float, Floats]:
        logs = special.log_softmax(parameters[0] * logits + parameters[1:], axis=1)
        errors = np.exp(logs) - softened
        return -(softened * logs).sum(), np.append((errors * logits).sum(), errors.sum(0))

    bounds = [(0.05, 4), *[(None, None) if with_offsets else (0, 0)] * classes]
    best = minimize(entropy, np.append(1, np.zeros(classes)), jac=True, method="L-BFGS-B", bounds=bounds).x
    return float(best[0]), best[1:]


def calls(chances: Floats, priors: Floats) -> Ints:
    """The class whose probability is highest for its prevalence, so that rare and common classes count alike."""
    return (chances / priors).argmax(1)
