"""The kernel of the event integrator: when each step neuron switches next, and what that changes.

Between its switches a signal is goal + offset * exp(-(t - since) / tau). Signals of the most
common tau share one `since`, so with u = exp((t - since) / tau) a sum of them is G + C / u. A
switch updates the G and C of its readers and costs nothing else. Any other drive is searched
for its next crossing in steps that cannot pass one.
"""

from math import exp, inf, log, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from logic2neuron.core.arrays import Bits, Flags, Floats, Ints
from logic2neuron.dynamics.integrators.events.heap import Queue, put
from logic2neuron.runtime.kernels import inlined, kernel, routine, wide

REACHED, OUT_OF_WORK, REPEATED, SLIDING = range(4)
CHATTERING = 16  # quick switches, after which a neuron counts as sliding
QUICK, CALM = 4, 100  # in dwell times: a gap that counts as quick, and one that ends the count

_AT_ONCE = -1.0  # sorts before every time
_SPAN = 400.0  # time constants, after which u starts again from 1
_MOST_STEPS = 48
_SAME_INSTANT = 1e-12
_SAME_STATE, _SAME_STATE_AGAIN = 1e-12, 1e-9

# One record for each signal keeps what a switch touches in one or two cache lines.
SIGNAL = np.dtype(
    [
        *((name, np.float64) for name in ("limit", "decay", "slack", "due")),  # G, C, its rounding
        *((name, np.bool_) for name in ("goal", "searched", "common", "product", "unsure")),
        ("listed", np.bool_),
        ("quick", np.int16),
        *((name, np.float64) for name in ("offset", "since", "rate", "last", "point", "slid")),
        ("mark", np.int64),
    ],
    align=True,
)
PROGRESS = np.dtype(
    [
        *((name, np.float64) for name in ("now", "base", "u", "fade", "rate", "dwell", "patience")),
        *((name, np.float64) for name in ("calm_at", "slid_at", "seen_at", "period")),
        *((name, np.int64) for name in ("work", "row", "listed", "switches", "races")),
        *((name, np.int64) for name in ("goals", "seen_goals", "seen_neuron", "next_look")),
    ],
    align=True,
)
type Records = NDArray[np.void]


class Synapses(NamedTuple):
    """Signal s has the partners `others[starts[s]:starts[s + 1]]`."""

    starts: NDArray[np.uint32]
    others: NDArray[np.uint32]
    weights: Floats


class System(NamedTuple):
    signals: Records  # an input or an instant neuron has rate 0, and equals its goal
    progress: Records  # just one
    sources: Synapses
    readers: Synapses
    queue: Queue
    listed: Ints  # delayed neurons that a jump has put on the wrong side: they need no sorting
    touched: NDArray[np.uint32]  # room for the readers of one signal
    seen: Floats  # the levels that the run is compared with to find its period


@kernel
def follow(
    system: System,
    changes: Floats,
    rows: Bits,
    times: Floats,
    signals: Ints,
    values: Floats,
    watching: Flags,
) -> tuple[int, int]:
    """Sample `signals` at `times` under a stimulus. Returns a status and the samples taken."""
    at = system.progress[0]
    for sample, time in enumerate(times):
        while True:
            changing = at.row < len(changes) and changes[at.row] <= time
            status = advance(system, changes[at.row] if changing else time, watching[0])
            if status != REACHED:
                return status, sample
            if not changing:
                break
            take_row(system, rows)
        for column, signal in enumerate(signals):
            values[sample, column] = level_of(system, signal)
    return REACHED, len(times)


@inlined
def take_row(system: System, rows: Bits) -> None:
    """Set the inputs to the next row. The first one also plans every neuron."""
    at, records, width = system.progress[0], system.signals, rows.shape[1]
    for signal in range(width):
        if records[signal].goal != rows[at.row, signal]:
            _switch(system, wide(signal))
    if not at.row:
        for signal in range(width, len(records)):
            _plan(system, wide(signal))
    at.row += 1


