"""The folds of a study, each with its own preparation of the inputs, and the jobs that train on them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from pathlens.models.compute.parallel import in_threads
from pathlens.models.training.folds import assign_folds, hold_out
from pathlens.models.training.learner import Job
from pathlens.models.training.linear import fit_linear
from pathlens.models.training.objective import LOSS_OF, Loss
from pathlens.models.training.preprocessing import CLINICAL, fit_blocks, prepare_blocks
from pathlens.values.arrays import Bools, Floats, Ints
from pathlens.values.cohort import Outcome
from pathlens.values.fitted import Preprocessing
from pathlens.values.settings import Settings


@dataclass(frozen=True)
class Samples:
    """``values[row, sample]`` as they were read: a row per input, then the covariates' rows.

    ``blocks`` number each row's matrix, with `CLINICAL` for covariates, and ``scales`` has each matrix's scale.
    The last ``tested`` samples are a test cohort, which lacks the ``absent`` rows. The others may have given
    ``folds``, such as their sites, and ``batches[sample, column]`` that scores are adjusted for.
    """

    values: Floats
    blocks: Ints
    scales: tuple[str, ...]
    outcome: Outcome
    groups: Ints
    tested: int = 0
    absent: Bools | None = None
    folds: Ints | None = None
    batches: Floats | None = None

    @property
    def covariates(self) -> int:
        return int((self.blocks == CLINICAL).sum())

    @property
    def outputs(self) -> int:
        return len(self.outcome.classes)

    def without_covariates(self) -> "Samples":
        kept = self.blocks != CLINICAL
        absent = None if self.absent is None else self.absent[kept]
        return self if kept.all() else replace(self, values=self.values[kept], blocks=self.blocks[kept], absent=absent)

    @cached_property
    def strata(self) -> Ints:
        """What folds are balanced on: the class, the event, or a number's quartile; -1 where it is unknown."""
        outcome = self.outcome
        if outcome.kind == "number":
            trained = outcome.values[: len(outcome.values) - self.tested]
            return np.searchsorted(np.quantile(trained, [0.25, 0.5, 0.75]), outcome.values)
        return np.nan_to_num(outcome.events if outcome.kind == "time" else outcome.values, nan=-1).astype(int)


class Folds:
    """The final ensemble is one more fold: it trains on everybody, and leaves out the test cohort if there is one.

    A patient censored before the horizon belongs to a fold, whose model scores them, but never trains.
    """

    def __init__(self, samples: Samples, settings: Settings) -> None:
        self.samples, self.settings, self.final = samples, settings, settings.folds
        self.loss: Loss = LOSS_OF[samples.outcome.kind]
        own = slice(len(samples.groups) - samples.tested)
        self.folds = np.full(len(samples.groups), self.final)
        dealt = assign_folds(samples.strata[own], samples.groups[own], settings.folds, (settings.seed,))
        self.folds[own] = dealt if samples.folds is None else samples.folds
        usable = samples.outcome.known & (self.folds < self.final)
        self.trains = [np.flatnonzero(usable & (self.folds != fold)) for fold in range(self.final + 1)]
        self.left_out = [np.flatnonzero(self.folds == fold) for fold in range(self.final + 1)]

    @property
    def decides(self) -> bool:
        """Whether folds calibrate their probabilities and call classes by their prevalence. The papers do neither."""
        return self.loss == Loss.SOFTMAX and self.settings.preparation != "paper"

    def prior(self, fold: int) -> Floats:
        """Each class's share of the fold's training samples."""
        if not self.decides:
            return np.ones(self.samples.outputs)
        labels = self.samples.strata[self.trains[fold]]
        return np.maximum(np.bincount(labels, minlength=self.samples.outputs), 1) / len(labels)

    @cached_property
    def priors(self) -> Floats:
        """``[sample, class]``, by the fold that left the sample out."""
        return np.array([self.prior(fold) for fold in range(self.final + 1)])[self.folds]

    def batches_of(self, rows: Ints) -> Floats | None:
        """Those of some training samples, if they have any. A test cohort's are not known."""
        batches = self.samples.batches
        return None if batches is None or (self.folds[rows] == self.final).any() else batches[rows]

    def number_scale(self, fold: int) -> tuple[float, float]:
        """The mean and SD by which that fold standardises a number; (0, 1) for other outcomes."""
        values = self.samples.outcome.values[self.trains[fold]]
        return (float(values.mean()), float(values.std()) or 1.0) if self.loss == Loss.SQUARES else (0.0, 1.0)

    def targets(self, fold: int) -> Floats:
        """``[sample, 2]`` as the loss takes it."""
        outcome = self.samples.outcome
        centre, sd = self.number_scale(fold)
        values = np.nan_to_num((outcome.values - centre) / sd)
        second = outcome.events if self.loss == Loss.COX else np.ones(len(values))
        if self.settings.balance and self.loss == Loss.SOFTMAX:
            counts = np.bincount(values[self.trains[fold]].astype(int), minlength=self.samples.outputs)
            second = (counts.mean() / np.maximum(counts, 1))[values.astype(int)]
        return np.column_stack([values, second])


class Split(Folds):
    """Folds with their ``views[fold, sample, row]`` of the inputs."""

    def __init__(self, samples: Samples, settings: Settings) -> None:
        super().__init__(samples, settings)
        self.views = np.empty((self.final + 1, *samples.values.shape[::-1]), np.float32)
        self.preprocessings = list(in_threads(self._prepare, range(self.final + 1)))
        if samples.absent is not None:
            self.views[-1][np.ix_(self.left_out[-1], samples.absent)] = 0

    def _prepare(self, fold: int) -> tuple[Preprocessing, ...]:
        samples, rows = self.samples, self.trains[fold]
        labels = samples.strata[rows] if samples.outcome.kind == "classes" else None
        fitted = fit_blocks(samples.values, rows, samples.blocks, samples.scales, self.settings, labels)
        prepare_blocks(fitted, samples.blocks, samples.values, self.views[fold])
        return fitted

    def clinical(self, fold: int) -> Floats:
        """The covariates as that fold prepared them, ``[sample, row]``."""
        return self.views[fold][:, self.samples.blocks == CLINICAL]

    def jobs(self, fold: int, models: int) -> list[Job]:
        """An ensemble. Each model starts from the linear model of the covariates, and validates on other patients."""
        samples, settings, rows = self.samples, self.settings, self.trains[fold]
        targets, strata = self.targets(fold), samples.strata
        start = fit_linear(self.loss, self.clinical(fold)[rows], targets[rows], samples.outputs)
        share = settings.validation if fold < self.final or settings.final_validation else 0
        parts = [hold_out(rows, strata, samples.groups, share, (settings.seed, fold), turn) for turn in range(models)]
        return [Job(fold, *part, targets, start, (settings.seed, fold, turn, 0)) for turn, part in enumerate(parts)]
