"""A run's panel: the few molecules to measure. It is chosen from what the run's folder holds."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from pathlens.errors import InputError, NotFoundError
from pathlens.models.compute.parallel import in_threads
from pathlens.models.training.calibration import fit_calibration
from pathlens.models.training.objective import Loss
from pathlens.models.training.preprocessing import CLINICAL
from pathlens.models.training.split import Folds, Samples
from pathlens.models.validation.evaluation import evaluate
from pathlens.models.validation.metrics import leading_scores
from pathlens.models.validation.panel import fit_formulas, predict_left_out
from pathlens.platform.runs.sample_tables import batches_in
from pathlens.platform.store.run_folder import RunFolder
from pathlens.values.arrays import Floats, Ints
from pathlens.values.cohort import Outcome
from pathlens.values.fitted import Fitted, HeldOut, Levels
from pathlens.values.knowledge import Feature
from pathlens.values.run import RunInfo
from pathlens.values.settings import MAX_PANEL
from pathlens.values.validation import Panel, Term

NO_PANEL = "No panel is chosen, since nothing differs beyond the batches."
_USUAL_SIZE = 10


def panel_of(run: RunFolder, size: int | None = None) -> Panel:
    """The stored panel, or one of that size."""
    info = run.info
    if info.panel is not None and size in (None, len(info.panel.molecules)):
        return info.panel
    if not run.has("panel"):
        raise NotFoundError(f"Run {info.name!r} is of an older format, which gives no panel. Train it again.")
    samples, size = run.table("samples"), min(_USUAL_SIZE, info.features_used) if size is None else size
    values = samples["outcome"]
    values = values.map({name: at for at, name in enumerate(info.classes)}) if info.kind == "classes" else values
    survival = samples.reindex(columns=["time", "event"]).to_numpy(float).T
    outcome = Outcome(info.kind, info.target, info.classes, values.to_numpy(float), *survival)
    patients = samples["patient"].to_numpy()
    batches = adjusted_batches(info, samples)
    if not gives_panel(info, batches):
        raise NotFoundError(NO_PANEL)
    return choose_panel(
        info, run.network.inputs, run.fitted, run.levels, run.held_out, outcome, patients, batches, size
    )


def adjusted_batches(info: RunInfo, samples: pd.DataFrame) -> Floats | None:
    """The batches that a stored run's scores are adjusted for. Those of pathlens 0.2 were for none."""
    return batches_in(samples) if info.method > 2 else None


def gives_panel(info: RunInfo, batches: Floats | None) -> bool:
    """A formula cannot know a sample's batch. Where nothing else differs, the batches are all that it could measure."""
    return batches is None or not info.supported or any(info.supported)


def check_size(size: int, inputs: int) -> None:
    if not 1 <= size <= (most := min(MAX_PANEL, inputs)):
        raise InputError(f"A panel of this run takes 1 to {most} molecules, not {size}.")


def choose_panel(
    info: RunInfo,
    inputs: Sequence[Feature],
    fitted: Fitted,
    levels: Levels,
    held_out: HeldOut,
    outcome: Outcome,
    patients: Ints,
    batches: Floats | None,
    size: int,
) -> Panel:
    """On the run's own folds, so that its scores pair with the full model's."""
    check_size(size, len(inputs))
    tested, values = (
        levels.tested.shape[1],
        np.vstack([np.hstack([levels.logs[: len(inputs)], levels.tested]), levels.clinical]),
    )
    absent = np.isnan(values[:, -tested:]).all(1) if tested else None
    given = held_out.folds[: len(patients) - tested]
    folds = Folds(Samples(values, fitted.blocks, (), outcome, patients, tested, absent, given, batches), info.settings)
    formulas = list(in_threads(partial(fit_formulas, folds, levels.shifts, size=size), range(folds.final + 1)))
    predicted = np.empty((size, len(patients), len(outcome.classes)))
    for fold, rows in enumerate(folds.left_out):
        predicted[:, rows] = [predict_left_out(folds, levels.shifts, fold, each) for each in formulas[fold]]
    trained, final = folds.trains[-1], formulas[-1][-1]
    if folds.loss == Loss.SOFTMAX:
        factor = fit_calibration(predicted[-1, trained], folds.samples.strata[trained], with_offsets=False)[0]
        final = replace(final, coefficients=final.coefficients * factor)
        predicted[-1, folds.left_out[-1]] = predict_left_out(folds, levels.shifts, folds.final, final)
    weights = np.diff(final.coefficients) if len(outcome.classes) == 2 else final.coefficients
    labels = [(each.label, each.name) for each in inputs] + [
        (row, row) for each in info.covariates for row in each.rows
    ]
    chosen = np.bincount(np.concatenate([each[-1].rows for each in formulas[:-1]]), minlength=len(labels)) / folds.final
    numbers = np.column_stack([chosen[final.rows], final.fill, final.low, final.high]).tolist()
    terms = tuple(
        Term(labels[row][0], labels[row][1], share, fill, low, high, tuple(own))
        for row, (share, fill, low, high), own in zip(final.rows, numbers, weights[1:].tolist(), strict=True)
    )
    logged = [fitted.preprocessings[block].linear for block in fitted.blocks[final.rows] if block != CLINICAL]
    beside = {"panel": predicted[-1], info.model: held_out.predictions[0]}
    cv = evaluate(folds, beside, trained)
    about = (
        outcome.of_samples(trained),
        folds.folds[trained],
        patients[trained],
        info.settings.seed,
        folds.batches_of(trained),
    )
    return Panel(
        terms[:size],
        terms[size:],
        tuple(weights[0].tolist()),
        _formula(info, terms, logged, weights[0]),
        leading_scores("panel", predicted[:, trained], *about) if info.cv.scores else (),
        cv if info.cv.scores else replace(cv, scores=(), verdict="The cohort is too small to score a panel."),
        evaluate(folds, beside, folds.left_out[-1]) if tested else None,
    )


def _formula(info: RunInfo, terms: Sequence[Term], logged: Sequence[bool], intercepts: Floats) -> str:
    """A line for each output."""
    values = [f"log2({term.name})" if is_linear else term.name for term, is_linear in zip(terms, logged, strict=False)]
    values += [term.name for term in terms[len(logged) :]]
    what = {"number": "{}", "time": "log hazard"}.get(
        info.kind, "log odds of {!r}" if len(intercepts) == 1 else "score of {!r}"
    )
    return "\n".join(
        f"{what.format(info.classes[index])} = {intercept:.5g}"
        + "".join(
            f" {'-' if term.weights[at] < 0 else '+'} {abs(term.weights[at]):.5g} * {value}"
            for term, value in zip(terms, values, strict=True)
        )
        for at, (index, intercept) in enumerate(zip(info.contrasted, intercepts, strict=True))
    )
