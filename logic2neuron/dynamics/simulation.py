"""Waveforms of a network under inputs that change."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from math import ceil, floor, inf, log

import numpy as np

from logic2neuron.core.arrays import Floats, Ints
from logic2neuron.core.closing import close
from logic2neuron.core.errors import InputError
from logic2neuron.core.network import Network
from logic2neuron.core.options import DEFAULT_ACCURACY
from logic2neuron.core.signals import Stimulus, Waveforms
from logic2neuron.dynamics import recurrent, stimuli
from logic2neuron.dynamics.bounds import certify, check_activation
from logic2neuron.dynamics.clocking import USUAL_CYCLES, Clock
from logic2neuron.dynamics.integrators import events, routes
from logic2neuron.dynamics.integrators.resolution import check_accuracy, time_scale
from logic2neuron.dynamics.settling import require_changing_inputs
from logic2neuron.readers.stimulus import name_finder

_SAMPLES_PER_TAU = 20
_AT_REST = 1e-6
_PIECE_SAMPLES, _PIECE_VALUES = 1 << 12, 1 << 18
_MOST_SAMPLES, _MOST_VALUES_IN_MEMORY = 10**9, 1 << 27
_MOST_LATCHES_SHOWN = 16

type Trace = Callable[[Floats], Floats]


def shown(network: Network) -> Network:
    """The network as it runs: closed, and with its genes or a few latches among its outputs."""
    few = len(network.latches) <= _MOST_LATCHES_SHOWN
    return close(network, show_state=few or network.has_genes)


def signal_numbers(network: Network) -> dict[str, int]:
    """Every name that can be asked for: inputs, neurons, and outputs, which win over neurons."""
    numbers = {name: number for number, name in enumerate(network.signals)}
    return numbers | _output_numbers(network)


def port_names(network: Network) -> tuple[str, ...]:
    """The inputs and outputs of the network as it runs."""
    network = shown(network)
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
    the difference equation runs instead, and is sampled at each tick. So is the `mode` "clocked"
    or "asynchronous". A state machine's stimulus leaves out the state and the `clock`, which is by
    default the certified one, and is added here.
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
        accuracy: float = DEFAULT_ACCURACY,
        dt: float | None = None,
        mode: str = "ode",
        seed: int = 0,
        clock: Clock | None = None,
    ) -> None:
        if not isinstance(network, Network):
            raise InputError("only a network has dynamics; call compile() on the source first")
        check_activation(network, activation, gain)
        _check_discrete(mode, seed, activation, dt)
        if clock and not network.is_machine:
            raise InputError("only a state machine takes a clock")
        if accuracy != DEFAULT_ACCURACY and (mode != "ode" or dt is not None):
            raise InputError("an accuracy applies only to the ODE, and not to ticks")
        clock = (
            clock or stimuli.clock_for(network, activation, gain) if network.is_machine else None
        )
        if not isinstance(stimulus, Stimulus):
            hold = clock.period if clock else stimuli.hold_time(network, activation, gain)
            if stimulus is None:
                stimulus = stimuli.usual(network, hold, seed=seed)
            else:
                stimulus = stimuli.constant(
                    network, stimulus, hold * (USUAL_CYCLES if clock else 1)
                )
        stimulus = stimuli.checked(network.free_inputs, stimulus)
        self.clock, self._mode, self._seed = clock, mode, seed
        self.network = network = shown(network)
        self.stimulus = stimuli.checked(
            len(network.inputs), clock.added_to(stimulus) if clock else stimulus
        )
        dt = dt if mode == "ode" else 1.0
        if (self.stimulus.rows != self.stimulus.rows[0]).any():
            require_changing_inputs(network)
        self.names, self._numbers = chosen_signals(network, signals)
        self._activation, self._gain, self._accuracy, self._dt = activation, gain, accuracy, dt
        check_accuracy(accuracy)
        self._plan_samples(step)

    def __len__(self) -> int:
        """The number of samples."""
        return int(self._firsts[-1])

    def __iter__(self) -> Iterator[Waveforms]:
        trace = self._tracer(self._numbers)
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
        times, values, done = np.empty(len(self)), np.empty((len(self.names), len(self))).T, 0
        for piece in self:  # Joining them would hold every value twice.
            span = slice(done, done := done + len(piece.times))
            times[span], values[span] = piece.times, piece.values
        return Waveforms(self.names, times, values)

    def ending(self, tau: float | None = None) -> str | None:
        """How free-running step neurons end, if they are left under the last inputs."""
        network, stimulus = self.network, self.stimulus
        stepped = self._mode == "ode" and self._dt is not None
        if self.clock or network.is_feed_forward or self._activation != "step" or stepped:
            return None
        trace = self._tracer(np.arange(len(network.inputs), len(network.signals)))
        last = float(stimulus.times[-1]) if self._mode == "ode" else ceil(stimulus.times[-1] - 1e-6)
        times = stimulus.times if self._mode == "ode" else np.arange(last + 1.0)
        for part in np.array_split(times, -(-len(times) // 256)):
            start = trace(part)[-1]
        end = recurrent.run(
            network, start, inputs=stimulus.rows[-1], mode=self._mode, seed=self._seed
        )
        return end.describe(tau, last)

    def _plan_samples(self, step: float | None) -> None:
        """Each stretch of constant inputs has a sample at its start, and the grid's after that."""
        if step is not None and self._dt is not None:
            raise InputError("a difference equation is sampled at every tick; leave the step out")
        given, until = step if self._dt is None else self._dt, self.stimulus.until
        if given is not None and not 0 < given < inf:
            raise InputError("a time step must be positive")
        taus = self.network.taus
        self._step = given or time_scale(taus[taus > 0]) / _SAMPLES_PER_TAU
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

    def _tracer(self, signals: Ints) -> Trace:
        run = self.network, self.stimulus, signals
        if self._dt is None:
            return integrator(*run, len(self), self._activation, self._gain, self._accuracy)
        from logic2neuron.dynamics.integrators import difference

        if self._mode != "ode":
            return difference.BitTracer(*run, self._mode, self._seed)
        return difference.Tracer(*run, self._activation, self._gain, self._dt)


