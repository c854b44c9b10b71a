"""Putting a Network together from neurons that arrive in any order, or as matrices."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from logic2neuron.core.arrays import Floats
from logic2neuron.core.circuit import Latch
from logic2neuron.core.errors import InputError
from logic2neuron.core.network import Network, Neuron
from logic2neuron.core.ranges import RANGE, in_range, is_held
from logic2neuron.readers.ordering import Loop, neuron_order
from logic2neuron.readers.text import quoted


def assemble(
    inputs: Sequence[str],
    neurons: Sequence[Neuron],
    outputs: Mapping[str, int],
    *,
    name: str,
    literal: bool = False,
    latches: Iterable[Latch] = (),
) -> Network:
    """Like `Network.of`, but sorts the neurons into topological order if there is one."""
    signals = [*inputs, *(neuron.name for neuron in neurons)]
    if len(set(signals)) < len(signals) or not all(signals):
        raise InputError("every input and neuron needs a name of its own")
    reads = {neuron.name: [signals[source] for source in neuron.sources] for neuron in neurons}
    by_name = {neuron.name: neuron for neuron in neurons}
    try:
        order = neuron_order(reads, inputs, {neuron.name for neuron in neurons if not neuron.tau})
    except Loop as loop:
        raise InputError(instant_loop(loop)) from None
    _check_instants([by_name[key] for key in order], reads)
    places = {key: place for place, key in enumerate([*inputs, *order])}
    moved = {n.name: n._replace(sources=[places[key] for key in reads[n.name]]) for n in neurons}
    ports = {port: places[signals[signal]] for port, signal in outputs.items()}
    ordered = [moved[key] for key in order]
    return Network.of(inputs, ordered, ports, literal=literal, latches=latches, name=name)


def instant_loop(loop: Loop) -> str:
    return f"{quoted(loop.members[0])} reads itself with no delay; give a neuron of its loop a tau"


def _check_instants(neurons: Sequence[Neuron], reads: Mapping[str, Sequence[str]]) -> None:
    later = {neuron.name for neuron in neurons if not neuron.tau}
    for neuron in neurons:
        if neuron.name in later and not later.isdisjoint(reads[neuron.name]):
            raise InputError(f"{quoted(neuron.name)} is instant, so its instant sources come first")
        later.discard(neuron.name)


def layer(names: Iterable[str], weights: Floats, thresholds: Floats, first: int) -> list[Neuron]:
    """A neuron for each row of `weights`, whose columns are the signals from `first` on."""
    neurons = []
    for name, row, threshold in zip(names, weights, thresholds.tolist(), strict=True):
        read = np.flatnonzero(row)
        neurons.append(Neuron(name, (first + read).tolist(), row[read].tolist(), threshold))
    return neurons


def reals(values: Any, name: str) -> Floats:
    """Checked numbers. A short float means the decimal that it prints as, like any weight."""
    array = np.asarray(values)
    if array.dtype.kind not in "biuf":
        raise InputError(f"{quoted(name)} must hold real numbers")
    short = array.dtype.kind == "f" and array.dtype.itemsize < 8
    with np.errstate(over="ignore"):
        numbers = (array.astype(str) if short else array).astype(np.float64)
    for number in array[~in_range(numbers)][:1]:
        raise InputError(f"{quoted(name)} holds {number!s}, and a number must be {RANGE}")
    # Only long integers and long floats can have more digits than a double.
    doubtful = np.abs(numbers) >= 2**53 if array.dtype.kind != "f" else array.itemsize > 8
    for number in np.unique(array[doubtful]):
        if not is_held(number):
            raise InputError(f"{quoted(name)} holds {number!s}, which a double cannot; round it")
    return numbers


def numbered(stem: str, count: int) -> list[str]:
    return [f"{stem}{index}" for index in range(count)]
