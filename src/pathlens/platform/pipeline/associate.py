"""Associate: for every measured row, whether it differs with the outcome, which way and by how much."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pathlens.models.statistics.association import Measurements, associate_rows
from pathlens.models.statistics.contrasts import Contrast
from pathlens.models.statistics.false_discovery import calibrated_q
from pathlens.models.training.preprocessing import (
    NORMALISATIONS,
    detected as detected_in,
    fit_normalisation,
    in_strips,
    log_counts,
    logged,
)
from pathlens.platform.pipeline.design import Plan
from pathlens.platform.pipeline.inputs import scale_of
from pathlens.progress import note, task
from pathlens.values.arrays import Floats, Ints
from pathlens.values.cohort import Matrix
from pathlens.values.design import Tests
from pathlens.values.fitted import Preprocessing


@dataclass(frozen=True)
class Associations:
    """Each contrast's ``tests`` of the rows of all matrices, and ``q[contrast, row]``.

    ``detected`` has the share of each class's samples, or of all, in which a row has a value, and ``filled``
    the share of the first matrix's rows that each sample has. Each matrix has one of the ``normalisations``.
    """

    tests: list[Tests]
    q: Floats
    detected: dict[str, Floats]
    filled: Floats
    normalisations: list[Preprocessing]
    statement: tuple[str, ...]


def associate(plan: Plan) -> Associations:
    cohort, settings, outcome = plan.study.cohort, plan.study.settings, plan.design.outcome
    samples, statement, parts, seen, normalisations = np.flatnonzero(outcome.known), [], [], [], []
    for matrix in cohort.matrices:
        fitted, measured = _measure(plan, matrix, samples)
        statement.append(f"{Path(matrix.origin).name}: {_preparation(plan, fitted, measured.shifts)}.")
        note(statement[-1])
        normalisations.append(fitted)
        with task("Testing every row"):
            parts.append(_test(plan, measured, samples, settings.permutations))
        seen.append((matrix.values > 0)[:, samples] if fitted.linear else ~np.isnan(measured.logs))
    tests = [Tests.joined(each) for each in zip(*parts, strict=True)]
    q = calibrated_q([each.z for each in tests], [each.draws for each in tests], sum(each.tests for each in tests))
    classes = {f"detected:{name}": outcome.values[samples] == at for at, name in enumerate(outcome.classes)}
    groups = classes if outcome.kind == "classes" else {"detected": np.ones(len(samples), bool)}
    detected = {name: np.concatenate([each[:, inside].mean(1) for each in seen]) for name, inside in groups.items()}
    filled = detected_in(cohort.matrices[0].values, normalisations[0].linear).mean(0)
    return Associations(tests, q, detected, filled, normalisations, tuple(statement))


def associate_within(plan: Plan, samples: Ints) -> list[Tests]:
    """The same tests on one fold's training samples, from their normalisation on, and with no draws."""
    parts = [_test(plan, _measure(plan, matrix, samples)[1], samples, 0) for matrix in plan.study.cohort.matrices]
    return [Tests.joined(each) for each in zip(*parts, strict=True)]


def _measure(plan: Plan, matrix: Matrix, samples: Ints) -> tuple[Preprocessing, Measurements]:
    settings = plan.study.settings
    fitted, shifts = fit_normalisation(matrix.values, scale_of(matrix, settings), settings, samples)
    logs = np.empty((len(matrix.values), len(samples)), np.float32)
    counts = np.empty_like(logs) if fitted.counts else None
    for rows, values in in_strips(matrix.values, samples):
        # Normalising a row that never varies would make it vary.
        logs[rows] = np.where((values.min(1) == values.max(1))[:, None], np.nan, logged(fitted, values, shifts))
        if counts is not None:
            counts[rows] = np.where(np.isnan(logs[rows]), np.nan, log_counts(values))
    return fitted, Measurements(logs, shifts, counts)


def _test(plan: Plan, measured: Measurements, samples: Ints, draws: int) -> list[Tests]:
    design, seed = plan.design.of_samples(samples), plan.study.settings.seed
    return [associate_rows(Contrast.of(design, output), measured, draws, seed) for output in design.outputs]


def _preparation(plan: Plan, fitted: Preprocessing, shifts: Floats) -> str:
    scale = "linear, so log2 was taken and zeros count as missing" if fitted.linear else "logarithms or z-scores"
    said = f"the values are {'counts' if fitted.counts else scale} (--scale)"
    if not fitted.normalisation:
        return said
    outcome, method = plan.design.outcome, NORMALISATIONS[fitted.normalisation]
    values, unit = outcome.values[outcome.known], " log2" if fitted.linear else " on that scale"
    if outcome.kind == "classes":
        levels = np.array([shifts[values == at].mean() for at in range(len(outcome.classes))])
        high, low = (outcome.classes[at] for at in (levels.argmax(), levels.argmin()))
        apart = np.ptp(levels)
        size = f"{high!r} lay {apart:.2f}{unit} above {low!r} throughout" if apart >= 0.01 else "the classes lay alike"
    else:
        size = f"their levels had an SD of {shifts.std():.2f}{unit}"
    what = "depth" if fitted.counts else "level" if method == "reference" else method
    return (
        f"{said}. Samples were brought to one {what}: {size}. `--normalisation none` keeps that, as a pull-down needs"
    )
