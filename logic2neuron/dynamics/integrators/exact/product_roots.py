"""Where a product of states exceeds its switch point, while none of them switches.

Each state is then goal + distance * v, where v = exp(-t/tau) falls from 1. A product of such
linear factors is log-concave, so it is above any level on one interval at most, and Newton's
method on its logarithm approaches that interval from either side without overshooting.
"""

from math import log

from logic2neuron.core.arrays import Floats
from logic2neuron.runtime.kernels import routine

_MOST_ITERATIONS = 100


@routine
def firing_interval(
    goals: Floats, distances: Floats, level: float, least: float
) -> tuple[float, float]:
    """The largest and smallest v in [least, 1] with the product above `level`; equal if none."""
    high, low = 1.0, least
    # No factor exceeds 1, so each must be above the level by itself.
    for factor in range(len(goals)):
        goal, distance = goals[factor], distances[factor]
        if distance > 0:
            low = max(low, (level - goal) / distance)
        elif distance < 0:
            high = min(high, (level - goal) / distance)
        elif goal <= level:
            return least, least
    if level > 0 and low < high:
        high = _approach(goals, distances, level, high, low)
    if level > 0 and low < high:
        low = _approach(goals, distances, level, low, high)
    return (high, low) if low < high else (least, least)


@routine
def _approach(goals: Floats, distances: Floats, level: float, v: float, end: float) -> float:
    """The first point from `v` towards `end` where the product reaches `level`, or else `end`."""
    for _ in range(_MOST_ITERATIONS):
        ratio, excess, slope = 1 / float(level), 0.0, 0.0
        for factor in range(len(goals)):
            value = goals[factor] + distances[factor] * v
            ratio *= value
            slope += distances[factor] / value
            if ratio < 1e-200:
                ratio, excess = 1.0, excess + log(ratio)
        if excess == 0 and ratio >= 1:
            break
        step = -(excess + log(ratio)) / slope
        if not 0 < step / (end - v) < 1:
            return end
        v += step
        if abs(step) <= 1e-9 * v:  # The error is now about the square of that.
            break
    return v
