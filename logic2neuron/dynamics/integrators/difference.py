"""The network as a difference equation: x[t+1] = (1 - L) x[t] + L f(drive[t]), with L = dt/tau."""

from dataclasses import replace

import numpy as np

from logic2neuron.core.arrays import Bits, Floats, Ints
from logic2neuron.core.errors import InputError
from logic2neuron.core.network import Network
from logic2neuron.core.signals import Stimulus
from logic2neuron.dynamics.response import Response

_CALL_COST = 2e4  # of one evaluation, in visits to a synapse


class Tracer:
    """Samples `signals` at consecutive ticks. All neurons update at once, so loops are fine."""

    def __init__(
        self,
        network: Network,
        stimulus: Stimulus,
        signals: Ints,
        activation: str,
        gain: float | None,
        dt: float,
    ) -> None:
        self._stimulus, self._signals, self._dt = stimulus, signals, dt
        taus = np.where(network.taus > 0, network.taus, np.inf)
        self._shares = dt / taus
        if (self._shares > 1 + 1e-12).any():
            raise InputError(
                f"L = dt/tau must not exceed 1, so dt can be {taus.min():g} tau at most"
            )
        self._response, self._states = Response(network, activation, gain), network.initial

    def __call__(self, times: Floats) -> Floats:
        # A change that rounding has put just after its tick still belongs to that tick.
        numbers = self._stimulus.times.searchsorted(times + 1e-6 * self._dt, "right") - 1
        samples = np.empty((len(times), len(self._signals)))
        for sample, row in zip(samples, self._stimulus.rows[numbers], strict=True):
            sample[:] = self._response.signals(row, self._states)[self._signals]
            self._states = self._next(row)
        return samples

    def _next(self, row: Bits) -> Floats:
        return self._states + self._shares * (self._response(row, self._states) - self._states)


class Stepper:
    """Maps a row of inputs and the neurons' bits to their bits one tick or sweep later."""

    def __init__(self, network: Network, mode: str, seed: int) -> None:
        self.mode, self.visits, self._response = mode, 0.0, Response(network)
        self._cost = len(network.sources) + _CALL_COST * (1 + len(network.instant_layers))
        self._order = np.random.default_rng(seed).permutation(np.flatnonzero(network.taus))

    def __call__(self, row: Bits, states: Floats) -> Floats:
        states, order = states.copy(), self._order
        while len(order):
            goals = self._response(row, states)
            self.visits += self._cost
            unstable = np.flatnonzero(goals[order] != states[order])
            if self.mode == "clocked" or not len(unstable):
                states[order] = goals[order]
                break
            neuron, order = order[unstable[0]], order[unstable[0] + 1 :]
            states[neuron] = goals[neuron]
        return self.completed(row, states)

    def completed(self, row: Bits, states: Floats) -> Floats:
        """`states` with the instant neurons worked out."""
        return self._response.signals(row, states)[len(row) :]


class BitTracer(Tracer):
    """Whatever its tau, a neuron jumps to its f: all in one tick, or one by one in a sweep."""

    def __init__(
        self, network: Network, stimulus: Stimulus, signals: Ints, mode: str, seed: int
    ) -> None:
        ticking = replace(network, taus=np.sign(network.taus), initial=network.initial.round())
        super().__init__(ticking, stimulus, signals, "step", None, 1.0)
        self._step = Stepper(ticking, mode, seed)

    def _next(self, row: Bits) -> Floats:
        return self._step(row, self._states)
