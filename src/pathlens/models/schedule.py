"""Lower the learning rate on a plateau, and stop early: for each model of a stack by itself."""

import numpy as np

from pathlens.values.arrays import Bools, Floats

_PROGRESS = 1e-3
"""A loss must fall by this much to count as progress."""


class Plateau:
    """Halves a model's rate after each ``patience // 2`` epochs without progress, and stops it after ``patience``."""

    def __init__(self, models: int, rate: float, patience: int) -> None:
        self.rates = np.full(models, rate)
        self.active = np.ones(models, bool)
        self._patience = patience
        self._best = np.full(models, np.inf)
        self._waited = np.zeros(models, int)

    def update(self, losses: Floats) -> Bools:
        """Take an epoch's losses, and return which models are now at their best."""
        improved = self.active & (losses < self._best - _PROGRESS)
        self._best[improved] = losses[improved]
        self._waited += self.active
        self._waited[improved] = 0
        if self._patience:
            self.rates[self.active & (self._waited == (self._patience + 1) // 2)] /= 2
            self.active &= self._waited < self._patience
        return improved
