"""The map from a state to the next, as a circuit and as a table over all states."""

import time
from collections.abc import Mapping
from math import inf
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from logic2neuron.core.builder import CircuitBuilder
from logic2neuron.core.circuit import Circuit, Latch, translate
from logic2neuron.core.errors import InputError, UndecidedError
from logic2neuron.core.evaluation import cone_values, variable_columns
from logic2neuron.core.network import Network
from logic2neuron.runtime.kernels import kernel, uncompiled

type Table = NDArray[np.int32]
_CHUNK_BITS = 16  # a column of 2^16 states is 8 kB, so that those of all gates stay in the cache
_MOST_STATES_UNCOMPILED = 1 << 17  # which take less time than loading numba


class Basins(NamedTuple):
    """For each attractor one of its states, its length, and how many states end in it."""

    members: Table
    lengths: Table
    sizes: Table


def transition(logic: Circuit | Network, held: Mapping[str, int]) -> Circuit:
    """Output i is input i a tick later. An input that is not `held` is state that never changes."""
    if isinstance(logic, Network):
        logic = (logic if logic.is_feed_forward else _cut_open(logic)).to_circuit()
    if not logic.latches:
        raise InputError(
            "attractors need state: genes, latches or loops, and this source has none; "
            "`logic2neuron table` shows where it settles"
        )
    free = logic.inputs[: -len(logic.latches)]
    if not (held.keys() <= set(free) and set(held.values()) <= {0, 1}):
        raise InputError("only an input can be held, at 0 or 1")
    names = [name for name in logic.inputs if name not in held]
    builder = CircuitBuilder(names)
    literals = {**dict(zip(names, builder.input_literals, strict=True)), **held}
    image = builder.include(logic, (int(literals[name]) for name in logic.inputs))
    following = translate(logic.output_literals[-len(logic.latches) :].tolist(), image)
    kept = builder.input_literals[: len(names) - len(following)]
    return builder.finish(dict(zip(names, [*kept, *following], strict=True)), name=logic.name)


def _cut_open(network: Network) -> Network:
    """Clocked, every neuron that has a delay is a latch."""
    network.require_margins()
    width, delayed = len(network.inputs), np.flatnonzero(network.taus)
    order = np.concatenate([np.flatnonzero(network.taus == 0), delayed])
    computed = width + len(delayed) + np.argsort(order)
    image = np.append(np.arange(width), computed)
    image[width + delayed] = width + np.arange(len(delayed))
    neurons = [
        neuron._replace(sources=image[list(neuron.sources)].tolist(), tau=1.0)
        for neuron in map(network.neurons.__getitem__, order)
    ]
    latches = [Latch(network.names[neuron]) for neuron in delayed]
    outputs = dict(zip((latch.next for latch in latches), computed[delayed].tolist(), strict=True))
    inputs = [*network.inputs, *(latch.name for latch in latches)]
    return Network.of(inputs, neurons, outputs, latches=latches, name=network.name)


def successors(step: Circuit, deadline: float = inf) -> Table:
    """For each state the next one, both numbered with the first variable most significant."""
    width, gates, literals = len(step.inputs), step.cone(), step.output_literals.tolist()
    low = min(width, _CHUNK_BITS)
    size, table = 1 << low, np.zeros(1 << width, np.int32)
    ones = (1 << size) - 1
    for number, chunk in enumerate(table.reshape(-1, size)):
        if time.monotonic() > deadline:
            raise UndecidedError("the time ran out while following the states; raise --timeout")
        high = [ones * (number >> place & 1) for place in reversed(range(width - low))]
        leaves = dict(enumerate([*high, *variable_columns(low)], 1))
        for column in cone_values(gates, leaves, ones, literals):
            packed = np.frombuffer(column.to_bytes(size // 8 + 1, "little"), np.uint8)
            chunk += chunk
            chunk += np.unpackbits(packed, count=size, bitorder="little")
    return table


def basins(table: Table) -> Basins:
    """Follow every state to its attractor. Each is passed at most three times."""
    # Pages that are never written cost no memory, so there can be room for the worst case.
    found = Basins(*(np.zeros(len(table), np.int32) for _ in Basins._fields))
    classify = uncompiled(_classify) if len(table) <= _MOST_STATES_UNCOMPILED else _classify
    count = classify(table, np.zeros(len(table), np.int32), *found)
    return Basins(*(column[:count] for column in found))


@kernel
def _classify(table: Table, labels: Table, members: Table, lengths: Table, sizes: Table) -> int:
    """A label is 0 for a new state, -1 on the path being walked, and else its attractor plus 1."""
    count = 0
    for start in range(len(table)):
        if labels[start]:
            continue
        state, steps = start, 0
        while not labels[state]:
            labels[state] = -1
            state, steps = table[state], steps + 1
        if labels[state] < 0:
            members[count] = state
            while labels[state] < 0:
                labels[state] = count + 1
                lengths[count] += 1
                state = table[state]
            count += 1
        label, state = labels[state], start
        sizes[label - 1] += steps
        while labels[state] < 0:
            labels[state] = label
            state = table[state]
    return count
