"""One step of one neuron, for a block of rows.

Over a step, x follows exactly from the course of f. Where f and its slope are known at both ends,
the cubic through them gives order 4 for one evaluation. A step activation instead locates its
switch on the line between the two drives, for order 2.
"""

from math import exp, log

import numpy as np

from logic2neuron.runtime.kernels import inlined, routine
from logic2neuron.runtime.lanes import (
    Lanes,
    Table,
    anywhere,
    filled,
    greater,
    lesser,
    two_to_the,
    where,
)

# With d = f - x, a step adds to x these multiples of d, of the change in f, and of f's two slopes.
_OF_DISTANCE, _OF_CHANGE, _OF_OLD_SLOPE, _OF_NEW_SLOPE, _MOST_BEND, _DECAY, COEFFICIENTS = range(7)
_BITS_OF_DECAY = -1 / log(2)  # exp(-x) is two to the x times this
type Point = tuple[Lanes, Lanes]  # a value and its slope
type Phase = tuple[Lanes, Lanes, Lanes]  # x, f, and df/dt for a sigmoid or the drive for a step


@routine
def set_coefficients(coefficients: Table, taus: Table, step: float) -> None:
    """Fill an array of neurons x COEFFICIENTS."""
    m0, m1, m2, m3, known = 0.0, 0.0, 0.0, 0.0, -1.0
    for neuron in range(len(taus)):
        if taus[neuron] != known:
            known = taus[neuron]
            m0, m1, m2, m3 = _moments(step / known)
        row = coefficients[neuron]
        row[_OF_DISTANCE], row[_OF_CHANGE], row[_MOST_BEND] = m0, 3 * m2 - 2 * m3, m0 / 4
        row[_OF_OLD_SLOPE], row[_OF_NEW_SLOPE] = step * (m1 - 2 * m2 + m3), step * (m3 - m2)
        row[_DECAY] = step / known * _BITS_OF_DECAY


@routine
def _moments(a: float) -> tuple[float, float, float, float]:
    """The integrals of s^k * a * exp(a * (s - 1)) over s from 0 to 1, for k from 0 to 3."""
    if a > 0.5:
        m0 = 1 - exp(-a)
        m1 = 1 - m0 / a
        m2 = 1 - 2 * m1 / a
        return m0, m1, m2, 1 - 3 * m2 / a
    # That recurrence cancels for small a, where it is stable backwards from a series.
    m3, term = 0.0, a / 4
    for power in range(5, 20):
        m3 += term
        term *= -a / power
    m2 = a * (1 - m3) / 3
    m1 = a * (1 - m2) / 2
    return a * (1 - m1), m1, m2, m3


@inlined
def relaxed(coefficients: Table, state: Lanes, goal: Lanes) -> Lanes:
    """x after a step over which f stays at `goal`."""
    share: np.floating = coefficients[_OF_DISTANCE]
    return state + (goal - state) * share


@inlined
def sigmoid_slope(goal: Lanes, logit_slope: Lanes) -> Lanes:
    return (goal - goal * goal) * logit_slope


@inlined
def stepped(coefficients: Table, sigmoid: bool, before: Phase, drive: Point) -> Phase:
    """A step that ends with `drive`: the excess over the switch point, times any gain."""
    state, goal, memo = before
    state = relaxed(coefficients, state, goal)
    if sigmoid:
        new_goal = 1.0 / (1.0 + two_to_the(drive[0] * _BITS_OF_DECAY))
        slope = sigmoid_slope(new_goal, drive[1])
        bend = memo * coefficients[_OF_OLD_SLOPE] + slope * coefficients[_OF_NEW_SLOPE]
        # A sigmoid far steeper than the step would throw the cubic out of [0, 1].
        bend = lesser(greater(bend, -coefficients[_MOST_BEND]), coefficients[_MOST_BEND])
        return state + ((new_goal - goal) * coefficients[_OF_CHANGE] + bend), new_goal, slope
    firing = drive[0] > 0.0
    crossed = firing ^ (memo > 0.0)
    if anywhere(crossed):
        since = where(crossed, drive[0] / (drive[0] - memo), 0.0)
        risen = 1.0 - two_to_the(since * coefficients[_DECAY])
        state += where(firing, risen, 0.0 - risen)
    return state, where(firing, filled(coefficients, 1.0), 0.0), drive[0]
