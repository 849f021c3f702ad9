"""Lower the learning rate on a plateau, and stop early: for each model of a stack by itself."""

import numpy as np

from pathlens.values.arrays import Bools, Floats
from pathlens.values.settings import Settings

_PROGRESS = 1e-3
"""A loss must fall by this much to count as progress."""


class Plateau:
    """Halves a model's rate after half its patience without progress, and stops it after all of it."""

    def __init__(self, models: int, settings: Settings) -> None:
        self.rates = np.full(models, settings.learning_rate, float)
        self.active = np.ones(models, bool)
        self._patience, self._until_halving = settings.patience, settings.halve_at
        self._best = np.full(models, np.inf)
        self._waited = np.zeros(models, int)

    def update(self, losses: Floats) -> Bools:
        """Take an epoch's losses, and return which models are now at their best."""
        improved = self.active & (losses < self._best - _PROGRESS)
        self._best[improved] = losses[improved]
        self._waited += self.active
        self._waited[improved] = 0
        self._until_halving -= 1
        if self._until_halving == 0:
            self.rates /= 2
        if self._patience:
            self.rates[self.active & (self._waited == (self._patience + 1) // 2)] /= 2
            self.active &= self._waited < self._patience
        return improved
