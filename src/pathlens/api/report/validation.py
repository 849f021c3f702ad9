"""Figures of whether the prediction holds at each site, and with a few molecules."""

from pathlens.api.report.axes import span
from pathlens.api.report.canvas import Panel
from pathlens.api.report.performance import intervals
from pathlens.api.report.results import Results
from pathlens.api.report.words import few
from pathlens.models.validation.metrics import LEADING


def sites(results: Results) -> list[Panel]:
    """Each site, as predicted from the others

    The network was trained without the site. Lines are 95% intervals, and a site with one class has no ROC-AUC.
    """
    info, panels = results.info, []
    for metric in (LEADING[info.kind], "sensitivity", "specificity"):
        scores = {
            f"{site.name} (n={site.evaluation.samples:,})": score
            for site in info.sites
            for score in site.evaluation.scores
            if (score.model, score.metric) == (info.model, metric)
        }
        if scores:
            ends = span([(each.low, each.high) for each in scores.values()], [0, 1], margin=0)
            panels.append(intervals("", list(scores), list(scores.values()), ends, info.model))
    return panels


def panel(results: Results) -> list[Panel]:
    """A panel to measure

    Each row adds a molecule, and has the held-out score of a panel of that size, chosen anew within each fold. In
    brackets is the share of the folds that chose the molecule.
    """
    chosen = results.info.panel
    if chosen is None or len(chosen.by_size) != len(chosen.molecules):
        return []
    names = [f"{size}. {few(term.name)} ({term.chosen:.0%})" for size, term in enumerate(chosen.molecules, 1)]
    ends = span([(each.low, each.high) for each in chosen.by_size])
    return [intervals("", names, chosen.by_size, ends, "panel")]
