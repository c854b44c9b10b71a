"""The numeric integrator: sigmoids, a tau for each neuron, and devices that vary."""

from math import ceil, log
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike

from logic2neuron.core.arrays import Bits, Floats, Ints, as_rows
from logic2neuron.core.errors import InputError, UndecidedError
from logic2neuron.core.network import Network
from logic2neuron.core.signals import Stimulus
from logic2neuron.dynamics import bounds
from logic2neuron.dynamics.integrators import row_batches
from logic2neuron.dynamics.integrators.numeric import exponential_step
from logic2neuron.dynamics.integrators.numeric.exponential_step import Equations, Motion
from logic2neuron.dynamics.integrators.resolution import time_scale
from logic2neuron.dynamics.integrators.row_batches import Batch
from logic2neuron.dynamics.integrators.settled import BITS_ONLY, WITH_GLITCHES, WITH_TIMES, Settled
from logic2neuron.runtime.kernels import kernel, routine
from logic2neuron.runtime.lanes import WIDTH, Table, greater, load, store, table, where

_REST = 2e-5
_SETTLING_STEP = 1 / 16  # of the shortest tau
_MOST_HALVINGS = 12
_PREPARED: WeakKeyDictionary[Network, dict[object, Equations]] = WeakKeyDictionary()


def run(
    network: Network, phases: Bits, detail: int, activation: str, gain: float | None
) -> Settled:
    """Settle an array of phases x rows x inputs."""
    return _settle(network, _prepared(network, activation, gain), phases, detail)


def run_varied(
    network: Network,
    rows: ArrayLike,
    weights: Floats,
    switch_points: Floats,
    taus: Floats,
    activation: str = "step",
    gain: float | None = None,
) -> Settled:
    """Settle every row on every device; each result gains a first axis for the device.

    Device d has `weights[d]`, `switch_points[d]` and `taus[d]` in place of the network's own, and
    keeps its gains. A product multiplies its weights too.
    """
    network.require_feed_forward("settling rows")
    nominal, phases = _prepared(network, activation, gain), as_rows(rows, len(network.inputs))[None]
    shapes = [(len(weights), len(own)) for own in (network.weights, network.taus, network.taus)]
    if [weights.shape, switch_points.shape, taus.shape] != shapes or not len(weights):
        raise InputError("expected devices x synapses of weights, and devices x neurons otherwise")
    if not (taus > 0).all():
        raise InputError("every time constant must be positive")
    found = []
    for device in zip(weights, switch_points, taus, 1 / taus, strict=True):
        w, points, slow, rates = (values.astype(nominal.weights.dtype) for values in device)
        equations = nominal._replace(weights=w, switch_points=points, taus=slow, rates=rates)
        found.append(_settle(network, equations, phases, WITH_TIMES))
    return Settled(*(np.stack([vars(one)[name] for one in found]) for name in vars(found[0])))


