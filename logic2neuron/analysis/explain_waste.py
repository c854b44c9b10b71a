"""Neurons that a network can do without. Simulation suggests them, and SAT confirms each."""

import random
import time
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import NamedTuple

from logic2neuron.core.circuit import FALSE, TRUE, Gate
from logic2neuron.core.evaluation import gate_value, node_values, variable_columns
from logic2neuron.core.network import Network
from logic2neuron.proof.clauses import Encoder

_MOST_ENUMERATED_INPUTS = 14
_RANDOM_ROWS = 4096
_CONFLICTS = 1000
_WIDEST_READER = 32


class Waste(NamedTuple):
    """Neurons by name, each with the reason. All can go at once."""

    dead: dict[str, str]
    redundant: dict[str, str]
    is_complete: bool  # false if some question stayed open


def find_waste(network: Network, gates: Mapping[int, Gate], seconds: float) -> Waste:
    current = dict(gates)
    with Encoder(len(network.inputs), current) as encoder:
        search = _Search(network, current, encoder, time.monotonic() + seconds)
        dead: dict[int, str] = {}
        redundant: dict[int, str] = {}
        for node in gates:
            if reason := search.deadness(node):
                dead[node] = reason
            elif reason := search.likeness(node):
                redundant[node] = reason
        for value, node in product((FALSE, TRUE), gates):
            if node not in dead and node not in redundant and search.hold(node, value):
                redundant[node] = f"can be held at {value} without changing its readers"

    def named(found: Mapping[int, str]) -> dict[str, str]:
        return {network.signals[node - 1]: found[node] for node in sorted(found)}

    return Waste(named(dead), named(redundant), search.is_complete)


class _Search:
    """No step changes any neuron's function, so columns and clauses stay valid throughout."""

    def __init__(
        self, network: Network, gates: dict[int, Gate], encoder: Encoder, deadline: float
    ) -> None:
        self._signals, self._gates = network.signals, gates
        self._encoder, self._deadline = encoder, deadline
        self.is_complete = True
        width, rng = len(network.inputs), random.Random(0)
        self._is_exhaustive = width <= _MOST_ENUMERATED_INPUTS
        if self._is_exhaustive:
            self._ones, columns = (1 << (1 << width)) - 1, variable_columns(width)
        else:
            self._ones = (1 << _RANDOM_ROWS) - 1
            columns = tuple(_mixed_column(rng) for _ in range(width))
        self._values = node_values(gates.values(), columns, self._ones)
        self._staying = {signal + 1 for signal in network.output_signals.tolist()}
        self._readers: dict[int, list[int]] = {node: [] for node in self._staying}
        for node in reversed(gates):
            for literal in gates[node].literals if node in self._readers else ():
                self._readers.setdefault(literal >> 1, []).append(node)
        self._alike: dict[int, list[int]] = {}
        for node in range(1, width + 1):
            self._keep(node)

    def deadness(self, node: int) -> str | None:
        if node not in self._readers:
            return "reaches no output"
        normal = self._normal(node)
        if not self._column(normal) and self._never([normal]):
            return "always fires" if normal & 1 else "never fires"
        return None

    def likeness(self, node: int) -> str | None:
        """An earlier signal that can stand in for the neuron, and so must stay."""
        normal = self._normal(node)
        for twin in self._alike.get(self._column(normal), [])[-2:]:
            if self._never([normal, twin ^ 1]) and self._never([normal ^ 1, twin]):
                self._staying.add(twin >> 1)
                relation = "is the opposite of" if (normal ^ twin) & 1 else "equals"
                return f"{relation} {self._signals[(twin >> 1) - 1]}"
        self._keep(node)
        return None

    def _keep(self, node: int) -> None:
        self._alike.setdefault(self._column(self._normal(node)), []).append(self._normal(node))

    def _normal(self, node: int) -> int:
        """The literal of `node` that is false on the first row."""
        return 2 * node + (self._values[node] & 1)

    def hold(self, node: int, value: int) -> bool:
        """Put `value` in the neuron's place, if that changes none of its readers."""
        if node in self._staying:
            return False
        changed = []
        for gate in self._held(node, value):
            if len(gate.literals) > _WIDEST_READER:
                return False
            column = gate_value(gate, list(map(self._column, gate.literals)), self._ones)
            if column != self._values[gate.node]:
                return False
            changed.append(gate)
        for gate in changed:
            spare = len(self._signals) + 1 + len(self._gates)
            self._gates[spare] = gate
            old, new = 2 * gate.node, 2 * spare
            if not (self._never([old, new ^ 1]) and self._never([old ^ 1, new])):
                return False
        self._gates.update({gate.node: gate for gate in changed})
        return True

    def _held(self, node: int, value: int) -> Iterator[Gate]:
        for reader in self._readers[node]:
            gate = self._gates[reader]
            literals = [value ^ (x & 1) if x >> 1 == node else x for x in gate.literals]
            yield gate._replace(literals=literals)

    def _column(self, literal: int) -> int:
        return (
            self._values[literal >> 1] ^ self._ones if literal & 1 else self._values[literal >> 1]
        )

    def _never(self, literals: Sequence[int]) -> bool:
        """Whether `literals`, which no simulated row makes all true, are proved never to be."""
        if self._is_exhaustive:
            return True
        answer = None
        if time.monotonic() < self._deadline:
            answer = self._encoder.satisfiable(literals, _CONFLICTS)
        self.is_complete &= answer is not None
        return answer is False


def _mixed_column(rng: random.Random) -> int:
    """Fair bits, mostly zeros and mostly ones, so that wide ANDs and ORs show both values."""
    quarter = _RANDOM_ROWS // 4
    a, b, c = (rng.getrandbits(quarter) for _ in range(3))
    return (rng.getrandbits(2 * quarter) << quarter | a & b & c) << quarter | a | b | c
