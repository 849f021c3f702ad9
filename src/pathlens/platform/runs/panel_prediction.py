"""Predict by a panel's formula, from a file that needs no other rows."""

import numpy as np

from pathlens.errors import InputError, listing
from pathlens.models.training.objective import LOSS_OF, predictions
from pathlens.models.training.preprocessing import CLINICAL, logged, prepare
from pathlens.models.training.scales import check_level, on_scale, plain_scale
from pathlens.models.validation.panel import bounded
from pathlens.platform.runs.new_samples import Given
from pathlens.platform.runs.panels import adjusted_batches, gives_panel, panel_of
from pathlens.platform.runs.prediction import LEAST_PRESENT, match_rows
from pathlens.platform.store.run_folder import RunFolder
from pathlens.progress import note
from pathlens.values.arrays import Floats, Ints
from pathlens.values.settings import MAX_PANEL
from pathlens.values.validation import Panel


def _rows(run: RunFolder, given: Given) -> Ints:
    """For each input, its row in the matrices taken one after another, or -1."""
    labels = [label for matrix in given.matrices for label in matrix.features]
    return match_rows(run.network.inputs, run.info.sources[0], labels)


def _inputs(run: RunFolder, panel: Panel) -> Ints:
    return np.array([run.network.ids.index(term.id) for term in panel.molecules])


def panel_for(run: RunFolder, given: Given) -> Panel | None:
    """For a file with too few rows for the network: the stored panel, or else the one of as many rows, if it has it."""
    if given.rows >= len(run.network.inputs) or not run.has("panel"):
        return None
    if not gives_panel(run.info, adjusted_batches(run.info, run.table("samples"))):
        return None
    rows = _rows(run, given)
    if (present := int((rows >= 0).sum())) >= LEAST_PRESENT * len(rows):
        return None
    sizes = [run.info.settings.panel, present]
    panels = (panel_of(run, size) for size in sizes if 0 < size <= min(present, MAX_PANEL))
    return next((panel for panel in panels if (rows[_inputs(run, panel)] >= 0).all()), None)


def predict_by_panel(run: RunFolder, panel: Panel, given: Given) -> Floats:
    """``[sample, output]``."""
    inputs, first = _inputs(run, panel), given.matrices[0]
    rows, blocks, levels = _rows(run, given)[inputs], run.fitted.blocks[inputs], run.levels
    if lacking := [term.name for term, row in zip(panel.molecules, rows, strict=True) if row < 0]:
        raise InputError(f"{first.origin} lacks {listing(lacking, 10)} of the panel.")
    values = np.vstack([matrix.values for matrix in given.matrices])[rows]
    if empty := [first.samples[column] for column in np.flatnonzero(np.isnan(values).all(0) & (len(rows) > 2))]:
        raise InputError(f"{first.origin}: no molecule of the panel is measured in {listing(empty)}. Remove them.")
    for block, fitted in enumerate(run.fitted.preprocessings[:CLINICAL]):
        if (here := blocks == block).any():
            trained = levels.logs[inputs[here]] + levels.shifts[block, : levels.logs.shape[1]]
            scale, x = plain_scale(trained, linear=fitted.linear)
            converted = on_scale(scale, values[here], given.matrices[block], align=given.align)
            check_level(x, prepare(scale, converted), given.matrices[block].origin)
            values[here] = logged(scale, converted)
    terms = (*panel.molecules, *panel.covariates)
    x = bounded(
        np.vstack([values, given.clinical]).T, *np.array([(term.fill, term.low, term.high) for term in terms]).T
    )
    outputs = panel.intercepts + x @ np.array([term.weights for term in terms])
    note(f"Predicted by the formula of the panel of {len(inputs)}, not by the network.")
    return predictions(LOSS_OF[run.info.kind], outputs * [0, 1] if len(run.info.classes) == 2 else outputs)
