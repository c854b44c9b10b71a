"""Where one kind of neuron ends, given bounds on its sources.

Once the drive stays within DRIFT of its Boolean value, f lies between two constants. The state
then lies between the solutions for those constants, and so it ends between their limits.
"""

from bisect import bisect_left
from collections import Counter
from fractions import Fraction
from functools import lru_cache
from math import gcd, lcm
from typing import NamedTuple

import sympy

from logic2neuron.core.gaps import exact
from logic2neuron.dynamics.symbolic.relaxation import Expression, limit
from logic2neuron.runtime import jobs

DRIFT = sympy.Symbol("h", nonnegative=True)
GAIN = sympy.Symbol("k", positive=True)
_MOST_SUMS = 1 << 18


class Kind(NamedTuple):
    """What the equations of like neurons share. Their time constants and starts may differ."""

    weights: tuple[float, ...]  # in falling order
    threshold: float
    product: bool
    switch_point: Expression


class Lemma(NamedTuple):
    """With its sources at 0 or 1, a neuron's z is at most `below` or at least `above`."""

    kind: Kind
    below: Expression  # where its rule is false
    above: Expression  # where its rule is true
    low: Expression  # where the rule is false, the neuron ends at or under this
    high: Expression  # and otherwise at or over this


def derive(kind: Kind, activation: str) -> Lemma:
    """A sigmoid's bounds are expressions in GAIN and DRIFT, and a step's are numbers."""
    silent, firing = (0, 1) if kind.product else _nearest_drives(kind)
    below, above = silent - kind.switch_point, firing - kind.switch_point
    if activation == "step":
        # The sources' errors die away, so at last the drift is within half of any room.
        goals = [sympy.Heaviside(z - z / 2, 0) for z in (below, above)]
    else:
        goals = [sigmoid(GAIN * z) for z in (below + DRIFT, above - DRIFT)]
    return Lemma(kind, below, above, *map(limit, goals))


def sigmoid(z: Expression) -> Expression:
    return 1 / (1 + sympy.exp(-z))


@lru_cache(maxsize=1 << 12)
def whole_numbers(kind: Kind) -> tuple[dict[float, int], int, Fraction]:
    """Each weight and the threshold as multiples of one unit, and that unit."""
    weights = {weight: exact(weight) for weight in kind.weights}
    unit = Fraction(
        gcd(*(weight.numerator for weight in weights.values())) or 1,
        lcm(*(weight.denominator for weight in weights.values())),
    )
    multiples = {weight: int(value / unit) for weight, value in weights.items()}
    return multiples, -(-exact(kind.threshold) // unit), unit


def _nearest_drives(kind: Kind) -> tuple[Expression, Expression]:
    """Bounds on the sums under the threshold and on the others. `core.gaps` is not trusted."""
    multiples, bound, unit = whole_numbers(kind)
    halves, silent, firing = [{0}, {0}], list[int](), list[int]()
    for weight, count in Counter(kind.weights).items():
        jobs.current().check()
        sums = min(halves, key=len)
        if len(sums) * (count + 1) > _MOST_SUMS:  # Every sum is still a multiple of the unit.
            return sympy.S((bound - 1) * unit), sympy.S(bound * unit)
        sums |= {total + times * multiples[weight] for total in sums for times in range(count + 1)}
    others = sorted(halves[1])
    for part in halves[0]:
        place = bisect_left(others, bound - part)
        silent += [part + other for other in others[max(0, place - 1) : place]]
        firing += [part + other for other in others[place : place + 1]]
    return sympy.S(max(silent, default=bound - 1) * unit), sympy.S(
        min(firing, default=bound) * unit
    )
