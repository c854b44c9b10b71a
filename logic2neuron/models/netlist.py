"""A System in SPICE, through sympy: each state is the voltage on a capacitor that a source feeds.

sympy sees only names that are made here. Functions are opaque to it, because it would split
exp(a * x + b) into two factors that overflow where the whole does not.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import sympy
from sympy.printing.str import StrPrinter

from logic2neuron.core.errors import InputError
from logic2neuron.export.spice import text
from logic2neuron.models.stretches import landmarks
from logic2neuron.models.system import JUMPS, Objects, System

_MOST_TERMS = 2_000_000
_LARGEST_PRODUCT = 8  # A higher power is not written out as a product.
_NEAR_ZERO, _TINY = 1e-6, 1e-30
_USUAL, _SMOOTH = "reltol=1e-5", "reltol=1e-8 trtol=1"
_SMALL_STATE = 0.01
_NOW = "now"  # Xyce searches for a breakpoint in each comparison of `time`, at every evaluation.

_above, _at_least, _abs, _exp, _floor, _tanh, _pow, _sqrt = map(
    sympy.Function, ("above", "at_least", "abs", "exp", "floor", "tanh", "pow", "sqrt")
)


def _exprel(x: Any) -> Any:
    moved = x + 2 * _NEAR_ZERO * _above(_NEAR_ZERO - _abs(x))
    return (_exp(moved) - 1) / moved


def _root(x: Any) -> Any:
    """ngspice probes just below a state of 0. A root of anything lower still fails."""
    return _sqrt(_abs(x) * (2 * _above(x + _NEAR_ZERO) - 1))


def _power(base: Any, exponent: Any) -> Any:
    if not exponent.is_Number:
        return _pow(base, exponent)
    if not float(exponent).is_integer():
        # ngspice's pow drops the base's sign, and fails where its slope is infinite.
        return _pow(_root(base) + _TINY, 2 * exponent)
    if abs(exponent) <= _LARGEST_PRODUCT:
        return base ** int(exponent)
    # Simulators disagree on the power of a negative number.
    odd = int(exponent) % 2
    return _pow(_abs(base), exponent - odd) * base**odd


_SYMBOLIC: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "^": _power,
    "-x": operator.neg,
    ">": lambda a, b: _above(a - b),
    ">=": lambda a, b: _at_least(a - b),
    "<": lambda a, b: _above(b - a),
    "<=": lambda a, b: _at_least(b - a),
    "exprel": _exprel,
    "log": sympy.Function("ln"),
    "mod": lambda a, b: a - b * _floor(a / b),
    "sigmoid": lambda x: 0.5 + 0.5 * _tanh(0.5 * x),
    "sqrt": _root,
}


class _Printer(StrPrinter):  # type: ignore[misc]
    def _print_Float(self, number: Any) -> str:
        return text.number(float(number))

    def _print_NaN(self, _: Any) -> str:
        raise InputError("an equation divides by zero")

    _print_ComplexInfinity = _print_NaN

    def _print_Pow(self, power: Any, rational: bool = False) -> str:
        product = "*".join([f"({self._print(power.base)})"] * abs(int(power.exp)))
        return f"({product})" if power.exp > 0 else f"(1/({product}))"

    def _print_Function(self, call: Any) -> str:
        name, arguments = call.func.__name__, ",".join(map(self._print, call.args))
        sign = {"above": ">", "at_least": ">="}.get(name)
        return f"(({arguments}){sign}0)" if sign else f"{name}({arguments})"


def state_lines(
    system: System, nodes: Sequence[str], seconds: float, drives: Sequence[str] = ()
) -> list[str]:
    """A source, a capacitor and a starting value at each of `nodes`, one volt to a state's unit.

    `seconds` is the model's unit of time, and `drives` are the nodes that its drive reads.
    """
    _check_size(system, len(drives))
    printer = _Printer({"order": "none"})
    lines = [f"B{_NOW} {_NOW} 0 V={{time}}"] * system.reads_time
    try:
        rates = [printer.doprint(rate) for rate in _rates(system, nodes, seconds, drives)]
    except RecursionError:
        raise InputError("the model's definitions are nested too deeply for a netlist") from None
    for node, rate, start in zip(nodes, rates, system.initial.tolist(), strict=True):
        lines.append(f"B{node} 0 {node} I={{{rate}}}")
        lines.append(f"C{node} {node} 0 {text.number(seconds)}")
        lines.append(f".ic V({node})={text.number(start)}")
    return lines


def analysis_lines(dialect: str, step: float, stop: float, tolerance: str = _USUAL) -> list[str]:
    """`tolerance` is for ngspice."""
    options = {"ngspice": tolerance, "xyce": f"timeint {_USUAL}"}.get(dialect, _USUAL)
    return [f".options {options}", text.transient(dialect, step, stop)]


def tolerance_for(system: System, seconds: float) -> str:
    """As tight as ngspice can bear. No step is short enough for a jump from a state of 0."""
    if any(step.operation in JUMPS for step in system.steps):
        return f"{_USUAL} chgtol={text.number(_SMALL_STATE * seconds)}"
    return _SMOOTH


def breakpoint_lines(system: System, seconds: float, stop: float) -> list[str]:
    """A source that does nothing, but whose corners the simulator must visit."""
    times = dict.fromkeys(f"{time:.15g}" for time in landmarks(system, stop) * seconds)
    corners = [f"{time} 0" for time in times if float(time)]
    return [text.wrapped(["Vbreaks breaks 0 PWL(0 0", *corners]) + ")"] * bool(corners)


def _number(value: float) -> Any:
    return sympy.Integer(int(value)) if value in (-1, 0, 1) else sympy.Float(value)


def _rates(system: System, nodes: Sequence[str], seconds: float, drives: Sequence[str]) -> Objects:
    def voltages(names: Sequence[str]) -> Objects:
        return np.array([sympy.Symbol(f"V({name})") for name in names], object)

    def function(operation: str) -> Callable[..., Objects]:
        meaning = _SYMBOLIC.get(operation) or sympy.Function(operation)
        return lambda *operands: np.frompyfunc(meaning, len(operands), 1)(*operands)

    def total(weights: Sequence[float], terms: Objects) -> Any:
        return sympy.Add(*map(operator.mul, map(_number, weights), terms))

    time = voltages([_NOW]) / _number(seconds)
    return system.interpret(time, voltages(drives), voltages(nodes), _number, function, total)


def _check_size(system: System, drives: int) -> None:
    """Definitions are written out wherever they are used, which can double the text each time."""
    repeats = {"^": _LARGEST_PRODUCT, "exprel": 4, "mod": 2, "sqrt": 2}
    terms = system.interpret(
        np.ones(1, object),
        np.ones(drives, object),
        np.ones(len(system.initial), object),
        lambda _: 1,
        lambda operation: lambda *operands: repeats.get(operation, 1) * sum(operands),
        lambda _, counts: max(1, sum(counts)),
    )
    if terms.sum() > _MOST_TERMS:
        raise InputError(f"written out, the equations have over {_MOST_TERMS:,} terms")
