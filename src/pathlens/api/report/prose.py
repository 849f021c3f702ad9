"""The report's drafted results, and how far to trust them."""

from itertools import groupby

import numpy as np

from pathlens.api.report.performance import chance, evaluations
from pathlens.api.report.results import Finding, Results
from pathlens.api.report.words import TERMS, few, header, in_prose, model_name, q_text
from pathlens.models.validation.metrics import LEADING
from pathlens.values.network import SUPPORTED
from pathlens.values.node import rests_on
from pathlens.values.validation import Evaluation, Score

_MOST_CLASSES = 6
_FEW_PATIENTS = 15


def leading_score(results: Results, evaluation: Evaluation, model: str | None = None) -> Score | None:
    wanted = model or results.info.model, LEADING[results.info.kind]
    return next((each for each in evaluation.scores if (each.model, each.metric) == wanted), None)


def _design(results: Results) -> str:
    info, counts = results.info, np.bincount(results.groups.numbers, minlength=2)
    patients = f" from {info.cv.patients:,} patients" if info.cv.patients < info.cv.samples else ""
    if info.patients_are_inferred:
        patients = f", inferred to form {info.cv.patients:,} independent groups"
    samples = f"{info.cv.samples:,} {'paired ' * info.paired}samples{patients}"
    if info.kind != "classes":
        outcome = f"survival ({counts[1]:,} events)" if info.kind == "time" else info.target
        asked = f"We related the measured levels to {outcome} in {samples}"
    elif len(counts) == 2:
        low, high = (f"{name} (n = {count:,})" for name, count in zip(results.groups.names, counts, strict=True))
        asked = f"We compared {high} with {low}" + (f" at {info.question.horizon}" if info.question.horizon else "")
        asked += f" in {samples}" * bool(patients)
    else:
        asked = f"We compared each of {len(counts)} classes of {info.target} with the rest in {samples}"
    return asked + (f", adjusting for {in_prose(names)}." if (names := info.adjusted_for) else ".")


def _molecules(results: Results) -> str:
    info = results.info
    if not (count := info.supported[0]):
        if info.questions:
            return f"None of {info.rows_tested:,} molecules was called, since the unchanged ones could not be told."
        return f"None of {info.rows_tested:,} molecules differed at q < {SUPPORTED}."
    verb = "differed" if info.kind == "classes" else "changed with it"
    said = f"Of {info.rows_tested:,} molecules, {count:,} {verb}"
    if len(results.views) > 1:
        return f"{said} in at least one class (q < {SUPPORTED})."
    leading = sorted(results.leading(min(count, 5)).itertuples(), key=lambda node: -node.effect)
    named = [
        f"{in_prose(node.name for node in nodes)} ({info.change(int(effect), info.contrasted[0])})"
        for effect, nodes in groupby(leading, lambda node: node.effect)
    ]
    return f"{said} (q < {SUPPORTED}), led by {' and by '.join(named)}."


def _finding(results: Results, finding: Finding) -> str:
    carriers = ", ".join(few(name) for name, _ in finding.carriers[:3])
    change, q = results.info.change(finding.effect, finding.output), q_text(finding.q)
    details = "; ".join(
        filter(None, [f"q {q}" if q.startswith("<") else f"q = {q}", carriers, rests_on(finding.locus)])
    )
    return f"{'was' if finding.effect else 'went'} {change} ({details})"


def _pathways(results: Results) -> list[tuple[str, str]]:
    listed = [some for some in results.findings.values() if some]
    if not (count := sum(map(len, listed))):
        return [("", "No pathway stood out from the other molecules.")]
    shown = listed[0][:3] if len(listed) == 1 else [some[0] for some in listed[:_MOST_CLASSES]]
    opening = "One pathway stood out." if count == 1 else f"There were {count:,} pathway findings."
    return [("", opening), *((each.name, f"{_finding(results, each)}.") for each in shown)]


