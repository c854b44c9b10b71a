"""A binary heap of neurons by the time of their next switch, and then by their number."""

from math import inf
from typing import NamedTuple

import numpy as np

from logic2neuron.core.arrays import Floats, Ints
from logic2neuron.runtime.kernels import inlined


class Queue(NamedTuple):
    """Places count from 1, and `members[0]` is the size. Any other neuron has place 0."""

    members: Ints
    times: Floats  # by place
    places: Ints  # by neuron


def new_queue(count: int) -> Queue:
    return Queue(np.zeros(count + 2, np.int64), np.full(count + 2, inf), np.zeros(count, np.int64))


@inlined
def put(queue: Queue, neuron: int, time: float) -> None:
    """Add or move a neuron; an infinite time removes it."""
    members, times, places = queue
    place, size = places[neuron], members[0]
    if time == inf:
        if not place:
            return
        places[neuron], members[0] = 0, size - 1
        neuron, time = members[size], times[size]
        times[size] = inf
        if place == size:
            return
        size -= 1
    elif not place:
        place = size = members[0] = size + 1
    while place > 1 and _before(time, neuron, times[place >> 1], members[place >> 1]):
        members[place], times[place] = members[place >> 1], times[place >> 1]
        places[members[place]] = place
        place >>= 1
    while 2 * place <= size:
        child = 2 * place
        child += _before(times[child + 1], members[child + 1], times[child], members[child])
        if not _before(times[child], members[child], time, neuron):
            break
        members[place], times[place] = members[child], times[child]
        places[members[place]] = place
        place = child
    members[place], times[place], places[neuron] = neuron, time, place


@inlined
def _before(time: float, neuron: int, other_time: float, other: int) -> bool:
    return (time < other_time) | ((time == other_time) & (neuron < other))
