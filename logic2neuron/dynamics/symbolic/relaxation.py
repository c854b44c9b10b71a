"""The equation that every neuron obeys while its f holds still. sympy solves it once for all."""

from functools import cache
from typing import Any

import sympy

from logic2neuron.core.gaps import exact

type Expression = Any  # sympy has no type information

TIME = sympy.Symbol("t", nonnegative=True)  # in units of the network's time constant
TAU = sympy.Symbol("tau", positive=True)
GOAL, START = sympy.symbols("g x0", real=True)
_METHOD = "nth_linear_constant_coeff_undetermined_coefficients"  # the quickest to load


def rational(value: float) -> Expression:
    return sympy.Rational(*exact(value).as_integer_ratio())


def equation(state: Expression, goal: Expression, tau: Expression) -> Expression:
    return sympy.Eq(tau * state.diff(TIME), goal - state, evaluate=False)


@cache
def constant_solution() -> Expression:
    """The state at TIME, from START at time 0, while f equals GOAL."""
    state = sympy.Function("x")(TIME)
    ode = equation(state, GOAL, TAU)
    general = sympy.dsolve(ode, state, hint=_METHOD, simplify=False).rhs
    (constant,) = general.free_symbols - ode.free_symbols
    # The general solution is linear in its constant.
    at_start = general.xreplace({TIME: 0})
    fitted = (START - at_start.xreplace({constant: 0})) / at_start.diff(constant)
    return sympy.expand(general.xreplace({constant: fitted}))


def limit(goal: Expression) -> Expression:
    """Where the solution ends while f equals `goal`."""
    return constant_solution().xreplace({TIME: sympy.oo}).xreplace({GOAL: goal})
