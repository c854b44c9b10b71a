"""Every switch of a feed-forward step network within one window of time, for a block of rows.

With u = START * exp(t/tau), a state between two switches is g + c/u, where the goal g is 0 or 1.
So u times a summed drive is a line of slope G, which a source's switch bends by its weight, and
one division finds where it crosses zero. A window ends at its *horizon*, before u can overflow.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from logic2neuron.core.arrays import Flags, Floats
from logic2neuron.dynamics.integrators.exact.event_lists import finish, merge
from logic2neuron.dynamics.integrators.exact.product_roots import firing_interval
from logic2neuron.runtime.kernels import inlined, routine, wide
from logic2neuron.runtime.lanes import (
    WIDTH,
    Lanes,
    Mask,
    Table,
    Words,
    anywhere,
    as_mask,
    as_word,
    filled,
    greater,
    keep_rolled,
    largest,
    lesser,
    load,
    magnitude,
    opposite,
    store,
    where,
)

# Both ends leave room in float32 for a sum of weights, and for 24 bits below the start.
START, LAST_HORIZON = 2.0**-90, 2.0**110
SPAN = float(np.log(LAST_HORIZON / START))  # in tau

# How a window ends: with no switch left, with some beyond the horizon, with the pool too small,
# or with a drive whose sign rounding has hidden.
SETTLED, MOVING, POOL_FULL, TOO_CLOSE = range(4)
# A pass over the events collects four crossings in every lane, and many passes would cost n^2.
_RANKS_AT_ONCE, _MOST_RANKS = 4, 64
type Merged = tuple[int, Lanes, Lanes]  # rows of events, and the sources' summed goals and states


class Wiring(NamedTuple):
    """A network as the kernel reads it. Unsigned indices spare it the test for negative ones."""

    width: int
    first_layer: NDArray[np.uint32]  # the neurons that are an AND or an OR of inputs or their NOTs
    flips: Words  # makes each of those an OR: whether to negate each synapse, then each neuron
    later: NDArray[np.uint32]
    products: Flags
    starts: NDArray[np.uint32]
    sources: NDArray[np.uint32]
    shared: NDArray[np.uint32]  # how many first synapses are all those of the sum before it
    weights: Table
    switch_points: Table
    doubts: Table  # for each neuron, the rounding error of its drive if that exceeds its margin
    initial: Table
    distinct: int  # at rest, the signals after this one are in its state
    literal: bool


class Window(NamedTuple):
    """Signal s has its switches in `pool[firsts[s]:stops[s]]`.

    Each lane holds its own in rising order, and is padded with the horizon.
    """

    states: Table  # at the start of the window
    goals: Words  # just after it
    steady: Words  # the goals of the inputs and the first layer, with a column for each block
    firsts: NDArray[np.uint32]
    stops: NDArray[np.uint32]
    pool: Table
    event_times: Table  # the merged switches of one neuron's sources
    event_weights: Table
    crossings: Table  # in the stretch before each event
    ranks: Table  # of those crossings, from 1; 0 where there is none
    factors: Floats | None  # of one product in one lane: goals, distances from them, and pool rows


@inlined
def solve(wiring: Wiring, window: Window, horizon: float, distinct: int) -> int:
    """Find the goals and switches that follow from `window.states` and `choose_inputs`.

    All signals after the one numbered `distinct` are in its state, so their rows are not read.
    """
    states, firsts, width = window.states, window.firsts, wiring.width
    used, status, merged = 0, SETTLED, (0, filled(states, 0.0), filled(states, 0.0))
    for neuron in wiring.later:
        signal = np.uint64(width + neuron)
        firsts[signal] = used
        if not wiring.products[neuron]:
            merged = _merge_sources(wiring, window, neuron, merged, horizon, distinct)
            if used + merged[0] + _RANKS_AT_ONCE >= len(window.pool):
                return POOL_FULL
            count, limit, firing = _scan(wiring, window, neuron, merged, horizon)
            used = _collect(window, merged[0], count, used, horizon)
            moving = anywhere(where(firing, 0.0 - limit, limit) > 0.0)
            if len(wiring.doubts) and anywhere(magnitude(limit) < wiring.doubts[neuron]):
                return TOO_CLOSE
        else:
            used, moving = _solve_product(wiring, window, window.factors, neuron, used, horizon)
            if used < 0:
                return POOL_FULL
        status, window.stops[signal] = MOVING if moving else status, used
    return status


@routine
def solve_first_layer(wiring: Wiring, steady: Words) -> None:
    """A neuron that reads only inputs has a constant drive, and so no switch after the start."""
    for neuron in wiring.first_layer:
        words = filled(steady, 0)
        for synapse in range(wiring.starts[neuron], wiring.starts[neuron + np.uint32(1)]):
            keep_rolled()
            words |= load(steady, wiring.sources[synapse]) ^ wiring.flips[synapse]
        store(steady, wiring.width + neuron, words ^ wiring.flips[len(wiring.sources) + neuron])


@inlined
def choose_inputs(wiring: Wiring, window: Window, column: int) -> None:
    """Apply one block's column of `window.steady`."""
    for port in range(wiring.width):
        keep_rolled()
        window.goals[port] = word = window.steady[port, column]
        store(window.states, port, where(as_mask(word), filled(window.states, 1.0), 0.0))
    for neuron in wiring.first_layer:
        keep_rolled()
        signal = np.uint64(wiring.width + neuron)
        window.goals[signal] = window.steady[signal, np.uint64(column)]


