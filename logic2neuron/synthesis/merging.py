"""Merging nested ANDs and ORs into neurons wider than the search can tabulate."""

from collections import Counter

from logic2neuron.core.builder import CircuitBuilder
from logic2neuron.core.circuit import Circuit, Gate, Kind, translate
from logic2neuron.core.derivation import Cell, Expansion

_JUNCTIONS = Kind.AND, Kind.OR


def merge_junctions(circuit: Circuit, fan_in: int) -> tuple[Circuit, Expansion] | None:
    """The merged circuit and how it expands back to `circuit`, or None if nothing merges."""
    gates = {gate.node: gate for gate in circuit.cone()}
    outputs = circuit.output_literals.tolist()
    readers = Counter(x >> 1 for gate in gates.values() for x in gate.literals)
    readers.update(x >> 1 for x in outputs)
    cells: dict[int, list[Cell]] = {}
    for gate in list(gates.values()):
        sources = [x for x in gate.literals if readers[x >> 1] == 1 and x >> 1 in gates]
        for literal in sorted(sources, key=lambda x: len(gates[x >> 1].literals)):
            if wider := _absorb(gates[gate.node], literal, gates[literal >> 1], fan_in):
                inner, flip = gates.pop(literal >> 1), literal & 1
                cells.setdefault(gate.node, []).extend(
                    Cell([x ^ flip for x in inputs], [output ^ flip])
                    for inputs, (output,) in [
                        *cells.pop(inner.node, []),
                        (_own_literals(circuit, inner), [2 * inner.node]),
                    ]
                )
                gates[gate.node] = wider
    if not cells:
        return None
    builder = CircuitBuilder(circuit.inputs, share=False)
    image = {node: 2 * node for node in range(circuit.first_gate)}
    for gate in gates.values():
        image[gate.node] = builder.copy(gate, translate(gate.literals, image))
    expansion = Expansion(
        circuit,
        {image[node] >> 1: 2 * node for node in gates},
        {image[node] >> 1: steps for node, steps in cells.items()},
    )
    return builder.finish_like(circuit, translate(outputs, image)), expansion


def _own_literals(circuit: Circuit, gate: Gate) -> list[int]:
    start, stop = circuit.starts[gate.node - circuit.first_gate :][:2]
    return [int(literal) for literal in circuit.literals[start:stop]]


def _absorb(outer: Gate, literal: int, inner: Gate, fan_in: int) -> Gate | None:
    if outer.kind not in _JUNCTIONS or inner.kind not in _JUNCTIONS:
        return None
    if (outer.kind is inner.kind) == literal & 1 or len(outer.literals) + len(
        inner.literals
    ) > fan_in + 1:
        return None
    literals = [x for x in outer.literals if x != literal] + [
        x ^ (literal & 1) for x in inner.literals
    ]
    distinct = len({x >> 1 for x in literals}) == len(literals)
    return outer._replace(literals=literals) if distinct else None
