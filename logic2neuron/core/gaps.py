"""The gap between a neuron's silent and firing sums, in exact arithmetic."""

from bisect import bisect_left
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from math import ceil, gcd, lcm

import numpy as np

from logic2neuron.core.arrays import Ints

_MOST_GRID_POINTS = 1 << 20
MOST_SEARCHED_WEIGHTS = 28
_HALF = MOST_SEARCHED_WEIGHTS // 2
_PRECISION = 60 - _HALF  # bits of a rounded sum
_FAR = 1 << 62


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
    parts, others = _contending_sums(weights, bound)
    silent, firing = 0, total
    for part in parts:
        place = bisect_left(others, bound - part)
        if place > 0:
            silent = max(silent, part + others[place - 1])
        if place < len(others):
            firing = min(firing, part + others[place])
    return silent, firing


def _contending_sums(weights: Sequence[int], bound: int) -> list[list[int]]:
    """For each half of the weights, the sorted sums that may be part of one nearest to `bound`.

    They are picked from rounded sums in machine integers, whose lowest bits name their terms.
    """
    halves, size = (weights[::2], weights[1::2]), sum(weights).bit_length()
    left, right = (
        np.sort(
            _subset_sums(
                [w << _PRECISION >> size << _HALF | 1 << k for k, w in enumerate(half)], np.int64
            )
        )
        for half in halves
    )
    target, error = bound << _PRECISION >> size << _HALF, len(weights) + 1 << _HALF
    left = _contenders(left, right, target, error)
    right = _contenders(right, left, target, error)
    return [
        _exact_sums(half, rounded & (1 << _HALF) - 1)
        for half, rounded in zip(halves, (left, right), strict=True)
    ]


def _contenders(ours: Ints, theirs: Ints, target: int, error: int) -> Ints:
    """Those of `ours` that, with one of `theirs`, may come nearest to `target` on either side."""
    padded = np.concatenate([[-_FAR], theirs, [_FAR]])
    places = padded.searchsorted(target - ours)
    distances = target - ours - padded[places - 1], ours + padded[places] - target
    # Only a sum that misses the target by more than the error is surely on its own side.
    below, above = (d <= d.min(initial=_FAR, where=d > error) + 2 * error for d in distances)
    return ours.compress(below | above)


def _exact_sums(weights: Sequence[int], subsets: Ints) -> list[int]:
    middle = len(weights) // 2
    low, high = _subset_sums(weights[:middle], object), _subset_sums(weights[middle:], object)
    return sorted(set(low[subsets & (1 << middle) - 1] + high[subsets >> middle]))


def _subset_sums(weights: Sequence[int], kind: type) -> Ints:
    """Bit k of a sum's place says whether it holds weight k."""
    sums: Ints = np.zeros(1 << len(weights), kind)
    for k, weight in enumerate(weights):
        sums[1 << k : 2 << k] = sums[: 1 << k] + weight
    return sums