@inlined
def _merge_sources(
    wiring: Wiring, window: Window, neuron: int, before: Merged, horizon: float, distinct: int
) -> Merged:
    """Sort the sources' switches into the event tables, which hold those of the neuron `before`."""
    times, weights, pool = window.event_times, window.event_weights, window.pool
    shared, nothing = wiring.shared[neuron], filled(times, 0.0)
    count, limit, opening = before if shared else (0, nothing, nothing)
    for synapse in range(wiring.starts[neuron] + shared, wiring.starts[neuron + np.uint32(1)]):
        keep_rolled()
        source, weight = wiring.sources[synapse], filled(times, wiring.weights[synapse])
        rising = as_mask(window.goals[source])
        limit = where(rising, limit + weight, limit)
        opening += weight * load(window.states, min(wide(source), distinct))
        first, stop = wide(window.firsts[source]), wide(window.stops[source])
        if first != stop:
            change = where(rising, 0.0 - weight, weight)
            count = merge(times, weights, count, pool, first, stop, change, horizon)
    return finish(times, weights, count, horizon), limit, opening


@inlined
def _scan(
    wiring: Wiring, window: Window, neuron: int, merged: Merged, horizon: float
) -> tuple[Lanes, Lanes, Mask]:
    """Find a neuron's crossings: how many they are, the last G, and where it then fires."""
    events, point = merged[0], wiring.switch_points[neuron]
    slope, opening = merged[1] - point, merged[2] - point
    times, weights = window.event_times, window.event_weights
    firing = where(opening == 0.0, slope, opening) > 0.0
    window.goals[np.uint64(wiring.width + neuron)] = as_word(firing)
    # How far u times the drive is below the switch point: negative just where the neuron fires.
    below = 0.0 - opening * START
    below = where(firing, lesser(below, -_least_normal(times)), below)
    store(times, events, horizon)
    store(weights, events, 0.0)
    previous, count = filled(times, START), filled(times, 0.0)
    for event in range(events + 1):
        keep_rolled()
        time = load(times, event)
        after = below - slope * (time - previous)
        crossed = opposite(below, after)
        count = where(crossed, count + 1.0, count)
        store(window.crossings, event, previous + below / slope)
        store(window.ranks, event, where(crossed, count, 0.0))
        below, previous = after, time
        slope += load(weights, event)
    return count, slope, below < 0.0


