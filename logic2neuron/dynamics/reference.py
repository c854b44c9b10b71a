"""The plain reference: SciPy's `solve_ivp` on the equations as they are written.

It knows nothing of switches or closed forms, and is slow. The other integrators answer to it.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy.integrate import solve_ivp
from scipy.special import expit

from logic2neuron.core.arrays import Floats, as_rows
from logic2neuron.core.errors import UndecidedError
from logic2neuron.core.network import Network
from logic2neuron.core.signals import Stimulus, Waveforms

_AT_REST = 1e-4  # the largest |f(drive) - x| of a network that has settled
_FINEST = 1e-11  # the smallest such distance that double precision can be integrated to
_MOST_EVALUATIONS = 2_000_000

Response = Callable[[Floats, Floats], Floats]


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
    response = _response(network, activation, gain)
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
    return Waveforms(network.signals, samples, values)


def settle_row(
    network: Network, row: ArrayLike, activation: str = "step", gain: float | None = None
) -> Floats:
    """The level of each output once no neuron moves any more, starting from rest."""
    inputs = as_rows(np.asarray(row)[None], len(network.inputs))[0]
    response = _response(network, activation, gain)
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


def _response(network: Network, activation: str, gain: float | None) -> Response:
    """f(drive - switch_point) of every neuron, given the inputs and the neurons' states."""
    count, targets, sources = len(network.names), network.targets, network.sources
    switch_points, multiplied = network.switch_points, network.products[targets]
    factors, factor_targets = sources[multiplied], targets[multiplied]
    gains = None
    if activation != "step":
        from logic2neuron.dynamics import bounds

        gains = bounds.gains(network, gain)

    def response(inputs: Floats, state: Floats) -> Floats:
        signals = np.concatenate([inputs, state])
        drives = np.bincount(targets, network.weights * signals[sources], count).astype(float)
        if len(factors):
            drives[network.products] = 1
            np.multiply.at(drives, factor_targets, signals[factors])
        excess = drives - switch_points
        result: Floats = (excess > 0) * 1.0 if gains is None else expit(gains * excess)
        return result

    return response


def _integrate(
    network: Network,
    response: Response,
    inputs: Floats,
    state: Floats,
    start: float,
    stops: Floats,
    tolerance: float,
) -> Floats:
    """The neurons' states at each of `stops`."""
    evaluations = iter(range(_MOST_EVALUATIONS))

    def slope(_: float, x: Floats) -> Floats:
        if next(evaluations, None) is None:
            raise UndecidedError("solve_ivp makes no headway: the network chatters or is stiff")
        # A trial stage may overshoot the range that the true solution never leaves, and a
        # neuron that switches at exactly 0 would take that for a signal.
        return (response(inputs, np.clip(x, 0, 1)) - x) / network.taus

    solution = solve_ivp(
        slope, (start, stops[-1]), state, t_eval=stops, rtol=tolerance, atol=tolerance
    )
    if not solution.success:
        raise UndecidedError(f"solve_ivp failed: {solution.message}")
    return np.array(solution.y.T, np.float64)
