"""Refuse a run whose parts do not fit together: the kernels trust their indexes."""

import numpy as np

from pathlens.errors import PathlensError
from pathlens.models.training.preprocessing import CLINICAL
from pathlens.platform.pipeline.kinds import learner_of
from pathlens.platform.store.run_folder import RunFolder


def check_run(run: RunFolder) -> None:
    """Read every part."""
    run.verify()
    info, network, fitted, topology = run.info, run.network, run.fitted, run.topology
    units, inputs, outputs = len(network.ids), len(network.inputs), len(info.classes)
    steps = network.layers[network.targets] - network.layers[network.sources]
    fits = [
        (network.layers[:inputs] == 0).all() and network.layers.min() >= 0 and network.layers.max() == len(info.layers),
        ((network.sources >= 0) & (network.sources < network.targets) & (network.targets >= inputs)).all(),
        (np.diff(network.targets) >= 0).all() and len(run.details) == units + len(run.others),
        run.importances.importance.shape == (outputs, units) and run.importances.flow.shape == (outputs, len(steps)),
        fitted.inputs.shape[1] == len(fitted.blocks) == inputs + (fitted.blocks == CLINICAL).sum(),
        len(run.table("samples")) == len(run.held_out.folds),
        run.levels.logs.shape == (inputs + len(run.others), len(fitted.inputs)),
        len(run.table("features")) == info.features_given and len(run.table("biomarkers")) >= inputs,
        all(array.dtype == np.float32 for array in (fitted.inputs, *vars(fitted.weights).values())),
    ]
    if run.routes is not None:
        fits.append(run.routes.dtype == np.float32 and run.routes.shape == (1 if outputs == 2 else outputs, len(steps)))
        from_pathways = network.sources >= inputs
        fits.append((np.diff(2 * network.targets + from_pathways) >= 0).all() and network.targets.max() < units)
    elif topology is None:
        fits.append((steps == 1).all() and (np.diff(network.layers) >= 0).all())
    if topology is not None:
        graphs = [np.searchsorted(topology.starts, ends, "right") for ends in (topology.sources, topology.targets)]
        inside = (graphs[0] == graphs[1]) & (graphs[0] > 0) & (graphs[0] < len(topology.starts))
        fits.append(
            topology.starts[0] == 0
            and (np.diff(topology.starts) > 0).all()
            and topology.starts[-1] < 1e7
            and inside.all()
        )
    if not all(fits) or [array.shape[1:] for array in vars(fitted.weights).values()] != learner_of(run).weight_shapes():
        raise PathlensError(f"The parts of run {info.name!r} do not fit together.")
