"""What `train` and `demo` print about a run."""

import shlex
from dataclasses import asdict
from typing import Any

from pathlens.api.cli.explore import print_nodes
from pathlens.api.cli.findings import print_findings
from pathlens.api.cli.output import print_table, print_terms, program, say
from pathlens.api.cli.validation import print_panel, print_replication, print_sites
from pathlens.api.report.tables import score_table
from pathlens.platform.runs.exploring import top
from pathlens.platform.runs.panels import NO_PANEL
from pathlens.platform.runs.reader import Reader
from pathlens.platform.runs.run import Run
from pathlens.values.validation import Evaluation


def _by_model(evaluation: Evaluation) -> dict[str, dict[str, Any]]:
    models: dict[str, dict[str, Any]] = {}
    for score in evaluation.scores:
        metrics = models.setdefault(score.model, {"intervals": {}})
        metrics[score.metric], metrics["intervals"][score.metric] = score.value, [score.low, score.high]
    return models


def run_document(run: Run) -> dict[str, Any]:
    info, test = run.info, None
    if info.test is not None:
        controls = _by_model(info.test)
        test = controls.pop(info.model, {}) | {
            "controls": controls,
            "verdict": info.test.verdict,
            "samples": info.test.samples,
            "prevalence": dict(zip(info.classes, info.test.prevalence, strict=False)),
            "confusion": info.test.confusion,
            "absent": {"features": info.absent, "share_of_importance": info.absent_share},
        }
    return {
        "run": info.name,
        "folder": str(run.path),
        "sources": [asdict(source) for source in info.sources],
        "classes": info.classes,
        "samples": info.cv.samples,
        "patients": info.cv.patients,
        "group_column": info.group_column,
        "censored": info.censored,
        "features": {"given": info.features_given, "used": info.features_used},
        "layers": [asdict(layer) for layer in info.layers],
        "verdict": info.cv.verdict,
        "design": info.design,
        "finding": info.finding,
        "findings": dict(zip((info.classes[index] for index in info.contrasted), info.findings, strict=True)),
        "supported": info.supported,
        "cv": _by_model(info.cv),
        "confusion": info.cv.confusion,
        "test": test,
        "sites": {
            site.name: _by_model(site.evaluation).get(info.model, {})
            | {"samples": site.evaluation.samples, "confusion": site.evaluation.confusion}
            for site in info.sites
        },
        "replication": info.replication and asdict(info.replication),
        "panel": info.panel and asdict(info.panel),
        "rand_index": {"importance": info.rand_by_importance, "de_score": info.rand_by_de_score},
        "head_flow": dict(zip(info.classes, info.head_flow, strict=True)),
    }


def print_run(run: Run) -> None:
    info = run.info
    say(f"\nRun {info.name!r}: {info.finding}")
    print_findings(Reader().groups(info, 10 if len(info.findings) == 1 else 3, 0))
    print_nodes(top(run, layer=0, first=10), "Leading molecules")
    if info.cv.scores:
        title = f"Cross-validation ({info.settings.folds} {'sites' if info.sites else 'folds'}, 95% intervals)"
        print_terms(print_table(score_table(info.cv, brief=True), title))
    if info.sites:
        print_sites(info.sites)
    say(info.cv.verdict if info.cv.scores else f"\n{info.cv.verdict}")
    if info.kind == "classes" and info.cv.scores and len(run.fitted.priors) == 2 and run.fitted.priors[1] != 1:
        say(
            f"A sample is called {info.classes[1]!r} from a probability of {run.fitted.priors[1]:.2g}, its share in "
            "training. Sensitivity is of that class."
        )
    if info.cv.scores and (risk := run.risk_curves):
        say(
            f"The half with the higher predicted risk has a hazard ratio of {risk.hazard_ratio:.2f} "
            f"({risk.low:.2f}-{risk.high:.2f})."
        )
    if info.test is not None:
        print_table(score_table(info.test, brief=True), f"Test cohort ({info.test.samples:,} samples)")
        say(info.test.verdict)
        if info.absent:
            say(f"It lacks {len(info.absent):,} features, which hold {info.absent_share:.0%} of the importance.")
    if info.replication:
        print_replication(run.replication)
    if info.panel:
        print_panel(info.panel)
    elif info.settings.panel:
        say(NO_PANEL)
    say(f"\nKnowledge: {', '.join(map(str, info.sources))}")
    report = run.path / "report.html"
    say(f"Report: {report}" if report.exists() else f"Stored in {run.path}")
    say(f"More: {program()} top {shlex.quote(info.name)}")
