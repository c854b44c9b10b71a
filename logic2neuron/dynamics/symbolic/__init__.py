"""The step equations in sympy, solved in closed form for constant inputs.

Between two of its switches a neuron obeys a linear equation, which `dsolve` solves. With
z = exp(-t/T), where T is a common multiple of the time constants, every such piece is a
polynomial in z, and so is every drive. Its roots are the switches of the next neuron. As t runs
from 0 to infinity, z falls from 1 to 0.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache, cmp_to_key
from itertools import pairwise
from math import gcd, lcm
from typing import NamedTuple

import numpy as np
import sympy
from numpy.typing import ArrayLike

from logic2neuron.core.arrays import as_rows
from logic2neuron.core.errors import UndecidedError
from logic2neuron.core.gaps import exact, gap
from logic2neuron.core.network import Network, Neuron
from logic2neuron.dynamics.symbolic.relaxation import (
    GOAL,
    START,
    TAU,
    TIME as TIME,
    Expression,
    constant_solution,
    equation,
    rational,
)
from logic2neuron.dynamics.symbolic.roots import Z, compare, crossings, sign_between

DEFAULT_BUDGET = 10_000  # in terms of rational drives; a few seconds
_ALGEBRAIC_COST = 12
_LOOKUP_COST = 0.02
_HIGHEST_POWER = 12


class Piece(NamedTuple):
    """From z = `start` down to the next piece's start, a signal is `value` and tends to `goal`."""

    start: Expression
    goal: int
    value: Expression


type Solution = tuple[Piece, ...]


def signal_functions(network: Network) -> list[Expression]:
    """x0(t), x1(t), ... for `network.signals`. Users' names never enter an expression."""
    return [sympy.Function(f"x{index}")(TIME) for index in range(len(network.signals))]


def odes(network: Network) -> list[Expression]:
    """One equation for each neuron, over `signal_functions(network)`."""
    signals, equations = signal_functions(network), []
    for state, neuron in zip(signals[len(network.inputs) :], network.neurons, strict=True):
        drive = _drive(neuron, [signals[source] for source in neuron.sources])
        goal = sympy.Heaviside(drive - _switch_point(neuron, network.literal), 0)
        equations.append(equation(state, goal, rational(neuron.tau)))
    return equations


def closed_forms(network: Network, row: ArrayLike) -> dict[str, Expression]:
    """Each signal as a Piecewise function of TIME, from rest under one row of inputs."""
    solver, forms = Solver(network), {}
    for name, solution in zip(network.signals, solver.solve(row), strict=True):
        starts, values = zip(*solver.in_time(solution), strict=True)
        conditions = [sympy.Lt(TIME, end, evaluate=False) for end in starts[1:]]
        forms[name] = sympy.Piecewise(
            *zip(values, [*conditions, True], strict=True), evaluate=False
        )
    return forms


