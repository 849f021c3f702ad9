"""Find: for each contrast, the few pathways that account for what differs, and the molecules that carry them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pathlens.errors import listing
from pathlens.models.statistics.enrichment import WAYS
from pathlens.models.statistics.pathways import Account, Membership
from pathlens.platform.pipeline.associate import Associations
from pathlens.platform.pipeline.build import Built
from pathlens.platform.pipeline.design import Plan
from pathlens.platform.pipeline.kinds import KINDS
from pathlens.progress import note, task
from pathlens.values.arrays import Floats
from pathlens.values.cohort import contrast_name
from pathlens.values.design import Tests
from pathlens.values.node import DIRECTIONS
from pathlens.values.settings import Settings


@dataclass(frozen=True)
class Findings:
    """An account of each contrast, and each pathway's ``z`` and ``q`` as ``[contrast, pathway]``, if it was tested."""

    membership: Membership
    accounts: list[Account]
    z: Floats
    q: Floats


def find(plan: Plan, built: Built, associations: Associations) -> Findings:
    settings, tests = plan.study.settings, [each.of_rows(built.rows) for each in associations.tests]
    with task("Finding the pathways that account for it"):
        membership = Membership(built.structure.network, built.others, KINDS[settings.model].genes(built.structure))
        return findings_of(membership, tests, settings)


def findings_of(membership: Membership, tests: Sequence[Tests], settings: Settings) -> Findings:
    if not settings.permutations:
        untested = np.full((len(tests), len(membership.units)), np.nan)
        return Findings(membership, [membership.account(each.z) for each in tests], untested, untested)
    z, q, supports = membership.test(tests, settings.seed)
    accounts = [membership.account(each.z, support) for each, support in zip(tests, supports, strict=True)]
    return Findings(membership, accounts, z, q)


def announce(plan: Plan, findings: Findings) -> None:
    """The first few of each contrast, since the networks take much longer."""
    names, units = findings.membership.network.names, findings.membership.units
    for output, account in zip(plan.design.outputs, findings.accounts, strict=True):
        if named := [
            f"{names[units[each.pathway]]} ({DIRECTIONS[WAYS[each.way]]})" for each in account.leaders if each.supported
        ]:
            note(f"Found in {contrast_name(plan.design.outcome.classes, output)}: {listing(named, 3)}.")
