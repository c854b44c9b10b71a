"""The exact integrator: step neurons with one tau and no loops, solved switch by switch."""

from collections.abc import Callable, Iterator
from functools import partial
from math import exp, log
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from logic2neuron.core.arrays import Bits, Flags, Floats, Ints
from logic2neuron.core.errors import UndecidedError
from logic2neuron.core.network import Network
from logic2neuron.core.signals import Stimulus
from logic2neuron.dynamics.bounds import rounding_errors
from logic2neuron.dynamics.integrators import row_batches
from logic2neuron.dynamics.integrators.exact import switch_times
from logic2neuron.dynamics.integrators.exact.switch_times import (
    LAST_HORIZON,
    MOVING,
    POOL_FULL,
    SPAN,
    START,
    TOO_CLOSE,
    Window,
    Wiring,
)
from logic2neuron.dynamics.integrators.row_batches import Batch
from logic2neuron.dynamics.integrators.settled import WITH_GLITCHES, WITH_TIMES, Settled
from logic2neuron.runtime.kernels import kernel, routine
from logic2neuron.runtime.lanes import (
    ALL_LANES,
    WIDTH,
    Table,
    filled,
    greater,
    load,
    magnitude,
    store,
    table,
    where,
)

_SINGLE_PRECISION_WEIGHT_SUM = 1024
_LITERAL_TOO_SLOW = TOO_CLOSE + 1
_FAILURES = {
    TOO_CLOSE: "a neuron's drive ends closer to its switch point than rounding can tell apart",
    _LITERAL_TOO_SLOW: f"the literal network still switches after {SPAN:.0f} tau, "
    "when rounding no longer tells a level near 1 from 1",
}
_SETTLING_WIRINGS: WeakKeyDictionary[Network, Wiring] = WeakKeyDictionary()


def run(network: Network, phases: Bits, detail: int) -> Settled:
    """Settle an array of phases x rows x inputs."""
    if network not in _SETTLING_WIRINGS:
        _SETTLING_WIRINGS[network] = _wiring(network, _settling_precision(network))
    wiring = _SETTLING_WIRINGS[network]
    batch = row_batches.new_batch(network, phases, detail, wiring.weights.dtype)
    _with_room(_window(wiring), lambda window: _settle_blocks(wiring, window, batch))
    np.multiply(batch.times, _tau(network), out=batch.times)
    return row_batches.outcome(batch)


class Tracer:
    """Follows one stimulus, and samples `signals` at times that rise from call to call."""

    def __init__(self, network: Network, stimulus: Stimulus, signals: Ints) -> None:
        self._tau, self._signals = _tau(network), signals
        self._windows = self._solve_windows(_wiring(network, np.float64), stimulus)
        self._current = next(self._windows)

    def __call__(self, times: Floats) -> Floats:
        values, done = np.empty((len(self._signals), len(times))), 0
        while True:
            window, start, end, horizon = self._current
            stop = int(times.searchsorted(end))
            elapsed = (times[done:stop] - start) / self._tau
            _sample(window, horizon, self._signals, elapsed, values, done)
            if stop == len(times):
                return values.T
            done, self._current = stop, next(self._windows)

    def _solve_windows(
        self, wiring: Wiring, stimulus: Stimulus
    ) -> Iterator[tuple[Window, float, float, float]]:
        window, ends = _window(wiring), np.append(stimulus.times[1:], np.inf)
        window.states[wiring.width :] = wiring.initial[:, None]
        for start, change, row in zip(stimulus.times, ends, stimulus.rows, strict=True):
            window.steady[: wiring.width, 0] = row * ALL_LANES
            while start < change:
                left = (change - start) / self._tau
                horizon = START * exp(max(min(left, SPAN), 1e-15))
                window, status = _with_room(window, partial(_solve, wiring, horizon))
                if status == MOVING and left > SPAN:
                    _check(_LITERAL_TOO_SLOW if wiring.literal else status)
                    end, share = start + SPAN * self._tau, 1.0
                else:
                    end, share = change, exp(min(0, SPAN - left))
                yield window, start, end, horizon
                _carry(window, horizon, share)
                start = end


def _tau(network: Network) -> float:
    return float(network.taus[0]) if network.names else 1.0