class Solver:
    """Solves rows of one network, each distinct subproblem once, until `budget` is spent."""

    def __init__(self, network: Network, budget: float = DEFAULT_BUDGET) -> None:
        network.require_feed_forward("a closed form")
        self._network = network
        self._budget = budget
        self._known: dict[tuple[object, ...], Solution] = {}
        taus = [exact(tau) for tau in set(network.taus.tolist())] or [Fraction(1)]
        self._period = sympy.Rational(
            lcm(*(tau.numerator for tau in taus)), gcd(*(tau.denominator for tau in taus))
        )
        if self._period > _HIGHEST_POWER * min(taus):
            raise UndecidedError("the time constants have no small common multiple")

    def solve(self, row: ArrayLike) -> list[Solution]:
        """The solution of every signal."""
        network = self._network
        self._spend(_LOOKUP_COST * (len(network.sources) + len(network.names)))
        bits = as_rows(np.asarray(row)[None], len(network.inputs))[0].tolist()
        solutions: list[Solution] = [(Piece(sympy.S.One, bit, sympy.S(bit)),) for bit in bits]
        for neuron in network.neurons:
            sources = tuple(solutions[source] for source in neuron.sources)
            key = (*neuron[2:], sources)
            if key not in self._known:
                self._known[key] = self._solve_neuron(neuron, sources)
            solutions.append(self._known[key])
        return solutions

    def limits(self, row: ArrayLike) -> list[Expression]:
        """Each output as t goes to infinity, where z is 0."""
        solutions = self.solve(row)
        return [solutions[s][-1].value.subs(Z, 0) for s in self._network.output_signals.tolist()]

    def in_time(self, solution: Solution) -> list[tuple[Expression, Expression]]:
        """For each piece, the time at which it starts and its value as a function of TIME."""
        decay = {Z: sympy.exp(-TIME / self._period)}
        return [
            (self._period * sympy.log(1 / piece.start), piece.value.xreplace(decay))
            for piece in solution
        ]

    def _solve_neuron(self, neuron: Neuron, sources: Sequence[Solution]) -> Solution:
        point = _switch_point(neuron, self._network.literal)
        power = self._period / rational(neuron.tau)
        pieces: list[Piece] = []
        for start, end, values in self._spans(sources):
            drive = _drive(neuron, values)
            for high, low in pairwise([start, *crossings(drive, point, start, end), end]):
                goal = int(sign_between(drive - point, high, low) > 0)
                if not pieces:
                    pieces.append(_piece(high, goal, rational(neuron.initial), power))
                elif goal != pieces[-1].goal:
                    pieces.append(_piece(high, goal, pieces[-1].value.xreplace({Z: high}), power))
        return tuple(pieces)

    def _spans(
        self, sources: Sequence[Solution]
    ) -> Iterator[tuple[Expression, Expression, list[Expression]]]:
        """The stretches of z on which no source switches, with the sources' values there."""
        later = [(piece, place) for place, source in enumerate(sources) for piece in source[1:]]
        plain = all(piece.start.is_Rational for piece, _ in later)
        self._spend((len(later) + 1) * (len(sources) + 2) * (1 if plain else _ALGEBRAIC_COST))
        falling = cmp_to_key(compare)
        later.sort(key=lambda entry: falling(entry[0].start), reverse=True)
        start, values = sympy.S.One, [source[0].value for source in sources]
        for piece, place in later:
            if compare(piece.start, start):
                yield start, piece.start, list(values)
            start, values[place] = piece.start, piece.value
        yield start, sympy.S.Zero, values

    def _spend(self, cost: float) -> None:
        self._budget -= cost
        if self._budget < 0:
            raise UndecidedError("the closed forms grow too large")


def _switch_point(neuron: Neuron, literal: bool) -> Expression:
    if literal:
        return rational(neuron.threshold) - 1
    if neuron.product:
        return sympy.S.Half
    silent, firing = gap(tuple(neuron.weights), neuron.threshold)
    return sympy.Rational(*((silent + firing) / 2).as_integer_ratio())


def _drive(neuron: Neuron, values: Sequence[Expression]) -> Expression:
    if neuron.product:
        return sympy.Mul(*values)
    return sympy.Add(*(rational(w) * x for w, x in zip(neuron.weights, values, strict=True)))


def _piece(start: Expression, goal: int, level: Expression, power: Expression) -> Piece:
    """The solution that tends to `goal` and passes through `level` at z = `start`."""
    general = _solution_in_z(power).xreplace({GOAL: goal})
    steady, decay = general.xreplace({Z: 0}), Z**power
    size = general.coeff(decay).xreplace({START: level}) / start**power
    return Piece(start, goal, steady + sympy.expand(size) * decay)


@cache
def _solution_in_z(power: Expression) -> Expression:
    """With time in units of T."""
    return constant_solution().xreplace({TIME: -sympy.log(Z), TAU: 1 / power})
