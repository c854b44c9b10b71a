"""Neurons that a network can do without."""

import time
from collections.abc import Mapping
from itertools import product
from typing import NamedTuple

from logic2neuron.analysis.explain.prober import Prober
from logic2neuron.core.circuit import FALSE, TRUE, Gate
from logic2neuron.core.network import Network

_WIDEST_READER = 32


class Waste(NamedTuple):
    """Neurons by name, each with the reason. All can go at once."""

    dead: dict[str, str]
    redundant: dict[str, str]
    is_complete: bool  # false if some question stayed open


def find_waste(network: Network, gates: Mapping[int, Gate], seconds: float) -> Waste:
    dead: dict[int, str] = {}
    redundant: dict[int, str] = {}
    with Prober(len(network.inputs), gates, time.monotonic() + seconds) as prober:
        search = _Search(network, prober)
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

    return Waste(named(dead), named(redundant), prober.is_complete)


class _Search:
    """No step changes any neuron's function, so columns and clauses stay valid throughout."""

    def __init__(self, network: Network, prober: Prober) -> None:
        self._signals, self._prober = network.signals, prober
        self._staying = {signal + 1 for signal in network.output_signals.tolist()}
        self._readers: dict[int, list[int]] = {node: [] for node in self._staying}
        for node, gate in reversed(prober.gates.items()):
            for literal in gate.literals if node in self._readers else ():
                self._readers.setdefault(literal >> 1, []).append(node)
        self._alike: dict[int, list[int]] = {}
        for node in range(1, len(network.inputs) + 1):
            self.likeness(node)

    def deadness(self, node: int) -> str | None:
        if node not in self._readers:
            return "reaches no output"
        normal = self._prober.normal(2 * node)
        if self._prober.are_equal(normal, FALSE):
            return "always fires" if normal & 1 else "never fires"
        return None

    def likeness(self, node: int) -> str | None:
        """An earlier signal that can stand in for the neuron, and so must stay."""
        normal = self._prober.normal(2 * node)
        alike = self._alike.setdefault(self._prober.column(normal), [])
        for twin in alike[-2:]:
            if self._prober.are_equal(normal, twin):
                self._staying.add(twin >> 1)
                relation = "is the opposite of" if (normal ^ twin) & 1 else "equals"
                return f"{relation} {self._signals[(twin >> 1) - 1]}"
        alike.append(normal)
        return None

    def hold(self, node: int, value: int) -> bool:
        """Put `value` in the neuron's place, if that changes none of its readers."""
        if node in self._staying:
            return False
        prober, changed = self._prober, {}
        for reader in self._readers[node]:
            gate = prober.gates[reader]
            if len(gate.literals) > _WIDEST_READER:
                return False
            literals = [value ^ (x & 1) if x >> 1 == node else x for x in gate.literals]
            changed[reader] = gate._replace(literals=literals)
            if prober.value(changed[reader]) != prober.column(2 * reader):
                return False
        if not all(prober.are_equal(2 * old, prober.add(new)) for old, new in changed.items()):
            return False
        prober.gates.update(changed)
        return True