def sample_rows(
    network: Network,
    rows: ArrayLike,
    times: ArrayLike,
    step: float,
    activation: str = "sigmoid",
    gain: float | None = None,
) -> Table:
    """Rows x rising `times` x outputs from rest, in steps of at most `step`, on this thread."""
    equations, at = _prepared(network, activation, gain), np.array(times, np.float64)
    dtype, outputs = equations.weights.dtype, len(network.outputs)
    batch = row_batches.new_batch(network, as_rows(rows, equations.width)[None], BITS_ONLY, dtype)
    count = -(-batch.size // WIDTH)
    values = table(count * len(at) * outputs, dtype)
    _sample_blocks(equations, _motion(equations), batch, at, step, values)
    by_row = values.reshape(count, len(at), outputs, WIDTH).transpose(0, 3, 1, 2)
    return by_row.reshape(count * WIDTH, len(at), outputs)[: batch.size]


class Tracer:
    """Follows one stimulus, and samples `signals` at times that rise from call to call.

    Each call halves the step until doing so moves no sample, and no state at its end, by more
    than `accuracy`. The finer solution is kept. The times must include every change of inputs.
    """

    def __init__(
        self,
        network: Network,
        stimulus: Stimulus,
        signals: Ints,
        activation: str,
        gain: float | None,
        accuracy: float,
    ) -> None:
        rest = min(accuracy * 1e-4, _rest(network))
        self._equations = _equations(network, activation, gain, np.float64, rest)
        self._stimulus, self._signals, self._accuracy = stimulus, signals, accuracy
        self._step = _SETTLING_STEP * time_scale(network.taus)
        self._finest = self._step / 2**_MOST_HALVINGS
        self._time, self._states = 0.0, np.append(stimulus.rows[0], network.initial)

    def __call__(self, times: Floats) -> Floats:
        rows = self._stimulus.rows[self._stimulus.times.searchsorted(times, "right") - 1]
        spans = np.diff(times, prepend=self._time)
        # A step longer than the gap between samples would not be shortened by halving it.
        step = min(self._step, max(float(np.median(spans)), self._finest))
        counts = np.ceil(spans / step - 1e-9).astype(np.int64).clip(1)
        coarse, coarse_end = self._trace(rows, spans, counts)
        while step >= self._finest:
            step, counts = step / 2, counts * 2
            fine, end = self._trace(rows, spans, counts)
            moved = max(
                np.abs(fine - coarse).max(initial=0), np.abs(end - coarse_end).max(initial=0)
            )
            if moved <= self._accuracy:
                self._time, self._states = float(times[-1]), end
                return fine.clip(0, 1)
            coarse, coarse_end = fine, end
        raise UndecidedError(
            f"the waveforms after {self._time:g} tau do not converge to {self._accuracy:g}: "
            "the network chatters or is very sensitive; ask for less accuracy"
        )

    def _trace(self, rows: Bits, spans: Floats, counts: Ints) -> tuple[Floats, Floats]:
        motion, values = _motion(self._equations), np.empty((len(spans), len(self._signals)))
        motion.states[:] = self._states[:, None]
        _follow(self._equations, motion, rows, spans, counts, self._signals, values)
        return values, motion.states[:, 0].copy()


def _rest(network: Network) -> float:
    """So near its goal that what is left of a neuron's way can switch no other."""
    if network.literal:
        return _REST
    return min(_REST, max(float(bounds.relative_margins(network).min(initial=1)) / 4, 1e-12))


def _prepared(network: Network, activation: str, gain: float | None) -> Equations:
    known = _PREPARED.setdefault(network, {})
    if (equations := known.get((activation, gain))) is None:
        rest, taus = _rest(network), network.taus
        # Single precision stalls once a step moves a state by less than its last bit.
        even = not network.names or taus.max() <= 8 * taus.min()
        sizes = np.abs(np.concatenate([network.weights, network.switch_points, taus, [gain or 1]]))
        moderate = ((sizes == 0) | ((sizes > 1e-6) & (sizes < 1e6))).all()
        single = rest == _REST and even and moderate and not network.literal
        equations = _equations(
            network, activation, gain, np.float32 if single else np.float64, rest
        )
        _PREPARED[network] = {(activation, gain): equations}
    return equations


def _equations(
    network: Network, activation: str, gain: float | None, dtype: type, rest: float
) -> Equations:
    bounds.check_activation(network, activation, gain)
    width, sigmoid = len(network.inputs), activation == "sigmoid"
    resolution = network.margins if gain is None else 1e-3 / gain
    if not network.literal and (lost := bounds.rounding_errors(network) > resolution).any():
        name = network.names[lost.argmax()]
        raise UndecidedError(f"rounding could put the drive of {name!r} across its switch point")
    # Level by level, neighbours do not wait for each other, so the processor overlaps them.
    levels = network.levels[width:] if network.is_feed_forward else np.zeros(len(network.names))
    gains = bounds.gains(network, gain) if sigmoid else np.zeros(0)
    taus = network.taus
    numbers = network.weights, network.switch_points, gains, 1 / taus, taus, network.initial
    return Equations(
        width,
        sigmoid,
        rest,
        np.argsort(levels, kind="stable").astype(np.uint32),
        network.starts.astype(np.uint32),
        network.sources.astype(np.uint32),
        network.products.copy(),
        *(values.astype(dtype) for values in numbers),
    )


def _motion(equations: Equations) -> Motion:
    count, dtype = len(equations.order), equations.weights.dtype
    signals = equations.width + count
    tables = table(3 * signals, dtype)
    tables.fill(0)
    states, slopes, memos = tables.reshape(3, signals, WIDTH)
    coefficients = np.zeros((count, exponential_step.COEFFICIENTS), dtype)
    return Motion(states, slopes, memos, np.zeros(signals, np.bool_), coefficients, np.zeros(1))


def _settle(network: Network, equations: Equations, phases: Bits, detail: int) -> Settled:
    step, slowest = (
        _SETTLING_STEP * time_scale(equations.taus),
        float(equations.taus.max(initial=0)),
    )
    if equations.weights.dtype == np.float32:  # Stop short of where rounding stalls a state.
        equations = equations._replace(rest=max(equations.rest, 1e-7 * slowest / step))
    # No neuron takes longer than this to come to rest once its sources have.
    patience = (network.depth + 1) * slowest * (2 - log(equations.rest))
    batch = row_batches.new_batch(network, phases, detail, equations.weights.dtype)
    watch = table(len(network.outputs) + 1, equations.weights.dtype)
    if not _settle_blocks(equations, _motion(equations), batch, watch, step, patience):
        raise UndecidedError(f"the network is still moving after {patience:.0f} tau")
    return row_batches.outcome(batch)


@routine
def _reset(equations: Equations, motion: Motion) -> None:
    for neuron in range(len(equations.initial)):
        store(motion.states, equations.width + neuron, equations.initial[neuron])
        store(motion.slopes, equations.width + neuron, 0.0)


@kernel
def _settle_blocks(
    equations: Equations, motion: Motion, batch: Batch, watch: Table, step: float, patience: float
) -> bool:
    exponential_step.set_step(equations, motion, step)
    for block in range((batch.size + WIDTH - 1) // WIDTH):
        _reset(equations, motion)
        for phase in range(len(batch.rows)):
            row_batches.read_block(batch, phase, block, motion.states)
            if batch.detail >= WITH_TIMES:
                row_batches.start_watching(batch, block, motion.states)
            time, afresh = 0.0, True
            while True:
                moving = exponential_step.advance(equations, motion, afresh)
                time += 0 if afresh else step
                if batch.detail >= WITH_TIMES:
                    _watch(equations, motion, batch, watch, time)
                if time > patience:
                    return False
                # Only a fresh look at every neuron shows that the skipped ones are at rest too.
                if afresh and not moving:
                    break
                afresh = not moving
        for lane in range(WIDTH if batch.detail >= WITH_TIMES else 0):
            batch.times[block * WIDTH + lane] = watch[-1, lane]
        row_batches.write_block(batch, block, motion.states)
    return True


@routine
def _watch(equations: Equations, motion: Motion, batch: Batch, watch: Table, time: float) -> None:
    """Keep each output's `side` in its row of `watch`, and the last change of one in the last."""
    last = load(watch, len(batch.outputs))
    for output, signal in enumerate(batch.outputs):
        if signal < equations.width:
            continue
        before, now = load(watch, output), exponential_step.side(equations, motion, signal)
        crossing = time - now / (now - before) * motion.length[0]
        last = where((now > 0.0) ^ (before > 0.0), greater(crossing, last), last)
        store(watch, output, now)
        if batch.detail >= WITH_GLITCHES:
            row_batches.note_level(batch.swings, output, load(motion.states, signal))
    store(watch, len(batch.outputs), last)
    if time == 0:
        store(watch, len(batch.outputs), 0.0)


@routine
def _cover(equations: Equations, motion: Motion, span: float, count: int, moving: bool) -> bool:
    """Let `span` pass in `count` steps, or until nothing moves."""
    if moving and span > 0:
        exponential_step.set_step(equations, motion, span / count)
        for _ in range(count):
            if not exponential_step.advance(equations, motion, False):
                return False
    return moving


@kernel
def _sample_blocks(
    equations: Equations, motion: Motion, batch: Batch, times: Floats, step: float, values: Table
) -> None:
    row = 0
    for block in range((batch.size + WIDTH - 1) // WIDTH):
        _reset(equations, motion)
        row_batches.read_block(batch, 0, block, motion.states)
        now, moving = 0.0, exponential_step.advance(equations, motion, True)
        for time in times:
            count = max(1, ceil((time - now) / step - 1e-9))
            now, moving = time, _cover(equations, motion, time - now, count, moving)
            for signal in batch.outputs:
                store(values, row, load(motion.states, signal))
                row += 1


@kernel
def _follow(
    equations: Equations,
    motion: Motion,
    rows: Bits,
    spans: Floats,
    counts: Ints,
    signals: Ints,
    values: Floats,
) -> None:
    """For each sample, let its span pass, apply its row, and read the first lane of `signals`."""
    changed, moving = True, False
    for sample in range(len(spans)):
        if changed:
            moving = exponential_step.advance(equations, motion, changed)
        moving, changed = _cover(equations, motion, spans[sample], counts[sample], moving), False
        for signal in range(equations.width):
            changed |= motion.states[signal, 0] != rows[sample, signal]
            store(motion.states, signal, rows[sample, signal])
        for column, signal in enumerate(signals):
            values[sample, column] = motion.states[signal, 0]