@inlined
def _collect(window: Window, events: int, count: Lanes, first: int, horizon: float) -> int:
    """Close the gaps between each lane's crossings, into the pool. Return its new end."""
    pool, latest, rows = window.pool, horizon * _just_under_one(window.pool), int(largest(count))
    if rows > _MOST_RANKS:
        _collect_by_lane(pool, first, rows, window.ranks, window.crossings, events, horizon)
        return first + rows
    rank, last = 0, filled(pool, START)
    while rank < rows:
        a = b = c = d = filled(pool, horizon)
        for event in range(events, rank - 1, -1):
            keep_rolled()
            found = load(window.ranks, event) > rank
            d, c, b = where(found, c, d), where(found, b, c), where(found, a, b)
            a = where(found, lesser(load(window.crossings, event), latest), a)
        for switch in a, b, c, d:
            last = greater(last, switch)  # Rounding can put a crossing just past the next.
            store(pool, first + rank, last)
            rank += 1
    return first + rows


@routine
def _collect_by_lane(
    pool: Table, first: int, rows: int, ranks: Table, crossings: Table, events: int, horizon: float
) -> None:
    latest = horizon * _just_under_one(pool)
    for lane in range(WIDTH):
        event, last = 0, START
        for row in range(first, first + rows):
            while event <= events and not ranks[event, lane]:
                event += 1
            last = min(max(last, crossings[event, lane]), latest) if event <= events else horizon
            pool[row, lane], event = last, event + 1


@inlined
def _least_normal(like: Table) -> float:
    return 2.0**-126 if like.itemsize == 4 else 2.0**-1022


@inlined
def _just_under_one(like: Table) -> float:
    return 1 - 2.0**-22 if like.itemsize == 4 else 1 - 2.0**-51


@routine
def _solve_product(
    wiring: Wiring, window: Window, factors: Floats | None, neuron: int, first: int, horizon: float
) -> tuple[int, bool]:
    """As `_scan`, lane by lane: the pool's new end (-1 if full), and whether a switch is left."""
    if factors is None:  # Then numba compiles none of the rest.
        return first, False
    sources = wiring.sources[wiring.starts[neuron] : wiring.starts[neuron + 1]]
    goals, distances = factors[0][: len(sources)], factors[1][: len(sources)]
    pool, end, moving = window.pool, first, False
    latest = horizon * _just_under_one(pool)
    window.goals[wiring.width + neuron] = 0
    for lane in range(WIDTH):
        now, row, firing = START, first, False
        for factor, source in enumerate(sources):
            goals[factor] = window.goals[source] >> lane & 1
            distances[factor] = window.states[source, lane] - goals[factor]
            factors[2, factor] = window.firsts[source]
        while now < horizon:
            until = _pass_switches(window, factors, sources, lane, now, horizon)
            least = now / until if until < horizon else 0.0
            on, off = firing_interval(goals, distances, wiring.switch_points[neuron], least)
            if now == START and on == 1 and off < on:
                window.goals[wiring.width + neuron] |= 1 << lane
                firing = True
            # The stretch has three parts, silent, firing and silent, of which any may be empty.
            for high, low, fires in (1.0, on, False), (on, off, True), (off, least, False):
                if high <= low or fires == firing:
                    continue
                if now >= high * horizon:
                    moving = True
                    break
                if row == len(pool) - 1:  # `merge` reads one row ahead.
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
    window: Window,
    factors: Floats,
    sources: NDArray[np.uint32],
    lane: int,
    now: float,
    horizon: float,
) -> float:
    """Turn the factors that switch at `now`, and return the time of the next switch."""
    until = horizon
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
    goal = where(as_mask(window.goals[signal]), filled(window.pool, 1.0), 0.0)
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
    state: Lanes = lesser(greater(goal + offset * share / horizon, 0.0), 1.0)
    return state


@routine
def carry(window: Window, horizon: float, share: float) -> None:
    """Move every state on to u = `horizon` / `share`, where the next window starts."""
    for signal in range(len(window.states)):
        store(window.states, signal, state_at(window, signal, horizon, share))
