"""Find what accounts for a stored run's tests among the pathways of any loaded source. Nothing is trained."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pathlens.cypher.nodes import check_page
from pathlens.errors import NotFoundError
from pathlens.loaders.genes.identifiers import band_of, describe_feature, why_unmatched
from pathlens.models.statistics.carriers import carriers, main_locus
from pathlens.models.statistics.enrichment import WAYS
from pathlens.models.statistics.leaders import join_leaders
from pathlens.models.statistics.pathways import Membership
from pathlens.platform.knowledge.sources import find_source, knowledge_statement
from pathlens.platform.pipeline.find import Findings, findings_of
from pathlens.platform.pipeline.inputs import USED
from pathlens.platform.pipeline.kinds import Binn
from pathlens.platform.runs.reader import Reader, folder_of
from pathlens.platform.store.run_folder import RunFolder
from pathlens.progress import note
from pathlens.values.design import Tests
from pathlens.values.finding import Finding
from pathlens.values.knowledge import Source
from pathlens.values.network import SUPPORTED
from pathlens.values.run import RunInfo
from pathlens.values.settings import Settings

if TYPE_CHECKING:
    from pathlens.platform.runs.run import Run


def ask(
    run: "str | Run", source: str, *, class_name: str | None = None, first: int = 20, unsupported: bool = False
) -> pd.DataFrame:
    """List a stored run's findings among the pathways of another source, as training on that source would give them.

    With a signed source they are the active pathways or the upstream regulators, and `effect` is that of the activity.

    Parameters
    ----------
    run
        The run, or its name.
    source
        The id of a loaded source, or its start.
    class_name
        One class, in place of each in turn.
    first
        The number of findings for each class.
    unsupported
        Go on, past the findings, with the next best leaders. They have a `rank` but no `group`.

    Returns
    -------
    A row per finding, with its `change`, `q`, `carriers`, and the `related` pathways that add nothing to it.

    Examples
    --------
    >>> from pathlib import Path
    >>> targets = ["ESR1", "GATA3", "TFF1", "AGR2", "XBP1", "CA12", "AGR3", "NAT1"]
    >>> _ = Path("regulators.csv").write_text("source,target,weight" + "".join(f"\\nFOXA1,{t},1" for t in targets))
    >>> source = pathlens.load("tables", "regulators.csv")
    >>> pathlens.ask("demo", source.id, class_name="Basal").loc[0, ["name", "change"]].tolist()
    ['FOXA1', 'down in Basal']
    >>> _ = pathlens.remove_source(source.id)
    """
    info, used = Reader().run(run), find_source(source)
    found = findings_in(info, used, first, class_name, unsupported=unsupported)
    for sentence in knowledge_statement(folder_of(info).features["id"].tolist(), used):
        note(sentence)
    return pd.DataFrame(map(vars, found), columns=list(Finding.__annotations__)).astype({"group": "Int64"})


def findings_in(
    run: RunInfo, source: Source, first: int, class_name: str | None = None, *, unsupported: bool = False
) -> list[Finding]:
    """The first of each class, or of one."""
    check_page(first)
    index, found = run.class_index(class_name), _find(run, source)
    return [
        finding
        for each in (run.contrasted if index is None else [index])
        for finding in _described(run, *found, each)
        if finding.rank <= first and (finding.group or unsupported)
    ]


@lru_cache(4)
def _find(run: RunInfo, source: Source) -> tuple[Findings, list[Tests]]:
    folder = folder_of(run)
    if not folder.has("tests"):
        raise NotFoundError(f"Run {run.name!r} is of an older format, which keeps no tests to ask. Train it again.")
    labels = [each.label for each in (*folder.network.inputs, *folder.others)]
    structure = Binn().structure(_usable(folder, labels), source.id, None, Settings())
    inputs = [each.label for each in structure.network.inputs]
    others = sorted(set(labels) - set(inputs))
    tests = [each.of_rows(pd.Index(labels).get_indexer(inputs + others)) for each in folder.tests]
    described = [describe_feature(label, source.namespaces) for label in others]
    membership = Membership(structure.network, described, Binn().genes(structure))
    return findings_of(membership, tests, run.settings), tests


def _usable(folder: RunFolder, labels: list[str]) -> list[str]:
    """Those that were inputs, or that only the run's own source had no place for."""
    status = dict(folder.table("features")[["id", "status"]].drop_duplicates("id").to_numpy())
    return [label for label in labels if status[label] == USED or status[label] == why_unmatched(label)]


def _related(findings: Findings, contrast: int) -> dict[int, list[str]]:
    """By the place of each finding, the names of the other supported pathways that it accounts for, strongest first."""
    membership, account, related = findings.membership, findings.accounts[contrast], defaultdict(list)
    if leaders := [each for each in account.leaders if each.supported]:
        others = np.setdiff1d(
            np.flatnonzero(findings.q[contrast] < SUPPORTED), [each.pathway for each in account.leaders]
        )
        others = others[np.argsort(-findings.z[contrast, others], kind="stable")]
        for pathway, place in zip(
            others, join_leaders(membership.members, account.ranked, leaders, others), strict=True
        ):
            related[int(place)].append(membership.network.names[membership.units[pathway]])
    return related


def _described(run: RunInfo, findings: Findings, tests: list[Tests], index: int) -> Iterator[Finding]:
    """Of two classes, the first has the second's findings with the opposite signs."""
    contrast, sign = (run.contrasted.index(index), 1) if index in run.contrasted else (0, -1)
    membership, account = findings.membership, findings.accounts[contrast]
    network, features = membership.network, membership.features
    z, q, related = findings.z[contrast], findings.q[contrast], _related(findings, contrast)
    for place, leader in enumerate(account.leaders):
        pathway, effect = leader.pathway, sign * WAYS[leader.way]
        unit, rows = membership.units[pathway], carriers(membership, account, pathway, leader.way)
        yield Finding(
            contrast=run.contrast(index),
            rank=place + 1,
            group=place + 1 if leader.supported else None,
            id=network.ids[unit],
            name=network.names[unit],
            effect=effect,
            change=run.change(effect, index),
            z=None if np.isnan(z[pathway]) else float(z[pathway]),
            q=None if np.isnan(q[pathway]) else float(q[pathway]),
            measured_genes=int(membership.members[[pathway]].nnz),
            total_genes=int(membership.genes[pathway]),
            carriers=[features[row].name for row in rows],
            carrier_effects=(sign * np.sign(np.nan_to_num(tests[contrast].z[rows]))).astype(int).tolist(),
            related=related[place],
            locus=main_locus(membership, account, pathway, leader.way, band_of),
        )
