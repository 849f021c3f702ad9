"""Lower the learning rate on a plateau, and stop early: for each model of a stack by itself."""

import numpy as np

from pathlens.values.arrays import Bools, Floats
from pathlens.values.settings import Settings

_PROGRESS = 1e-3
"""A loss must fall by this much to count as progress."""


class Plateau:
    """Halves a model's rate after half its patience without progress, and stops it after all of it.

    Models that ``start_fitted`` take no step in their first epoch, so that their start may prove their best.
    """

    def __init__(self, models: int, settings: Settings, *, start_fitted: bool = False) -> None:
        self._rates, self._is_resting = np.full(models, settings.learning_rate, float), start_fitted
        self.active = np.ones(models, bool)
        self._patience, self._until_halving = settings.patience, settings.halve_at
        self._best = np.full(models, np.inf)
        self._waited = np.zeros(models, int)

    @property
    def rates(self) -> Floats:
        return self._rates * (not self._is_resting)

    def update(self, losses: Floats) -> Bools:
        """Take an epoch's losses, and return which models are now at their best."""
        improved = self.active & (losses < self._best - _PROGRESS)
        self._best[improved] = losses[improved]
        self._waited += self.active
        self._waited[improved] = 0
        self._until_halving, self._is_resting = self._until_halving - 1, False
        if self._until_halving == 0:
            self._rates /= 2
        if self._patience:
            self._rates[self.active & (self._waited == (self._patience + 1) // 2)] /= 2
            self.active &= self._waited < self._patience
        return improved
