"""What the evidence of each fold tells a network before it trains."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

import numpy as np

from pathlens.models.compute.parallel import in_threads
from pathlens.models.statistics.pathways import Account, Membership
from pathlens.models.steered.start import started
from pathlens.models.steered.steering import routes
from pathlens.models.training.learner import Job
from pathlens.models.training.objective import Loss
from pathlens.values.arrays import Floats
from pathlens.values.network import Network


@dataclass(frozen=True)
class Guidance:
    """For each view, an account of each contrast that comes from that view's training samples alone."""

    membership: Membership
    accounts: Sequence[Sequence[Account]]
    _started: dict[object, list[Job]] = field(default_factory=dict)
    """Starts owe nothing to pathways, so a network shares them with its controls."""

    def over(self, network: Network) -> "Guidance":
        """For the same pathways with other members, which must then account for the evidence afresh."""
        membership = self.membership.over(network)

        def afresh(view: Sequence[Account]) -> list[Account]:
            return [membership.account(each.input_z) for each in view]

        return replace(self, membership=membership, accounts=list(in_threads(afresh, self.accounts)))

    def routes(self) -> Floats:
        """``[view, channel, edge]``."""
        network, membership = self.membership.network, self.membership
        return np.array([[routes(network, membership, each) for each in view] for view in self.accounts], np.float32)

    def started(self, loss: Loss, views: Floats, jobs: Sequence[Job]) -> list[Job]:
        """The jobs, which come fold by fold, with their first weights and their budgets."""

        def of_fold(own: list[Job]) -> list[Job]:
            view, key = own[0].view, tuple(job.seed for job in own)
            if key not in self._started:
                z = np.array([each.input_z for each in self.accounts[view]])
                self._started[key] = started(loss, views[view], z, own)
            return self._started[key]

        folds = [list(own) for _, own in groupby(jobs, lambda job: job.view)]
        return [job for own in in_threads(of_fold, folds) for job in own]
