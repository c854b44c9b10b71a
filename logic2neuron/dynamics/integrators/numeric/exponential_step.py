"""One step of the numeric integrator, for a block of rows.

Over a step, x follows exactly from the course of f. Neurons are taken in topological order, so f
and its slope are known at both ends of the step, and the cubic through them gives order 4 for
one evaluation. A step activation instead locates its switch on the line between the two drives,
for order 2. Across a loop, a source that is still to be stepped is extrapolated, for order 2.
"""

from math import exp, log
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from logic2neuron.core.arrays import Flags, Floats
from logic2neuron.runtime.kernels import inlined, routine
from logic2neuron.runtime.lanes import (
    Lanes,
    Table,
    anywhere,
    filled,
    greater,
    lesser,
    load,
    magnitude,
    store,
    two_to_the,
    where,
)

# With d = f - x, a step adds to x these multiples of d, of the change in f, and of f's two slopes.
_OF_DISTANCE, _OF_CHANGE, _OF_OLD_SLOPE, _OF_NEW_SLOPE, _MOST_BEND, COEFFICIENTS = range(6)
_BITS_OF_DECAY = -1 / log(2)  # exp(-x) is two to the x times this


class Equations(NamedTuple):
    """A network as the kernel reads it. Unsigned indices spare it the test for negative ones."""

    width: int
    sigmoid: bool
    rest: float  # a neuron with |f - x| under this in every lane is not moving
    order: NDArray[np.uint32]
    starts: NDArray[np.uint32]
    sources: NDArray[np.uint32]
    products: Flags
    weights: Table
    switch_points: Table
    gains: Table
    rates: Table  # 1 / tau
    taus: Table
    initial: Table


class Motion(NamedTuple):
    """The state of a block, with a row for each signal."""

    states: Table
    slopes: Table  # dx/dt, from which f = x + tau dx/dt follows
    memos: Table  # df/dt for a sigmoid, and drive - switch_point for a step
    moving: Flags
    coefficients: Table  # neurons x COEFFICIENTS
    length: Floats  # one number: the step that the coefficients are for


@routine
def set_step(equations: Equations, motion: Motion, step: float) -> None:
    if abs(motion.length[0] - step) <= 1e-9 * step:
        return
    motion.length[0], known = step, -1.0
    m0 = m1 = m2 = m3 = 0.0
    for neuron in range(len(equations.taus)):
        if equations.taus[neuron] != known:
            known = equations.taus[neuron]
            m0, m1, m2, m3 = _moments(step / known)
        row = motion.coefficients[neuron]
        row[_OF_DISTANCE], row[_OF_CHANGE], row[_MOST_BEND] = m0, 3 * m2 - 2 * m3, m0 / 4
        row[_OF_OLD_SLOPE], row[_OF_NEW_SLOPE] = step * (m1 - 2 * m2 + m3), step * (m3 - m2)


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


@routine
def advance(equations: Equations, motion: Motion, afresh: bool) -> bool:
    """Take one step, and tell whether any neuron still moves.

    With `afresh`, no time passes: every f is evaluated anew, as it must be when inputs change.
    """
    moving, step, any_moving = motion.moving, 0.0 if afresh else motion.length[0], False
    for neuron in equations.order:
        signal = np.uint64(equations.width + neuron)
        if afresh or _is_driven(equations, moving, neuron):
            goal, correction, share = _respond(equations, motion, neuron, step)
            state, distance = _position(equations, motion, neuron)
            correction += (goal - (state + distance)) * share
        elif moving[signal]:
            state, distance = _position(equations, motion, neuron)
            goal, correction = state + distance, filled(motion.states, -0.0)
        else:
            continue
        if not afresh:
            state += distance * motion.coefficients[neuron, _OF_DISTANCE] + correction
        store(motion.states, signal, state)
        store(motion.slopes, signal, (goal - state) * equations.rates[neuron])
        moving[signal] = moves = anywhere(magnitude(goal - state) > equations.rest)
        any_moving |= moves
    return any_moving


@inlined
def _is_driven(equations: Equations, moving: Flags, neuron: int) -> bool:
    synapse, stop = _synapses(equations, neuron)
    while synapse != stop and not moving[equations.sources[synapse]]:
        synapse += np.uint64(1)
    return bool(synapse != stop)


@inlined
def _synapses(equations: Equations, neuron: int) -> tuple[np.uint64, np.uint64]:
    return np.uint64(equations.starts[neuron]), np.uint64(equations.starts[neuron + np.uint32(1)])


@inlined
def _position(equations: Equations, motion: Motion, neuron: int) -> tuple[Lanes, Lanes]:
    """x and f - x before the step."""
    signal = equations.width + neuron
    return load(motion.states, signal), load(motion.slopes, signal) * equations.taus[neuron]


@inlined
def _respond(
    equations: Equations, motion: Motion, neuron: int, step: float
) -> tuple[Lanes, Lanes, np.floating]:
    """f at the end of the step, what its course adds to x, and the share of its change to add."""
    signal, coefficients = equations.width + neuron, motion.coefficients
    drive, drive_slope = _drive(equations, motion, neuron, step)
    one = filled(motion.memos, 1.0)
    if equations.sigmoid:
        gain = equations.gains[neuron]
        goal = one / (1.0 + two_to_the(drive * (gain * _BITS_OF_DECAY)))
        goal_slope = (goal - goal * goal) * (drive_slope * gain)
        bend = load(motion.memos, signal) * coefficients[neuron, _OF_OLD_SLOPE]
        bend += goal_slope * coefficients[neuron, _OF_NEW_SLOPE]
        store(motion.memos, signal, goal_slope)
        # A sigmoid far steeper than the step would throw the cubic out of [0, 1].
        most = coefficients[neuron, _MOST_BEND]
        return goal, lesser(greater(bend, -most), most), coefficients[neuron, _OF_CHANGE]
    memo = load(motion.memos, signal)
    store(motion.memos, signal, drive)
    crossed, correction = (drive > 0.0) ^ (memo > 0.0), filled(motion.memos, 0.0)
    if anywhere(crossed):
        decay = step * equations.rates[neuron] * _BITS_OF_DECAY
        risen = 1.0 - two_to_the(drive / (drive - memo) * decay)
        correction = where(crossed, where(drive > 0.0, risen, 0.0 - risen), 0.0)
    return where(drive > 0.0, one, 0.0), correction, np.float32(0)


@inlined
def _drive(equations: Equations, motion: Motion, neuron: int, step: float) -> tuple[Lanes, Lanes]:
    """drive - switch_point at the end of the step, and its slope."""
    product, signal = equations.products[neuron], equations.width + neuron
    drive, drive_slope = filled(motion.states, 1.0 if product else 0.0), filled(motion.states, 0.0)
    synapse, stop = _synapses(equations, neuron)
    while synapse != stop:
        source, weight = equations.sources[synapse], equations.weights[synapse]
        value, slope = load(motion.states, source), load(motion.slopes, source)
        if source >= signal:
            value += slope * step
        if product:
            drive_slope = (drive_slope * value + drive * slope) * weight
            drive *= value * weight
        else:
            drive_slope += slope * weight
            drive += value * weight
        synapse += np.uint64(1)
    return drive - equations.switch_points[neuron], drive_slope


@inlined
def side(equations: Equations, motion: Motion, signal: int) -> Lanes:
    """A quantity that changes sign when a neuron's drive passes its switch point."""
    if not equations.sigmoid:
        return load(motion.memos, signal)
    tau = equations.taus[signal - equations.width]
    return load(motion.states, signal) + load(motion.slopes, signal) * tau - 0.5
