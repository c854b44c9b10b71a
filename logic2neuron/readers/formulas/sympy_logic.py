"""To and from sympy's Boolean expressions."""

from collections.abc import Mapping, Sequence
from typing import Any

import sympy
from sympy.logic import boolalg

from logic2neuron.core.builder import CircuitBuilder
from logic2neuron.core.circuit import Circuit, Kind
from logic2neuron.core.errors import InputError
from logic2neuron.core.memory import collector_paused
from logic2neuron.core.network import Network
from logic2neuron.readers.expansion import without_thresholds
from logic2neuron.readers.formulas.rules import all_equal
from logic2neuron.readers.names import natural_order
from logic2neuron.readers.operations import GATES, Operation

# sympy hashes, sorts and prints by recursion, so it cannot hold expressions much deeper.
_MOST_LEVELS = 100
# It also walks a shared part once for each use.
_MOST_TERMS = 1_000_000


_OPERATIONS: dict[Any, Operation] = {
    boolalg.BooleanTrue: GATES["true"],
    boolalg.BooleanFalse: GATES["false"],
    boolalg.Not: GATES["not"],
    boolalg.And: GATES["and"],
    boolalg.Or: GATES["or"],
    boolalg.Xor: GATES["xor"],
    boolalg.Nand: GATES["nand"],
    boolalg.Nor: GATES["nor"],
    boolalg.Xnor: GATES["xnor"],
    boolalg.ITE: GATES["ite"],
    boolalg.Implies: GATES["implies"],
    boolalg.Equivalent: all_equal,
    sympy.Eq: GATES["xnor"],
    sympy.Ne: GATES["xor"],
    type(sympy.S.Zero): GATES["false"],
    type(sympy.S.One): GATES["true"],
}


@collector_paused()
def from_sympy(expressions: Any) -> Circuit:
    """Read a Boolean expression of sympy, or a mapping from output names to such expressions.

    The output of a lone expression is called out.
    """
    named = expressions if isinstance(expressions, Mapping) else {"out": expressions}
    roots = {
        str(name): (sympy.true if value else sympy.false) if isinstance(value, bool) else value
        for name, value in named.items()
    }
    parts = _operands_first(list(roots.values()))
    symbols = {part for part, _ in parts if isinstance(part, sympy.Symbol)}
    names = natural_order({symbol.name for symbol in symbols})
    if len(names) < len(symbols):
        raise InputError("two different symbols have the same name; rename one")
    builder = CircuitBuilder(names)
    inputs = dict(zip(names, builder.input_literals, strict=True))
    literals: dict[int, int] = {}
    for part, arguments in parts:
        if isinstance(part, sympy.Symbol):
            literals[id(part)] = inputs[part.name]
        else:
            operands = [literals[id(operand)] for operand in arguments]
            literals[id(part)] = _OPERATIONS[type(part)](builder, operands)
    return builder.finish({name: literals[id(root)] for name, root in roots.items()})


def _operands_first(roots: Sequence[Any]) -> list[tuple[Any, Sequence[Any]]]:
    """Every part once, with its operands, which sympy may sort anew whenever it is asked.

    Parts are told apart by identity, since hashing them would recurse.
    """
    parts: dict[int, tuple[Any, Sequence[Any]]] = {}
    pending: list[tuple[Any, Sequence[Any] | None]] = [(root, None) for root in roots]
    while pending:
        part, operands = pending.pop()
        if operands is not None or isinstance(part, sympy.Symbol):
            parts[id(part)] = part, operands or ()
        elif type(part) not in _OPERATIONS:
            raise InputError(
                f"{type(part).__name__} is not Boolean logic; "
                "use symbols with And, Or, Not, Xor, Implies, Equivalent, ITE, Eq and Ne"
            )
        elif id(part) not in parts:
            operands = part.args
            pending += [(part, operands), *((operand, None) for operand in operands)]
    return list(parts.values())


def to_sympy(logic: Circuit | Network) -> dict[str, Any]:
    """Give a mapping from each output's name to a Boolean expression of sympy."""
    circuit = logic.to_circuit() if isinstance(logic, Network) else logic
    plain = without_thresholds(circuit)
    _check_size(plain)
    values = [sympy.false, *map(sympy.Symbol, plain.inputs)]

    def value(literal: int) -> Any:
        return sympy.Not(values[literal >> 1]) if literal & 1 else values[literal >> 1]

    functions = {Kind.AND: sympy.And, Kind.OR: sympy.Or, Kind.XOR: sympy.Xor}
    for gate in plain.gates():
        values.append(functions[gate.kind](*map(value, gate.literals)))
    return dict(zip(plain.outputs, map(value, plain.output_literals.tolist()), strict=True))


def _check_size(circuit: Circuit) -> None:
    levels, terms = [0] * circuit.first_gate, [1] * circuit.first_gate
    for gate in circuit.gates():
        levels.append(1 + max((levels[literal >> 1] for literal in gate.literals), default=0))
        terms.append(1 + sum(terms[literal >> 1] for literal in gate.literals))
        if levels[-1] > _MOST_LEVELS or terms[-1] > _MOST_TERMS:
            raise InputError(
                f"sympy cannot hold logic of over {_MOST_LEVELS} levels or {_MOST_TERMS:,} terms; "
                "export it as BLIF or Verilog"
            )
