"""Deep SHAP for every unit and edge of a steered BINN.

For a sample and one background sample, each tanh is replaced by the straight line between its two values. The samples
are the lanes of a vector, and attributions are the mean over the background.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pathlens.models.binn.deep_shap import secant
from pathlens.models.compute.jit import inline, lean
from pathlens.models.compute.lanes import (
    LaneArray,
    Lanes,
    add_to,
    full,
    lane_array,
    load,
    scalars,
    store,
    tanh,
    total,
    where_less,
)
from pathlens.models.compute.parallel import in_threads
from pathlens.models.steered.wiring import CEILING, Circuit, to_outputs
from pathlens.models.training.learner import Explanation
from pathlens.values.arrays import Floats

_WIDTH = 32
_STRAIGHT = 1e-3
"""Where the squares of its arguments stay below this, the slopes of tanh are those of its series."""
_SLIGHT = 1e-4
"""Along an edge of less weight than this, the mean slope and the mean background stand in for each pair's."""


class _Background(NamedTuple):
    values: LaneArray  # [input * vector], padded with zeros
    means: Floats  # [input]
    size: int
    vectors: int


class _Scratch(NamedTuple):
    sums: LaneArray  # [vector]: one pathway's members' sum in the background
    squashed: LaneArray  # [vector]
    slopes: LaneArray  # [background sample]
    units: LaneArray  # [unit]: one model's attributions


@inline
def _mean_slope(here: Lanes, background: _Background, scratch: _Scratch) -> tuple[Lanes, bool]:
    """The mean slope of tanh from each lane to the background, and whether ``slopes`` has each one."""
    first = second = full(scratch.sums, 0.0)
    for vector in range(background.vectors):
        first, second = (
            first + load(scratch.sums, vector),
            second + load(scratch.sums, vector) * load(scratch.sums, vector),
        )
    mean, square = total(first) / background.size, total(second) / background.size
    series = 1.0 - (here * here + here * mean + square) * (1 / 3)
    if 8 * square < _STRAIGHT:
        # Lane by lane, so that a sample's result depends on no other's.
        bent = where_less(
            here * here, _STRAIGHT, series, secant(here - mean, tanh(here), tanh(full(scratch.sums, mean)))
        )
        return bent, False
    for vector in range(background.vectors):
        store(scratch.squashed, vector, tanh(load(scratch.sums, vector)))
    squashed, slopes = tanh(here), full(scratch.sums, 0.0)
    for other in range(background.size):
        vector, lane = other // _WIDTH, other % _WIDTH
        slope = secant(here - scratch.sums[vector].lanes[lane], squashed, scratch.squashed[vector].lanes[lane])
        store(scratch.slopes, other, slope)
        slopes += slope
    return slopes / background.size, True


@inline
def _weighted_background(background: _Background, molecule: int, slopes: LaneArray) -> Lanes:
    """The mean over the background of a molecule's value times the slope."""
    sums = full(slopes, 0.0)
    for vector in range(background.vectors):
        part, there = full(slopes, 0.0), background.values[molecule * background.vectors + vector].lanes
        for lane in range(min(_WIDTH, background.size - vector * _WIDTH)):
            part += load(slopes, vector * _WIDTH + lane) * there[lane]
        sums += part
    return sums / background.size


