"""Exact roots and signs of drives, which are polynomials in Z over real algebraic numbers.

Sympy can take minutes over nested radicals, so every step checks the size of its work first.
"""

from functools import cmp_to_key, lru_cache

import sympy

from logic2neuron.core.errors import UndecidedError
from logic2neuron.dynamics.symbolic.relaxation import Expression

Z = sympy.Dummy("z", positive=True)
_DIGITS = 30
_WORKING_DIGITS = 400
_MOST_BITS = 500
_MOST_OPERATIONS = 120
_MOST_DEGREE = 12
_MOST_FIELD_DEGREE = 12
_TOO_ALGEBRAIC = "the switching times are algebraic numbers with no short closed form"


def compare(left: Expression, right: Expression) -> int:
    """The sign of left - right."""
    return _sign(left - right)


def sign_between(polynomial: Expression, high: Expression, low: Expression) -> int:
    """The sign of a polynomial that has no root strictly between `low` and `high`."""
    return _sign(polynomial.xreplace({Z: (high + low) / 2}))


def crossings(
    drive: Expression, point: Expression, high: Expression, low: Expression
) -> list[Expression]:
    """Where `drive` equals `point` strictly between `high` and `low`, in falling order."""
    if not drive.has(Z) or _stays_clear(drive, point, high, low):
        return []
    inside = {r for r in _roots(drive, point) if compare(r, low) > 0 and compare(high, r) > 0}
    if any(sympy.count_ops(root) > _MOST_OPERATIONS for root in inside):
        raise UndecidedError(_TOO_ALGEBRAIC)
    return sorted(inside, key=cmp_to_key(compare), reverse=True)


def _stays_clear(drive: Expression, point: Expression, high: Expression, low: Expression) -> bool:
    """A product of states lies between the products of their extremes, as each is monotone."""
    factors = sympy.Mul.make_args(drive)
    if not all(_is_monotone_state(factor) for factor in factors) or drive.is_Add:
        return False
    ends = [[factor.xreplace({Z: end}) for end in (low, high)] for factor in factors]
    least, most = zip(*(sorted(pair, key=cmp_to_key(compare)) for pair in ends), strict=True)
    if any(_sign(value) < 0 for value in least):
        return False
    return compare(sympy.Mul(*most), point) <= 0 or compare(sympy.Mul(*least), point) >= 0


def _is_monotone_state(factor: Expression) -> bool:
    base, _ = factor.as_base_exp()
    return not base.has(Z) or len(_coefficients(base).keys() - {0}) == 1


def _coefficients(polynomial: Expression) -> dict[int, Expression]:
    """By power of Z. Poly would look for a domain among the radicals, which is slow."""
    found: dict[int, Expression] = {}
    for term in sympy.Add.make_args(sympy.expand(polynomial)):
        coefficient, power = term.as_coeff_exponent(Z)
        found[int(power)] = found.get(int(power), 0) + coefficient
    return found


def _roots(drive: Expression, point: Expression) -> list[Expression]:
    base, exponent = drive.as_base_exp()
    if exponent > 1:  # Equal states multiplied, which are never negative.
        drive, point = base, sympy.root(point, exponent)
    if sympy.count_ops(drive) > _MOST_OPERATIONS:
        raise UndecidedError(_TOO_ALGEBRAIC)
    terms = {power: c for power, c in _coefficients(drive - point).items() if _sign(c)}
    degree = max(terms, default=0)
    c, b, a = (terms.get(power, sympy.S.Zero) for power in range(3))
    if degree < 2:
        return [sympy.expand(-c / b)] if degree else []
    if degree == 2:
        discriminant = sympy.expand(b * b - 4 * a * c)
        sides = {-1: (), 0: (0,), 1: (-1, 1)}[_sign(discriminant)]
        return [sympy.expand((-b + side * sympy.sqrt(discriminant)) / (2 * a)) for side in sides]
    if degree > _MOST_DEGREE or not all(term.is_Rational for term in terms.values()):
        raise UndecidedError(_TOO_ALGEBRAIC)
    variable = sympy.Symbol("z")
    return list(sympy.Poly.from_dict({(p,): c for p, c in terms.items()}, variable).real_roots())


@lru_cache(maxsize=1 << 14)
def _sign(number: Expression) -> int:
    if number.is_Rational:
        return int(number.p > 0) - int(number.p < 0)
    # Large terms could cancel by more digits than are worked out.
    if sum(abs(term.p).bit_length() for term in number.atoms(sympy.Rational)) > _MOST_BITS:
        raise UndecidedError(_TOO_ALGEBRAIC)
    # CRootOf refines its interval slowly; its own Newton iteration is checked against it.
    roots = {root: _approximate(root) for root in number.atoms(sympy.CRootOf)}
    value = number.xreplace(roots).evalf(_DIGITS, maxn=_WORKING_DIGITS)
    if value.is_Float and abs(value) > 10.0**-_DIGITS:
        return 1 if value > 0 else -1
    if _is_zero(number):
        return 0
    raise UndecidedError(_TOO_ALGEBRAIC)


@lru_cache(maxsize=1 << 10)
def _approximate(root: Expression) -> Expression:
    return root.eval_approx(_WORKING_DIGITS)


def _is_zero(number: Expression) -> bool:
    """Digits cannot show that a number is zero; its minimal polynomial can."""
    if sympy.count_ops(number) > _MOST_OPERATIONS:
        return False
    if sympy.expand(number) == 0:
        return True
    indices: dict[Expression, int] = {r: r.poly.degree() for r in number.atoms(sympy.CRootOf)}
    for power in number.atoms(sympy.Pow):
        indices[power.base] = sympy.ilcm(indices.get(power.base, 1), power.exp.q)
    if sympy.prod(indices.values()) > _MOST_FIELD_DEGREE:
        return False
    return bool(sympy.minimal_polynomial(number, sympy.Dummy()).is_Symbol)
