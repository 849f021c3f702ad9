"""Read: from a call's files and options to cohorts and checked settings."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, replace
from os import PathLike
from pathlib import Path

import numpy as np
import pyarrow as pa

from pathlens.errors import InputError
from pathlens.loaders.cohort.join import read_cohort
from pathlens.loaders.tables.formats import Sheets, Tabular
from pathlens.models.compute.cluster import connected
from pathlens.models.compute.device import check_device
from pathlens.models.training.preprocessing import with_zeros_as_gaps
from pathlens.models.validation.controls import check_boosters
from pathlens.platform.knowledge.graphs import Pathways
from pathlens.platform.pipeline.kinds import KINDS
from pathlens.values.cohort import Cohort
from pathlens.values.options import Arguments, take
from pathlens.values.question import Question
from pathlens.values.reading import Reading
from pathlens.values.settings import Naming, Settings, choose_settings


@dataclass(frozen=True)
class Training(Settings, Naming, Reading, Question, Arguments):
    """The arguments of `pathlens.train`."""

    matrix: Tabular
    samples: Sheets | None = None
    _: KW_ONLY
    test: tuple[Tabular, Sheets] | None = None
    also: Mapping[str, Tabular] | None = None
    test_also: Mapping[str, Tabular] | None = None
    pathways: Pathways = None
    write_report: bool = True


@dataclass(frozen=True)
class Study:
    """A cohort, perhaps one to test on, and what is asked of them. ``further`` names the matrices after the first."""

    cohort: Cohort
    tested: Cohort | None
    further: tuple[str, ...]
    stem: str
    pathways: Pathways
    naming: Naming
    question: Question
    reading: Reading
    settings: Settings


def read(request: Training) -> Study:
    given, further = request.given, tuple(request.also or ())
    options = take(Naming, given), take(Question, given), take(Reading, given), choose_settings(**given)
    _, question, reading, settings = options
    KINDS[settings.model].check(request.pathways)
    _check_means(settings)
    cohort, tested = read_cohort(request.matrix, request.samples, question, reading, also=request.also), None
    if request.test is not None:
        if set(request.test_also or ()) != set(further):
            raise InputError("--test-also must name the same further matrices as --also.")
        also = {name: (request.test_also or {})[name] for name in further}
        asked = replace(question, outcome="number" if cohort.outcome.kind == "number" else "classes")
        tested = read_cohort(*request.test, asked, reading, also=also, covariates=cohort.covariates, lenient=True)
        tested = tested.of_samples(np.flatnonzero(tested.outcome.known))
    cohort, tested = _with_gaps(cohort, settings), tested and _with_gaps(tested, settings)
    pa.default_memory_pool().release_unused()  # It would keep the room that the files took as text.
    stem = Path(request.matrix).name.partition(".")[0] if isinstance(request.matrix, str | PathLike) else "run"
    return Study(cohort, tested, further, stem, request.pathways, *options)


def _with_gaps(cohort: Cohort, settings: Settings) -> Cohort:
    return replace(cohort, matrices=tuple(with_zeros_as_gaps(each, settings.scale) for each in cohort.matrices))


def _check_means(settings: Settings) -> None:
    if settings.baselines == "all":
        check_boosters()
    if settings.scheduler is not None:
        with connected(settings.scheduler):
            pass
    check_device(settings.device)
