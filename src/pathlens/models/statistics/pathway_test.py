"""Test whether a pathway holds more of a contrast's changes than chance would put there.

The null hypothesis is that the true effects fall on molecules at random, and that the noise is the cohort's own.

1. A draw from that null adds two parts. One is the z of a permuted or rotated outcome, on measurements from which the
   estimated true effects were taken. The other is those effects, shuffled among the molecules.
2. In the real contrast and in each draw, a pathway gets a score for each shape and way (`enrichment`).
3. Members rise and fall together, so each score is divided by its spread over the draws. The largest is its z.
4. q is the false discovery rate: the pathways that reach a z in a mean draw, over those that really do.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from pathlens.models.compute.parallel import in_threads
from pathlens.models.statistics.constants import STRATA
from pathlens.models.statistics.enrichment import (
    Shape,
    by_side,
    independent_z,
    log_ratios_by_rank,
    mirrored,
    pathway_p,
    ranks_of,
    shapes_for,
)
from pathlens.models.statistics.shrinkage import true_effects
from pathlens.values.arrays import Floats


@dataclass(frozen=True)
class Scored:
    """Each pathway's ``z[pathway, 1 + draw]``, and the ``spreads[shape, way, pathway]`` that the real scores had."""

    z: Floats
    spreads: Floats


def shuffled_effects(z: Floats, errors: Floats, draws: int, seed: int) -> Floats:
    """``[molecule, draw]``: the estimated true part of each ``z``, dealt out anew.

    One fold change gives a larger z in a molecule with a smaller standard error, and some pathways are made of such
    molecules. Where the effects show that by two standard errors, they stay among molecules of like precision.
    """
    effects = true_effects(z).astype(np.float32)
    by_precision = np.argsort(errors, kind="stable")
    sizes, precision = np.abs(effects[by_precision]), np.linspace(1, -1, len(z))
    favours_precise = sizes @ precision > 2 * sizes.std() * np.linalg.norm(precision)
    random = np.random.default_rng(seed)
    shuffled = np.empty((len(z), draws), np.float32)
    for stratum in map(np.sort, np.array_split(by_precision, STRATA if favours_precise else 1)):
        shuffled[stratum] = random.permuted(np.tile(effects[stratum], (draws, 1)), axis=1).T
    return shuffled


def score_pathways(members: sparse.csr_array, z: Floats, *, signed: bool) -> Scored:
    """Of ``members[pathway, molecule]``, in the real contrast and the draws of ``z[molecule, 1 + draw]``."""
    count, used = len(z), np.unique(members.indices)
    ranks, members = ranks_of(z, used), members[:, used].astype(np.float32)
    if signed:
        ranks, members = mirrored(ranks, count - 1), by_side(members)
    sizes = members.sum(1)

    def of_shape(shape: Shape) -> Floats:
        log_ratios = log_ratios_by_rank(count, shape)
        return np.array([independent_z(members @ log_ratios.take(each), sizes, count, shape) for each in ranks])

    scores = np.array(list(in_threads(of_shape, shapes_for(z[:, 0]))))
    spreads = _spreads(scores)
    return Scored((scores / spreads).max((0, 1)), spreads[..., 0])


def _spreads(scores: Floats) -> Floats:
    """For ``scores[shape, way, pathway, 1 + draw]``, how much wider each pathway's draws are than a standard normal.

    No draw is part of its own spread, and the real contrast is part of none.
    """
    squares = np.square(scores)
    squares[..., 0] = 0
    # Noise is as often up as down, so those two ways share their draws.
    squares[:, :2] = squares[:, :2].mean(1, keepdims=True)
    draws = np.full(scores.shape[-1], scores.shape[-1] - 2, np.float32)
    draws[0] += 1
    means = (squares.sum(-1, keepdims=True) - squares) / np.maximum(draws, 1)
    # A score is 0 in the lower half of its draws, which doubling makes up for.
    return np.sqrt(np.maximum(2 * means, 1))


def distinctness(members: sparse.csr_array) -> Floats:
    """How much of a test each pathway is: 1 over the sum of its squared correlations with all, itself included."""
    shared = (members @ members.T).tocoo()
    sizes = shared.diagonal()
    return 1 / np.bincount(shared.row, shared.data**2 / sizes[shared.row] / sizes[shared.col])


def empirical_q(z: Sequence[Floats], weights: Floats) -> Floats:
    """``[contrast, pathway]`` from each contrast's ``z[pathway, 1 + draw]``, over all contrasts together.

    Pathways count by their ``weights`` (Benjamini and Hochberg 1997). Otherwise thirty versions of one true pathway
    would buy room for a false one. Past the reach of the draws, the normal tail takes over.
    """
    observed = np.concatenate([each[:, 0] for each in z]).astype(float)
    order = np.argsort(-observed, kind="stable")
    thresholds = observed[order]
    found = np.tile(weights, len(z))[order].cumsum()
    expected = np.zeros(len(order))
    for each in z:
        drawn = each[:, 1:]
        # Lower draws cannot bear on a q that anyone reads, and are most of the work.
        pathways, draws = np.nonzero(drawn > 1)
        passed = np.searchsorted(-thresholds, -drawn[pathways, draws])
        expected += np.bincount(passed, weights[pathways], len(order) + 1)[:-1].cumsum() / drawn.shape[1]
    expected = np.maximum(expected, found[-1] * pathway_p(thresholds))
    q = np.empty(len(order))
    q[order] = np.minimum.accumulate(np.minimum(expected / found, 1)[::-1])[::-1]
    return q.reshape(len(z), -1)