@lean
def _explain(
    circuit: Circuit,
    weights: Floats,
    gains: Floats,
    routes: Floats,
    x: LaneArray,
    background: _Background,
    scratch: _Scratch,
    flows: LaneArray,
) -> None:
    """One channel of one model: set the scratch's ``units``, and add to ``flows[edge]``."""
    units, sources = scratch.units, circuit.sources
    for molecule in range(circuit.inputs):
        store(units, molecule, 0.0)
    for molecule in circuit.outside:
        store(units, molecule, weights[molecule] * (load(x, molecule) - background.means[molecule]))
    for pathway in range(circuit.hidden):
        here, held = full(x, 0.0), full(x, 0.0)
        for vector in range(background.vectors):
            store(scratch.sums, vector, 0.0)
        for edge in range(circuit.starts[pathway], circuit.splits[pathway]):
            molecule = sources[edge]
            weight = routes[edge] * weights[molecule] / CEILING
            here += weight * load(x, molecule)
            for vector in range(background.vectors):
                add_to(scratch.sums, vector, weight * load(background.values, molecule * background.vectors + vector))
        slope, each = _mean_slope(here, background, scratch)
        for edge in range(circuit.starts[pathway], circuit.splits[pathway]):
            molecule = sources[edge]
            weight, there = routes[edge] * weights[molecule], slope * background.means[molecule]
            if each and abs(weight) > _SLIGHT:
                there = _weighted_background(background, molecule, scratch.slopes)
            flow = (slope * load(x, molecule) - there) * (weight * gains[pathway])
            add_to(flows, edge, flow)
            add_to(units, molecule, flow)
            held += flow
        for edge in range(circuit.splits[pathway], circuit.starts[pathway + 1]):
            flow = routes[edge] * load(units, sources[edge])
            add_to(flows, edge, flow)
            held += flow
        store(units, circuit.inputs + pathway, held)


def _in_lanes(values: Floats) -> LaneArray:
    """``[sample, item]`` as ``[item * vector]``."""
    lanes = lane_array((values.shape[1], -(-len(values) // _WIDTH)), _WIDTH, values.dtype)
    scalars(lanes).reshape(values.shape[1], -1)[:, : len(values)] = values.T
    return lanes.ravel()


def deep_shap(
    circuit: Circuit, parameters: Floats, routes: Floats, x: Floats, background: Floats
) -> Iterator[Explanation]:
    """Explain ``x[sample, input + covariate]`` against ``background``, a block of samples at a time, in their order."""
    inputs, units, models, means = circuit.inputs, circuit.inputs + circuit.hidden, len(parameters), background.mean(0)
    others = _Background(_in_lanes(background[:, :inputs]), means, len(background), -(-len(background) // _WIDTH))
    weights = parameters[:, : circuit.gains_at].reshape(models, circuit.channels, -1)
    gains = parameters[:, circuit.gains_at : circuit.biases_at].reshape(models, circuit.channels, -1)
    slopes = parameters[:, circuit.slopes_at :].reshape(models, circuit.covariates, circuit.outputs).swapaxes(1, 2)
    factors = to_outputs(circuit.outputs)

    def block(some: Floats) -> Explanation:
        count, lanes = len(some), _in_lanes(some[:, :inputs])
        sizes = others.vectors, others.vectors, others.size, units
        scratch = _Scratch._make(lane_array(size, _WIDTH, x.dtype) for size in sizes)
        attributions = np.empty((count, circuit.outputs, x.shape[1] + circuit.hidden), x.dtype)
        flows = np.empty((count, circuit.outputs, len(circuit.sources)), x.dtype)
        magnitudes, counted = (
            np.empty((models, *attributions.shape[1:]), x.dtype),
            (np.arange(_WIDTH) < count).astype(x.dtype),
        )
        for channel, of_outputs in enumerate(factors):
            edges, summed, fed = (
                lane_array(flows.shape[2], _WIDTH, x.dtype),
                np.zeros((units, _WIDTH), x.dtype),
                np.flatnonzero(of_outputs),
            )
            for model in range(models):
                _explain(
                    circuit,
                    weights[model, channel],
                    gains[model, channel],
                    routes[channel],
                    lanes,
                    others,
                    scratch,
                    edges,
                )
                summed += scalars(scratch.units)
                magnitudes[model, fed, :units] = np.abs(of_outputs[fed, None]) * (
                    np.abs(scalars(scratch.units)) @ counted
                )
            for output in fed:
                np.multiply(summed[:, :count].T, of_outputs[output] / models, out=attributions[:, output, :units])
                np.multiply(scalars(edges)[:, :count].T, of_outputs[output] / models, out=flows[:, output])
        of_covariates = slopes[:, None] * (some - means)[:, None, inputs:]
        attributions[..., units:], magnitudes[..., units:] = of_covariates.mean(0), np.abs(of_covariates).sum(1)
        is_root = np.isin(np.arange(circuit.hidden), circuit.roots)
        return Explanation(attributions, magnitudes, flows, attributions[..., inputs:units] * is_root)

    return in_threads(block, np.array_split(x, -(-len(x) // _WIDTH)))
