"""The main job: from a matrix and an outcome to a stored, explained run."""

from collections.abc import Mapping, Sequence
from dataclasses import replace as changed
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from pathlens.errors import InputError
from pathlens.loaders.cohort import read_cohort
from pathlens.loaders.formats import Tabular
from pathlens.models.cluster import connected
from pathlens.models.controls import check_boosters
from pathlens.models.preprocessing import CLINICAL, NORMALISATIONS
from pathlens.models.split import Samples, Split
from pathlens.models.study import Study, predictions_of, study
from pathlens.platform.checks import complete_patients, fit_to_cohort, present_classes
from pathlens.platform.findings import find
from pathlens.platform.graphs import Pathways, build_topology
from pathlens.platform.inputs import account_for_rows, samples_of, screen_rows
from pathlens.platform.learners import make_learner
from pathlens.platform.masking import build_network
from pathlens.platform.prediction import with_test_cohort
from pathlens.platform.record import Record
from pathlens.platform.run import Run
from pathlens.platform.run_store import check_name, store_run
from pathlens.progress import note
from pathlens.values.cohort import Cohort
from pathlens.values.graphs import Topology
from pathlens.values.network import Network
from pathlens.values.options import refuse_others, take
from pathlens.values.question import Question
from pathlens.values.reading import Reading
from pathlens.values.settings import Settings, take_settings


def train(
    matrix: Tabular,
    samples: Tabular | Sequence[Tabular],
    *,
    name: str | None = None,
    also: Mapping[str, Tabular] | None = None,
    test: tuple[Tabular, Tabular | Sequence[Tabular]] | None = None,
    test_also: Mapping[str, Tabular] | None = None,
    source: str | None = None,
    pathways: Pathways = None,
    replace: bool = False,
    **options: Any,
) -> Run:
    """Cross-validate a pathway network beside its controls, then fit, explain and store an ensemble on all samples.

    ``matrix`` has the measurements and ``samples`` a row per sample; each is a path, a DataFrame or AnnData.
    ``also`` are further matrices by name. ``test`` is a second matrix and sheet, on which the final ensemble is
    scored. ``source`` names the knowledge, and ``pathways`` limits a PathGNN to some of it. All other keywords are
    the options of ``pathlens train``: ``target="group"``, ``model="pathgnn"``, ``covariates=["age"]`` and so on.
    """
    question, reading, settings = take(Question, options), take(Reading, options), take_settings(options)
    refuse_others(options, Question, Reading, Settings)
    _check_means(settings, pathways)
    cohort = read_cohort(matrix, samples, question, reading, also=also)
    as_pathgnn_paper = (settings.model, settings.preparation) == ("pathgnn", "paper")
    cohort = present_classes(complete_patients(cohort) if as_pathgnn_paper else cohort)
    settings = fit_to_cohort(settings, cohort)
    tested = None
    if test is not None:
        asked = changed(question, outcome="number" if cohort.outcome.kind == "number" else "classes")
        tested = read_cohort(
            *test, asked, reading, also=_in_order(test_also, also), covariates=cohort.covariates, lenient=True
        )
        tested = present_classes(tested.of_samples(np.flatnonzero(tested.outcome.known)))
    if name is not None:
        check_name(name, replace=replace)

    rows = screen_rows(cohort, settings)
    topology = coverage = None
    if settings.model == "pathgnn":
        network, topology, coverage, sources = build_topology(rows.usable, source, pathways, settings)
    else:
        network, used = build_network(rows.usable, source, settings)
        sources = (used,)
    note(f"Knowledge: {'; '.join(map(str, sources))}.")
    features, data = account_for_rows(cohort, rows, network), samples_of(cohort, rows, network, settings)
    if tested is not None:
        data = with_test_cohort(data, tested, network, sources[0], settings)

    # Our own threads fill the cores; those of the BLAS would only spin beside them.
    with threadpool_limits(1, "blas"):
        split, found = _study(network, topology, data, settings, without_covariates=as_pathgnn_paper)
        _say_preparation(cohort, found)
        findings = find(network, split, found, coverage)
    record = Record(
        cohort,
        tested,
        question,
        reading,
        tuple(also or ()),
        sources,
        features,
        network,
        topology,
        split,
        found,
        findings,
    )
    stem = Path(matrix).name.partition(".")[0] if isinstance(matrix, str | PathLike) else "run"
    return Run(store_run(name or f"{stem}-{cohort.outcome.name}", record.save, replace=replace and name is not None))


def _in_order(given: Mapping[str, Tabular] | None, names: Mapping[str, Tabular] | None) -> dict[str, Tabular]:
    if set(given or ()) != set(names or ()):
        raise InputError("--test-also must name the same further matrices as --also.")
    return {name: (given or {})[name] for name in names or ()}


def _check_means(settings: Settings, pathways: Pathways) -> None:
    if pathways is not None and settings.model != "pathgnn":
        raise InputError("--pathways chooses the graphs of a PathGNN. Add --model pathgnn, or leave it out.")
    if settings.baselines == "all":
        check_boosters()
    if settings.scheduler is not None:
        with connected(settings.scheduler):
            pass
    if settings.device != "cpu":
        from pathlens.models.torch_training import check_device

        check_device(settings.device)


def _study(
    network: Network, topology: Topology | None, data: Samples, settings: Settings, *, without_covariates: bool
) -> tuple[Split, Study]:
    """The PathGNN paper scores a model with covariates, but explains one ``without_covariates``."""
    split, shape = Split(data, settings), (data.outcome.kind, data.outputs, settings)
    learner = make_learner(network, topology, data.covariates, *shape)
    if not (without_covariates and data.covariates):
        return split, study(learner, split)
    scored = predictions_of(learner, split)
    kept = data.blocks != CLINICAL
    absent = None if data.absent is None else data.absent[kept]
    plain = Split(
        changed(data, values=data.values[kept], blocks=data.blocks[kept], absent=absent),
        changed(settings, baselines="none"),
    )
    found = study(make_learner(network, topology, 0, *shape), plain)
    scored[f"{settings.model}_without_covariates"] = found.held_out.predictions[0]
    held_out = changed(found.held_out, predictions=np.array(list(scored.values())))
    plain.settings = settings
    return plain, changed(found, models=tuple(scored), held_out=held_out)


def _say_preparation(cohort: Cohort, found: Study) -> None:
    for matrix, fitted in zip(cohort.matrices, found.fitted.preprocessings, strict=False):
        scale = "linear, so log2 was taken and zeros count as missing" if fitted.linear else "logarithms or z-scores"
        level = (
            f"; samples were brought to one {NORMALISATIONS[fitted.normalisation]} (--normalisation)"
            if fitted.normalisation
            else ""
        )
        note(f"{matrix.origin}: the values are {scale} (--scale){level}.")
