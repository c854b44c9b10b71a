"""One stride of the numeric integrator: several steps' worth of time, for a block of rows.

Neurons are taken in topological order, so a neuron's sources have already made the stride. It
tries the whole stride as one step, and takes the steps one by one only if its f is too rough for
that in some row. Then it leaves its *course*, a point for each step, for those that read it.
Across a loop, a stride is one step, and a source that is still to make it is extrapolated.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from logic2neuron.core.arrays import Flags, Floats, Ints
from logic2neuron.dynamics.integrators.numeric.exponential_step import (
    Phase,
    Point,
    relaxed,
    sigmoid_slope,
    stepped,
)
from logic2neuron.runtime.kernels import inlined
from logic2neuron.runtime.lanes import (
    Lanes,
    Table,
    Words,
    anywhere,
    filled,
    greater,
    keep_rolled,
    lesser,
    load,
    magnitude,
    store,
    where,
)

# The gears, which are the lengths of a stride. In the first no time passes: every f is evaluated
# anew, as it must be when inputs change. The second is one step, and the rest ever more.
AFRESH, ONE_STEP, SHORTEST = range(3)
# What a signal did in the last stride. Any larger number is the first row of its course.
STILL, SMOOTH = range(2)
_ERROR_SHARE = 1 / 50  # of the defect of the trapezoidal rule in f, which a step leaves in x
_SATURATED, _SLACK = 10.0, 0.25  # logits: where a pulse is harmless, and one too small to matter


class Equations(NamedTuple):
    """A network as the kernel reads it. Unsigned indices spare it the test for negative ones."""

    width: int
    sigmoid: bool
    steep: bool  # whether some sigmoid needs shorter steps than most
    rest: float  # a neuron with |f - x| under this in every lane is not moving
    order: NDArray[np.uint32]
    starts: NDArray[np.uint32]
    sources: NDArray[np.uint32]
    products: Flags
    factors: Flags  # whether a product reads the neuron
    weights: Table
    switch_points: Table
    gains: Table  # 1 for a step
    rates: Table  # 1 / tau
    taus: Table
    initial: Table


class Gears(NamedTuple):
    """All but the last array have a further, first axis for the gear."""

    steps: Ints
    spans: Floats
    coefficients: Table  # neurons x COEFFICIENTS
    splines: Table  # points x (value, slope) x shares of the rise and of the two ends' slopes
    stepwise: Flags  # for each neuron, whether no spline may stand for its course


class Motion(NamedTuple):
    """The state of a block. Up to `changes`, each array has a row for each signal."""

    states: Table
    slopes: Table  # dx/dt, from which f = x + tau dx/dt follows
    drives: Table  # as `stepped` takes them; for single steps, the last part of its Phase instead
    drive_slopes: Table
    moving: Flags
    changes: NDArray[np.uint32]
    courses: Table  # two rows to a point: x and dx/dt
    drive_course: Table  # of the neuron in hand
    rough_rows: NDArray[np.uint32]  # where the courses of its sources begin
    rough_weights: Table
    timed: Flags  # for each neuron, whether its switches count for `last_switch`
    last_switch: Table  # one row
    inputs: Words  # one column


@inlined
def advance(
    equations: Equations, gears: Gears, motion: Motion, gear: int, time: float | None
) -> tuple[bool, bool]:
    """Make a stride from `time`. Tell whether any neuron still moves, and whether any was rough.

    A caller that makes only single steps gives no time, and numba then compiles nothing more.
    """
    steps, span, coefficients = gears.steps[gear], gears.spans[gear], gears.coefficients[gear]
    any_moving, any_rough, free = False, False, SMOOTH + 1
    for neuron in equations.order:
        signal = np.uint64(equations.width + neuron)
        moved, change = motion.moving[signal], STILL
        stepwise = steps > 1 and gears.stepwise[neuron]
        driven = gear == AFRESH or (moved and stepwise) or _is_driven(equations, motion, neuron)
        if not (driven or moved):
            motion.changes[signal] = STILL
            continue
        state = load(motion.states, signal)
        goal = state + load(motion.slopes, signal) * equations.taus[neuron]
        if driven:
            smooth, sources = _smooth_drive(equations, motion, neuron, span)
            end = _whole_drive(equations, motion, neuron, smooth, sources, steps)
            memo = load(motion.drives, signal)
            if time is None:
                after = stepped(coefficients[neuron], equations.sigmoid, (state, goal, memo), end)
                store(motion.drives, signal, after[2])
            else:
                start = memo, load(motion.drive_slopes, signal)
                store(motion.drives, signal, end[0])
                store(motion.drive_slopes, signal, end[1])
                before = state, goal, sigmoid_slope(goal, start[1]) if equations.sigmoid else memo
                after = stepped(coefficients[neuron], equations.sigmoid, before, end)
                rough = steps > 1 and _is_rough(equations, before, after, start, end, span)
                if rough or stepwise or sources:
                    reach = _trace_drive(
                        equations, gears, motion, neuron, gear, start, smooth, sources
                    )
                    rough |= _has_pulse(equations.sigmoid, start, end, reach)
                if rough or stepwise:
                    after = _walk(equations, gears, motion, neuron, steps, before, free)
                    change, free, any_rough = free, free + 2 * (steps + 1), any_rough | rough
                if rough and motion.timed[neuron]:
                    _time_switches(
                        motion.drive_course, motion.last_switch, steps, time, span / steps
                    )
            state, goal, _ = after
        else:
            state = relaxed(coefficients[neuron], state, goal)
        store(motion.states, signal, state)
        store(motion.slopes, signal, (goal - state) * equations.rates[neuron])
        motion.moving[signal] = moves = anywhere(magnitude(goal - state) > equations.rest)
        motion.changes[signal] = change or moved | moves
        any_moving |= moves
    return any_moving, any_rough


@inlined
def _synapses(equations: Equations, neuron: int) -> tuple[np.uint64, np.uint64]:
    return np.uint64(equations.starts[neuron]), np.uint64(equations.starts[neuron + np.uint32(1)])


@inlined
def _is_driven(equations: Equations, motion: Motion, neuron: int) -> bool:
    synapse, stop = _synapses(equations, neuron)
    while synapse != stop and motion.changes[equations.sources[synapse]] == STILL:
        synapse += np.uint64(1)
    return bool(synapse != stop)


@inlined
def _joined(drive: Point, source: Point, weight: np.floating, product: bool) -> Point:
    if product:
        return drive[0] * source[0] * weight, (drive[1] * source[0] + drive[0] * source[1]) * weight
    return drive[0] + source[0] * weight, drive[1] + source[1] * weight


@inlined
def _smooth_drive(
    equations: Equations, motion: Motion, neuron: int, span: float
) -> tuple[Point, int]:
    """The final drive from the sources that left no course. The others are listed, and counted."""
    product, signal, rough = equations.products[neuron], equations.width + neuron, 0
    drive = filled(motion.states, 1.0 if product else 0.0), filled(motion.states, 0.0)
    synapse, stop = _synapses(equations, neuron)
    while synapse != stop:
        keep_rolled()
        source, weight = equations.sources[synapse], equations.weights[synapse]
        if motion.changes[source] > SMOOTH:
            motion.rough_rows[rough], motion.rough_weights[rough] = motion.changes[source], weight
            rough += 1
        else:
            value, slope = load(motion.states, source), load(motion.slopes, source)
            if source >= signal:
                value += slope * span
            drive = _joined(drive, (value, slope), weight, product)
        synapse += np.uint64(1)
    return drive, rough


@inlined
def _whole_drive(
    equations: Equations, motion: Motion, neuron: int, drive: Point, sources: int, point: int
) -> Point:
    """Add to a smooth `drive` the listed sources at a point of their courses."""
    product, gain = equations.products[neuron], equations.gains[neuron]
    for source in range(sources):
        keep_rolled()
        row = motion.rough_rows[source] + 2 * point
        found = load(motion.courses, row), load(motion.courses, row + 1)
        drive = _joined(drive, found, motion.rough_weights[source], product)
    return (drive[0] - equations.switch_points[neuron]) * gain, drive[1] * gain


@inlined
def _is_rough(
    equations: Equations, before: Phase, after: Phase, start: Point, end: Point, span: float
) -> bool:
    """Whether the two ends of a stride show that one step cannot make it."""
    if equations.sigmoid:
        old, new = before[2] * (span / 2), after[2] * (span / 2)
        # The second term is for slopes that happen to cancel.
        defect = magnitude(after[1] - before[1] - old - new) + magnitude(new - old) / 16
        if anywhere(defect > equations.rest / _ERROR_SHARE):
            return True
    # The spline stays within its ends and these two points on its tangents.
    early, late = start[0] + start[1] * (span / 3), end[0] - end[1] * (span / 2)
    reach = lesser(lesser(early, late), end[0]), greater(greater(early, late), end[0])
    return _has_pulse(equations.sigmoid, start, end, reach)


@inlined
def _has_pulse(sigmoid: bool, start: Point, end: Point, reach: tuple[Lanes, Lanes]) -> bool:
    """Whether a drive that ranges over `reach` moves f further than its two ends show."""
    firing = start[0] > 0.0
    if not sigmoid:
        return anywhere((where(firing, reach[0], reach[1]) > 0.0) ^ firing)
    allowed = lesser(lesser(magnitude(start[0]), magnitude(end[0])), _SATURATED) - _SLACK
    return anywhere(where(firing, reach[0], 0.0 - reach[1]) < greater(allowed, 0.0))


@inlined
def _trace_drive(
    equations: Equations,
    gears: Gears,
    motion: Motion,
    neuron: int,
    gear: int,
    start: Point,
    end: Point,
    sources: int,
) -> tuple[Lanes, Lanes]:
    """Find the drive at each point, from its `start` and its smooth `end`. Return its range."""
    spline, nothing = gears.splines[gear], filled(motion.states, 0.0)
    store(motion.drive_course, 0, start[0])
    lowest = highest = start[0]
    if equations.products[neuron]:  # Its factors without a course are at rest.
        start = end = end[0], nothing
    else:
        rough = _whole_drive(equations, motion, neuron, (nothing, nothing), sources, 0)
        share = filled(motion.states, 1 / equations.gains[neuron])
        start = (start[0] - rough[0]) * share, (start[1] - rough[1]) * share
    for point in range(1, gears.steps[gear] + 1):
        keep_rolled()
        smooth = between(spline, point, start, end)
        drive = _whole_drive(equations, motion, neuron, smooth, sources, point)
        store(motion.drive_course, 2 * point, drive[0])
        store(motion.drive_course, 2 * point + 1, drive[1])
        lowest, highest = lesser(lowest, drive[0]), greater(highest, drive[0])
    return lowest, highest


@inlined
def between(spline: Table, point: int, start: Point, end: Point) -> Point:
    value, slope, rise = spline[point, 0], spline[point, 1], end[0] - start[0]
    return (
        start[0] + rise * value[0] + start[1] * value[1] + end[1] * value[2],
        rise * slope[0] + start[1] * slope[1] + end[1] * slope[2],
    )


@inlined
def _walk(
    equations: Equations,
    gears: Gears,
    motion: Motion,
    neuron: int,
    steps: int,
    phase: Phase,
    first: int,
) -> Phase:
    """Follow the traced drive step by step, and leave the course from the row `first` on."""
    coefficients, rate = gears.coefficients[ONE_STEP, neuron], equations.rates[neuron]
    for row in range(0, 2 * steps + 1, 2):
        keep_rolled()
        if row:
            drive = load(motion.drive_course, row), load(motion.drive_course, row + 1)
            phase = stepped(coefficients, equations.sigmoid, phase, drive)
        store(motion.courses, first + row, phase[0])
        store(motion.courses, first + row + 1, (phase[1] - phase[0]) * rate)
    return phase


@inlined
def _time_switches(drives: Table, last_switch: Table, steps: int, time: float, step: float) -> None:
    last = load(last_switch, 0)
    for point in range(steps):
        keep_rolled()
        before, now = load(drives, 2 * point), load(drives, 2 * point + 2)
        crossing = time + step * point + before / (before - now) * step
        last = greater(last, where((now > 0.0) ^ (before > 0.0), crossing, 0.0))
    store(last_switch, 0, last)