def _settling_precision(network: Network) -> type:
    """Single precision where it holds every G exactly, so that only times are rounded."""
    small = network.weight_sums.max(initial=0) <= _SINGLE_PRECISION_WEIGHT_SUM
    whole = not (network.weights % 1).any() and not (network.switch_points % 0.5).any()
    near = np.abs(network.switch_points).max(initial=0) <= _SINGLE_PRECISION_WEIGHT_SUM
    return np.float32 if small and whole and near and not network.literal else np.float64


def _wiring(network: Network, dtype: type) -> Wiring:
    width, count, fan_ins = len(network.inputs), len(network.names), np.diff(network.starts)
    deep = np.bincount(network.targets, network.sources >= width, count) > 0
    # On inputs, which are exactly 0 or 1, a product is a sum that needs them all.
    points = np.where(network.products & ~deep, fan_ins - 0.5, network.switch_points)
    noise = rounding_errors(network)
    doubts = np.where((noise > network.margins) & (not network.literal), noise, 0)
    # An OR fires as soon as any one input leaves its least drive, and an AND is its mirror image.
    sizes, weakest = np.abs(network.weights), np.full(count, np.inf)
    np.minimum.at(weakest, network.targets, sizes)
    least = np.bincount(network.targets, network.weights.clip(max=0), count) - points
    most = np.bincount(network.targets, network.weights.clip(min=0), count) - points
    ors, ands = (least <= 0) & (least + weakest > 0), (most > 0) & (most - weakest <= 0)
    flips = np.append((network.weights < 0) ^ ands[network.targets], ands)
    later = deep | (doubts > 0) | ~(ors | ands)
    # A drive's scale is free, and powers of two keep huge or tiny weights in range exactly.
    scales = np.where(network.products, 1, np.exp2(-np.frexp(network.weight_sums)[1]))
    scales[(scales > 2.0**-12) & (scales < 2.0**12)] = 1  # so that neighbours can share events
    weights = network.weights * scales[network.targets]
    reach = 2 * np.maximum(network.weight_sums * scales, 1)
    return Wiring(
        width,
        np.flatnonzero(~later).astype(np.uint32),
        flips * ALL_LANES,
        np.flatnonzero(later).astype(np.uint32),
        network.products & deep,
        network.starts.astype(np.uint32),
        network.sources.astype(np.uint32),
        _shared_synapses(network, weights, later & ~(network.products & deep)),
        weights.astype(dtype),
        np.clip(points * scales, -reach, reach).astype(dtype),
        (doubts * scales)[: count if doubts.any() else 0].astype(dtype),
        network.initial.astype(dtype),
        width + int(np.flatnonzero(np.diff(network.initial)).max(initial=-1)) + 1,
        bool(network.literal),
    )


def _shared_synapses(network: Network, weights: Floats, sums: Flags) -> NDArray[np.uint32]:
    """An adder's or an XOR's second neuron starts with the synapses of its first."""
    shared, before = np.zeros(len(sums), np.uint32), list[tuple[int, float]]()
    synapses = list(zip(network.sources.tolist(), weights.tolist(), strict=True))
    starts = network.starts.tolist()
    for neuron in np.flatnonzero(sums).tolist():
        own = synapses[starts[neuron] : starts[neuron + 1]]
        if own[: len(before)] == before:
            shared[neuron] = len(before)
        before = own
    return shared


def _window(wiring: Wiring) -> Window:
    signals, dtype = wiring.width + len(wiring.initial), wiring.weights.dtype
    widest = int(np.diff(wiring.starts).max(initial=0))
    goals, firsts, stops = np.zeros((3, signals), np.uint32)
    return Window(
        table(signals, dtype),
        goals,
        table(signals, np.uint32),
        firsts,
        stops,
        *_pools(4 * signals + 16, dtype),
        np.empty((3, widest)) if wiring.products.any() else None,
    )


def _pools(rows: int, dtype: np.dtype[np.floating]) -> tuple[Table, Table, Table, Table, Table]:
    # A neuron's events are some of the pool's rows, and one more closes them.
    times, weights, crossings, ranks = (table(rows + 1, dtype) for _ in range(4))
    return table(rows, dtype), times, weights, crossings, ranks


def _with_room(window: Window, attempt: Callable[[Window], int]) -> tuple[Window, int]:
    """Repeat `attempt` with larger pools until the switches fit."""
    while (status := attempt(window)) == POOL_FULL:
        pools = _pools(4 * len(window.pool), window.pool.dtype)
        window = Window(*window[:5], *pools, window.factors)
    _check(status)
    return window, status


def _check(status: int) -> None:
    if status in _FAILURES:
        raise UndecidedError(_FAILURES[status])


