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

    @property
    def signed(self) -> bool:
        return self.network.weights is not None

    @cached_property
    def weights(self) -> sparse.csr_array:
        """The `members`, with the weights of a signed source.

        A pathway's are scaled so that their sum has the mean and variance of so many members of weight one. Only its
        strongest count, or one that weighs every gene would claim them all.
        """
        network = self.network
        if network.weights is None:
            return self.members
        ends = {"pathway": network.targets - len(network.inputs), "molecule": self.molecules[network.sources]}
        edges = pd.DataFrame(ends | {"weight": network.weights}).drop_duplicates(list(ends)).query("weight != 0")
        edges = edges[edges["weight"].abs().groupby(edges["pathway"]).rank("min", ascending=False) <= MOST_GENES]
        weights = sparse.csr_array((edges["weight"], (edges["pathway"], edges["molecule"])), self.members.shape)
        return (sparse.diags_array(abs(weights).sum(1) / np.maximum(weights.power(2).sum(1), 1e-300)) @ weights).tocsr()

    @cached_property
    def parts(self) -> sparse.csr_array:
        """``[pathway, pathway]``: each pathway itself, and all below it."""
        return (self._below[:, self.units] + sparse.eye_array(len(self.units), dtype=bool)).tocsr()

    @cached_property
    def _log_odds(self) -> Floats:
        if self.signed:
            return np.zeros(len(self.units))  # A regulator of many genes is still one answer.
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
        chosen = choose_leaders(self.weights, ranked, self._log_odds, supported, signed=self.signed)
        return Account(z[:inputs], fold_change[:inputs], ranked, rows, *chosen)

    def test(self, contrasts: Sequence[Tests]) -> tuple[Floats, Floats]:
        """Each pathway's z and q, ``[contrast, pathway]``: those of the weaker of its two tests.

        Both are corrected over all pathways and contrasts. q is never below the p of the pathway without its
        strongest member, nor below the chance that made-up contrasts give so strong a list of pathways.
        """
        tested = np.diff(self.weights.indptr) >= LEAST_MEMBERS
        z, q = np.zeros((len(contrasts), len(tested))), np.ones((len(contrasts), len(tested)))
        if not tested.any():
            return z, q
        members, of_genes, of_samples = self.weights[tested], [], []
        for tests in contrasts:
            ranked, _ = self.rank(tests.z, tests.fold_change)
            sided = enrichment.by_side(members, ranked) if self.signed else (members, ranked)
            of_genes.append(enrichment.competitive_z(*sided))
            of_samples.append(enrichment.sample_z(members, ranked.z, best_rows(tests.draws, self.molecules)[1]))
        (whole, rest), observed = np.swapaxes(of_genes, 0, 1), np.array([each[:, 0] for each in of_samples])
        corrected = map(benjamini_hochberg, (enrichment.competitive_p(whole), enrichment.sample_p(observed)))
        chance = chance_of_list(observed, [each[:, 1:] for each in of_samples])
        z[:, tested] = np.minimum(whole, observed)
        q[:, tested] = np.maximum(np.max([*corrected, enrichment.competitive_p(rest)], axis=0), chance)
        return z, q
