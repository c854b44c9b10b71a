"""The checker's own reading of a Circuit's arrays.

The synthesizer reads them through core.circuit. If the checker did too, a fault there would make
both see the same wrong source.
"""

from collections.abc import Iterable, Iterator, Mapping
from itertools import count, pairwise

import numpy as np

from logic2neuron.core.circuit import Circuit, Gate, Kind
from logic2neuron.core.network import Network


class Reread(Circuit):
    def gates(self) -> Iterator[Gate]:
        literals, kinds, new = self.literals.tolist(), tuple(Kind), tuple.__new__
        spans, weighted, every = pairwise(self.starts.tolist()), int(Kind.THRESHOLD), int(Kind.AND)
        for node, kind, (start, stop) in zip(
            count(len(self.inputs) + 1), self.kinds.tolist(), spans
        ):
            if kind == weighted:
                weights, bound = self.sums[node]
            else:
                weights, bound = (1,) * (stop - start), stop - start if kind == every else 1
            yield new(Gate, (node, kinds[kind], literals[start:stop], weights, bound))


def reread(circuit: Circuit) -> Reread:
    return Reread(**vars(circuit))


def images(literals: Iterable[int], image: Mapping[int, int]) -> list[int]:
    """What `literals` become when each node n becomes the literal `image[n]`."""
    return [image[x >> 1] ^ 1 if x & 1 else image[x >> 1] for x in literals]


def is_gate_for_gate(circuit: Circuit, network: Network) -> bool:
    """Whether each gate is an AND or an OR, and is the neuron in its place, as in a large CNF."""
    sizes, negated = np.diff(circuit.starts), circuit.literals & 1
    negations = np.diff(np.append(0, np.cumsum(negated))[circuit.starts])
    pairs = [
        (network.starts, circuit.starts),
        (network.sources + 1, circuit.literals >> 1),
        (network.weights, 1 - 2 * negated),
        (network.thresholds, np.where(circuit.kinds == Kind.AND, sizes, 1) - negations),
        (2 * network.output_signals + 2, circuit.output_literals),
    ]
    plain = np.isin(circuit.kinds, [Kind.AND, Kind.OR]).all() and not network.products.any()
    return bool(plain) and network.is_feed_forward and all(np.array_equal(*pair) for pair in pairs)
