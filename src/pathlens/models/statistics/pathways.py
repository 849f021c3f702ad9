"""From the tests of rows to the tests of a network's pathways, and to the leaders among those."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import pandas as pd
from scipy import sparse

from pathlens.models.compute.parallel import in_threads
from pathlens.models.explanation.importance import reach
from pathlens.models.statistics import pathway_test
from pathlens.models.statistics.constants import LEAST_MEMBERS, LESS_PLAUSIBLE, MOST_GENES
from pathlens.models.statistics.enrichment import Ranked, best_rows
from pathlens.models.statistics.leaders import Leader, Support, choose_leaders
from pathlens.values.arrays import Floats, Ints
from pathlens.values.design import Tests
from pathlens.values.knowledge import Feature
from pathlens.values.network import SUPPORTED, Network


@dataclass(frozen=True)
class Account:
    """One contrast: each input's signed z, its molecules' ranks, and the pathways that lead.

    ``rows`` has the row that stands for each molecule, and ``own[pathway, way]`` each pathway's log Bayes factor.
    """

    input_z: Floats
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
    def features(self) -> tuple[Feature, ...]:
        """Each row's."""
        return (*self.network.inputs, *self.others)

    @cached_property
    def molecules(self) -> Ints:
        """Each row's. Their order is that of their genes, so the test's shuffles do not depend on the rows' labels."""
        keys = [";".join(each.molecules) or each.label for each in self.features]
        return pd.factorize(np.array(keys, object), sort=True)[0]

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
        return np.where(self.genes > MOST_GENES, -np.inf, np.where(normal @ self.parts, 0, -LESS_PLAUSIBLE))

    def over(self, network: Network) -> "Membership":
        """The same pathways with other edges, and of the inputs alone."""
        return replace(self, network=network, others=())

    def _molecule_z(self, z: Floats) -> tuple[Ints, Floats]:
        """The row that stands for each molecule, and the molecule's z, which is NaN if none of its rows was tested."""
        rows, best = best_rows(np.nan_to_num(z)[:, None], self.molecules)
        return rows, np.where(np.bincount(self.molecules, ~np.isnan(z)) > 0, best[:, 0], np.nan)

    def account(self, z: Floats, support: Support | None = None) -> Account:
        rows, of_molecules = self._molecule_z(z)
        ranked, support = Ranked.of(of_molecules), support or Support.none(len(self.units))
        chosen = choose_leaders(self.weights, ranked, self._log_odds, support, signed=self.signed)
        return Account(z[: len(self.network.inputs)], ranked, rows, *chosen)

    def test(self, contrasts: Sequence[Tests], seed: int) -> tuple[Floats, Floats, list[Support]]:
        """Each pathway's z and q as ``[contrast, pathway]``, by `pathway_test`; and what each contrast supports."""
        enough = np.diff(self.weights.indptr) >= LEAST_MEMBERS
        z, q = np.zeros((len(contrasts), len(enough))), np.ones((len(contrasts), len(enough)))
        supports = [Support.none(len(enough)) for _ in contrasts]
        if not enough.any():
            return z, q, supports
        members = self.weights[enough]
        score = partial(self._score, members, seed=seed)
        # One contrast spreads its own work over the cores.
        scored = list(in_threads(score, contrasts)) if len(contrasts) > 1 else [score(contrasts[0])]
        z[:, enough] = [each.z[:, 0] for each in scored]
        weights = pathway_test.distinctness((members != 0).astype(np.float32))
        q[:, enough] = pathway_test.empirical_q([each.z for each in scored], weights)
        for support, each, of_contrast in zip(supports, scored, q, strict=True):
            support.supported[:] = of_contrast < SUPPORTED
            support.spreads[..., enough] = each.spreads
        return z, q, supports

    def _score(self, members: sparse.csr_array, tests: Tests, seed: int) -> pathway_test.Scored:
        rows, z = self._molecule_z(tests.z)
        # Where nothing could be tested, all molecules tie and no pathway stands out.
        tested = ~np.isnan(z) | np.isnan(z).all()
        z, rows = np.nan_to_num(z[tested]), rows[tested]
        noise = best_rows(tests.draws, self.molecules)[1][tested]
        errors = np.abs(tests.fold_change[rows]) / np.maximum(np.abs(tests.t[rows]), 1e-12)
        lists = np.empty((len(z), 1 + noise.shape[1]), np.float32)
        lists[:, 0] = z
        lists[:, 1:] = noise + pathway_test.shuffled_effects(z, errors, noise.shape[1], seed)
        return pathway_test.score_pathways(members[:, tested], lists, signed=self.signed)
