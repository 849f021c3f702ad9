"""From the tests of rows to the tests of a network's pathways, and to the leaders among those."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from pathlens.models.explanation.importance import reach
from pathlens.models.statistics import enrichment
from pathlens.models.statistics.enrichment import LEAST_MEMBERS, Ranked, best_rows, rank_molecules
from pathlens.models.statistics.false_discovery import benjamini_hochberg, chance_of_list
from pathlens.models.statistics.leaders import Leader, choose_leaders
from pathlens.values.arrays import Bools, Floats, Ints
from pathlens.values.design import Tests
from pathlens.values.knowledge import Feature
from pathlens.values.network import Network

MOST_GENES = 500
"""A larger pathway is a heading rather than an answer."""
_DISEASE = 2.0
"""The log odds against a pathway under the root Disease: most repeat a normal one, under a name that would mislead."""


@dataclass(frozen=True)
class Account:
    """One contrast: each input's signed z and fold change, its molecules' ranks, and the pathways that lead.

    ``rows`` has the row that stands for each molecule, and ``own[pathway, way]`` each pathway's log Bayes factor.
    """

    input_z: Floats
    input_changes: Floats
    ranked: Ranked
    rows: Ints
    leaders: list[Leader]
    own: Floats


@dataclass(frozen=True)
class Membership:
    """A network's pathways and their molecules. Rows are its inputs, then ``others`` that were measured too.

    Rows of the same genes, such as sites or probes, are one molecule. ``genes`` counts all genes of each pathway.
    """

    network: Network
    others: Sequence[Feature]
    genes: Floats

    @property
    def units(self) -> Ints:
        return self.network.shown_pathways

    @cached_property
    def molecules(self) -> Ints:
        """Each row's."""
        keys = [";".join(each.molecules) or each.label for each in (*self.network.inputs, *self.others)]
        return pd.factorize(np.array(keys, object))[0]

    @cached_property
    def _below(self) -> sparse.csr_array:
        return reach(self.network).T.tocsr()[self.units]

    @cached_property
    def members(self) -> sparse.csr_array:
        """``[pathway, molecule]``, as ones."""
        inputs = len(self.network.inputs)
        of_rows = sparse.csr_array(
            (np.ones(inputs, bool), (np.arange(inputs), self.molecules[:inputs])), (inputs, self.molecules.max() + 1)
        )
        return (self._below[:, :inputs] @ of_rows).astype(float)

    @cached_property
    def parts(self) -> sparse.csr_array:
        """``[pathway, pathway]``: each pathway itself, and all below it."""
        return (self._below[:, self.units] + sparse.eye_array(len(self.units), dtype=bool)).tocsr()

    @cached_property
    def _log_odds(self) -> Floats:
        roots = self.parts.sum(0) == 1
        normal = roots & (np.array(self.network.names, object)[self.units] != "Disease")
        return np.where(self.genes > MOST_GENES, -np.inf, np.where(normal @ self.parts, 0, -_DISEASE))

    def over(self, network: Network) -> "Membership":
        """The same pathways with other edges, and of the inputs alone."""
        return replace(self, network=network, others=())

    def rank(self, z: Floats, fold_change: Floats) -> tuple[Ranked, Ints]:
        """The molecules, of which one without a test stands in the middle; and the row that stands for each."""
        rows, best = best_rows(np.nan_to_num(z)[:, None], self.molecules)
        return rank_molecules(best[:, 0], fold_change[rows]), rows

    def account(self, z: Floats, fold_change: Floats, supported: Bools | None = None) -> Account:
        (ranked, rows), inputs = self.rank(z, fold_change), len(self.network.inputs)
        supported = np.zeros(len(self.units), bool) if supported is None else supported
        chosen = choose_leaders(self.members, ranked, self._log_odds, supported)
        return Account(z[:inputs], fold_change[:inputs], ranked, rows, *chosen)

    def test(self, contrasts: Sequence[Tests]) -> tuple[Floats, Floats]:
        """Each pathway's z and q, ``[contrast, pathway]``: those of the weaker of its two tests.

        Both are corrected over all pathways and contrasts. q is never below the p of the pathway without its
        strongest member, nor below the chance that made-up contrasts give so strong a list of pathways.
        """
        tested = self.members.sum(1) >= LEAST_MEMBERS
        z, q = np.zeros((len(contrasts), len(tested))), np.ones((len(contrasts), len(tested)))
        if not tested.any():
            return z, q
        members, of_genes, of_samples = self.members[tested], [], []
        for tests in contrasts:
            ranked, _ = self.rank(tests.z, tests.fold_change)
            of_genes.append(enrichment.competitive_z(members, ranked))
            of_samples.append(enrichment.sample_z(members, ranked.z, best_rows(tests.draws, self.molecules)[1]))
        (whole, rest), observed = np.swapaxes(of_genes, 0, 1), np.array([each[:, 0] for each in of_samples])
        corrected = map(benjamini_hochberg, (enrichment.competitive_p(whole), enrichment.sample_p(observed)))
        chance = chance_of_list(observed, [each[:, 1:] for each in of_samples])
        z[:, tested] = np.minimum(whole, observed)
        q[:, tested] = np.maximum(np.max([*corrected, enrichment.competitive_p(rest)], axis=0), chance)
        return z, q
