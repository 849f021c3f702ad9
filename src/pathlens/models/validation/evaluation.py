"""Held-out predictions as scores and verdicts: of all folds together, and site by site."""

from collections.abc import Sequence

import numpy as np

from pathlens.models.training.calibration import calls
from pathlens.models.training.split import Folds
from pathlens.models.validation.metrics import LEADING, TITLES, confusion, score_models
from pathlens.values.arrays import Floats, Ints
from pathlens.values.cohort import Outcome
from pathlens.values.validation import Evaluation, Site


def evaluate(folds: Folds, predicted: dict[str, Floats], rows: Ints) -> Evaluation:
    """Of those samples. The first model is compared with the others."""
    outcome, groups, priors = folds.samples.outcome.of_samples(rows), folds.samples.groups[rows], folds.priors[rows]
    of_rows = {name: values[rows] for name, values in predicted.items()}
    scores, verdict = score_models(
        of_rows, outcome, folds.folds[rows], groups, folds.settings.seed, priors, folds.batches_of(rows)
    )
    called = calls(next(iter(of_rows.values())), priors)
    return Evaluation(len(rows), len(set(groups)), scores, verdict, confusion(outcome, called))


def evaluate_sites(folds: Folds, predicted: dict[str, Floats], names: Sequence[str]) -> tuple[Site, ...]:
    """Each fold is a site."""
    known = folds.samples.outcome.known
    return tuple(
        Site(name, evaluate(folds, predicted, rows[known[rows]]))
        for name, rows in zip(names, folds.left_out, strict=False)
        if known[rows].any()
    )


def worst_site(sites: Sequence[Site], outcome: Outcome) -> str:
    """A sentence on the site with the lowest score or share of a class called rightly."""
    metric = LEADING[outcome.kind]

    def own_scores(site: Site) -> dict[str, float]:
        scores = site.evaluation.scores
        return {score.metric: score.value for score in scores if score.model == scores[0].model}

    def lowest(site: Site) -> float:
        return min(own_scores(site).get(name, np.inf) for name in (metric, "sensitivity", "specificity"))

    worst = min(sites, key=lowest)
    parts = [f"{TITLES[metric]} {own_scores(worst)[metric]:.3f}"] if metric in own_scores(worst) else []
    rows = zip(outcome.classes, worst.evaluation.confusion, strict=False)
    if right := [f"{row[at]} of {sum(row)} {name!r}" for at, (name, row) in enumerate(rows) if sum(row)]:
        parts.append(f"{', '.join(right[::-1])} called rightly")
    return f"Each site was left out in turn. The worst is {worst.name!r}: {'; '.join(parts) or 'it has no score'}."