def _prediction(results: Results) -> str:
    parts = [
        f"{score.value:.2f} (95% interval {score.low:.2f} to {score.high:.2f}) in "
        + (
            f"cross-validation{' by site' * bool(results.info.sites)}"
            if split == "cv"
            else f"a test cohort of {part.samples:,} samples"
        )
        for split, _, part in evaluations(results)
        if (score := leading_score(results, part))
    ]
    metric, model = header(LEADING[results.info.kind]), model_name(results.info.model)
    return f"The {metric} of a pathway network ({model}) was {in_prose(parts)}." if parts else ""


def calling(results: Results) -> str:
    """How a sample gets its class, and which classes sensitivity is of."""
    info, priors = results.info, results.run.fitted.priors
    if info.kind != "classes" or not info.cv.scores:
        return ""
    names = results.groups.names
    of = f"Sensitivity is of {names[1]}." if len(names) == 2 else "Scores are means of each class against the rest."
    if np.ptp(priors) == 0:
        return f"A sample was called as its likeliest class. {of}"
    return (
        "A sample was called as the class whose probability was highest for its share in training, so that rare "
        f"classes count alike; this need not be the likeliest class. {of}"
    )


def drafted_results(results: Results) -> list[tuple[str, str]]:
    """Sentences, each with the name of the pathway that starts it, if one does."""
    if results.is_older or not results.info.supported:
        found = [("", results.info.finding)]
    else:
        found = [("", _molecules(results)), *_pathways(results)]
    return [("", _design(results)), *found, ("", _prediction(results))]


def trust(results: Results) -> list[tuple[str, str]]:
    """Topics, each with what this run shows of it."""
    info, said = results.info, []
    if results.is_older:
        lacks = "findings by class, the directions of pathways, hazard ratios by level, batches and the samples' depth"
        said.append(("Older run", f"It lacks {lacks}. Train it again to get them."))
    elif any(info.supported):
        meaning = "about 1 in 20 supported results may be chance. They show association, not cause."
        said.append(("Findings", f"At a false discovery rate q < {SUPPORTED}, {meaning}"))
    said += [("Normalisation", line) for line in info.questions]
    said += [("Knowledge", line) for line in results.about_knowledge]
    said.append(("Prediction", info.cv.verdict))
    if info.test:
        lacking = f" It lacks {len(info.absent):,} inputs, with {info.absent_share:.0%} of the importance."
        said.append(("Test cohort", info.test.verdict + lacking * bool(info.absent)))
    said.append(("Replication", info.replication.verdict if info.replication else "Not checked in a second cohort."))
    return said + [("Caution", text) for text in _cautions(results)]


def glossary(results: Results) -> str:
    """The terms of the verdict."""
    metric, model = header(LEADING[results.info.kind]), model_name(results.info.model)
    return f"{model} is the pathway network, and controls are plainer models. {metric} is {TERMS[metric]}."


def _cautions(results: Results) -> list[str]:
    info, said = results.info, []
    own = leading_score(results, info.cv)
    if own and own.low <= chance(own.metric):
        said.append("The network does not clearly predict better than chance, so its importances may be noise.")
    for control, what in (("missingness", "The pattern of missing values"), ("batch", "The batch")):
        if (score := leading_score(results, info.cv, control)) and score.low > chance(score.metric) + 0.1:
            said.append(
                f"{what} alone predicts the outcome ({header(score.metric)} {score.value:.2f}), so check whether the "
                "samples were handled alike."
            )
    if info.kind == "classes":
        patients = results.samples["patient"].to_numpy()[results.groups.rows]
        counts = [len(set(patients[results.groups.numbers == at])) for at in range(len(info.classes))]
        if min(counts) < _FEW_PATIENTS:
            name = results.groups.names[int(np.argmin(counts))]
            counted = f"{min(counts)} {'inferred ' * info.patients_are_inferred}patients"
            said.append(f"With {counted} in {name}, real differences are easily missed.")
    return said