@kernel
def _settle_blocks(wiring: Wiring, window: Window, batch: Batch) -> int:
    states, at_rest, blocks = window.states, False, (batch.size + WIDTH - 1) // WIDTH
    together = WIDTH if len(batch.rows) == 1 else 1  # blocks that share a pass over the first layer
    for block in range(blocks):
        column = block & (together - 1)
        if not at_rest:
            for neuron in range(len(wiring.initial)):
                store(states, wiring.width + neuron, wiring.initial[neuron])
        at_rest = True
        for phase in range(len(batch.rows)):
            if phase:
                switch_times.carry(window, LAST_HORIZON, 0.0)
                at_rest = False
            if column == 0:
                for ahead in range(min(together, blocks - block)):
                    row_batches.read_block(batch, phase, block + ahead, window.steady, ahead)
                switch_times.solve_first_layer(wiring, window.steady)
            switch_times.choose_inputs(wiring, window, column)
            if batch.detail >= WITH_TIMES:
                row_batches.start_watching(batch, block, states)
            elapsed = 0.0
            while True:
                distinct = wiring.distinct if at_rest else len(states)
                status = switch_times.solve(wiring, window, LAST_HORIZON, distinct)
                if status > MOVING:
                    return status
                if batch.detail >= WITH_TIMES:
                    _watch(window, batch, block, elapsed)
                if status != MOVING:
                    break
                if wiring.literal:
                    return _LITERAL_TOO_SLOW
                switch_times.carry(window, LAST_HORIZON, 1.0)
                elapsed, at_rest = elapsed + SPAN, False
        # An output's limit goes in its place in the event table, which is free again.
        for signal in batch.outputs:
            store(
                window.event_times, signal, switch_times.state_at(window, signal, LAST_HORIZON, 0.0)
            )
        row_batches.write_block(batch, block, window.event_times)
    return switch_times.SETTLED


@routine
def _watch(window: Window, batch: Batch, block: int, elapsed: float) -> None:
    """Note the outputs' last switch in this window, and the levels at which they turn."""
    last = filled(window.pool, 0.0)
    for output, signal in enumerate(batch.outputs):
        goal, offset = switch_times.opening_piece(window, signal)
        # Until the block has settled, its levels hold the goals with which a window closed.
        closing = block * len(batch.outputs) + output
        if elapsed:  # Rounding can put a switch between two windows.
            last = greater(last, magnitude(goal - load(batch.levels, closing)) * START)
            row_batches.note_level(batch.swings, output, load(window.states, signal))
        for row in range(window.firsts[signal], window.stops[signal]):
            time = load(window.pool, row)
            last = greater(last, where(time < LAST_HORIZON, time, 0.0))
            if batch.detail >= WITH_GLITCHES:
                row_batches.note_level(batch.swings, output, goal + offset / time)
            goal, offset = switch_times.next_piece(goal, offset, time, LAST_HORIZON)
        store(batch.levels, closing, goal)
    store(window.event_times, 0, last)
    for lane in range(WIDTH):
        if window.event_times[0, lane] > 0:
            batch.times[block * WIDTH + lane] = elapsed + log(window.event_times[0, lane] / START)


@kernel
def _solve(wiring: Wiring, horizon: float, window: Window) -> int:
    switch_times.solve_first_layer(wiring, window.steady)
    switch_times.choose_inputs(wiring, window, 0)
    return switch_times.solve(wiring, window, horizon, len(window.states))


@kernel
def _carry(window: Window, horizon: float, share: float) -> None:
    switch_times.carry(window, horizon, share)


@kernel
def _sample(
    window: Window, horizon: float, signals: Ints, times: Floats, values: Floats, first: int
) -> None:
    """The first lane of `signals` at rising `times`, counted in tau from the window's start.

    Each signal fills its row of `values` from the column `first` on.
    """
    for place, signal in enumerate(signals):
        goal, row, since = float(window.goals[signal] & 1), np.int64(window.firsts[signal]), 0.0
        distance = window.states[signal, 0] - goal
        for sample, time in enumerate(times):
            while row < window.stops[signal] and window.pool[row, 0] < horizon:
                switch = log(window.pool[row, 0] / START)
                if switch > time:
                    break
                distance = distance * exp(since - switch) + 2 * goal - 1
                goal, row, since = 1 - goal, row + 1, switch
            values[place, first + sample] = goal + distance * exp(since - time)
