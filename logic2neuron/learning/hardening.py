"""From trained layers to a network with small whole weights that acts alike on the given rows."""

from collections.abc import Iterator, Sequence

import numpy as np

from logic2neuron.core.arrays import Flags, Floats
from logic2neuron.core.network import Network, Neuron
from logic2neuron.learning.backpropagation import Reals
from logic2neuron.learning.examples import Examples
from logic2neuron.readers.names import distinct
from logic2neuron.readers.networks.assembly import layer, numbered

_LARGEST_WEIGHT = 1 << 20
_FINE = 15  # the least largest weight when the rows do not pin a neuron down


def harden(layers: Sequence[Reals], examples: Examples, is_exhaustive: bool, name: str) -> Network:
    """Each neuron gets the coarsest rounding under which it fires on the same rows."""
    levels, width = examples.rows.astype(np.float64), len(examples.inputs)
    names = [numbered(f"h{depth}_", m.shape[1]) for depth, m in enumerate(layers[:-1], 1)]
    neurons: list[Neuron] = []
    for called, matrix in zip([*names, examples.outputs], layers, strict=True):
        # For signals of 0 and 1 in place of -1 and 1.
        weights = matrix[:-1].astype(np.float64)
        thresholds = (weights.sum(axis=0) - matrix[-1]) / 2
        fires = levels @ weights >= thresholds
        whole = _rounded(weights, thresholds, levels, fires, 1 if is_exhaustive else _FINE)
        neurons += layer(called, whole[0].T, whole[1], width + len(neurons) - len(weights))
        levels = fires.astype(np.float64)
    return _pruned(examples, neurons, name)


def _scales(least: int) -> Iterator[int]:
    while least <= _LARGEST_WEIGHT:
        yield least
        least += 1 + least // 4


def _rounded(
    weights: Floats, thresholds: Floats, levels: Floats, fires: Flags, least: int
) -> tuple[Floats, Floats]:
    whole, bounds = np.zeros_like(weights), np.zeros_like(thresholds)
    largest = np.abs(weights).max(axis=0) + 1e-30
    left = np.arange(len(thresholds))
    for scale in _scales(least):
        factors = scale / largest[left]
        whole[:, left] = np.rint(weights[:, left] * factors)
        sums, on = levels @ whole[:, left], fires[:, left]
        low = sums.max(axis=0, where=~on, initial=-np.inf) + 1
        high = sums.min(axis=0, where=on, initial=np.inf)
        drift = levels.mean(axis=0) @ (whole[:, left] - weights[:, left] * factors)
        bounds[left] = np.ceil(thresholds[left] * factors + drift).clip(low, high)
        left = left[low > high]
        if not len(left):
            break
    return whole, bounds + 0.0


def _pruned(examples: Examples, neurons: Sequence[Neuron], name: str) -> Network:
    """Without the hidden neurons that rounding has left constant or unread."""
    width, first_output = len(examples.inputs), len(neurons) - len(examples.outputs)
    constants: dict[int, bool] = {}
    folded = {}
    for signal, neuron in enumerate(neurons, width):
        terms = dict(zip(neuron.sources, neuron.weights, strict=True))
        bound = neuron.threshold - sum(
            terms.pop(s) * constants[s] for s in constants.keys() & terms
        )
        reach = np.array(list(terms.values()))
        if not reach[reach < 0].sum() < bound <= reach[reach > 0].sum():
            constants[signal] = bound <= 0
            terms, bound = {}, int(bound > 0)
        folded[signal] = neuron._replace(
            sources=[*terms], weights=[*terms.values()], threshold=bound
        )
    outputs = range(width + first_output, width + len(neurons))
    needed = {*range(width), *outputs}
    for signal in reversed(folded):
        needed.update(folded[signal].sources if signal in needed else ())
    places = {signal: place for place, signal in enumerate(sorted(needed))}
    kept = [neuron for signal, neuron in folded.items() if signal in needed]
    names = distinct((neuron.name for neuron in kept), examples.inputs)
    moved = [
        neuron._replace(name=new, sources=[places[source] for source in neuron.sources])
        for neuron, new in zip(kept, names, strict=True)
    ]
    ports = dict(zip(examples.outputs, map(places.__getitem__, outputs), strict=True))
    return Network.of(examples.inputs, moved, ports, name=name)
