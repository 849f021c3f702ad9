"""Associate: for every measured row, whether it differs with the outcome, which way and by how much."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pathlens.models.statistics.association import Associated, Measurements, associate_rows
from pathlens.models.statistics.contrasts import Contrast
from pathlens.models.statistics.false_discovery import calibrated_q
from pathlens.models.statistics.level import Level
from pathlens.models.training.preprocessing import (
    NORMALISATIONS,
    detected as detected_in,
    fit_normalisation,
    in_strips,
    log_counts,
    logged,
    response_to_loading,
)
from pathlens.platform.pipeline.design import Plan
from pathlens.platform.pipeline.inputs import scale_of
from pathlens.progress import note, task
from pathlens.values.arrays import Floats, Ints
from pathlens.values.cohort import Matrix, contrast_name
from pathlens.values.design import Tests
from pathlens.values.fitted import Preprocessing
from pathlens.values.run import OPEN_LEVEL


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
    samples = np.flatnonzero(plan.design.is_complete)
    statement, parts, seen, normalisations = list[str](), [], [], []
    for matrix in cohort.matrices:
        fitted, measured = _measure(plan, matrix, samples)
        normalisations.append(fitted)
        with task("Testing every row"):
            parts.append(_test(plan, measured, samples, settings.permutations))
        levels = [each.level for each in parts[-1]]
        for line in _describe(plan, matrix, fitted, measured.shifts, levels):
            note(line)
            statement.append(line)
        seen.append((matrix.values > 0)[:, samples] if fitted.linear else ~np.isnan(measured.logs))
    tests = _joined(parts)
    null_z = [np.concatenate([each.null_z for each in contrast]) for contrast in zip(*parts, strict=True)]
    q = calibrated_q([each.z for each in tests], null_z, sum(each.tests for each in tests))
    classes = {f"detected:{name}": outcome.values[samples] == at for at, name in enumerate(outcome.classes)}
    groups = classes if outcome.kind == "classes" else {"detected": np.ones(len(samples), bool)}
    detected = {name: np.concatenate([each[:, inside].mean(1) for each in seen]) for name, inside in groups.items()}
    filled = detected_in(cohort.matrices[0].values, normalisations[0].linear).mean(0)
    return Associations(tests, q, detected, filled, normalisations, tuple(statement))


def associate_within(plan: Plan, samples: Ints) -> list[Tests]:
    """The same tests on one fold's training samples, from their normalisation on, and with no draws."""
    samples = samples[plan.design.is_complete[samples]]
    matrices = plan.study.cohort.matrices
    return _joined([_test(plan, _measure(plan, matrix, samples)[1], samples, 0) for matrix in matrices])


def _joined(parts: list[list[Associated]]) -> list[Tests]:
    """Each contrast's tests of all rows, from ``parts[matrix][contrast]``."""
    return [Tests.joined([each.tests for each in contrast]) for contrast in zip(*parts, strict=True)]


def _measure(plan: Plan, matrix: Matrix, samples: Ints) -> tuple[Preprocessing, Measurements]:
    settings = plan.study.settings
    fitted, shifts = fit_normalisation(matrix.values, scale_of(matrix, settings), settings, samples)
    logs = np.empty((len(matrix.values), len(samples)), np.float32)
    counts = np.empty_like(logs) if fitted.counts else None
    responses = np.empty(len(logs))
    for rows, values in in_strips(matrix.values, samples):
        # Normalising a row that never varies would make it vary.
        logs[rows] = np.where((values.min(1) == values.max(1))[:, None], np.nan, logged(fitted, values, shifts))
        responses[rows] = response_to_loading(fitted, logs[rows])
        if counts is not None:
            counts[rows] = np.where(np.isnan(logs[rows]), np.nan, log_counts(values))
    # A median or a mean was asked for by name, and is left as it is.
    is_default = NORMALISATIONS[fitted.normalisation] == "reference"
    return fitted, Measurements(logs, shifts, counts, responses if is_default else None)


def _test(plan: Plan, measured: Measurements, samples: Ints, draws: int) -> list[Associated]:
    design, seed = plan.design.of_samples(samples), plan.study.settings.seed
    return [associate_rows(Contrast.of(design, output), measured, draws, seed) for output in design.outputs]


def _describe(plan: Plan, matrix: Matrix, fitted: Preprocessing, shifts: Floats, levels: list[Level]) -> list[str]:
    """How the matrix was prepared; and a question for each contrast whose level the data leave open."""
    name, outcome = Path(matrix.origin).name, plan.design.outcome
    lines = [f"{name}: {_preparation(plan, fitted, shifts, levels)}."]
    if matrix.zeros_were_gaps:
        lines.append(f"{name}: its zeros lie far from all other values, so they were inferred to be gaps.")
    for output, level in zip(plan.design.outputs, levels, strict=True):
        if level.is_open:
            lines.append(
                f"{OPEN_LEVEL} in {contrast_name(outcome.classes, output)} ({name}): many may have risen, or others "
                "fallen. So the differences share an unknown offset, and no direction that depends on it is called. "
                "Were the samples loaded alike, or normalised already? Then pass `--normalisation none`."
            )
    return lines


def _preparation(plan: Plan, fitted: Preprocessing, shifts: Floats, levels: list[Level]) -> str:
    scale = "linear, so log2 was taken and zeros count as missing" if fitted.linear else "logarithms or z-scores"
    if fitted.base:
        scale = f"logarithms with a floor at {fitted.floor:.3g}, inferred to be those of x plus a constant"
    said = f"the values are {'counts' if fitted.counts else scale} (--scale)"
    if not fitted.normalisation:
        return said
    outcome, method = plan.design.outcome, NORMALISATIONS[fitted.normalisation]
    values, unit = outcome.values[plan.design.is_complete], " log2" if fitted.linear else " on that scale"
    if outcome.kind == "classes":
        means = np.array([shifts[values == at].mean() for at in range(len(outcome.classes))])
        if len(levels) == 1:
            means[1] += levels[0].estimate
        high, low = (outcome.classes[at] for at in (means.argmax(), means.argmin()))
        apart = np.ptp(means)
        size = f"{high!r} lay {apart:.2f}{unit} above {low!r} throughout" if apart >= 0.01 else "the classes lay alike"
    else:
        size = f"their levels had an SD of {shifts.std():.2f}{unit}"
    what = "depth" if fitted.counts else "level" if method == "reference" else method
    return (
        f"{said}. Samples were brought to one {what}: {size}. `--normalisation none` keeps that, as a pull-down needs"
    )
