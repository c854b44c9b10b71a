"""Interval arithmetic: bounds on what each operation of a model gives, from bounds on its operands.

A bound that cannot be given is infinite or NaN.
"""

from collections.abc import Callable
from functools import partial, reduce
from math import pi
from typing import NamedTuple

import numpy as np

from logic2neuron.core.arrays import Flags, Floats
from logic2neuron.models.system import NUMERIC, Step


class Bounds(NamedTuple):
    low: Floats
    high: Floats


def enclose(step: Step, *operands: Bounds) -> Bounds:
    if step.operation == "combine":
        adding, taking, (low, high) = step.matrix.maximum(0), step.matrix.minimum(0), operands[0]
        return Bounds(adding @ low + taking @ high, adding @ high + taking @ low)
    if special := _NOT_MONOTONE.get(step.operation):
        return special(*operands)
    return _at_corners(NUMERIC[step.operation], *operands)


def turns(a: Bounds, b: Bounds) -> Bounds:
    """Of how often `b` goes into `a`. Where that changes, mod(a, b) jumps."""
    return _widened(_at_corners(np.floor_divide, a, b), _holds_zero(b), -np.inf, np.inf)


def _quotient(a: Bounds, b: Bounds) -> Bounds:
    return _widened(_at_corners(np.divide, a, b), _holds_zero(b), -np.inf, np.inf)


def _at_corners(function: Callable[..., Floats], a: Bounds, b: Bounds | None = None) -> Bounds:
    """For a function that is monotone in each operand while the other stays fixed."""
    values = list(map(function, a)) if b is None else [function(x, y) for x in a for y in b]
    return Bounds(reduce(np.minimum, values), reduce(np.maximum, values))


def _holds_zero(x: Bounds) -> Flags:
    return np.asarray((x.low <= 0) & (x.high >= 0))


def _widened(x: Bounds, where: Flags, low: Floats | float, high: Floats | float) -> Bounds:
    return Bounds(
        np.where(where, np.minimum(x.low, low), x.low),
        np.where(where, np.maximum(x.high, high), x.high),
    )


def _abs(x: Bounds) -> Bounds:
    return _widened(_at_corners(np.abs, x), _holds_zero(x), 0, 0)


def _power(base: Bounds, exponent: Bounds) -> Bounds:
    at_zero = _at_corners(partial(np.power, 0.0), exponent)
    low = np.where((at_zero.high == np.inf) & (base.low < 0), -np.inf, at_zero.low)
    return _widened(_at_corners(np.power, base, exponent), _holds_zero(base), low, at_zero.high)


def _wave(function: np.ufunc, crest: float, x: Bounds) -> Bounds:
    bounds = _at_corners(function, x)
    for phase, extreme in (crest, 1), (crest + pi, -1):
        first, last = (np.floor((end - phase) / (2 * pi)) for end in x)
        bounds = _widened(bounds, first != last, extreme, extreme)
    return bounds


def _mod(a: Bounds, b: Bounds) -> Bounds:
    wraps = np.not_equal(*turns(a, b))
    return _widened(_at_corners(np.mod, a, b), wraps, np.minimum(b.low, 0), np.maximum(b.high, 0))


_NOT_MONOTONE: dict[str, Callable[..., Bounds]] = {
    "/": _quotient,
    "^": _power,
    "abs": _abs,
    "cos": partial(_wave, np.cos, 0),
    "sin": partial(_wave, np.sin, pi / 2),
    "mod": _mod,
}
