"""Find: for each contrast, the few pathways that account for what differs, and the molecules that carry them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pathlens.models.statistics.pathways import Account, Membership
from pathlens.platform.pipeline.associate import Associations
from pathlens.platform.pipeline.build import Built
from pathlens.platform.pipeline.design import Plan
from pathlens.platform.pipeline.kinds import KINDS
from pathlens.progress import task
from pathlens.values.arrays import Floats
from pathlens.values.design import Tests
from pathlens.values.network import SUPPORTED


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
        return findings_of(membership, tests, tested=bool(settings.permutations))


def findings_of(membership: Membership, tests: Sequence[Tests], *, tested: bool) -> Findings:
    z = q = np.full((len(tests), len(membership.units)), np.nan)
    if tested:
        z, q = membership.test(tests)
    supported = zip(tests, q < SUPPORTED, strict=True)
    return Findings(membership, [membership.account(each.z, each.fold_change, own) for each, own in supported], z, q)