def integrator(
    network: Network,
    stimulus: Stimulus,
    signals: Ints,
    samples: int,
    activation: str,
    gain: float | None,
    accuracy: float,
) -> Trace:
    """The best integrator for the network. Sample times must rise, and include every change."""
    run, values = (network, stimulus, signals), samples * (len(signals) + routes.WORK_OF_A_SAMPLE)
    if routes.is_small(network, activation, len(stimulus.times), values):
        return events.Tracer(*run, allowance=events.Allowance(inf))
    if routes.is_exact(network, activation):
        from logic2neuron.dynamics.integrators import exact

        return exact.Tracer(*run)
    if activation == "step" and not network.is_feed_forward:
        return events.Tracer(*run)
    if network.instant_layers or routes.suits_scipy(network, stimulus, values):
        from logic2neuron.dynamics.integrators import reference

        return reference.Tracer(*run, activation, gain, accuracy)
    from logic2neuron.dynamics.integrators import numeric

    return numeric.Tracer(*run, activation, gain, accuracy)


def _check_discrete(mode: str, seed: int, activation: str, dt: float | None) -> None:
    recurrent.check_mode(mode, seed)
    if mode != "ode" and (activation != "step" or dt is not None):
        raise InputError(f"the {mode} mode moves bits, and takes neither a sigmoid nor a time step")


def chosen_signals(network: Network, wanted: Sequence[str] | None) -> tuple[tuple[str, ...], Ints]:
    """The proper names and the numbers of the signals `wanted`, by default all."""
    numbers = signal_numbers(network)
    names = known = tuple(numbers)
    if wanted is not None:
        names = tuple(known[place] for place in map(name_finder(known, "a signal"), wanted))
    return names, np.array([numbers[name] for name in names], np.int64)
