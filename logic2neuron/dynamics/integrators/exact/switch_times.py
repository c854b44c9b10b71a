"""Every switch of a feed-forward step network within one window of time, for a block of rows.

With u = START * exp(t/tau), a state between two switches is g + c/u, where the goal g is 0 or 1.
So u times a summed drive is G*u + C, which a source's switch at u0 changes by w*(u - u0), and
which crosses zero at -C/G. A window ends at its *horizon*, before u can overflow.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from logic2neuron.core.arrays import Flags, Floats
from logic2neuron.dynamics.integrators.exact.event_lists import merge
from logic2neuron.dynamics.integrators.exact.product_roots import firing_interval
from logic2neuron.runtime.kernels import inlined, routine
from logic2neuron.runtime.lanes import (
    WIDTH,
    Lanes,
    Table,
    anywhere,
    filled,
    greater,
    lesser,
    load,
    magnitude,
    store,
    where,
)

# Both ends leave room in float32 for a sum of weights, and for 24 bits below the start.
START, LAST_HORIZON = 2.0**-90, 2.0**110
SPAN = float(np.log(LAST_HORIZON / START))  # in tau

# How a window ends: with no switch left, with some beyond the horizon, with the pool too small,
# or with a drive whose sign rounding has hidden.
SETTLED, MOVING, POOL_FULL, TOO_CLOSE = range(4)
type Merged = tuple[int, Lanes, Lanes]  # rows of events, and the sources' summed goals and states


class Wiring(NamedTuple):
    """A network as the kernel reads it. Unsigned indices spare it the test for negative ones."""

    width: int
    first_layer: NDArray[np.uint32]  # the neurons that read only inputs
    later: NDArray[np.uint32]
    products: Flags
    starts: NDArray[np.uint32]
    sources: NDArray[np.uint32]
    shared: NDArray[np.uint32]  # how many first synapses are all those of the sum before it
    weights: Table
    switch_points: Table
    doubts: Table  # for each neuron, the rounding error of its drive if that exceeds its margin
    initial: Table
    literal: bool


class Window(NamedTuple):
    """Signal s has its switches in `pool[firsts[s]:stops[s]]`.

    Each lane holds its own in rising order, and is padded with the horizon.
    """

    states: Table  # at the start of the window
    goals: Table  # just after it
    firsts: NDArray[np.uint32]
    stops: NDArray[np.uint32]
    pool: Table
    event_times: Table  # the merged switches of one neuron's sources
    event_weights: Table
    crossings: Table  # in the stretch before each event
    counts: Table  # of the crossings so far
    factors: Floats  # of one product in one lane: goals, distances from them, and pool rows


@routine
def solve(wiring: Wiring, window: Window, horizon: float) -> int:
    """Find the goals and switches that follow from `window.states`."""
    states, goals, firsts, width = window.states, window.goals, window.firsts, wiring.width
    for port in range(width):
        store(goals, port, load(states, port))
    _solve_first_layer(wiring, goals)
    used, status, merged = 0, SETTLED, (0, filled(goals, 0.0), filled(goals, 0.0))
    for neuron in wiring.later:
        signal = np.uint64(width + neuron)
        firsts[signal] = used
        if not wiring.products[neuron]:
            merged = _merge_sources(wiring, window, neuron, merged, horizon)
            if used + merged[0] >= len(window.pool):
                return POOL_FULL
            used, limit, firing = _scan(wiring, window, neuron, merged, used, horizon)
            moving = anywhere(where(firing, 0.0 - limit, limit) > 0.0)
            if len(wiring.doubts) and anywhere(magnitude(limit) < wiring.doubts[neuron]):
                return TOO_CLOSE
        else:
            used, moving = _solve_product(wiring, window, neuron, used, horizon)
            if used < 0:
                return POOL_FULL
        status, window.stops[signal] = MOVING if moving else status, used
    return status


@routine
def _solve_first_layer(wiring: Wiring, goals: Table) -> None:
    """A neuron that reads only inputs has a constant drive, and so no switch after the start."""
    starts, sources, weights = wiring.starts, wiring.sources, wiring.weights
    for neuron in wiring.first_layer:
        drive = filled(goals, -wiring.switch_points[neuron])
        synapse, stop = np.uint64(starts[neuron]), np.uint64(starts[neuron + np.uint32(1)])
        while synapse != stop:
            drive += weights[synapse] * load(goals, sources[synapse])
            synapse += np.uint64(1)
        store(goals, wiring.width + neuron, where(drive > 0.0, filled(goals, 1.0), 0.0))


@inlined
def _merge_sources(
    wiring: Wiring, window: Window, neuron: int, before: Merged, horizon: float
) -> Merged:
    """Sort the sources' switches into the event tables, which hold those of the neuron `before`."""
    times, weights, pool = window.event_times, window.event_weights, window.pool
    shared, nothing = wiring.shared[neuron], filled(times, 0.0)
    count, limit, opening = before if shared else (0, nothing, nothing)
    for synapse in range(wiring.starts[neuron] + shared, wiring.starts[neuron + np.uint32(1)]):
        source, weight = wiring.sources[synapse], wiring.weights[synapse]
        goal = load(window.goals, source)
        limit += weight * goal
        opening += weight * load(window.states, source)
        first, stop = window.firsts[source], window.stops[source]
        change = weight - (weight + weight) * goal
        count = merge(times, weights, count, pool, first, stop, change, horizon)
    return count, limit, opening