@routine
def advance(system: System, until: float, watching: bool) -> int:
    """Make every switch up to the time `until`, as far as the work lasts."""
    at, signals, queue = system.progress[0], system.signals, system.queue
    while at.work > 0:
        if at.listed and queue.times[1] != _AT_ONCE:
            at.listed -= 1
            neuron = system.listed[at.listed]
            signals[neuron].listed = False
            if signals[neuron].due != _AT_ONCE:
                continue
        elif queue.times[1] <= until and queue.members[0]:
            neuron = queue.members[1]
            _pass_time(system, queue.times[1])
            put(queue, neuron, inf)
        else:
            if until < inf:
                _pass_time(system, until)
            return REACHED
        record = signals[neuron]
        record.due = inf
        if not record.unsure:
            _note_pace(system, neuron)
            _switch(system, neuron)
        _plan(system, neuron)
        if watching:
            status = _watch(system, neuron)
            if status != REACHED:
                return status
    return OUT_OF_WORK


@inlined
def _pass_time(system: System, time: float) -> None:
    at, signals, sources = system.progress[0], system.signals, system.sources
    if time <= at.now:
        return
    at.now, elapsed = time, (time - at.base) * at.rate
    if elapsed < _SPAN:
        at.u = exp(elapsed)
        at.fade = 1 / at.u
        return
    at.base, at.u, at.fade, fade = time, 1.0, 1.0, exp(-elapsed)
    for signal in range(len(signals)):
        if signals[signal].common:
            offset = signals[signal].offset * fade
            signals[signal].offset, signals[signal].since = offset * (abs(offset) > 1e-100), time
    for signal in range(len(signals)):  # Summing afresh also drops the rounding gathered so far.
        limit, decay = -signals[signal].point, 0.0
        for synapse in range(sources.starts[signal], sources.starts[signal + 1]):
            source, weight = signals[sources.others[synapse]], sources.weights[synapse]
            limit += weight * source.goal
            decay += weight * source.offset * source.common
        signals[signal].limit, signals[signal].decay = limit, decay


@inlined
def level_of(system: System, signal: int) -> float:
    at, record = system.progress[0], system.signals[signal]
    fade = at.fade if record.common else exp((record.since - at.now) * record.rate)
    return float(record.goal + record.offset * fade)


@inlined
def _note_pace(system: System, neuron: int) -> None:
    at, record = system.progress[0], system.signals[neuron]
    gap, record.last = at.now - record.last, at.now
    if gap > CALM * at.dwell:
        record.quick = 0
    elif gap <= QUICK * at.dwell and record.quick < CHATTERING:
        record.quick += 1
    if record.quick < CHATTERING:
        at.calm_at = at.now
    else:
        at.slid_at = record.slid = at.now
    at.switches += 1


@inlined
def _switch(system: System, signal: int) -> None:
    at, signals, readers = system.progress[0], system.signals, system.readers
    record = signals[signal]
    change, kick = 1.0 - 2.0 * record.goal, 0.0
    record.goal = not record.goal
    at.goals ^= record.mark
    if record.common:
        kick = -change * at.u
        record.offset += kick
    elif record.rate:
        record.offset = record.offset * exp((record.since - at.now) * record.rate) - change
        record.since = at.now
    first, stop, fade = readers.starts[signal], readers.starts[signal + 1], at.fade
    at.work -= 8 + wide(stop - first)
    count = 0  # Listing the readers to plan spares a hard branch on each.
    for synapse in range(first, stop):
        reader, weight = signals[readers.others[synapse]], readers.weights[synapse]
        limit, decay = reader.limit + weight * change, reader.decay + weight * kick
        reader.limit, reader.decay = limit, decay
        # Most readers stay on their side both now and in the limit, and so in between.
        crosses = ((limit > 0) != reader.goal) | ((limit + decay * fade > 0) != reader.goal)
        system.touched[count] = readers.others[synapse]
        count += crosses | (reader.due != inf) | reader.searched
    for place in range(count):
        _plan(system, wide(system.touched[place]))


