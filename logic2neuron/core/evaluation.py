"""The Boolean value of a Circuit on many rows at once, one row to each bit of an integer."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache, reduce
from operator import and_, or_, xor

import numpy as np
from numpy.typing import ArrayLike

from logic2neuron.core.arrays import Bits, as_rows, counting_rows
from logic2neuron.core.circuit import Circuit, Gate, Kind, translate

_BITS_IN_MEMORY = 1 << 31


def evaluate(circuit: Circuit, rows: ArrayLike, literals: ArrayLike | None = None) -> Bits:
    """Map rows x inputs to rows x `literals`, which default to the outputs."""
    table = as_rows(rows, len(circuit.inputs))
    wanted = np.asarray(circuit.output_literals if literals is None else literals).tolist()
    result = np.empty((len(table), len(wanted)), np.uint8)
    step = max(64, _BITS_IN_MEMORY // circuit.node_count)
    for start in range(0, len(table), step):
        block = table[start : start + step]
        ones = (1 << len(block)) - 1
        values = node_values(circuit.gates(), pack_columns(block), ones)
        for column, literal in enumerate(wanted):
            word = values[literal >> 1] ^ (ones if literal & 1 else 0)
            packed = np.frombuffer(word.to_bytes(len(block) // 8 + 1, "little"), np.uint8)
            result[start : start + step, column] = np.unpackbits(
                packed, count=len(block), bitorder="little"
            )
    return result


def run_machine(circuit: Circuit, rows: Bits) -> tuple[Bits, Bits]:
    """The outputs and the state in each cycle, given one row of free inputs for each."""
    gates, literals = list(circuit.gates()), circuit.output_literals.tolist()
    shown, state = len(literals) - len(circuit.latches), [latch.start for latch in circuit.latches]
    cycles = np.empty((len(rows), len(literals)), np.uint8)
    for cycle, row in zip(cycles, rows.tolist(), strict=True):
        results = translate(literals, node_values(gates, row + state, 1))
        cycle[:], state = results[:shown] + state, results[shown:]
    return cycles[:, :shown], cycles[:, shown:]


def pack_columns(rows: Bits) -> list[int]:
    """Each column as an integer whose bit r is row r."""
    packed = np.packbits(np.ascontiguousarray(rows.T), axis=1, bitorder="little")
    return [int.from_bytes(column.tobytes(), "little") for column in packed]


@cache
def variable_columns(count: int) -> tuple[int, ...]:
    """The packed input columns of the whole truth table over `count` variables."""
    return tuple(pack_columns(counting_rows(count)))


def node_values(gates: Iterable[Gate], inputs: Sequence[int], ones: int) -> list[int]:
    """The packed column of every node. `ones` has a bit set for each row."""
    values = [0, *inputs]
    for gate in gates:
        operands = [values[lit >> 1] ^ ones if lit & 1 else values[lit >> 1] for lit in gate[2]]
        values.append(gate_value(gate, operands, ones))
    return values


def cone_values(
    gates: Iterable[Gate], leaves: Mapping[int, int], ones: int, literals: Iterable[int]
) -> list[int]:
    """The packed columns of `literals`, from those of the nodes `leaves` and the gates between."""
    values = {0: 0, **leaves}

    def columns(wanted: Iterable[int]) -> list[int]:
        return [values[literal >> 1] ^ (ones if literal & 1 else 0) for literal in wanted]

    for gate in gates:
        values[gate.node] = gate_value(gate, columns(gate.literals), ones)
    return columns(literals)


def gate_value(gate: Gate, operands: Sequence[int], ones: int) -> int:
    """The packed column of `gate`, given those of its literals."""
    if gate.kind is Kind.AND:
        return reduce(and_, operands, ones)
    if gate.kind is not Kind.THRESHOLD:
        return reduce(or_ if gate.kind is Kind.OR else xor, operands, 0)
    if gate.bound <= 0:
        return ones
    # A counter that starts at 2^top - bound sets its top bit exactly when the bound is reached.
    top = max(sum(gate.weights), gate.bound).bit_length()
    start = (1 << top) - gate.bound
    counter = [ones if start >> place & 1 else 0 for place in range(top + 1)]
    for operand, weight in zip(operands, gate.weights, strict=True):
        for first in range(weight.bit_length()):
            carry, place = operand if weight >> first & 1 else 0, first
            while carry:
                counter[place], carry = counter[place] ^ carry, counter[place] & carry
                place += 1
    return counter[top]