@inlined
def _scan(
    wiring: Wiring, window: Window, neuron: int, merged: Merged, first: int, horizon: float
) -> tuple[int, Lanes, Lanes]:
    """Append a neuron's switches to the pool: its new end, the last G, and where it fires."""
    events, point = merged[0], wiring.switch_points[neuron]
    slope, opening = merged[1] - point, merged[2] - point
    pool, times, weights = window.pool, window.event_times, window.event_weights
    offset = (opening - slope) * START
    firing = where(opening == 0.0, slope, opening) > 0.0
    store(window.goals, wiring.width + neuron, where(firing, filled(pool, 1.0), 0.0))
    store(times, events, horizon)
    store(weights, events, 0.0)
    previous, latest = filled(pool, START), filled(pool, horizon * _just_under_one(pool))
    count, rows = filled(pool, 0.0), 0
    for event in range(events + 1):
        time, weight = load(times, event), load(weights, event)
        # Padding must not be read: rounding could show a crossing in a stretch of no length.
        crossed = ((slope * time + offset > 0.0) ^ firing) & (previous < time)
        crossing = greater((0.0 - offset) / slope, previous)
        store(window.crossings, event, lesser(crossing, lesser(time, latest)))
        count = where(crossed, count + 1.0, count)
        store(window.counts, event, count)
        rows += anywhere(count > rows)
        firing, previous = firing ^ crossed, time
        slope += weight
        offset -= weight * time
    for rank in range(rows):
        switch = filled(pool, horizon)
        for event in range(events, rank - 1, -1):
            switch = where(load(window.counts, event) > rank, load(window.crossings, event), switch)
        store(pool, first + rank, switch)
    return first + rows, slope, firing


@inlined
def _just_under_one(like: Table) -> float:
    return 1 - 2.0**-22 if like.itemsize == 4 else 1 - 2.0**-51


@routine
def _solve_product(
    wiring: Wiring, window: Window, neuron: int, first: int, horizon: float
) -> tuple[int, bool]:
    """As `_scan`, lane by lane: the pool's new end (-1 if full), and whether a switch is left."""
    sources = wiring.sources[wiring.starts[neuron] : wiring.starts[neuron + 1]]
    goals, distances = window.factors[0][: len(sources)], window.factors[1][: len(sources)]
    pool, end, moving = window.pool, first, False
    latest = horizon * _just_under_one(pool)
    for lane in range(WIDTH):
        now, row, firing = START, first, False
        for factor, source in enumerate(sources):
            goals[factor] = window.goals[source, lane]
            distances[factor] = window.states[source, lane] - goals[factor]
            window.factors[2, factor] = window.firsts[source]
        window.goals[wiring.width + neuron, lane] = 0
        while now < horizon:
            until = _pass_switches(window, sources, lane, now, horizon)
            least = now / until if until < horizon else 0.0
            on, off = firing_interval(goals, distances, wiring.switch_points[neuron], least)
            if now == START and on == 1 and off < on:
                window.goals[wiring.width + neuron, lane], firing = 1, True
            # The stretch has three parts, silent, firing and silent, of which any may be empty.
            for high, low, fires in (1.0, on, False), (on, off, True), (off, least, False):
                if high <= low or fires == firing:
                    continue
                if now >= high * horizon:
                    moving = True
                    break
                if row == len(pool):
                    return -1, False
                if row == end:
                    store(pool, end, horizon)
                    end += 1
                pool[row, lane], row, firing = min(now / high, until, latest), row + 1, fires
            for factor in range(len(sources)):
                if distances[factor] != 0:  # never to 0, which a literal AND takes for false
                    size = max(abs(distances[factor]) * least, 1e-300)
                    distances[factor] = size if distances[factor] > 0 else -size
            now = until
    return end, moving


@inlined
def _pass_switches(
    window: Window, sources: NDArray[np.uint32], lane: int, now: float, horizon: float
) -> float:
    """Turn the factors that switch at `now`, and return the time of the next switch."""
    factors, until = window.factors, horizon
    for factor, source in enumerate(sources):
        row, stop = int(factors[2, factor]), window.stops[source]
        while row < stop and window.pool[row, lane] <= now:
            turn = 1 - 2 * factors[0, factor]
            factors[0, factor] += turn
            factors[1, factor] -= turn
            row += 1
        factors[2, factor] = row
        if row < stop:
            until = min(until, window.pool[row, lane])
    return until


@inlined
def opening_piece(window: Window, signal: int) -> tuple[Lanes, Lanes]:
    """A signal's g and c before its first switch."""
    goal = load(window.goals, signal)
    return goal, (load(window.states, signal) - goal) * START


@inlined
def next_piece(goal: Lanes, offset: Lanes, time: Lanes, horizon: float) -> tuple[Lanes, Lanes]:
    """g and c after a row of the pool."""
    turn = where(time < horizon, 1.0 - 2.0 * goal, 0.0)
    return goal + turn, offset - turn * time


@inlined
def state_at(window: Window, signal: int, horizon: float, share: float) -> Lanes:
    """A signal's state at u = `horizon` / `share`, if it does not switch after the horizon."""
    goal, offset = opening_piece(window, signal)
    for row in range(window.firsts[signal], window.stops[signal]):
        goal, offset = next_piece(goal, offset, load(window.pool, row), horizon)
    return lesser(greater(goal + offset * share / horizon, 0.0), 1.0)


@routine
def carry(window: Window, horizon: float, share: float) -> None:
    """Move every state on to u = `horizon` / `share`, where the next window starts."""
    for signal in range(len(window.states)):
        store(window.states, signal, state_at(window, signal, horizon, share))