@inlined
def _plan(system: System, neuron: int) -> None:
    """Queue the neuron's next switch, supposing that none of its sources switches before."""
    at, record = system.progress[0], system.signals[neuron]
    side = 2.0 * record.goal - 1.0
    if record.searched:
        due = _search(system, neuron, side)
    elif side * (record.limit + record.decay * at.fade) < -record.slack:
        due = _AT_ONCE
    elif (record.limit > 0) == record.goal:
        due = inf
    else:
        due = at.now + log(max(-record.decay * at.fade / record.limit, 1.0)) / at.rate
    if record.quick >= CHATTERING and due < record.last + at.dwell > at.now:
        due = record.last + at.dwell
    if due == record.due:
        return
    if due == inf and 0 <= record.due <= at.now * (1 + _SAME_INSTANT):
        at.races += 1
    record.due = due
    if due == _AT_ONCE and record.rate:
        due = inf
        if not record.listed:
            record.listed, system.listed[at.listed] = True, neuron
            at.listed += 1
    if due != inf or system.queue.places[neuron]:
        put(system.queue, neuron, due)


@routine
def _search(system: System, neuron: int, side: float) -> float:
    """The next crossing. Each step ends where the drive could reach 0 at its greatest curvature.

    A search that takes too many steps returns how far it came, and marks the neuron `unsure`.
    """
    at, record, sources = system.progress[0], system.signals[neuron], system.sources
    first, stop = sources.starts[neuron], sources.starts[neuron + 1]
    record.unsure = False
    time: float = at.now
    if record.product and not record.point:  # A literal one fires once no factor stays at 0.
        fires = True
        for synapse in range(first, stop):
            source = system.signals[sources.others[synapse]]
            fires &= source.goal | (source.offset > 0)
        return inf if fires == record.goal else _AT_ONCE
    for step in range(_MOST_STEPS):
        drive = worst = 1.0 if record.product else 0.0
        slope = bend = speed = 0.0
        at.work -= 4 * wide(stop - first)
        for synapse in range(first, stop):
            source, weight = system.signals[sources.others[synapse]], sources.weights[synapse]
            away = source.offset * exp((source.since - time) * source.rate)
            level, fall = source.goal + away, away * source.rate
            nearest = level if side * weight * away < 0 else 1.0 * source.goal
            bend += abs(weight * fall) * source.rate
            if record.product:
                slope, drive, worst = slope * level - drive * fall, drive * level, worst * nearest
                speed += abs(fall)
            else:
                slope -= weight * fall
                drive, worst = drive + weight * level, worst + weight * nearest
        room, slope, bend = side * (drive - record.point), side * slope, bend + speed * speed
        if room < -record.slack:
            return time if step else _AT_ONCE
        if side * (worst - record.point) >= -record.slack or not bend:
            return inf
        if room <= record.slack / 256 and slope < 0:
            return time
        room = max(room, record.slack / 256)
        root = sqrt(slope * slope + 2 * bend * room)
        later = time + (2 * room / (root - slope) if slope < 0 else (root + slope) / bend)
        if later == time and slope < 0:
            return time
        time = max(later, time * (1 + 3e-16))
    record.unsure = True
    return time


@routine
def _watch(system: System, neuron: int) -> int:
    """Look for a state that returns, by Brent's method, or for nothing but chatter."""
    at, signals = system.progress[0], system.signals
    if at.slid_at - at.calm_at > at.patience:
        return SLIDING
    if signals[neuron].quick or signals[neuron].unsure:
        return REACHED
    renew = at.switches >= at.next_look
    if at.goals == at.seen_goals and neuron == at.seen_neuron and at.slid_at < at.seen_at < at.now:
        # A second, looser round keeps a slow approach from passing for a multiple of the period.
        allowed, same = _SAME_STATE_AGAIN if at.period else _SAME_STATE * (1 + at.now), True
        at.work -= len(signals)
        for signal in range(len(signals)):
            same &= abs(level_of(system, wide(signal)) - system.seen[signal]) <= allowed
        if same:
            confirmed, at.period, renew = at.period > 0, at.now - at.seen_at, True
            if confirmed:
                return REPEATED
    if renew:
        at.seen_goals, at.seen_neuron, at.seen_at = at.goals, neuron, at.now
        at.next_look = 2 * at.switches
        for signal in range(len(signals)):
            system.seen[signal] = level_of(system, wide(signal))
    return REACHED
