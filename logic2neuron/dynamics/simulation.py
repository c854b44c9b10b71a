"""Waveforms of a network under inputs that change."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from math import floor, inf, log

import numpy as np

from logic2neuron.core.arrays import Floats, Ints
from logic2neuron.core.errors import InputError
from logic2neuron.core.network import Network
from logic2neuron.core.signals import Stimulus, Waveforms
from logic2neuron.dynamics import exact, smooth, stimuli
from logic2neuron.dynamics.bounds import certify, check_activation
from logic2neuron.dynamics.pieces import joined
from logic2neuron.dynamics.settling import require_changing_inputs
from logic2neuron.readers.stimulus import find_name

_SAMPLES_PER_TAU = 20
_AT_REST = 1e-6
_PIECE_SAMPLES, _PIECE_VALUES = 1 << 12, 1 << 20
_MOST_SAMPLES, _MOST_VALUES_IN_MEMORY = 10**9, 1 << 27


def signal_numbers(network: Network) -> dict[str, int]:
    """Every name that can be asked for: inputs, neurons, and outputs, which win over neurons."""
    numbers = {name: number for number, name in enumerate(network.signals)}
    return numbers | _output_numbers(network)


def port_names(network: Network) -> tuple[str, ...]:
    return tuple(dict.fromkeys([*network.inputs, *_output_numbers(network)]))


def _output_numbers(network: Network) -> dict[str, int]:
    inputs = {name: number for number, name in enumerate(network.inputs)}
    return {
        name if inputs.get(name, signal) == signal else f"{name} (output)": signal
        for name, signal in zip(network.outputs, network.output_signals.tolist(), strict=True)
    }


class Simulation:
    """One run, which yields its waveforms in pieces of bounded size each time it is iterated.

    `stimulus` may be a mapping of constant inputs, and by default walks through the table.
    `signals` are by default all. Samples are `step` apart, with one more at each change of
    inputs; by default they are tau/20 apart and pause while the network is certainly at rest.
    `accuracy` bounds the estimated error where the exact integrator does not apply. With `dt`,
    the difference equation runs instead, and is sampled at each tick.
    """

    def __init__(
        self,
        network: Network,
        stimulus: Stimulus | Mapping[str, int] | None = None,
        *,
        activation: str = "step",
        gain: float | None = None,
        signals: Sequence[str] | None = None,
        step: float | None = None,
        accuracy: float = smooth.DEFAULT_ACCURACY,
        dt: float | None = None,
    ) -> None:
        if not isinstance(network, Network):
            raise InputError("only a network has dynamics; call compile() on the source first")
        check_activation(network, activation, gain)
        if not isinstance(stimulus, Stimulus):
            hold = stimuli.hold_time(network, activation, gain)
            if stimulus is None:
                stimulus = stimuli.walk(network, hold)
            else:
                stimulus = stimuli.constant(network, stimulus, hold)
        self.network, self.stimulus = network, stimuli.checked(network, stimulus)
        if (self.stimulus.rows != self.stimulus.rows[0]).any():
            require_changing_inputs(network)
        self.names, self._numbers = _chosen(network, signals)
        self._activation, self._gain, self._accuracy, self._dt = activation, gain, accuracy, dt
        smooth.check_accuracy(accuracy)
        self._plan_samples(step)

    def __len__(self) -> int:
        """The number of samples."""
        return int(self._firsts[-1])

    def __iter__(self) -> Iterator[Waveforms]:
        trace = self._tracer()
        size = max(16, min(_PIECE_SAMPLES, _PIECE_VALUES // max(len(self.names), 1)))
        for first in range(0, len(self), size):
            samples = np.arange(first, min(first + size, len(self)))
            stretches = self._firsts.searchsorted(samples, "right") - 1
            rank = samples - self._firsts[stretches]
            on_grid = (self._ticks[stretches] + rank) * self._step
            times = np.where(rank == 0, self._starts[stretches], on_grid)
            yield Waveforms(self.names, times, trace(times))

    def waveforms(self) -> Waveforms:
        """The whole run at once."""
        if len(self) * (len(self.names) + 1) > _MOST_VALUES_IN_MEMORY:
            raise InputError(
                f"{len(self):,} samples of {len(self.names):,} signals are too many to hold; "
                "choose fewer signals or a longer step, or iterate over a Simulation"
            )
        return joined(list(self))

    def _plan_samples(self, step: float | None) -> None:
        """Each stretch of constant inputs has a sample at its start, and the grid's after that."""
        if step is not None and self._dt is not None:
            raise InputError("a difference equation is sampled at every tick; leave the step out")
        given, until = step if self._dt is None else self._dt, self.stimulus.until
        if given is not None and not 0 < given < inf:
            raise InputError("a time step must be positive")
        self._step = given or smooth.time_scale(self.network.taus) / _SAMPLES_PER_TAU
        if self._dt is None:
            self._starts = np.union1d(self.stimulus.times, until)
            ends = np.append(self._starts[1:], until)
            if given is None:
                ends = np.minimum(ends, self._starts + self._time_to_rest())
        else:
            self._starts = np.zeros(1)
            ends = np.array([(floor(min(until / self._step, 1e18) + 1e-6) + 0.5) * self._step])
        # A grid point that only rounding keeps apart from a change of inputs is left out.
        self._ticks = np.floor(self._starts / self._step + 1e-4)
        counts = np.maximum(1, np.ceil(ends / self._step - 1e-4) - self._ticks)
        if not counts.sum() <= _MOST_SAMPLES:
            raise InputError(
                f"this run has {counts.sum():.3g} samples, over the limit of {_MOST_SAMPLES:.0e}; "
                "shorten it or lengthen the step"
            )
        self._firsts = np.append(0, np.cumsum(counts.astype(np.int64)))

    def _time_to_rest(self) -> float:
        certificate = certify(self.network, self._activation, self._gain)
        if not certificate.holds:
            return inf
        tail = -log(_AT_REST) * self.network.taus.max(initial=0)
        return float(certificate.last_switches.max(initial=0) + tail)

    def _tracer(self) -> Callable[[Floats], Floats]:
        run = self.network, self.stimulus, self._numbers
        if self._dt is not None:
            from logic2neuron.dynamics import difference

            return difference.Tracer(*run, self._activation, self._gain, self._dt)
        if exact.applies(self.network, self._activation):
            return exact.Tracer(*run)
        return smooth.Tracer(*run, self._activation, self._gain, self._accuracy)


def simulate(
    network: Network,
    stimulus: Stimulus | Mapping[str, int] | None = None,
    *,
    activation: str = "step",
    gain: float | None = None,
    signals: Sequence[str] | None = None,
    step: float | None = None,
    accuracy: float = smooth.DEFAULT_ACCURACY,
    dt: float | None = None,
) -> Waveforms:
    """The waveforms of a `Simulation`, in memory."""
    return Simulation(
        network,
        stimulus,
        activation=activation,
        gain=gain,
        signals=signals,
        step=step,
        accuracy=accuracy,
        dt=dt,
    ).waveforms()


def _chosen(network: Network, signals: Sequence[str] | None) -> tuple[tuple[str, ...], Ints]:
    numbers = signal_numbers(network)
    known = tuple(numbers)
    names = tuple(
        name if name in numbers else known[find_name(name, known, "a signal")]
        for name in (known if signals is None else signals)
    )
    return names, np.array([numbers[name] for name in names], np.int64)
