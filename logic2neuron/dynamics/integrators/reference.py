"""The plain reference: SciPy's `solve_ivp` on the equations as they are written.

It knows nothing of switches or closed forms, and is slow. The other integrators answer to it.
"""

from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from scipy.integrate import solve_ivp

from logic2neuron.core.arrays import Bits, Floats, Ints, as_rows
from logic2neuron.core.errors import UndecidedError
from logic2neuron.core.network import Network
from logic2neuron.core.signals import Stimulus, Waveforms
from logic2neuron.dynamics.response import Response

_AT_REST = 1e-4  # the largest |f(drive) - x| of a network that has settled
_FINEST = 1e-11  # the smallest such distance that double precision can be integrated to
_MOST_EVALUATIONS = 2_000_000


def trajectory(
    network: Network,
    inputs: ArrayLike | Stimulus,
    times: ArrayLike,
    activation: str = "step",
    gain: float | None = None,
    *,
    tolerance: float = 1e-9,
) -> Waveforms:
    """Every signal at the rising `times`, under one row of inputs or a stimulus."""
    samples = np.asarray(times, np.float64)
    if not isinstance(inputs, Stimulus):
        inputs = Stimulus(
            np.zeros(1), as_rows(np.asarray(inputs)[None], len(network.inputs)), samples[-1]
        )
    response = Response(network, activation, gain)
    values = np.empty((len(samples), len(network.signals)))
    state, width = network.initial, len(network.inputs)
    ends = np.append(inputs.times[1:], np.inf)
    for start, end, row in zip(inputs.times, ends, inputs.rows, strict=True):
        inside, stop = (samples >= start) & (samples < end), min(end, samples[-1])
        values[inside, :width], values[inside, width:] = row, state
        if stop > start and len(state):
            stops = np.union1d(samples[inside], stop)
            states = _integrate(network, response, row, state, start, stops, tolerance)
            values[inside, width:], state = states[: inside.sum()], states[-1]
    for sample in values if network.instant_layers else ():
        sample[:] = response.signals(sample[:width].astype(np.uint8), sample[width:])
    return Waveforms(network.signals, samples, values)


class Tracer:
    """Follows one stimulus, and samples `signals` at times that rise from call to call."""

    def __init__(
        self,
        network: Network,
        stimulus: Stimulus,
        signals: Ints,
        activation: str,
        gain: float | None,
        accuracy: float,
    ) -> None:
        self._network, self._stimulus, self._signals, self._time = network, stimulus, signals, 0.0
        self._solve = partial(
            trajectory, activation=activation, gain=gain, tolerance=accuracy / 1e3
        )

    def __call__(self, times: Floats) -> Floats:
        whole, width = self._stimulus, len(self._network.inputs)
        first = int(whole.times.searchsorted(self._time, "right")) - 1
        kept = slice(first, int(whole.times.searchsorted(times[-1], "right")))
        part = Stimulus(np.maximum(whole.times[kept], self._time), whole.rows[kept], times[-1])
        values = self._solve(self._network, part, times).values.clip(0, 1)
        self._network, self._time = replace(self._network, initial=values[-1, width:]), times[-1]
        return values[:, self._signals]


def settle_row(
    network: Network, row: ArrayLike, activation: str = "step", gain: float | None = None
) -> Floats:
    """The level of each output once no neuron moves any more, starting from rest."""
    inputs = as_rows(np.asarray(row)[None], len(network.inputs))[0]
    response = Response(network, activation, gain)
    state, stride = network.initial, np.array([2 * network.taus.max(initial=0)])
    at_rest = _rest_distance(network)
    # No neuron needs longer than this to come to rest once its sources have.
    strides = (network.depth + 1) * (1 - np.log(at_rest))
    for _ in range(int(strides)):
        if (np.abs(response(inputs, state) - state) <= at_rest).all():
            levels: Floats = np.concatenate([inputs, state])[network.output_signals]
            return levels
        state = _integrate(network, response, inputs, state, 0, stride, at_rest / 100)[-1]
    raise UndecidedError(f"the network is still moving after {strides * stride[0]:.0f} tau")


def _rest_distance(network: Network) -> float:
    """So close to its goal that no neuron's remaining way can switch another."""
    if network.literal:
        return _AT_REST
    room = network.margins / np.maximum(network.weight_sums, np.finfo(float).tiny ** 0.5)
    distance = min(_AT_REST, float(room.min(initial=1)) / 4)
    if distance < _FINEST:
        raise UndecidedError("a neuron's margin is too narrow for floating-point integration")
    return distance


def _integrate(
    network: Network,
    response: Response,
    inputs: Bits,
    state: Floats,
    start: float,
    stops: Floats,
    tolerance: float,
) -> Floats:
    """The neurons' states at each of `stops`."""
    evaluations = iter(range(_MOST_EVALUATIONS))
    taus = np.where(network.taus > 0, network.taus, np.inf)  # An instant neuron has no state.

    def slope(_: float, x: Floats) -> Floats:
        if next(evaluations, None) is None:
            raise UndecidedError("solve_ivp makes no headway: the network chatters or is stiff")
        # A trial stage may overshoot the range that the true solution never leaves, and a
        # neuron that switches at exactly 0 would take that for a signal.
        return (response(inputs, np.clip(x, 0, 1)) - x) / taus

    solution = solve_ivp(
        slope, (start, stops[-1]), state, t_eval=stops, rtol=tolerance, atol=tolerance
    )
    if not solution.success:
        raise UndecidedError(f"solve_ivp failed: {solution.message}")
    return np.array(solution.y.T, np.float64)
