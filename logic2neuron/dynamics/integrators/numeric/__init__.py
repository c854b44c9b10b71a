"""The numeric integrator: sigmoids, a tau for each neuron, and devices that vary."""

from functools import lru_cache
from math import log
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike

from logic2neuron.core.arrays import Bits, Floats, Ints, as_rows
from logic2neuron.core.errors import InputError, UndecidedError
from logic2neuron.core.network import Network
from logic2neuron.core.signals import Stimulus
from logic2neuron.dynamics import bounds
from logic2neuron.dynamics.integrators import row_batches
from logic2neuron.dynamics.integrators.numeric import loops
from logic2neuron.dynamics.integrators.numeric.exponential_step import COEFFICIENTS
from logic2neuron.dynamics.integrators.numeric.strides import (
    ONE_STEP,
    SMOOTH,
    Equations,
    Gears,
    Motion,
)
from logic2neuron.dynamics.integrators.resolution import time_scale
from logic2neuron.dynamics.integrators.settled import BITS_ONLY, WITH_TIMES, Settled
from logic2neuron.runtime.lanes import WIDTH, Table, table

_REST = 2e-5
_STEPS_PER_TAU = 16  # of the shortest tau
_STEEP = 100  # logits that a drive can cover in a tau, above which settling takes twice the steps
_STRIDES = 0.75, 2, 4  # in tau
_MOST_POINTS = 1 << 20  # in all the courses of a stride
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
    step: float | None = None,
    activation: str = "sigmoid",
    gain: float | None = None,
) -> Table:
    """Rows x `times` x outputs from rest: as settling finds them, or else in even steps of `step`.

    Each time is taken to its nearest step.
    """
    equations = _prepared(network, activation, gain)
    gears = _gears(equations, step, []) if step else _settling_gears(equations)
    points = np.rint(np.divide(times, gears.spans[ONE_STEP]))
    dtype, outputs = equations.weights.dtype, len(network.outputs)
    batch = row_batches.new_batch(network, as_rows(rows, equations.width)[None], BITS_ONLY, dtype)
    shape = -(-batch.size // WIDTH), outputs, int(points.max()) + 1 + gears.steps[-1], WIDTH
    values = np.empty(shape, dtype)
    loops.sample_blocks(equations, gears, _motion(equations, gears), batch, values)
    by_row = values[:, :, points.astype(int)].transpose(0, 3, 2, 1)
    return by_row.reshape(shape[0] * WIDTH, len(points), outputs)[: batch.size]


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
        self._step = time_scale(network.taus) / _STEPS_PER_TAU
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
        gears = _gears(self._equations, self._step, [])
        motion, values = _motion(self._equations, gears), np.empty((len(spans), len(self._signals)))
        motion.states[:] = self._states[:, None]
        loops.follow(self._equations, gears, motion, rows, spans, counts, self._signals, values)
        return values, motion.states[:, 0].astype(np.float64)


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
    gains = bounds.gains(network, gain) if sigmoid else np.ones(len(network.names))
    factors = np.bincount(network.sources, network.products[network.targets], len(network.signals))
    taus = network.taus
    numbers = network.weights, network.switch_points, gains, 1 / taus, taus, network.initial
    return Equations(
        width,
        sigmoid,
        sigmoid and bool((gains * network.weight_sums)[levels > 1].max(initial=0) > _STEEP),
        rest,
        np.argsort(levels, kind="stable").astype(np.uint32),
        network.starts.astype(np.uint32),
        network.sources.astype(np.uint32),
        network.products.copy(),
        factors[width:] > 0,
        *(values.astype(dtype) for values in numbers),
    )


def _settling_gears(equations: Equations) -> Gears:
    taus, per_tau = equations.taus, _STEPS_PER_TAU * (2 if equations.steep else 1)
    # A spline fits the decay of only one tau, so with several it must stay short.
    lengths = _STRIDES if (taus == taus[:1]).all() else _STRIDES[:1]
    most = max(_MOST_POINTS // max(len(taus), 1), 2)
    strides = sorted({min(int(length * per_tau), most) for length in lengths})
    return _gears(equations, time_scale(taus) / per_tau, strides)


def _gears(equations: Equations, step: float, strides: list[int]) -> Gears:
    steps, taus = np.array([0, 1, *strides], np.int64), equations.taus
    splines, tau = np.zeros((len(steps), steps[-1] + 1, 2, 3)), time_scale(taus)
    for gear, count in enumerate([1, *strides], ONE_STEP):
        span = count * step
        units = [[1, span, span], [1 / span, 1, 1]]
        splines[gear, : count + 1] = _spline(count, span / tau) * units
    coefficients = np.zeros((len(steps), len(taus), COEFFICIENTS), taus.dtype)
    stepwise = equations.factors | (taus < tau)
    return Gears(
        steps, steps * np.float64(step), coefficients, splines.astype(taus.dtype), stepwise
    )


@lru_cache
def _spline(steps: int, decay: float) -> Floats:
    """`Gears.splines` on [0, 1]: a parabola plus a decay, which is x while f is a parabola."""
    s = np.linspace(0, 1, steps + 1)
    fading = np.exp(-decay * s)
    terms = np.array([[s, s**2, fading - 1], [s**0, 2 * s, -decay * fading]]).transpose(2, 0, 1)
    return np.asarray(terms @ np.linalg.inv([terms[-1, 0], terms[0, 1], terms[-1, 1]]))


def _motion(equations: Equations, gears: Gears) -> Motion:
    count, dtype = len(equations.order), equations.weights.dtype
    signals, rows = equations.width + count, 2 * (gears.steps[-1] + 1)
    widest = int(np.diff(equations.starts).max(initial=0))
    tables = table(4 * signals, dtype)
    tables.fill(0)
    states, slopes, drives, drive_slopes = tables.reshape(4, signals, WIDTH)
    return Motion(
        *(states, slopes, drives, drive_slopes),
        np.zeros(signals, np.bool_),
        np.zeros(signals, np.uint32),
        table(SMOOTH + 1 + count * rows, dtype),
        table(rows, dtype),
        np.empty(widest, np.uint32),
        np.empty(widest, dtype),
        np.zeros(count, np.bool_),
        table(1, dtype),
        np.empty((equations.width, 1), np.uint32),
    )


def _settle(network: Network, equations: Equations, phases: Bits, detail: int) -> Settled:
    gears = _settling_gears(equations)
    step, slowest = float(gears.spans[ONE_STEP]), float(equations.taus.max(initial=0))
    if equations.weights.dtype == np.float32:  # Stop short of where rounding stalls a state.
        equations = equations._replace(rest=max(equations.rest, 1e-7 * slowest / step))
    # No neuron takes longer than this to come to rest once its sources have.
    patience = (network.depth + 1) * slowest * (2 - log(equations.rest))
    batch = row_batches.new_batch(network, phases, detail, equations.weights.dtype)
    motion, outputs = _motion(equations, gears), batch.outputs - equations.width
    motion.timed[outputs[outputs >= 0]] = detail >= WITH_TIMES
    if not loops.settle_blocks(equations, gears, motion, batch, patience):
        raise UndecidedError(f"the network is still moving after {patience:.0f} tau")
    return row_batches.outcome(batch)
