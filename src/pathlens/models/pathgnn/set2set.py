"""Set2Set (Vinyals et al. 2016) for one graph, forward and backward: an LSTM asks, and attention reads."""

from pathlens.models.compute.jit import inline, inner
from pathlens.models.compute.lanes import LaneArray, add_to, exp, full, load, store, tanh
from pathlens.models.pathgnn.architecture import STEPS, WIDTH
from pathlens.models.pathgnn.layout import CELL, GATE_ROWS, GATE_VALUES, GATES, QUERY, READ, STEP_ROWS, Scratch, Trace
from pathlens.models.pathgnn.rows import broadcast, dense, dense_back, part, row_sum, set_part, weights
from pathlens.values.arrays import Floats

_INPUT, _FORGET, _CANDIDATE, _OUTPUT = range(GATE_VALUES, GATE_VALUES + 4)
LAST_STEP = (STEPS - 1) * STEP_ROWS
"""Where the query and the read that are the result lie in the trace's memory."""


@inner
def squash(rows: LaneArray, row: int, logistic: bool) -> None:
    """Take a row's tanh in place, or its sigmoid, which is (1 + tanh(x / 2)) / 2."""
    scale, shift = (0.5, 0.5) if logistic else (1.0, 0.0)
    for here in range(row * WIDTH, (row + 1) * WIDTH):
        set_part(rows, here, tanh(part(rows, here) * scale) * scale + shift)


@inline
def _ask(p: Floats, step: int, memory: LaneArray) -> None:
    """The LSTM's step. Its input is the last query and read, and its state is that query too."""
    now, before = step * STEP_ROWS, (step - 1) * STEP_ROWS
    for gate in range(4):
        at = GATES + gate * GATE_ROWS
        store(
            memory,
            now + _INPUT + gate,
            weights(p, at + 2 * WIDTH) + dense(p, at, memory, before, 2 * WIDTH if step else 0),
        )
        squash(memory, now + _INPUT + gate, _INPUT + gate != _CANDIDATE)
    store(memory, now + CELL, load(memory, now + _INPUT) * load(memory, now + _CANDIDATE))
    if step:
        add_to(memory, now + CELL, load(memory, now + _FORGET) * load(memory, before + CELL))
    store(memory, now + QUERY, load(memory, now + CELL))
    squash(memory, now + QUERY, False)
    store(memory, now + QUERY, load(memory, now + QUERY) * load(memory, now + _OUTPUT))


@inner
def read(p: Floats, nodes: int, trace: Trace) -> None:
    pooled, memory = trace.pooled, trace.memory
    for step in range(STEPS):
        _ask(p, step, memory)
        query, attention = load(memory, step * STEP_ROWS + QUERY), trace.attention[step * nodes :]
        norm, row = full(attention, 0.0), full(pooled, 0.0)
        # Queries and nodes lie within 1 of zero, so no logit passes 8 and softmax needs no shift.
        for node in range(nodes):
            store(attention, node, row_sum(query * load(pooled, node)))
        for node in range(nodes):
            store(attention, node, exp(load(attention, node)) * load(trace.kept, node))
            norm += load(attention, node)
        share = 1.0 / norm
        for node in range(nodes):
            store(attention, node, load(attention, node) * share)
            row += broadcast(load(attention, node)) * load(pooled, node)
        store(memory, step * STEP_ROWS + READ, row)


@inline
def _ask_back(p: Floats, step: int, memory: LaneArray, of: LaneArray, gradients: LaneArray) -> None:
    """``of`` has a step's rows. Its query, read and cell become the gradients of the step before."""
    now, before = step * STEP_ROWS, (step - 1) * STEP_ROWS
    store(of, _OUTPUT, load(memory, now + CELL))
    squash(of, _OUTPUT, False)
    squashed, of_query = load(of, _OUTPUT), load(of, QUERY)
    add_to(of, CELL, of_query * load(memory, now + _OUTPUT) * (1.0 - squashed * squashed))
    store(of, _OUTPUT, of_query * squashed)
    store(of, _INPUT, load(of, CELL) * load(memory, now + _CANDIDATE))
    store(of, _CANDIDATE, load(of, CELL) * load(memory, now + _INPUT))
    store(of, _FORGET, load(of, CELL) * load(memory, before + CELL) if step else full(of, 0.0))
    store(of, CELL, load(of, CELL) * load(memory, now + _FORGET))
    store(of, QUERY, 0.0)
    store(of, READ, 0.0)
    for gate in range(_INPUT, _OUTPUT + 1):
        at, value = GATES + (gate - _INPUT) * GATE_ROWS, load(memory, now + gate)
        store(of, gate, load(of, gate) * ((full(of, 1.0) if gate == _CANDIDATE else value) - value * value))
        add_to(gradients, at + 2 * WIDTH, load(of, gate))
        if step:
            dense_back(p, at, memory[before:], 2 * WIDTH, of[gate:], 1, gradients, of)


@inner
def read_back(p: Floats, nodes: int, trace: Trace, scratch: Scratch, gradients: LaneArray) -> None:
    """From the query and read in the scratch's ``of_memory``, add to its ``of_nodes``."""
    pooled, memory, of = trace.pooled, trace.memory, scratch.of_memory
    store(of, CELL, 0.0)
    for step in range(STEPS - 1, -1, -1):
        attention, of_query = trace.attention[step * nodes :], load(of, QUERY)
        expected = row_sum(load(of, READ) * load(memory, step * STEP_ROWS + READ))
        for node in range(nodes):
            weight, value = load(attention, node), load(pooled, node)
            of_logit = broadcast(weight * (row_sum(load(of, READ) * value) - expected))
            of_query += of_logit * value
            add_to(
                scratch.of_nodes,
                node,
                broadcast(weight) * load(of, READ) + of_logit * load(memory, step * STEP_ROWS + QUERY),
            )
        store(of, QUERY, of_query)
        _ask_back(p, step, memory, of, gradients)
