"""A network as the event integrator's kernel reads it, in arrays or in Python's own objects."""

from math import inf
from random import Random
from types import SimpleNamespace
from typing import cast

import numpy as np

from logic2neuron.core.arrays import Flags, Floats, Ints
from logic2neuron.core.network import Network
from logic2neuron.dynamics.integrators.events import next_switch
from logic2neuron.dynamics.integrators.events.heap import new_queue
from logic2neuron.dynamics.integrators.events.next_switch import Synapses, System

_DWELL = 1e-3  # of the shortest tau
_PATIENCE = 30  # of the longest tau: with only chatter for so long, nothing else will switch


def new_system(network: Network, start: Floats) -> System:
    """With every goal 0 and nothing planned; the first row of the stimulus sets it going."""
    width, count = len(network.inputs), len(network.signals)
    taus, targets = np.append(np.zeros(width), network.taus), network.targets + width
    kinds, numbers = np.unique(taus[taus > 0] if taus.any() else [1.0], return_counts=True)
    common = kinds[numbers.argmax()]

    def summed(per_synapse: Floats | Flags) -> Floats:
        return np.bincount(targets, per_synapse, count).astype(np.float64)

    signals = np.zeros(count, next_switch.SIGNAL)
    signals["rate"] = np.divide(1, taus, out=np.zeros(count), where=taus > 0)
    signals["common"] = taus == common
    signals["offset"][width:] = start * (network.taus > 0)
    signals["product"][width:] = network.products
    signals["searched"] = signals["product"] | (
        summed(((taus > 0) & (taus != common))[network.sources]) > 0
    )
    signals["point"][width:] = network.switch_points
    signals["slack"][width:] = 1e-12 * network.weight_sums
    signals["limit"] = -signals["point"]
    signals["decay"] = summed(
        network.weights * (signals["offset"] * signals["common"])[network.sources]
    )
    signals["due"], signals["last"], signals["slid"] = inf, -inf, -inf
    signals["mark"] = np.frombuffer(Random(0).randbytes(8 * count), np.int64)
    progress = np.zeros(1, next_switch.PROGRESS)
    progress[["u", "fade", "rate", "slid_at", "seen_neuron"]] = 1, 1, 1 / common, -1, -1
    progress[["dwell", "patience"]] = _DWELL * kinds[0], _PATIENCE * kinds[-1]
    return System(
        signals,
        progress,
        _grouped(targets, network.sources, network.weights, count),
        _grouped(network.sources, targets, network.weights, count),
        new_queue(count),
        np.zeros(count, np.int64),
        np.zeros(len(network.sources) + 1, np.uint32),
        np.zeros(count),
    )


def _grouped(owners: Ints, others: Ints, weights: Floats, count: int) -> Synapses:
    order = np.argsort(owners.astype(np.min_scalar_type(count)), kind="stable")
    starts = np.append(0, np.cumsum(np.bincount(owners, minlength=count)))
    return Synapses(starts.astype(np.uint32), others[order].astype(np.uint32), weights[order])


def as_objects[Part](part: Part) -> Part:
    """A copy in lists and namespaces, which Python reads many times faster than arrays."""
    if isinstance(part, tuple):
        return cast(Part, type(part)(*map(as_objects, part)))
    array = np.asarray(part)
    if not (names := array.dtype.names):
        return cast(Part, array.tolist())
    return cast(Part, [SimpleNamespace(zip(names, row, strict=True)) for row in array.tolist()])


def copy_back(objects: object, part: object) -> None:
    """Undo `as_objects`, into the arrays that it was given."""
    if isinstance(objects, tuple) and isinstance(part, tuple):
        for pair in zip(objects, part, strict=True):
            copy_back(*pair)
    elif isinstance(objects, list) and isinstance(part, np.ndarray):
        part[:] = [tuple(vars(one).values()) for one in objects] if part.dtype.names else objects
