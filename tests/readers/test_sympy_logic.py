import itertools

import pytest
import sympy

from logic2neuron.core.errors import InputError
from logic2neuron.readers.formats import parse
from logic2neuron.readers.formulas.sympy_logic import from_sympy, to_sympy
from tests.readers.support import columns
from tests.support import random_circuit

a, b, c = sympy.symbols("a b c")


def substituted(expression, symbols):
    rows = itertools.product([sympy.false, sympy.true], repeat=len(symbols))
    values = (expression.xreplace(dict(zip(symbols, row, strict=True))) for row in rows)
    return "".join(str(int(bool(value))) for value in values)


@pytest.mark.parametrize(
    "expression",
    [a & ~b | c, (a ^ b) >> c, sympy.Equivalent(a, b, c), sympy.ITE(b, a, c), sympy.Nand(a, b, c)],
)
def test_from_sympy(expression):
    assert columns(from_sympy(expression)) == {"out": substituted(expression, [a, b, c])}


def test_equality_of_truth_values():
    assert columns(from_sympy(sympy.Or(c, sympy.Eq(a & b, sympy.true)))) == {"out": "01010111"}
    assert columns(from_sympy(sympy.Ne(a, b))) == {"out": "0110"}
    assert columns(from_sympy(sympy.Eq(a, 0) & sympy.Eq(b, 1))) == {"out": "0100"}


def test_named_outputs_and_constants():
    assert columns(from_sympy({"y": ~a, b: True})) == {"y": "10", "b": "11"}


@pytest.mark.parametrize("seed", range(8))
def test_to_sympy(seed):
    circuit = random_circuit(seed, inputs=4, gates=7)
    symbols = sympy.symbols(circuit.inputs)
    found = {name: substituted(value, symbols) for name, value in to_sympy(circuit).items()}
    assert found == columns(circuit)


def test_names_stay_symbols():
    assert to_sympy(parse("E & I")) == {"out": sympy.Symbol("E") & sympy.Symbol("I")}


@pytest.mark.parametrize("value", ["a & b", a + b, a > 1, sympy.Eq(a, 2), a & sympy.Dummy("a")])
def test_other_things_are_refused(value):
    with pytest.raises(InputError, match=r"not Boolean logic|the same name"):
        from_sympy(value)


def test_depth():
    expression = a
    for _ in range(5001):
        expression = sympy.Basic.__new__(sympy.Not, expression)
    assert columns(from_sympy(expression)) == {"out": "10"}
    with pytest.raises(InputError, match="sympy cannot hold"):
        to_sympy(parse("(a | (b & " * 2000 + "c" + "))" * 2000))
