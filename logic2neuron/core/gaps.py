"""The gap between a neuron's silent and firing sums, in exact arithmetic."""

from bisect import bisect_left
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from math import ceil, gcd, lcm

_MOST_GRID_POINTS = 1 << 20
MOST_SEARCHED_WEIGHTS = 28


@lru_cache(maxsize=1 << 12)
def exact(value: float) -> Fraction:
    """A weight means the decimal that it is written as, so that 0.1 + 0.7 reaches 0.8."""
    return Fraction(repr(float(value)))


@lru_cache(maxsize=1 << 16)
def on_grid(weights: tuple[float, ...], threshold: float) -> tuple[tuple[int, ...], int, Fraction]:
    """The same neuron with integer weights and threshold, and the size of their unit."""
    fractions = [exact(weight) for weight in weights]
    scale = lcm(*(fraction.denominator for fraction in fractions))
    scaled = [fraction.numerator * (scale // fraction.denominator) for fraction in fractions]
    common = gcd(*scaled) or 1
    unit = Fraction(common, scale)
    return tuple(weight // common for weight in scaled), ceil(exact(threshold) / unit), unit


@lru_cache(maxsize=1 << 16)
def gap(weights: tuple[float, ...], threshold: float) -> tuple[Fraction, Fraction]:
    """The largest silent sum and the smallest firing sum.

    Where there are too many sums to search, or none on one side, the neighbouring point of the
    weights' grid stands in. That narrows the gap, so a margin is never overstated.
    """
    integers, bound, unit = on_grid(weights, threshold)
    lowest = sum(weight for weight in integers if weight < 0)
    silent, firing = _nearest_sums([abs(weight) for weight in integers], bound - lowest)
    return (silent + lowest) * unit, (firing + lowest) * unit


def _nearest_sums(weights: Sequence[int], bound: int) -> tuple[int, int]:
    total = sum(weights)
    if not 0 < bound <= total:
        return (bound - 1, 0) if bound <= 0 else (total, bound)
    if total <= _MOST_GRID_POINTS:
        reachable = 1
        for weight in weights:
            reachable |= reachable << weight
        below, above = reachable & ((1 << bound) - 1), reachable >> bound
        return below.bit_length() - 1, bound + (above & -above).bit_length() - 1
    if len(weights) > MOST_SEARCHED_WEIGHTS:
        return bound - 1, bound
    silent, firing, others = 0, total, _subset_sums(weights[1::2])
    for part in _subset_sums(weights[::2]):
        place = bisect_left(others, bound - part)
        if place > 0:
            silent = max(silent, part + others[place - 1])
        if place < len(others):
            firing = min(firing, part + others[place])
    return silent, firing


def _subset_sums(weights: Sequence[int]) -> list[int]:
    sums = {0}
    for weight in weights:
        sums |= {partial + weight for partial in sums}
    return sorted(sums)
