"""What `train` and `demo` print about a run."""

import shlex
from dataclasses import asdict
from typing import Any

import pandas as pd

from pathlens.api.cli.output import print_table, program, say
from pathlens.platform.exploring import top
from pathlens.platform.run import Run


def run_document(run: Run) -> dict[str, Any]:
    info = run.info
    cv: dict[str, dict[str, float]] = {}
    for score in info.cv:
        cv.setdefault(score.model, {})[score.metric] = score.value
    return {
        "run": info.name,
        "folder": str(run.path),
        "sources": [asdict(source) for source in info.sources],
        "classes": info.classes,
        "samples": info.samples,
        "patients": info.patients,
        "features": {"given": info.features_given, "used": info.features_used},
        "layers": [asdict(layer) for layer in info.layers],
        "cv": cv,
        "test": {score.metric: score.value for score in info.test} or None,
        "head_flow": dict(zip(info.classes, info.head_flow, strict=True)),
    }


def print_run(run: Run) -> None:
    info = run.info
    say(f"\nRun {info.name!r}: {info.samples:,} samples, {info.features_used:,} features")
    say(f"Knowledge: {', '.join(map(str, info.sources))}")
    scores = run.scores.pivot(index=["split", "model"], columns="metric", values="value").reset_index()
    print_table(scores, f"Scores on held-out samples ({info.settings.folds} folds)")
    nodes = top(run, first=10)
    print_table(nodes[nodes["layer"] == 0][["name", "id", "importance", "spread"]], "Top genes and proteins")
    pathways = pd.concat([rows.head(3) for layer, rows in nodes.groupby("layer") if layer])
    print_table(pathways[["layer", "name", "id", "importance", "spread"]], "Top pathways of each layer")
    say(f"\nStored in {run.path}. Next: {program()} top {shlex.quote(info.name)}")
